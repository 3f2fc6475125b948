package server

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/record"
	"k8s.io/component-base/metrics/legacyregistry"

	"github.com/ballast-db/ballast/internal/catalog"
	"github.com/ballast-db/ballast/internal/coordinator"
	"github.com/ballast-db/ballast/internal/members"
	"github.com/ballast-db/ballast/internal/observe"
	"github.com/ballast-db/ballast/internal/operations"
	"github.com/ballast-db/ballast/internal/plan"
	"github.com/ballast-db/ballast/internal/server/guard"
	"github.com/ballast-db/ballast/internal/server/replica"
	"github.com/ballast-db/ballast/internal/site"
	"github.com/ballast-db/ballast/internal/stores"
	"github.com/ballast-db/ballast/pkg/controller/backupstore"
	clustercontroller "github.com/ballast-db/ballast/pkg/controller/cluster"
	"github.com/ballast-db/ballast/pkg/controller/definition"
	"github.com/ballast-db/ballast/pkg/controller/servicemonitor"
	sitecontroller "github.com/ballast-db/ballast/pkg/controller/site"
	"github.com/ballast-db/ballast/pkg/generated/clientset/versioned"
	"github.com/ballast-db/ballast/pkg/generated/informers/externalversions"
)

// eventBurst is how many events one object can have before they are rationed. The usual 25 would
// hide the later part of a Cluster's creation and first change.
const eventBurst = 200

// failoverStagger is how much later than the replica before it each begins an election. One takes less.
const failoverStagger = 500 * time.Millisecond

// controllers holds all that reads Ballast's own API, through the loopback client.
type controllers struct {
	options *Options
	host    kubernetes.Interface
	// planner reads for the plan subresource, so that no number of plans uses up the controller's rate.
	planner   kubernetes.Interface
	ballast   versioned.Interface
	informers externalversions.SharedInformerFactory
	events    record.EventBroadcaster
	leading   atomic.Bool

	catalog     *catalog.Catalog
	sites       *site.Directory
	siteStatus  *sitecontroller.Controller
	observer    *observe.Observer
	copier      *guard.Copier
	failover    *coordinator.Loop
	desk        *operations.Desk
	definitions *definition.Controller
	clusters    *clustercontroller.Controller
	broker      *stores.Broker
	stores      *backupstore.Controller
	members     *members.Tracker
	monitors    *servicemonitor.Controller
}

func newControllers(options *Options, loopback *rest.Config, storeGuard *guard.Guard) (*controllers, error) {
	host, err := newHostClients(options, 0)
	if err != nil {
		return nil, err
	}
	planner, err := newHostClients(options, hostRequestTimeout)
	if err != nil {
		return nil, err
	}
	client, err := versioned.NewForConfig(loopback)
	if err != nil {
		return nil, err
	}
	c := &controllers{
		options:   options,
		host:      host.typed,
		planner:   planner.typed,
		ballast:   client,
		informers: externalversions.NewSharedInformerFactory(client, 0),
		events:    record.NewBroadcaster(record.WithCorrelatorOptions(record.CorrelatorOptions{BurstSize: eventBurst})),
	}
	recorder := c.events.NewRecorder(scheme, corev1.EventSource{Component: "ballast"})

	c.catalog, err = catalog.New(catalog.Config{Ballast: client, Informers: c.informers, Host: c.host, Namespace: options.namespace})
	if err != nil {
		return nil, err
	}
	if c.copier, err = guard.NewCopier(storeGuard, c.host); err != nil {
		return nil, err
	}
	c.definitions, err = definition.New(definition.Config{Ballast: client, Informers: c.informers, Host: c.host, Catalog: c.catalog, Copies: c.copier})
	if err != nil {
		return nil, err
	}
	if err := c.addSites(recorder); err != nil {
		return nil, err
	}
	if c.observer, err = observe.New(c.host, c.informers.Ballast().V1alpha1(), c.sites); err != nil {
		return nil, err
	}
	legacyregistry.CustomMustRegister(&clusterMetrics{observer: c.observer, leads: c.leading.Load})
	c.members = members.Track(c.observer, int(options.replica))
	c.monitors, err = servicemonitor.New(servicemonitor.Config{
		Host: c.host, Dynamic: host.dynamic, Informers: c.informers, Labels: options.monitorLabels,
		Server: cache.NewObjectName(options.namespace, replica.Set), AuthoritySecret: options.authoritySecret,
	})
	if err != nil {
		return nil, err
	}
	c.broker = stores.NewBroker(c.host, client, c.informers.Ballast().V1alpha1().BackupStores().Lister())
	if c.stores, err = backupstore.New(backupstore.Config{Ballast: client, Informers: c.informers, Broker: c.broker, Recorder: recorder}); err != nil {
		return nil, err
	}
	// A client of its own, so that routing never queues behind the controller's writes.
	router, err := newHostClients(options, hostRequestTimeout)
	if err != nil {
		return nil, err
	}
	c.failover = coordinator.New(coordinator.Config{
		Host: router.typed, Sites: c.sites, Observer: c.observer, Recorder: recorder, Delay: time.Duration(options.replica) * failoverStagger,
	})
	c.desk = &operations.Desk{Host: router.typed, Sites: c.sites, Observer: c.observer, Catalog: c.catalog, Recorder: recorder, Loop: c.failover}
	c.clusters, err = clustercontroller.New(clustercontroller.Config{
		Host: c.host, Sites: c.sites, Ballast: client, Informers: c.informers, Observer: c.observer, Catalog: c.catalog, Copies: c.copier, Broker: c.broker,
		Recorder: recorder, Installation: c.installation(),
	})
	return c, err
}

func (c *controllers) addSites(recorder record.EventRecorder) (err error) {
	c.sites, err = site.New(site.Config{
		Home: c.host, Namespace: c.options.namespace, Sites: c.informers.Ballast().V1alpha1().Sites(), QPS: c.options.hostQPS, Burst: c.options.hostBurst,
	})
	if err != nil {
		return err
	}
	c.siteStatus, err = sitecontroller.New(sitecontroller.Config{Ballast: c.ballast, Informers: c.informers, Directory: c.sites, Recorder: recorder})
	return err
}

func (c *controllers) installation() plan.Installation {
	return plan.Installation{Images: c.options.images, ServerNamespace: c.options.namespace, ClusterDomain: c.options.clusterDomain}
}

// observe runs what every replica does, until ctx ends.
func (c *controllers) observe(ctx context.Context) {
	c.events.StartRecordingToSink(&corev1client.EventSinkImpl{Interface: c.host.CoreV1().Events("")})
	defer c.events.Shutdown()
	c.informers.Start(ctx.Done())

	var running sync.WaitGroup
	running.Go(func() { c.catalog.Run(ctx) })
	running.Go(func() { c.sites.Run(ctx) })
	running.Go(func() { c.observer.Run(ctx) })
	running.Go(func() { c.failover.Run(ctx) })
	running.Go(func() { c.members.Run(ctx) })
	running.Go(func() { c.copier.Observe(ctx) })
	running.Wait()
}

// lead runs what only the leader does, and returns when ctx has ended and all of it has stopped.
func (c *controllers) lead(ctx context.Context) {
	c.leading.Store(true)
	defer c.leading.Store(false)
	var running sync.WaitGroup
	running.Go(func() { c.copier.Run(ctx) })
	running.Go(func() { c.definitions.Run(ctx, c.options.definitionWorkers) })
	running.Go(func() { c.stores.Run(ctx) })
	running.Go(func() { c.siteStatus.Run(ctx) })
	if c.options.monitors {
		running.Go(func() { c.monitors.Run(ctx) })
	}
	running.Go(func() { c.clusters.Run(ctx, c.options.clusterWorkers) })
	running.Wait()
}
