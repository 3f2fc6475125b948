// Package cluster is the controller that runs Clusters. It observes, plans and acts: the decisions
// are all in the plan, and this package only carries them out.
package cluster

import (
	"context"
	"errors"
	"sync"

	"golang.org/x/time/rate"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/record"

	"github.com/ballast-db/ballast/internal/catalog"
	"github.com/ballast-db/ballast/internal/observe"
	"github.com/ballast-db/ballast/internal/plan"
	"github.com/ballast-db/ballast/internal/reconcile"
	"github.com/ballast-db/ballast/internal/site"
	"github.com/ballast-db/ballast/internal/stores"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/pkg/generated/clientset/versioned"
	"github.com/ballast-db/ballast/pkg/generated/informers/externalversions"
)

// Config is what the controller needs. The caller starts Informers, Observer and Catalog.
type Config struct {
	Host         kubernetes.Interface
	Sites        *site.Directory
	Ballast      versioned.Interface
	Informers    externalversions.SharedInformerFactory
	Observer     *observe.Observer
	Catalog      *catalog.Catalog
	Copies       reconcile.Copies
	Broker       *stores.Broker
	Recorder     record.EventRecorder
	Installation plan.Installation
}

// Controller brings each Cluster's objects and members in line with its spec.
type Controller struct {
	config         Config
	queue, backups *reconcile.Queue
	pacer          pacer
	resources      resources
}

// New returns a controller that does nothing until Run.
func New(config Config) (*Controller, error) {
	c := &Controller{config: config, pacer: pacer{limiters: map[cache.ObjectName]*rate.Limiter{}}}
	c.resources = resources{home: config.Host, sites: config.Sites, ballast: config.Ballast}
	c.queue, c.backups = reconcile.NewLeadersQueue("cluster", "cluster", c.sync), reconcile.NewLeadersQueue("backups", "cluster", c.syncBackups)
	config.Observer.Subscribe(c.enqueue)
	config.Copies.Subscribe("clusters", c.enqueue)
	config.Copies.Subscribe("clusterversions", func(cache.ObjectName) { c.enqueueAll() })
	kinds := config.Informers.Ballast().V1alpha1()
	_, versionsErr := kinds.ClusterVersions().Informer().AddEventHandler(reconcile.OnChange(c.enqueueUsers))
	_, storesErr := kinds.BackupStores().Informer().AddEventHandler(reconcile.OnChange(c.enqueueStoreUsers))
	return c, errors.Join(versionsErr, storesErr)
}

func (c *Controller) enqueue(name cache.ObjectName) {
	c.queue.Add(name)
	c.backups.Add(name)
}

// Run syncs that many Clusters at a time, until ctx ends. It can then be called again.
func (c *Controller) Run(ctx context.Context, workers int) {
	if cache.WaitForNamedCacheSyncWithContext(ctx, c.config.Observer.HasSynced, c.config.Catalog.HasSynced) {
		c.queue.Open()
		c.backups.Open()
		c.enqueueAll()
		for _, name := range c.config.Observer.BackedUp() {
			c.backups.Add(name)
		}
		var running sync.WaitGroup
		running.Go(func() { c.backups.Run(ctx, workers) })
		c.queue.Run(ctx, workers)
		running.Wait()
	}
}

func (c *Controller) enqueueAll() {
	for _, cluster := range c.config.Observer.Clusters() {
		c.enqueue(cache.MetaObjectToName(cluster))
	}
}

func (c *Controller) enqueueUsers(version *v1alpha1.ClusterVersion) {
	for _, cluster := range c.config.Observer.Clusters() {
		if cluster.Status.ClusterVersion == version.Name {
			c.queue.Add(cache.MetaObjectToName(cluster))
		}
	}
}
