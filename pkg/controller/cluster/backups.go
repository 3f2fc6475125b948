package cluster

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"

	"github.com/ballast-db/ballast/internal/plan"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/stores"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// syncBackups has a queue of its own, as it may wait for a store.
func (c *Controller) syncBackups(ctx context.Context, name cache.ObjectName) error {
	snapshot, err := c.config.Observer.Snapshot(name)
	if err != nil {
		return err
	}
	if isCurrent, err := c.isCurrent(ctx, name, snapshot); err != nil || !isCurrent {
		return err // What the snapshot lacks queues it again.
	}
	snapshot.Installation = c.config.Installation
	if snapshot.Cluster != nil {
		snapshot.Engine, snapshot.EngineErr = c.config.Catalog.Resolve(ctx, plan.WithPins(snapshot.Cluster, snapshot.Children))
	}
	granted := plan.Stores{}
	for _, store := range plan.StoresNeeded(snapshot) {
		if granted[store], err = c.grant(ctx, store, name.Namespace); err != nil {
			return err
		}
	}
	next := plan.Backups(snapshot, granted)
	if !next.Recheck.IsZero() {
		c.backups.AddAfter(name, time.Until(next.Recheck))
	}
	result := c.act(ctx, next, func(failure plan.Failure) {
		// An order is often for a member that has just gone.
		if _, isOrder := failure.Action.(plan.SendStores); !isOrder && snapshot.Cluster != nil {
			c.config.Recorder.Event(snapshot.Cluster, corev1.EventTypeWarning, v1alpha1.ReasonStepFailed, failure.Error())
		}
	})
	if result.overtaken {
		c.backups.AddAfter(name, overtakenInterval)
	}
	return result.err
}

// isCurrent is false for an edit that would not outlast the store, and for a cache that has a Backup before its Cluster.
func (c *Controller) isCurrent(ctx context.Context, name cache.ObjectName, snapshot plan.Snapshot) (bool, error) {
	if snapshot.Cluster != nil {
		isHeld, _ := c.config.Copies.Holds(snapshot.Cluster) // The Cluster's status has the obstacle.
		return isHeld, nil
	}
	if len(snapshot.Backups) == 0 {
		return false, nil
	}
	_, err := c.config.Ballast.BallastV1alpha1().Clusters(name.Namespace).Get(ctx, name.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return true, nil
	}
	return false, err
}

func (c *Controller) grant(ctx context.Context, name types.NamespacedName, namespace string) (access wire.Store, err error) {
	store, err := c.config.Broker.Find(ctx, name, namespace)
	if err == nil {
		access, err = c.config.Broker.Grant(ctx, store, namespace)
	}
	if obstacle, is := errors.AsType[*stores.Obstacle](err); is {
		return wire.Store{Problem: obstacle.Message}, nil
	}
	return access, err
}

func (c *Controller) enqueueStoreUsers(store *v1alpha1.BackupStore) {
	for _, cluster := range c.config.Observer.Clusters() {
		if policy := cluster.Spec.Backup; policy != nil && policy.Store == store.Name && policy.In(cluster.Namespace) == store.Namespace {
			c.backups.Add(cache.MetaObjectToName(cluster))
		}
	}
}

func (c *Controller) showBackup(ctx context.Context, action plan.ShowBackup) error {
	was, updated := action.Backup.Status, *action.Backup
	updated.Status = action.Status
	if _, err := c.config.Ballast.BallastV1alpha1().Backups(updated.Namespace).UpdateStatus(ctx, &updated, metav1.UpdateOptions{FieldManager: render.FieldManager}); err != nil {
		return err
	}
	switch now := action.Status; {
	case now.Phase == v1alpha1.BackupFailed && was.Phase != now.Phase:
		c.config.Recorder.Event(&updated, corev1.EventTypeWarning, v1alpha1.ReasonBackupFailed, now.Message)
	case now.Phase == v1alpha1.BackupCompleted && was.Phase != now.Phase:
		c.config.Recorder.Event(&updated, corev1.EventTypeNormal, string(now.Phase), "The backup is in "+now.Location)
	case now.Drill != nil && now.Drill.Phase == v1alpha1.DrillFailed && was.Drill != nil && was.Drill.Phase != now.Drill.Phase:
		c.config.Recorder.Event(&updated, corev1.EventTypeWarning, v1alpha1.ReasonDrillFailed, now.Drill.Message)
	}
	return nil
}
