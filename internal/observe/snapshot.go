package observe

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/tools/cache"

	"github.com/ballast-db/ballast/internal/plan"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// Clusters returns every Cluster, from the cache.
func (o *Observer) Clusters() []*v1alpha1.Cluster {
	return typed[*v1alpha1.Cluster](o.clusters.GetStore().List())
}

// Snapshot returns what is known of a Cluster, but for its engine. Its Cluster is nil if there is
// none of that name. The members' reports are followed from the first call on.
func (o *Observer) Snapshot(name cache.ObjectName) (plan.Snapshot, error) {
	var childrenErr, backupsErr, classesErr error
	snapshot := plan.Snapshot{Now: time.Now()}
	cluster, exists, err := o.clusters.GetStore().GetByKey(name.String())
	snapshot.Children, childrenErr = o.childrenOf(name)
	snapshot.Backups, backupsErr = indexed[*v1alpha1.Backup](o.backups.GetIndexer(), byCluster, name.String())
	snapshot.StorageClasses, classesErr = o.classes.List(labels.Everything())
	if err := errors.Join(err, childrenErr, backupsErr, classesErr); err != nil {
		return snapshot, err
	}
	slices.SortFunc(snapshot.Backups, func(a, b *v1alpha1.Backup) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), strings.Compare(a.Name, b.Name))
	})
	if !exists {
		o.Agents.forget(name)
		_, _, err := o.referenced.follow(name, nil)
		return snapshot, err
	}
	snapshot.Cluster = cluster.(*v1alpha1.Cluster)
	snapshot.Members = o.Agents.follow(name, snapshot.Children)

	var complete bool
	if snapshot.Referenced, complete, err = o.referenced.follow(name, render.ReferencedSecrets(snapshot.Cluster)); err != nil {
		return snapshot, err
	}
	snapshot.IsReading = !complete

	var nodesErr, refusalsErr, mountsErr error
	snapshot.Nodes, nodesErr = o.nodes.of(snapshot.Children)
	snapshot.PodRefusals, refusalsErr = o.refusals.of(snapshot.Children)
	snapshot.MountFailures, mountsErr = o.mounts.of(snapshot.Children)
	return snapshot, errors.Join(nodesErr, refusalsErr, mountsErr)
}

// MayHaveClaims is false only if the cache is full, and has no claim of a Cluster of that name.
func (o *Observer) MayHaveClaims(name cache.ObjectName) bool {
	isSynced := o.HasSynced()
	claims, err := o.claims.IndexKeys(byCluster, name.String())
	return !isSynced || err != nil || len(claims) > 0
}

// childrenOf keeps a fixed order, so that the same facts always give the same status.
func (o *Observer) childrenOf(name cache.ObjectName) ([]plan.Object, error) {
	var children []plan.Object
	for _, indexer := range o.children {
		ofKind, err := indexed[plan.Object](indexer, byCluster, name.String())
		if err != nil {
			return nil, err
		}
		slices.SortFunc(ofKind, func(a, b plan.Object) int { return strings.Compare(a.GetName(), b.GetName()) })
		children = append(children, ofKind...)
	}
	return children, nil
}

func clusterOf(child metav1.Object) cache.ObjectName {
	return cache.NewObjectName(child.GetNamespace(), child.GetLabels()[v1alpha1.LabelCluster])
}

func subjectOf(backup *v1alpha1.Backup) cache.ObjectName {
	return cache.NewObjectName(backup.Namespace, backup.Spec.Cluster)
}

// BackedUp names the Clusters that Backups are of, whether they exist or not.
func (o *Observer) BackedUp() (names []cache.ObjectName) {
	for _, backup := range typed[*v1alpha1.Backup](o.backups.GetStore().List()) {
		names = append(names, subjectOf(backup))
	}
	return names
}
