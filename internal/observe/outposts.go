package observe

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"

	"github.com/ballast-db/ballast/internal/plan"
	"github.com/ballast-db/ballast/internal/site"
)

const (
	// firstLookTimeout bounds how long a Cluster is left alone while its Site is listed.
	firstLookTimeout = 10 * time.Second
	lookAgainAfter   = 5 * time.Second
)

// Sites is what the Observer needs of a site.Directory.
type Sites interface {
	Reach(site, namespace string) site.Link
	Subscribe(changed func(site string))
}

// outposts keeps a view of each namespace of a Site that is in use, so that Ballast needs no rights in any other.
type outposts struct {
	sites   Sites
	changed func(cache.ObjectName)

	mutex sync.Mutex
	all   map[scope]*outpost
	used  map[user][]scope
}

// user is a Cluster, or one request about it.
type user struct {
	cluster cache.ObjectName
	request *int
}

type outpost struct {
	users sets.Set[user]
	// view is the last that was full. It outlasts its watches, as a Site that cannot be reached is not empty.
	view *view
	// look is nil while the Site cannot be reached, and problem stays until a look succeeds.
	look    *look
	problem string
}

// look is one try at watching. Each session gets a new one, as an informer would back off for long after the Site was back.
type look struct {
	session context.Context
	stop    context.CancelFunc
	isFull  bool
}

func newOutposts(sites Sites, changed func(cache.ObjectName)) *outposts {
	o := &outposts{sites: sites, changed: changed, all: map[scope]*outpost{}, used: map[user][]scope{}}
	sites.Subscribe(func(site string) { o.announce(func(at scope) bool { return at.site == site }) })
	return o
}

func (o *outposts) announce(matches func(scope) bool) {
	var clusters []cache.ObjectName
	o.mutex.Lock()
	for at, post := range o.all {
		for user := range post.users {
			if matches(at) && user.request == nil {
				clusters = append(clusters, user.cluster)
			}
		}
	}
	o.mutex.Unlock()
	for _, cluster := range clusters {
		o.changed(cluster)
	}
}

func (o *outposts) announceAt(at scope) { o.announce(func(other scope) bool { return other == at }) }

// follow makes a user's Sites those named, and returns what is known of each, with the views that there are. It never waits.
func (o *outposts) follow(who user, names []string) (map[string]plan.Site, []*view) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.leave(who, names)
	if len(names) == 0 {
		return nil, nil
	}
	sites, views := map[string]plan.Site{}, []*view{}
	for _, name := range names {
		at := scope{site: name, namespace: who.cluster.Namespace}
		if o.all[at] == nil {
			o.all[at] = &outpost{users: sets.New[user]()}
		}
		post := o.all[at]
		post.users.Insert(who)
		o.used[who] = append(o.used[who], at)
		if sites[name] = o.visit(at, post); post.view != nil {
			views = append(views, post.view)
		}
	}
	return sites, views
}

func (o *outposts) leave(who user, kept []string) {
	for _, at := range o.used[who] {
		if post := o.all[at]; !slices.Contains(kept, at.site) && post.users.Delete(who).Len() == 0 {
			post.stopLooking()
			delete(o.all, at)
		}
	}
	delete(o.used, who)
}

func (p *outpost) stopLooking() {
	if p.look != nil {
		p.look.stop()
		p.look = nil
	}
}

func (o *outposts) visit(at scope, post *outpost) plan.Site {
	switch link := o.sites.Reach(at.site, at.namespace); {
	case link.Abandoned:
		post.stopLooking()
		post.view, post.problem = nil, ""
		return plan.Site{IsSeen: true, IsAbandoned: true}
	case link.Client == nil:
		if post.stopLooking(); !link.Pending {
			post.problem = link.Problem
		}
	case post.look == nil || post.look.session != link.Session:
		post.stopLooking()
		o.startLooking(at, post, link)
	}
	known := plan.Site{Problem: post.problem, IsConnecting: post.problem == "" && (post.look == nil || !post.look.isFull)}
	if post.view != nil {
		known.IsSeen, known.StorageClasses = true, post.view.storageClasses()
	}
	return known
}

func (o *outposts) startLooking(at scope, post *outpost, link site.Link) {
	ctx, stop := context.WithCancel(link.Session)
	this := &look{session: link.Session, stop: stop}
	post.look = this
	// settle changes the outpost unless this look has ended.
	settle := func(change func()) {
		o.mutex.Lock()
		if ctx.Err() == nil {
			change()
		}
		o.mutex.Unlock()
		o.announceAt(at)
	}
	fail := func(_ context.Context, _ *cache.Reflector, err error) {
		settle(func() {
			klog.FromContext(ctx).V(1).Info("Cannot watch a Site", "site", at.site, "namespace", at.namespace, "err", err)
			stop()
			post.problem = explain(at, err)
			time.AfterFunc(lookAgainAfter, func() { o.retry(at, post, this) })
		})
	}
	next, err := newView(link.Client, at, o.changed, func() { o.announceAt(at) })
	for _, informer := range next.informers {
		err = errors.Join(err, informer.SetWatchErrorHandlerWithContext(fail))
	}
	go func() {
		if err != nil {
			fail(ctx, nil, err)
			return
		}
		next.start(ctx)
		slow := time.AfterFunc(firstLookTimeout, func() {
			settle(func() {
				if !this.isFull {
					post.problem = explain(at, nil)
				}
			})
		})
		defer slow.Stop()
		if cache.WaitForCacheSync(ctx.Done(), next.hasSynced) {
			settle(func() { this.isFull, post.view, post.problem = true, next, "" })
		}
	}()
}

func (o *outposts) retry(at scope, post *outpost, failed *look) {
	o.mutex.Lock()
	if post.look == failed {
		post.look = nil
	}
	o.mutex.Unlock()
	o.announceAt(at)
}

// explain quotes no error, as that of whichever watch fails first would change the status with every try.
func explain(at scope, err error) string {
	if apierrors.IsForbidden(err) {
		return fmt.Sprintf("Site %s does not let Ballast watch namespace %s, its nodes or its StorageClasses; "+
			"create the namespace there, and bind ClusterRole ballast-site-namespace in it", at.site, at.namespace)
	}
	return fmt.Sprintf("the API server of Site %s has not listed the objects in namespace %s", at.site, at.namespace)
}
