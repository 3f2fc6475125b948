// Package share gives each client a share of the server's time. Kubernetes' flow control begins to queue only at
// hundreds of requests at once, long after a few lists of every Cluster have taken a small server's cores.
package share

import (
	"context"
	"fmt"
	"hash/crc32"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"
	flowcontrolv1 "k8s.io/api/flowcontrol/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/util/flowcontrol"
	"k8s.io/apiserver/pkg/util/flowcontrol/fairqueuing"
	flowrequest "k8s.io/apiserver/pkg/util/flowcontrol/request"
	"k8s.io/utils/lru"
)

// A request's cost is about the milliseconds that it takes. One whose work has no bound, such as a list, pays its real time too.
const (
	readCost  = 1
	writeCost = 4
)

const (
	// savedSeconds is how much of its share a client can save up.
	savedSeconds = 10
	// patience is how long a request waits for its turn. One that gets none has waited as long, which slows a client that ignores Retry-After.
	patience = time.Second
	// listsAtOnce bounds what a client can take before it is charged.
	listsAtOnce = 4
	maxClients  = 4096
)

// levelOf is what a client's refusals are counted and logged under. Retry-After grows with a level's refusals, so
// clients are spread over several, and one flood seldom lengthens another's wait.
func levelOf(client string) metav1.ObjectMeta {
	const levels = 32
	return metav1.ObjectMeta{Name: fmt.Sprint("client-share-", crc32.ChecksumIEEE([]byte(client))%levels)}
}

// Limit returns flow control that answers 429 to a client which spends more than perSecond, and leaves the rest to next.
func Limit(next flowcontrol.Interface, perSecond int) flowcontrol.Interface {
	return &limited{Interface: next, perSecond: perSecond, clients: lru.New(maxClients)}
}

type limited struct {
	flowcontrol.Interface
	perSecond int

	mutex   sync.Mutex
	clients *lru.Cache
}

type client struct {
	budget *rate.Limiter
	lists  chan struct{}
}

// Handle takes no seat of the next flow control's for a request that waits.
func (l *limited) Handle(ctx context.Context, digest flowcontrol.RequestDigest,
	note func(*flowcontrolv1.FlowSchema, *flowcontrolv1.PriorityLevelConfiguration, string),
	estimate func() flowrequest.WorkEstimate, noteQueued fairqueuing.QueueNoteFn, execute func(),
) {
	if name, isExempt := clientOf(digest.User); !isExempt && digest.RequestInfo.IsResourceRequest {
		done, isAdmitted := l.client(name).admit(ctx, digest.RequestInfo)
		if !isAdmitted {
			level := levelOf(name)
			note(&flowcontrolv1.FlowSchema{ObjectMeta: level}, &flowcontrolv1.PriorityLevelConfiguration{ObjectMeta: level}, name)
			return
		}
		defer done()
	}
	l.Interface.Handle(ctx, digest, note, estimate, noteQueued, execute)
}

// clientOf takes a namespace's ServiceAccounts for one client, as a tenant can make any number. Kubernetes' own
// controllers act for all tenants, and are exempt.
func clientOf(requester user.Info) (name string, isExempt bool) {
	name = requester.GetName()
	if namespace, _, err := serviceaccount.SplitUsername(name); err == nil {
		return serviceaccount.MakeNamespaceGroupName(namespace), namespace == metav1.NamespaceSystem
	}
	return name, name == user.KubeControllerManager || slices.Contains(requester.GetGroups(), user.SystemPrivilegedGroup)
}

func (l *limited) client(name string) *client {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if known, found := l.clients.Get(name); found {
		return known.(*client)
	}
	c := &client{budget: rate.NewLimiter(rate.Limit(l.perSecond), savedSeconds*l.perSecond), lists: make(chan struct{}, listsAtOnce)}
	l.clients.Add(name, c)
	return c
}

func (c *client) admit(ctx context.Context, info *request.RequestInfo) (done func(), isAdmitted bool) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	switch {
	case info.Subresource == "switchover", info.Subresource == "failover":
		return func() {}, true // They are needed most when a stalled store has put every client in debt.
	case info.Verb == "get":
		return func() {}, c.pay(ctx, readCost)
	case info.Verb == "list", info.Verb == "watch", info.Verb == "deletecollection", info.Subresource == "plan":
		return c.admitList(ctx)
	default:
		return func() {}, c.pay(ctx, writeCost)
	}
}

func (c *client) admitList(ctx context.Context) (done func(), isAdmitted bool) {
	select {
	case c.lists <- struct{}{}:
	case <-ctx.Done():
		return nil, false
	}
	if !c.pay(ctx, readCost) {
		<-c.lists
		return nil, false
	}
	began := time.Now()
	return func() {
		// A list that waited for a stalled store must not cost its client minutes.
		c.budget.ReserveN(time.Now(), min(int(time.Since(began).Milliseconds()), c.budget.Burst()/2))
		<-c.lists
	}, true
}

func (c *client) pay(ctx context.Context, cost int) bool {
	if c.budget.WaitN(ctx, cost) == nil {
		return true
	}
	<-ctx.Done()
	return false
}
