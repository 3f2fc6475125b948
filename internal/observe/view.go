package observe

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"

	"github.com/ballast-db/ballast/internal/plan"
	"github.com/ballast-db/ballast/internal/reconcile"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// scope is one namespace of a Site. The zero scope is all of home.
type scope struct{ site, namespace string }

// view caches what one scope has of Ballast's children, and of their surroundings.
type view struct {
	children         []cache.Indexer
	pods, claims     cache.Indexer
	classes          cache.Store
	nodes            *nodes
	refusals, mounts *failures
	informers        []cache.SharedIndexInformer
}

// newView calls changed for a Cluster whose children have, and allChanged for what may concern any.
func newView(client kubernetes.Interface, of scope, changed func(cache.ObjectName), allChanged func()) (*view, error) {
	v := &view{}
	return v, errors.Join(v.watchChildren(client, of, changed), v.watchSurroundings(client, changed, allChanged))
}

func (v *view) watchChildren(client kubernetes.Interface, of scope, changed func(cache.ObjectName)) error {
	selector, transform := render.Managed(), trimAtHome
	if of.site != "" {
		selector, transform = render.InSite(of.site), trim
	}
	labelled := informers.NewSharedInformerFactoryWithOptions(client, 0, informers.WithNamespace(of.namespace), informers.WithTransform(transform),
		informers.WithTweakListOptions(func(options *metav1.ListOptions) { options.LabelSelector = selector.String() }))
	core := labelled.Core().V1()
	sets, pods := labelled.Apps().V1().StatefulSets().Informer(), core.Pods().Informer()
	v.pods, v.claims = pods.GetIndexer(), core.PersistentVolumeClaims().Informer().GetIndexer()
	v.informers = []cache.SharedIndexInformer{
		sets, pods, labelled.Discovery().V1().EndpointSlices().Informer(), labelled.Policy().V1().PodDisruptionBudgets().Informer(),
		core.PersistentVolumeClaims().Informer(), core.Services().Informer(),
		core.Secrets().Informer(), core.ConfigMaps().Informer(), core.ServiceAccounts().Informer(),
	}
	workloads := []cache.Store{sets.GetStore()}
	if of.site == "" {
		jobs := labelled.Batch().V1().Jobs().Informer()
		v.informers, workloads = append(v.informers, jobs, labelled.Networking().V1().NetworkPolicies().Informer()), append(workloads, jobs.GetStore())
	}

	errs := []error{pods.AddIndexers(cache.Indexers{byNode: indexBy(func(pod *corev1.Pod) string { return pod.Spec.NodeName })})}
	childChanged := func(child metav1.Object) { changed(clusterOf(child)) }
	clusterKey := func(child metav1.Object) string { return clusterOf(child).String() }
	for _, informer := range v.informers {
		_, err := informer.AddEventHandler(reconcile.OnChange(childChanged))
		errs = append(errs, err, informer.AddIndexers(cache.Indexers{byCluster: indexBy(clusterKey)}))
		v.children = append(v.children, informer.GetIndexer())
	}
	var refusalsErr, mountsErr error
	v.refusals, refusalsErr = newPodRefusals(client, of.namespace, childChanged, workloads...)
	v.mounts, mountsErr = newMountFailures(client, of.namespace, childChanged, pods.GetStore())
	v.informers = append(v.informers, v.refusals.informer, v.mounts.informer)
	return errors.Join(append(errs, refusalsErr, mountsErr)...)
}

// trimAtHome also drops the label of an object that another Ballast made, for which this Kubernetes was a Site.
func trimAtHome(object any) (any, error) {
	if accessor, ok := object.(metav1.Object); ok {
		delete(accessor.GetLabels(), v1alpha1.LabelSite)
	}
	return trim(object)
}

func (v *view) watchSurroundings(client kubernetes.Interface, changed func(cache.ObjectName), allChanged func()) error {
	classes := informers.NewSharedInformerFactory(client, 0).Storage().V1().StorageClasses().Informer()
	v.classes = classes.GetStore()
	_, err := classes.AddEventHandler(reconcile.OnChange(func(metav1.Object) { allChanged() }))
	if err != nil {
		return err
	}
	v.nodes, err = newNodes(client, func(node string) {
		pods, _ := indexed[metav1.Object](v.pods, byNode, node) // It fails only for an unknown index.
		for _, pod := range pods {
			changed(clusterOf(pod))
		}
	})
	if err == nil {
		v.informers = append(v.informers, classes, v.nodes.informer)
	}
	return err
}

// start watches until ctx ends. The caches keep what they last had.
func (v *view) start(ctx context.Context) {
	for _, informer := range v.informers {
		go informer.RunWithContext(ctx)
	}
}

func (v *view) hasSynced() bool {
	return !slices.ContainsFunc(v.informers, func(i cache.SharedIndexInformer) bool { return !i.HasSynced() })
}

func (v *view) storageClasses() []*storagev1.StorageClass {
	return typed[*storagev1.StorageClass](v.classes.List())
}

// addTo adds a Cluster's children to a snapshot, with what is known about them.
func (v *view) addTo(snapshot *plan.Snapshot, name cache.ObjectName) error {
	children, err := v.childrenOf(name)
	nodes, nodesErr := v.nodes.of(children)
	refusals, refusalsErr := v.refusals.of(children)
	mounts, mountsErr := v.mounts.of(children)
	snapshot.Children = append(snapshot.Children, children...)
	maps.Copy(snapshot.Nodes, nodes)
	maps.Copy(snapshot.PodRefusals, refusals)
	maps.Copy(snapshot.MountFailures, mounts)
	return errors.Join(err, nodesErr, refusalsErr, mountsErr)
}

// childrenOf keeps a fixed order, so that the same facts always give the same status.
func (v *view) childrenOf(name cache.ObjectName) ([]plan.Object, error) {
	var children []plan.Object
	for _, indexer := range v.children {
		ofKind, err := indexed[plan.Object](indexer, byCluster, name.String())
		if err != nil {
			return nil, err
		}
		slices.SortFunc(ofKind, func(a, b plan.Object) int { return strings.Compare(a.GetName(), b.GetName()) })
		children = append(children, ofKind...)
	}
	return children, nil
}
