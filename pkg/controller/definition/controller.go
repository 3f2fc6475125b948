// Package definition is the controller of ClusterDefinitions and ClusterVersions. It installs the
// shipped ones, keeps revisions, reports status, and holds the deletion of those that are in use.
package definition

import (
	"context"
	"errors"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/kubernetes"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/record"

	"github.com/ballast-db/ballast/artifacts/definitions"
	"github.com/ballast-db/ballast/internal/catalog"
	"github.com/ballast-db/ballast/internal/reconcile"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/pkg/generated/clientset/versioned"
	"github.com/ballast-db/ballast/pkg/generated/clientset/versioned/scheme"
	ballastclient "github.com/ballast-db/ballast/pkg/generated/clientset/versioned/typed/ballast/v1alpha1"
	"github.com/ballast-db/ballast/pkg/generated/informers/externalversions"
	listers "github.com/ballast-db/ballast/pkg/generated/listers/ballast/v1alpha1"
)

// Config is what a Controller needs.
type Config struct {
	// Ballast writes definitions and versions, and lists Clusters before anything is let go.
	Ballast versioned.Interface
	// Informers is the Catalog's factory. The caller starts it, after New.
	Informers externalversions.SharedInformerFactory
	// Host takes the Events.
	Host kubernetes.Interface
	// Catalog keeps the revisions. The caller runs it.
	Catalog *catalog.Catalog
	// Copies says when a deletion may finish.
	Copies reconcile.Copies
}

// Controller syncs ClusterDefinitions and ClusterVersions.
type Controller struct {
	client  ballastclient.BallastV1alpha1Interface
	host    kubernetes.Interface
	catalog *catalog.Catalog
	copies  reconcile.Copies
	shipped definitions.Shipped
	notices notices

	definitions     listers.ClusterDefinitionLister
	versions        listers.ClusterVersionLister
	definitionQueue *reconcile.Queue
	versionQueue    *reconcile.Queue
}

// New returns a Controller, and registers its handlers with config.Informers.
func New(config Config) (*Controller, error) {
	shipped, err := definitions.Load()
	if err != nil {
		return nil, err
	}
	informers := config.Informers.Ballast().V1alpha1()
	c := &Controller{
		client:      config.Ballast.BallastV1alpha1(),
		host:        config.Host,
		catalog:     config.Catalog,
		copies:      config.Copies,
		shipped:     shipped,
		definitions: informers.ClusterDefinitions().Lister(),
		versions:    informers.ClusterVersions().Lister(),
	}
	c.definitionQueue = reconcile.NewQueue("clusterdefinition", "clusterdefinition", c.syncDefinition)
	c.versionQueue = reconcile.NewQueue("clusterversion", "clusterversion", c.syncVersion)
	config.Copies.Subscribe("clusterdefinitions", c.definitionQueue.Add)
	config.Copies.Subscribe("clusterversions", c.versionQueue.Add)

	watch := func(informer cache.SharedIndexInformer, handler cache.ResourceEventHandler) error {
		_, err := informer.AddEventHandler(handler)
		return err
	}
	return c, errors.Join(
		watch(informers.ClusterDefinitions().Informer(), reconcile.OnChange(func(d *v1alpha1.ClusterDefinition) { c.enqueueDefinition(d.Name) })),
		watch(informers.ClusterVersions().Informer(), reconcile.OnChange(c.versionChanged)),
		watch(informers.Clusters().Informer(), reconcile.OnChange(c.clusterChanged)),
		c.catalog.WatchHistory(reconcile.OnChange(func(r *appsv1.ControllerRevision) { c.enqueueDefinition(r.Labels[v1alpha1.LabelDefinition]) })),
	)
}

// Run syncs until ctx ends, with that many workers for each of the two kinds. It can then be called again.
func (c *Controller) Run(ctx context.Context, workers int) {
	events := record.NewBroadcaster(record.WithContext(ctx))
	defer events.Shutdown()
	events.StartRecordingToSink(&coreclient.EventSinkImpl{Interface: c.host.CoreV1().Events("")})
	c.notices.recorder = events.NewRecorder(scheme.Scheme, corev1.EventSource{Component: "ballast-definition-controller"})

	// If ctx ends first, the queues below only shut down.
	cache.WaitForCacheSync(ctx.Done(), c.catalog.HasSynced)
	for name := range c.shipped.Definitions {
		c.enqueueDefinition(name)
	}
	for name := range c.shipped.Versions {
		c.versionQueue.Add(cache.ObjectName{Name: name})
	}
	// A cache cannot fail.
	stored, _ := c.definitions.List(labels.Everything())
	for _, definition := range stored {
		c.enqueueDefinition(definition.Name)
	}
	versions, _ := c.versions.List(labels.Everything())
	for _, version := range versions {
		c.versionChanged(version)
	}
	var running sync.WaitGroup
	running.Go(func() { c.definitionQueue.Run(ctx, workers) })
	running.Go(func() { c.versionQueue.Run(ctx, workers) })
	running.Wait()
}

func (c *Controller) enqueueDefinition(name string) {
	c.definitionQueue.Add(cache.ObjectName{Name: name})
}

func (c *Controller) versionChanged(version *v1alpha1.ClusterVersion) {
	c.versionQueue.Add(cache.ObjectName{Name: version.Name})
	c.enqueueDefinition(version.Spec.Definition)
}

func (c *Controller) clusterChanged(cluster *v1alpha1.Cluster) {
	// A definition's sync looks at every Cluster, so their changes are gathered.
	c.definitionQueue.AddAfter(cache.ObjectName{Name: cluster.Spec.Definition}, time.Second)
	for _, version := range c.catalog.Versions(cluster.Spec.Definition) {
		if version.DeletionTimestamp != nil {
			c.versionQueue.Add(cache.ObjectName{Name: version.Name})
		}
	}
}
