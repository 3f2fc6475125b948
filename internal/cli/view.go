package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"

	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// view is a Cluster with what belongs to it.
type view struct {
	*v1alpha1.Cluster
	members []v1alpha1.Member
	// backups are the oldest first.
	backups []v1alpha1.Backup
	// hidden names the kinds that the user may not list.
	hidden []string
}

func ofCluster(name string) metav1.ListOptions {
	return metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector("spec.cluster", name).String()}
}

func (s *session) members(ctx context.Context, namespace, cluster string) ([]v1alpha1.Member, error) {
	list, err := s.ballast.Members(namespace).List(ctx, ofCluster(cluster))
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(list.Items, func(a, b v1alpha1.Member) int {
		return cmp.Or(strings.Compare(a.Spec.Component, b.Spec.Component), len(a.Name)-len(b.Name))
	})
	return list.Items, nil
}

func (s *session) look(ctx context.Context, cluster *v1alpha1.Cluster) (v view, err error) {
	v.Cluster = cluster
	if v.members, err = s.members(ctx, cluster.Namespace, cluster.Name); apierrors.IsForbidden(err) {
		v.hidden = append(v.hidden, "Members")
	} else if err != nil {
		return v, err
	}
	backups, err := s.ballast.Backups(cluster.Namespace).List(ctx, ofCluster(cluster.Name))
	if apierrors.IsForbidden(err) {
		v.hidden = append(v.hidden, "Backups")
		return v, nil
	} else if err != nil {
		return v, err
	}
	v.backups = backups.Items
	slices.SortStableFunc(v.backups, func(a, b v1alpha1.Backup) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	return v, nil
}

// lookAt views the Cluster that args names, or else all in the namespace.
func (s *session) lookAt(ctx context.Context, args []string) (views []view, _ error) {
	list := &v1alpha1.ClusterList{}
	var err error
	if len(args) == 0 {
		list, err = s.clusters().List(ctx, metav1.ListOptions{})
	} else {
		var cluster *v1alpha1.Cluster
		if cluster, err = s.clusters().Get(ctx, clusterNamed(args[0]), metav1.GetOptions{}); err == nil {
			list.Items = append(list.Items, *cluster)
		}
	}
	if err != nil {
		return nil, err
	}
	for i := range list.Items {
		v, err := s.look(ctx, &list.Items[i])
		if err != nil {
			return nil, err
		}
		views = append(views, v)
	}
	return views, nil
}

// readiness is the condition Ready, if that is about the spec as it is now.
func readiness(cluster *v1alpha1.Cluster) metav1.Condition {
	if ready := meta.FindStatusCondition(cluster.Status.Conditions, v1alpha1.ConditionReady); ready != nil && ready.ObservedGeneration >= cluster.Generation {
		return *ready
	}
	return metav1.Condition{Status: metav1.ConditionUnknown, Message: "Ballast has yet to act on the spec"}
}

func isReady(cluster *v1alpha1.Cluster) bool {
	return readiness(cluster).Status == metav1.ConditionTrue
}

// isUp also holds while only the maintenance window is waited for, which can be days away.
func isUp(cluster *v1alpha1.Cluster) bool {
	waits := cluster.Status.Waits
	return isReady(cluster) || readiness(cluster).Status == metav1.ConditionFalse && len(waits) > 0 &&
		!slices.ContainsFunc(waits, func(wait v1alpha1.Wait) bool { return wait.Reason != "AwaitingWindow" })
}
