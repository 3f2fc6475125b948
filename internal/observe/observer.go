// Package observe keeps what is known of every Cluster's objects and members, from informers and
// from the agents' reports, and turns it into snapshots for planning.
package observe

import (
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	storagelisters "k8s.io/client-go/listers/storage/v1"
	"k8s.io/client-go/tools/cache"

	"github.com/ballast-db/ballast/internal/reconcile"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	ballastinformers "github.com/ballast-db/ballast/pkg/generated/informers/externalversions/ballast/v1alpha1"
)

const byCluster = "cluster"

// Observer caches only the children that carry Ballast's label, and the Secrets that Clusters name, so
// other tenants' objects cost it nothing.
type Observer struct {
	// Agents holds the connections to the members.
	Agents *Agents

	clusters, backups cache.SharedIndexInformer
	children          []cache.Indexer
	pods, claims      cache.Indexer
	classes           storagelisters.StorageClassLister
	nodes             *nodes
	refusals          *failures
	mounts            *failures
	referenced        *referenced

	informers                   []cache.SharedIndexInformer
	subscribers, lagSubscribers []func(cache.ObjectName)
}

// New returns an Observer that does nothing until Run. The caller starts the informers of Ballast's kinds.
func New(host kubernetes.Interface, kinds ballastinformers.Interface) (*Observer, error) {
	o := &Observer{clusters: kinds.Clusters().Informer(), backups: kinds.Backups().Informer()}
	o.Agents = newAgents(o.reported)
	o.referenced = &referenced{host: host, lifetime: o.Agents.lifetime, changed: o.changed, watches: map[cache.ObjectName]map[string]secretWatch{}}
	_, err := o.clusters.AddEventHandler(reconcile.OnChange(func(cluster metav1.Object) { o.changed(cache.MetaObjectToName(cluster)) }))
	return o, errors.Join(err, o.clusters.SetTransform(trim), o.watchBackups(), o.watchChildren(host), o.watchSurroundings(host))
}

func (o *Observer) watchBackups() error {
	_, err := o.backups.AddEventHandler(reconcile.OnChange(func(backup *v1alpha1.Backup) { o.changed(subjectOf(backup)) }))
	return errors.Join(err, o.backups.AddIndexers(cache.Indexers{byCluster: indexBy(func(backup *v1alpha1.Backup) string { return subjectOf(backup).String() })}))
}

func (o *Observer) watchChildren(host kubernetes.Interface) error {
	labelled := informers.NewSharedInformerFactoryWithOptions(host, 0,
		informers.WithTweakListOptions(func(options *metav1.ListOptions) { options.LabelSelector = render.Managed().String() }),
		informers.WithTransform(trim))
	core := labelled.Core().V1()
	sets, jobs, pods := labelled.Apps().V1().StatefulSets().Informer(), labelled.Batch().V1().Jobs().Informer(), core.Pods().Informer()
	o.pods, o.claims = pods.GetIndexer(), core.PersistentVolumeClaims().Informer().GetIndexer()
	o.informers = []cache.SharedIndexInformer{
		sets, jobs, pods, labelled.Discovery().V1().EndpointSlices().Informer(), labelled.Policy().V1().PodDisruptionBudgets().Informer(),
		core.PersistentVolumeClaims().Informer(), core.Services().Informer(),
		core.Secrets().Informer(), core.ConfigMaps().Informer(), core.ServiceAccounts().Informer(),
		labelled.Networking().V1().NetworkPolicies().Informer(),
	}

	errs := []error{pods.AddIndexers(cache.Indexers{byNode: indexBy(func(pod *corev1.Pod) string { return pod.Spec.NodeName })})}
	childChanged := func(child metav1.Object) { o.changed(clusterOf(child)) }
	clusterKey := func(child metav1.Object) string { return clusterOf(child).String() }
	for _, informer := range o.informers {
		_, err := informer.AddEventHandler(reconcile.OnChange(childChanged))
		errs = append(errs, err, informer.AddIndexers(cache.Indexers{byCluster: indexBy(clusterKey)}))
		o.children = append(o.children, informer.GetIndexer())
	}
	var refusalsErr, mountsErr error
	o.refusals, refusalsErr = newPodRefusals(host, childChanged, sets.GetStore(), jobs.GetStore())
	o.mounts, mountsErr = newMountFailures(host, childChanged, pods.GetStore())
	o.informers = append(o.informers, o.refusals.informer, o.mounts.informer)
	return errors.Join(append(errs, refusalsErr, mountsErr)...)
}

func (o *Observer) watchSurroundings(host kubernetes.Interface) error {
	classes := informers.NewSharedInformerFactory(host, 0).Storage().V1().StorageClasses()
	o.classes = classes.Lister()
	_, err := classes.Informer().AddEventHandler(reconcile.OnChange(func(metav1.Object) {
		for _, cluster := range o.Clusters() {
			o.changed(cache.MetaObjectToName(cluster))
		}
	}))
	if err != nil {
		return err
	}
	o.nodes, err = newNodes(host, func(node string) {
		pods, _ := indexed[metav1.Object](o.pods, byNode, node) // It fails only for an unknown index.
		for _, pod := range pods {
			o.changed(clusterOf(pod))
		}
	})
	if err == nil {
		o.informers = append(o.informers, classes.Informer(), o.nodes.informer)
	}
	return err
}

// Subscribe has changed called whenever a Cluster's snapshot may have changed in more than a member's lag. It must
// not block, and must be called before any informer starts.
func (o *Observer) Subscribe(changed func(cache.ObjectName)) {
	o.subscribers = append(o.subscribers, changed)
}

// SubscribeToLag is Subscribe for the changes that it leaves out.
func (o *Observer) SubscribeToLag(changed func(cache.ObjectName)) {
	o.lagSubscribers = append(o.lagSubscribers, changed)
}

func (o *Observer) reported(name cache.ObjectName, onlyLag bool) {
	if !onlyLag {
		o.changed(name)
		return
	}
	for _, subscriber := range o.lagSubscribers {
		subscriber(name)
	}
}

func (o *Observer) changed(name cache.ObjectName) {
	for _, subscriber := range o.subscribers {
		subscriber(name)
	}
}

// Run watches until ctx ends.
func (o *Observer) Run(ctx context.Context) {
	defer o.Agents.close()
	for _, informer := range o.informers {
		go informer.RunWithContext(ctx)
	}
	<-ctx.Done()
}

// HasSynced reports whether the caches are full. No snapshot means anything before then.
func (o *Observer) HasSynced() bool {
	return o.clusters.HasSynced() && o.backups.HasSynced() && !slices.ContainsFunc(o.informers, func(i cache.SharedIndexInformer) bool { return !i.HasSynced() })
}
