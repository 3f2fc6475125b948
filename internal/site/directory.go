// Package site keeps a client for each Site that answers, and knows why each other one has none.
package site

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"

	"github.com/ballast-db/ballast/internal/reconcile"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	informers "github.com/ballast-db/ballast/pkg/generated/informers/externalversions/ballast/v1alpha1"
)

// Link is the way to a Site for one namespace, or the reason why there is none.
type Link struct {
	// Client is nil unless the Site can be reached now. It has no timeout of its own.
	Client kubernetes.Interface
	// Session is set with Client. It ends when the Site stops answering, or its kubeconfig or spec
	// changes, and all of Client's requests end with it. The next Link that works has a new one.
	Session context.Context
	// Pending is set for the few seconds until there is a verdict on a Site that is new or has changed.
	Pending bool
	// Abandoned is set for every namespace, allowed or not.
	Abandoned bool
	// Problem says why there is no Client, when neither Pending nor Abandoned is set. It names the
	// Site, the cause and the cure, and is the same from one try to the next.
	Problem string
}

// Config is what a Directory needs. The caller starts Sites.
type Config struct {
	// Home is the Kubernetes that Ballast runs in, and must be able to watch. Namespace is Ballast's own there.
	Home      kubernetes.Interface
	Namespace string
	Sites     informers.SiteInformer
	// QPS and Burst limit the requests to each Site.
	QPS   float32
	Burst int
}

// Directory knows which Sites can be reached. It only ever reads.
type Directory struct {
	config  Config
	timing  timing
	changes signal
	homeUID atomic.Pointer[types.UID]

	mutex sync.Mutex
	// entries is nil until the Sites have been listed, and askedEarly has the names asked for until then.
	entries     map[string]*entry
	askedEarly  sets.Set[string]
	subscribers []func(site string)
}

// entry is one spec of one Site.
type entry struct {
	site *v1alpha1.Site
	stop context.CancelFunc

	// These are under the Directory's mutex.
	verdict Verdict
	session *session
}

// New returns a Directory in which every Site is pending until Run.
func New(config Config) (*Directory, error) {
	d := &Directory{config: config, timing: usualTiming, changes: newSignal(), askedEarly: sets.New[string]()}
	_, err := config.Sites.Informer().AddEventHandler(reconcile.OnChange(func(*v1alpha1.Site) { d.changes.raise() }))
	return d, err
}

// Reach never blocks.
func (d *Directory) Reach(site, namespace string) Link {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	switch e := d.entries[site]; {
	case d.entries == nil:
		d.askedEarly.Insert(site)
		return Link{Pending: true}
	case e == nil:
		return Link{Problem: fmt.Sprintf("Site %s does not exist; create it again, with spec.abandoned if it is gone for good", site)}
	case e.site.Spec.Abandoned:
		return Link{Abandoned: true}
	case !e.site.Spec.Allows(namespace):
		return Link{Problem: fmt.Sprintf("Site %s does not allow namespace %s; add that to its spec.allowedNamespaces", site, namespace)}
	case e.session != nil && e.session.ctx.Err() == nil:
		return Link{Client: e.session.client, Session: e.session.ctx}
	case e.session != nil || e.verdict.Reason == "":
		return Link{Pending: true}
	default:
		return Link{Problem: e.verdict.Message}
	}
}

// ClientOf returns home for an object without v1alpha1.LabelSite, and otherwise that Site's client
// for the object's namespace. It fails at once if there is none.
func (d *Directory) ClientOf(home kubernetes.Interface, object metav1.Object) (kubernetes.Interface, error) {
	site := object.GetLabels()[v1alpha1.LabelSite]
	if site == "" {
		return home, nil
	}
	switch link := d.Reach(site, object.GetNamespace()); {
	case link.Client != nil:
		return link.Client, nil
	case link.Pending:
		return nil, fmt.Errorf("the connection to Site %s is still being made; try again", site)
	case link.Abandoned:
		return nil, errors.New(abandoned(site).Message)
	default:
		return nil, errors.New(link.Problem)
	}
}

// VerdictOn reports false while there is none on this generation of the Site.
func (d *Directory) VerdictOn(site *v1alpha1.Site) (Verdict, bool) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if e := d.entries[site.Name]; e != nil && e.isFor(site) {
		return e.verdict, e.verdict.Reason != ""
	}
	return Verdict{}, false
}

// Subscribe has changed called, with no lock held, whenever Reach may answer differently. It should not block.
func (d *Directory) Subscribe(changed func(site string)) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.subscribers = append(d.subscribers, changed)
}

// Run follows the Sites until ctx ends.
func (d *Directory) Run(ctx context.Context) {
	if !cache.WaitForCacheSync(ctx.Done(), d.config.Sites.Informer().HasSynced) {
		return
	}
	var running sync.WaitGroup
	defer running.Wait()
	for {
		for site := range d.refresh(ctx, &running) {
			d.announce(site)
		}
		select {
		case <-ctx.Done():
			return
		case <-d.changes:
		}
	}
}

// refresh gives each Site an entry for its present spec, and returns the names whose entries changed.
func (d *Directory) refresh(ctx context.Context, running *sync.WaitGroup) sets.Set[string] {
	sites, _ := d.config.Sites.Lister().List(labels.Everything()) // A cache cannot fail.
	d.mutex.Lock()
	defer d.mutex.Unlock()
	changed, entries := d.askedEarly, make(map[string]*entry, len(sites))
	for _, site := range sites {
		if e := d.entries[site.Name]; e != nil && e.isFor(site) {
			entries[site.Name] = e
			continue
		}
		ctx, stop := context.WithCancel(ctx)
		e := &entry{site: site, stop: stop}
		entries[site.Name] = e
		changed.Insert(site.Name)
		if site.Spec.Abandoned {
			e.verdict = abandoned(site.Name)
		} else {
			running.Go(func() { d.followSecret(ctx, e) })
		}
	}
	for name, e := range d.entries {
		if entries[name] != e {
			e.stop()
			changed.Insert(name)
		}
	}
	d.entries, d.askedEarly = entries, sets.New[string]()
	return changed
}

func (e *entry) isFor(site *v1alpha1.Site) bool {
	return e.site.UID == site.UID && e.site.Generation == site.Generation && equality.Semantic.DeepEqual(e.site.Spec, site.Spec)
}

// publish reports whether anything changed. It ends the session that it replaces before anyone hears
// of that, and does nothing once ctx has ended, as the verdict is then on something that is no more.
func (d *Directory) publish(ctx context.Context, e *entry, verdict Verdict, s *session) bool {
	d.mutex.Lock()
	isNews := ctx.Err() == nil && (e.verdict != verdict || e.session != s)
	if isNews {
		if e.session != nil && e.session != s {
			e.session.end()
		}
		e.verdict, e.session = verdict, s
	}
	d.mutex.Unlock()
	if isNews {
		d.announce(e.site.Name)
	}
	return isNews
}

func (d *Directory) announce(site string) {
	d.mutex.Lock()
	subscribers := d.subscribers
	d.mutex.Unlock()
	for _, changed := range subscribers {
		changed(site)
	}
}

// signal wakes one goroutine, once for any number of raises.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}
