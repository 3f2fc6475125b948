package cluster

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ballast-db/ballast/internal/plan"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

func (c *Controller) writeStatus(ctx context.Context, cluster *v1alpha1.Cluster, next plan.Plan, failures []plan.Failure) error {
	updated := *cluster
	updated.Status = next.Status(failures, metav1.Now())
	if equality.Semantic.DeepEqual(cluster.Status, updated.Status) {
		return nil
	}
	_, err := c.config.Ballast.BallastV1alpha1().Clusters(cluster.Namespace).
		UpdateStatus(ctx, &updated, metav1.UpdateOptions{FieldManager: render.FieldManager})
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return nil // The change that came first queues the Cluster again.
	}
	if err == nil {
		c.announce(cluster, updated.Status)
	}
	return err
}

// announce records an Event for a change of phase, and for each condition whose status or reason changed.
func (c *Controller) announce(cluster *v1alpha1.Cluster, status v1alpha1.ClusterStatus) {
	eventType := corev1.EventTypeNormal
	if status.Phase == v1alpha1.ClusterDegraded {
		eventType = corev1.EventTypeWarning
	}
	if status.Phase != cluster.Status.Phase {
		c.config.Recorder.Eventf(cluster, eventType, "PhaseChanged", "The phase is %s", status.Phase)
	}
	for _, condition := range status.Conditions {
		before := meta.FindStatusCondition(cluster.Status.Conditions, condition.Type)
		if before == nil || before.Status != condition.Status || before.Reason != condition.Reason {
			eventType := eventType
			if condition.Type == v1alpha1.ConditionLowDiskSpace ||
				condition.Type == v1alpha1.ConditionBackedUp && condition.Reason != v1alpha1.ReasonRestorable && condition.Reason != v1alpha1.ReasonNoBackupYet {
				eventType = corev1.EventTypeWarning
			}
			c.config.Recorder.Eventf(cluster, eventType, condition.Reason, "%s is %s: %s", condition.Type, condition.Status, condition.Message)
		}
	}
}
