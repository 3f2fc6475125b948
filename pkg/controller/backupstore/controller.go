// Package backupstore is the controller that says whether each BackupStore works.
package backupstore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/record"

	"github.com/ballast-db/ballast/internal/reconcile"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/stores"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/pkg/generated/clientset/versioned"
	"github.com/ballast-db/ballast/pkg/generated/informers/externalversions"
	informers "github.com/ballast-db/ballast/pkg/generated/informers/externalversions/ballast/v1alpha1"
)

const (
	workers = 2
	// A store that fails is checked more often, so that its repair shows soon.
	readyInterval, failingInterval = time.Minute, 10 * time.Second
	reasonPodIdentity              = "PodIdentity"
)

// Config is what the controller needs. The caller starts Informers.
type Config struct {
	Ballast   versioned.Interface
	Informers externalversions.SharedInformerFactory
	Broker    *stores.Broker
	Recorder  record.EventRecorder
}

// Controller checks each store again and again, and writes only when the answer changes.
type Controller struct {
	config   Config
	stores   informers.BackupStoreInformer
	clusters informers.ClusterInformer
	queue    *reconcile.Queue
}

// New returns a controller that does nothing until Run.
func New(config Config) (*Controller, error) {
	kinds := config.Informers.Ballast().V1alpha1()
	c := &Controller{config: config, stores: kinds.BackupStores(), clusters: kinds.Clusters()}
	c.queue = reconcile.NewQueue("backupstore", "backupstore", c.sync)
	_, err := c.stores.Informer().AddEventHandler(reconcile.OnChange(func(store *v1alpha1.BackupStore) {
		if store.Generation != store.Status.ObservedGeneration {
			c.queue.Add(cache.MetaObjectToName(store))
		}
	}))
	return c, err
}

// Run checks until ctx ends. It can then be called again.
func (c *Controller) Run(ctx context.Context) {
	if !cache.WaitForNamedCacheSyncWithContext(ctx, c.stores.Informer().HasSynced, c.clusters.Informer().HasSynced) {
		return
	}
	all, _ := c.stores.Lister().List(labels.Everything()) // A cache cannot fail.
	for _, store := range all {
		c.queue.Add(cache.MetaObjectToName(store))
	}
	c.queue.Run(ctx, workers)
}

func (c *Controller) sync(ctx context.Context, name cache.ObjectName) error {
	store, err := c.stores.Lister().BackupStores(name.Namespace).Get(name.Name)
	if apierrors.IsNotFound(err) {
		return nil
	}
	ready, err := c.check(ctx, store)
	if err != nil {
		return err
	}
	if ready.Status == metav1.ConditionTrue {
		c.queue.AddAfter(name, readyInterval)
	} else {
		c.queue.AddAfter(name, failingInterval)
	}
	updated := store.DeepCopy()
	updated.Status.ObservedGeneration, ready.ObservedGeneration = store.Generation, store.Generation
	if !meta.SetStatusCondition(&updated.Status.Conditions, ready) && store.Status.ObservedGeneration == store.Generation {
		return nil
	}
	_, err = c.config.Ballast.BallastV1alpha1().BackupStores(name.Namespace).UpdateStatus(ctx, updated, metav1.UpdateOptions{FieldManager: render.FieldManager})
	if err == nil && ready.Status == metav1.ConditionFalse {
		c.config.Recorder.Event(store, corev1.EventTypeWarning, ready.Reason, ready.Message)
	}
	return err
}

func (c *Controller) check(ctx context.Context, store *v1alpha1.BackupStore) (metav1.Condition, error) {
	ready := metav1.Condition{Type: v1alpha1.ConditionReady, Status: metav1.ConditionTrue, Reason: "Works", Message: "an object was written, read, listed and deleted"}
	err := c.config.Broker.Check(ctx, store)
	if errors.Is(err, stores.ErrPodIdentity) {
		return c.hearsay(store), nil
	}
	if obstacle, is := errors.AsType[*stores.Obstacle](err); is {
		ready.Status, ready.Reason, ready.Message = metav1.ConditionFalse, obstacle.Reason, fmt.Sprintf("%.1000s", obstacle.Message)
		return ready, nil
	}
	return ready, err
}

// hearsay goes by the Clusters of the store's own namespace. Another's troubles may be with its own identity.
func (c *Controller) hearsay(store *v1alpha1.BackupStore) metav1.Condition {
	ready := metav1.Condition{
		Type: v1alpha1.ConditionReady, Status: metav1.ConditionUnknown, Reason: reasonPodIdentity,
		Message: "only pods have the identity that it takes, and no Cluster of this namespace has used it in spec.backup yet",
	}
	clusters, _ := c.clusters.Lister().Clusters(store.Namespace).List(labels.Everything()) // A cache cannot fail.
	slices.SortFunc(clusters, func(a, b *v1alpha1.Cluster) int { return strings.Compare(a.Name, b.Name) })
	for _, cluster := range clusters {
		policy, backedUp := cluster.Spec.Backup, meta.FindStatusCondition(cluster.Status.Conditions, v1alpha1.ConditionBackedUp)
		switch {
		case policy == nil || backedUp == nil || policy.Store != store.Name || policy.In(cluster.Namespace) != store.Namespace:
		case backedUp.Status == metav1.ConditionTrue:
			ready.Status, ready.Message = metav1.ConditionTrue, "Cluster "+cluster.Name+" is backed up to it"
			return ready
		case backedUp.Reason != v1alpha1.ReasonNoBackupYet:
			ready.Status, ready.Message = metav1.ConditionFalse, "Cluster "+cluster.Name+": "+backedUp.Message
		}
	}
	return ready
}
