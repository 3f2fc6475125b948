// Package observe keeps what is known of every Cluster's objects and members, from informers and
// from the agents' reports, and turns it into snapshots for planning.
package observe

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"

	"github.com/ballast-db/ballast/internal/reconcile"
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
	home              *view
	outposts          *outposts
	secrets           *referenced[*corev1.Secret]
	configMaps        *referenced[*corev1.ConfigMap]

	subscribers, lagSubscribers []func(cache.ObjectName)
}

// New returns an Observer that does nothing until Run. The caller starts the informers of Ballast's kinds.
func New(host kubernetes.Interface, kinds ballastinformers.Interface, sites Sites) (*Observer, error) {
	o := &Observer{clusters: kinds.Clusters().Informer(), backups: kinds.Backups().Informer()}
	o.Agents, o.outposts = newAgents(o.reported), newOutposts(sites, o.changed)
	o.secrets = newReferenced[*corev1.Secret](o.Agents.lifetime, host, coreinformers.NewFilteredSecretInformer, o.changed)
	o.configMaps = newReferenced[*corev1.ConfigMap](o.Agents.lifetime, host, coreinformers.NewFilteredConfigMapInformer, o.changed)
	var homeErr error
	o.home, homeErr = newView(host, scope{}, o.changed, func() {
		for _, cluster := range o.Clusters() {
			o.changed(cache.MetaObjectToName(cluster))
		}
	})
	_, err := o.clusters.AddEventHandler(reconcile.OnChange(func(cluster metav1.Object) { o.changed(cache.MetaObjectToName(cluster)) }))
	return o, errors.Join(err, homeErr, o.clusters.SetTransform(trim), o.watchBackups())
}

func (o *Observer) watchBackups() error {
	_, err := o.backups.AddEventHandler(reconcile.OnChange(func(backup *v1alpha1.Backup) { o.changed(subjectOf(backup)) }))
	return errors.Join(err, o.backups.AddIndexers(cache.Indexers{byCluster: indexBy(func(backup *v1alpha1.Backup) string { return subjectOf(backup).String() })}))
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
	o.home.start(ctx)
	<-ctx.Done()
}

// HasSynced reports whether the caches of home are full. No snapshot means anything before then.
func (o *Observer) HasSynced() bool {
	return o.clusters.HasSynced() && o.backups.HasSynced() && o.home.hasSynced()
}
