package share

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	flowcontrolv1 "k8s.io/api/flowcontrol/v1"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/util/flowcontrol"
	"k8s.io/apiserver/pkg/util/flowcontrol/fairqueuing"
	flowrequest "k8s.io/apiserver/pkg/util/flowcontrol/request"
)

const perSecond = 100

type noteFunc = func(*flowcontrolv1.FlowSchema, *flowcontrolv1.PriorityLevelConfiguration, string)

type unlimited struct{ flowcontrol.Interface }

func (unlimited) Handle(_ context.Context, _ flowcontrol.RequestDigest, _ noteFunc, _ func() flowrequest.WorkEstimate, _ fairqueuing.QueueNoteFn, execute func()) {
	execute()
}

func ask(t *testing.T, flow flowcontrol.Interface, requester user.DefaultInfo, verb string, takes time.Duration) (isServed bool) {
	noted := false
	verb, subresource, _ := strings.Cut(verb, " ")
	flow.Handle(t.Context(), flowcontrol.RequestDigest{User: &requester, RequestInfo: &request.RequestInfo{IsResourceRequest: true, Verb: verb, Subresource: subresource}},
		func(*flowcontrolv1.FlowSchema, *flowcontrolv1.PriorityLevelConfiguration, string) { noted = true }, nil, nil,
		func() { time.Sleep(takes); isServed = true })
	assert.NotEqual(t, isServed, noted, "the server's filter needs a level to count a refusal under")
	return isServed
}

// flood sends that many requests at once, and returns how many are served.
func flood(t *testing.T, flow flowcontrol.Interface, requester user.DefaultInfo, verb string, count int) int {
	var served atomic.Int32
	var asking sync.WaitGroup
	for range count {
		asking.Go(func() {
			if ask(t, flow, requester, verb, 0) {
				served.Add(1)
			}
		})
	}
	asking.Wait()
	return int(served.Load())
}

func TestAFloodGetsItsShareAndNoMore(t *testing.T) {
	const sent, share = 2000, (savedSeconds + 1) * perSecond
	for name, c := range map[string]struct {
		requester user.DefaultInfo
		verb      string
		want      int
	}{
		"reads":                   {user.DefaultInfo{Name: "noisy"}, "get", share},
		"writes":                  {user.DefaultInfo{Name: "noisy"}, "patch", share / writeCost},
		"failovers":               {user.DefaultInfo{Name: "noisy"}, "create failover", sent},
		"a tenant's account":      {user.DefaultInfo{Name: "system:serviceaccount:team:app"}, "get", share},
		"the garbage collector":   {user.DefaultInfo{Name: "system:serviceaccount:kube-system:generic-garbage-collector"}, "get", sent},
		"the controller manager":  {user.DefaultInfo{Name: user.KubeControllerManager}, "get", sent},
		"Ballast's own loopback ": {user.DefaultInfo{Name: user.APIServerUser, Groups: []string{user.SystemPrivilegedGroup}}, "update", sent},
	} {
		synctest.Test(t, func(t *testing.T) {
			flow := Limit(unlimited{}, perSecond)
			assert.InDelta(t, c.want, flood(t, flow, c.requester, c.verb, sent), 1, name)
			began := time.Now()
			assert.True(t, ask(t, flow, user.DefaultInfo{Name: "quiet"}, "get", 0), name)
			assert.Zero(t, time.Since(began), name)
		})
	}
}

func TestANamespacesAccountsHaveOneShare(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		flow := Limit(unlimited{}, perSecond)
		flood(t, flow, user.DefaultInfo{Name: "system:serviceaccount:team:a"}, "get", 2000)
		assert.InDelta(t, perSecond, flood(t, flow, user.DefaultInfo{Name: "system:serviceaccount:team:b"}, "get", 500), 1)
		assert.Equal(t, 500, flood(t, flow, user.DefaultInfo{Name: "system:serviceaccount:other:a"}, "get", 500))
	})
}

func TestClientsAreRefusedUnderSeveralLevels(t *testing.T) {
	assert.NotEqual(t, levelOf("noisy"), levelOf("quiet"))
}

func TestUnboundedRequestsPayForTheirTime(t *testing.T) {
	for _, verb := range []string{"list", "deletecollection", "create plan"} {
		t.Run(verb, func(t *testing.T) { payForTime(t, verb) })
	}
}

func payForTime(t *testing.T, verb string) {
	synctest.Test(t, func(t *testing.T) {
		const takes, seconds = 200 * time.Millisecond, 100
		flow, end := Limit(unlimited{}, perSecond), time.Now().Add(seconds*time.Second)
		var served atomic.Int32
		var asking sync.WaitGroup
		for range 50 {
			asking.Go(func() {
				for time.Now().Before(end) {
					if ask(t, flow, user.DefaultInfo{Name: "noisy"}, verb, takes) {
						served.Add(1)
					}
				}
			})
		}
		asking.Wait()
		assert.InDelta(t, (seconds+savedSeconds)*perSecond/takes.Milliseconds(), served.Load(), listsAtOnce+1)
	})
}
