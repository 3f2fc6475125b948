package observe

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/cache"

	"github.com/ballast-db/ballast/internal/plan"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

const previewInterval = 50 * time.Millisecond

// Clusters returns every Cluster, from the cache.
func (o *Observer) Clusters() []*v1alpha1.Cluster {
	return typed[*v1alpha1.Cluster](o.clusters.GetStore().List())
}

// Snapshot returns what is known of a Cluster, but for its engine. Its Cluster is nil if there is
// none of that name. The members' reports are followed from the first call on.
func (o *Observer) Snapshot(name cache.ObjectName) (plan.Snapshot, error) {
	stored, exists, err := o.clusters.GetStore().GetByKey(name.String())
	if err != nil {
		return plan.Snapshot{}, err
	}
	if !exists {
		o.Agents.forget(name)
		_, _, secretsErr := o.secrets.follow(name, nil)
		_, _, mapsErr := o.configMaps.follow(name, nil)
		snapshot, err := o.gather(user{cluster: name}, nil)
		return snapshot, errors.Join(err, secretsErr, mapsErr)
	}
	cluster := stored.(*v1alpha1.Cluster)
	snapshot, err := o.gather(user{cluster: name}, render.SitesOf(cluster))
	if err != nil {
		return snapshot, err
	}
	snapshot.Cluster, snapshot.Members = cluster, o.Agents.follow(name, snapshot.Children)

	var hasSecrets, hasMaps bool
	var secretsErr, mapsErr error
	snapshot.Referenced, hasSecrets, secretsErr = o.secrets.follow(name, render.ReferencedSecrets(cluster))
	snapshot.ReferencedMaps, hasMaps, mapsErr = o.configMaps.follow(name, render.LoansTo(cluster, render.WantedSites(cluster)...).ConfigMaps)
	snapshot.IsReading = !hasSecrets || !hasMaps || snapshot.IsConnecting()
	return snapshot, errors.Join(secretsErr, mapsErr)
}

// Preview is Snapshot for a proposed Cluster, less the user's objects that it refers to. It waits for a first look at its Sites.
func (o *Observer) Preview(ctx context.Context, proposed *v1alpha1.Cluster) (preview plan.Snapshot, _ error) {
	who := user{cluster: cache.MetaObjectToName(proposed), request: new(int)}
	defer o.outposts.follow(who, nil)
	err := wait.PollUntilContextCancel(ctx, previewInterval, true, func(context.Context) (isDone bool, err error) {
		preview, err = o.gather(who, render.SitesOf(proposed))
		return !preview.IsConnecting(), err
	})
	if err != nil {
		return preview, err
	}
	stored, err := o.Snapshot(who.cluster)
	preview.Cluster, preview.Members = proposed, stored.Members
	return preview, err
}

// gather returns what the caches have of a Cluster, at home and in those Sites.
func (o *Observer) gather(who user, sites []string) (plan.Snapshot, error) {
	snapshot := plan.Snapshot{
		Now: time.Now(), StorageClasses: o.home.storageClasses(),
		Nodes: map[string]plan.Node{}, PodRefusals: map[types.UID]string{}, MountFailures: map[types.UID]string{},
	}
	var views []*view
	snapshot.Sites, views = o.outposts.follow(who, sites)
	backups, err := indexed[*v1alpha1.Backup](o.backups.GetIndexer(), byCluster, who.cluster.String())
	snapshot.Backups = slices.SortedFunc(slices.Values(backups), func(a, b *v1alpha1.Backup) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), strings.Compare(a.Name, b.Name))
	})
	for _, view := range append([]*view{o.home}, views...) {
		err = errors.Join(err, view.addTo(&snapshot, who.cluster))
	}
	return snapshot, err
}

// MayHaveClaims is false only if the cache is full, and has no claim of a Cluster of that name.
func (o *Observer) MayHaveClaims(name cache.ObjectName) bool {
	isSynced := o.HasSynced()
	claims, err := o.home.claims.IndexKeys(byCluster, name.String())
	return !isSynced || err != nil || len(claims) > 0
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
