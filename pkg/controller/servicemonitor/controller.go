// Package servicemonitor keeps a ServiceMonitor for the server and one for each Cluster, whenever the host has that kind.
package servicemonitor

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"

	"github.com/ballast-db/ballast/internal/reconcile"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/pkg/generated/informers/externalversions"
	listers "github.com/ballast-db/ballast/pkg/generated/listers/ballast/v1alpha1"
)

const (
	// discoveryInterval is how soon the kind is noticed to have come or gone.
	discoveryInterval = 10 * time.Second
	workers           = 2
)

// Config is what the controller needs. The caller starts Informers.
type Config struct {
	Host      kubernetes.Interface
	Dynamic   dynamic.Interface
	Informers externalversions.SharedInformerFactory
	// Server is Ballast's own Service, and AuthoritySecret, beside it, has what its certificate is verified with.
	// Without that Secret the server gets no ServiceMonitor.
	Server          cache.ObjectName
	AuthoritySecret string
	// Labels go on every ServiceMonitor, for a Prometheus that selects them.
	Labels labels.Set
}

// Controller is apart from the Clusters' own, so that another project's API can hold none of them up.
type Controller struct {
	config   Config
	clusters listers.ClusterLister
	synced   cache.InformerSynced
	queue    *reconcile.Queue
	// monitors is set while the host has the kind.
	monitors atomic.Pointer[cache.Store]
}

// New returns a controller that does nothing until Run.
func New(config Config) (*Controller, error) {
	clusters := config.Informers.Ballast().V1alpha1().Clusters()
	c := &Controller{config: config, clusters: clusters.Lister(), synced: clusters.Informer().HasSynced}
	c.queue = reconcile.NewQueue("servicemonitor", "cluster", c.sync)
	_, err := clusters.Informer().AddEventHandler(reconcile.OnChange(func(cluster metav1.Object) {
		if c.monitors.Load() != nil {
			c.queue.Add(cache.MetaObjectToName(cluster))
		}
	}))
	return c, err
}

// Run works until ctx ends. It can then be called again.
func (c *Controller) Run(ctx context.Context) {
	for c.awaitServed(ctx, true) {
		var running sync.WaitGroup
		served, end := context.WithCancel(ctx)
		running.Go(func() { c.maintain(served) })
		c.awaitServed(ctx, false)
		end()
		running.Wait()
	}
}

// awaitServed reports whether the host came to serve the kind, or ceased to, before ctx ended.
func (c *Controller) awaitServed(ctx context.Context, wanted bool) bool {
	return ctx.Err() == nil && nil == wait.PollUntilContextCancel(ctx, discoveryInterval, true, func(ctx context.Context) (bool, error) {
		ctx, cancel := context.WithTimeout(ctx, discoveryInterval)
		defer cancel()
		var list metav1.APIResourceList
		err := c.config.Host.Discovery().RESTClient().Get().AbsPath("/apis", render.ServiceMonitors.GroupVersion().String()).Do(ctx).Into(&list)
		served := slices.ContainsFunc(list.APIResources, func(r metav1.APIResource) bool { return r.Name == render.ServiceMonitors.Resource })
		return (err == nil || apierrors.IsNotFound(err)) && served == wanted, nil
	})
}

func (c *Controller) maintain(ctx context.Context) {
	informer := dynamicinformer.NewFilteredDynamicInformer(c.config.Dynamic, render.ServiceMonitors, metav1.NamespaceAll, 0, nil,
		func(options *metav1.ListOptions) { options.LabelSelector = render.Managed().String() }).Informer()
	// It fails only for an informer that has stopped.
	_, _ = informer.AddEventHandler(reconcile.OnChange(func(monitor metav1.Object) {
		c.queue.Add(cache.NewObjectName(monitor.GetNamespace(), monitor.GetLabels()[v1alpha1.LabelCluster]))
	}))
	go informer.RunWithContext(ctx)
	if !cache.WaitForCacheSync(ctx.Done(), informer.HasSynced, c.synced) {
		return
	}
	c.monitors.Store(new(informer.GetStore()))
	defer c.monitors.Store(nil)
	clusters, _ := c.clusters.List(labels.Everything()) // A cache cannot fail to list.
	for _, cluster := range clusters {
		c.queue.Add(cache.MetaObjectToName(cluster))
	}
	c.queue.Add(c.serverKey())
	c.queue.Run(ctx, workers)
}

// serverKey is no Cluster's, as it has no name.
func (c *Controller) serverKey() cache.ObjectName {
	return cache.ObjectName{Namespace: c.config.Server.Namespace}
}
