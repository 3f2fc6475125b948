package observe

import (
	"context"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/informers/internalinterfaces"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"

	"github.com/ballast-db/ballast/internal/reconcile"
)

// referenced watches, each by its name, the users' objects of one kind that Clusters refer to. No other is ever sent to it.
type referenced[T metav1.Object] struct {
	host     kubernetes.Interface
	inform   informerFunc
	lifetime context.Context
	changed  func(cache.ObjectName)

	mutex   sync.Mutex
	watches map[cache.ObjectName]map[string]namedWatch
}

type informerFunc = func(kubernetes.Interface, string, time.Duration, cache.Indexers, internalinterfaces.TweakListOptionsFunc) cache.SharedIndexInformer

type namedWatch struct {
	informer cache.SharedIndexInformer
	stop     context.CancelFunc
}

func newReferenced[T metav1.Object](lifetime context.Context, host kubernetes.Interface, inform informerFunc, changed func(cache.ObjectName)) *referenced[T] {
	return &referenced[T]{host: host, inform: inform, lifetime: lifetime, changed: changed, watches: map[cache.ObjectName]map[string]namedWatch{}}
}

// follow makes a Cluster's watches match names. It returns the objects that exist, and whether all have been looked for.
func (r *referenced[T]) follow(cluster cache.ObjectName, names []string) (found map[string]T, complete bool, err error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for name, watch := range r.watches[cluster] {
		if !slices.Contains(names, name) {
			watch.stop()
			delete(r.watches[cluster], name)
		}
	}
	if len(names) == 0 {
		delete(r.watches, cluster)
	} else if r.watches[cluster] == nil {
		r.watches[cluster] = map[string]namedWatch{}
	}
	found, complete = map[string]T{}, true
	for _, name := range names {
		watch, watching := r.watches[cluster][name]
		if !watching {
			if watch, err = r.start(cluster, name); err != nil {
				return nil, false, err
			}
			r.watches[cluster][name] = watch
		}
		complete = complete && watch.informer.HasSynced()
		for _, object := range typed[T](watch.informer.GetStore().List()) {
			found[object.GetName()] = object
		}
	}
	return found, complete, nil
}

func (r *referenced[T]) start(cluster cache.ObjectName, name string) (namedWatch, error) {
	informer := r.inform(r.host, cluster.Namespace, 0, nil, func(options *metav1.ListOptions) {
		options.FieldSelector = fields.OneTermEqualSelector(metav1.ObjectNameField, name).String()
	})
	if _, err := informer.AddEventHandler(reconcile.OnChange(func(T) { r.changed(cluster) })); err != nil {
		return namedWatch{}, err
	}
	ctx, stop := context.WithCancel(r.lifetime)
	go informer.RunWithContext(ctx)
	go func() {
		// An object that does not exist brings no event.
		if cache.WaitForCacheSync(ctx.Done(), informer.HasSynced) {
			r.changed(cluster)
		}
	}()
	return namedWatch{informer: informer, stop: stop}, nil
}
