package cluster

import (
	"context"
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ballast-db/ballast/internal/plan"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// deleteData trusts no cache. It lists first and then checks that the Cluster is still there, unchanged: so all that it listed
// belongs to this Cluster, and nothing to a later one of the same name.
func (c *Controller) deleteData(ctx context.Context, cluster *v1alpha1.Cluster) error {
	data, err := c.listData(ctx, cluster)
	if err != nil {
		return err
	}
	live, err := c.config.Ballast.BallastV1alpha1().Clusters(cluster.Namespace).Get(ctx, cluster.Name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if live.UID != cluster.UID || live.ResourceVersion != cluster.ResourceVersion {
		return apierrors.NewConflict(v1alpha1.Resource("clusters"), cluster.Name, errors.New("it has changed"))
	}
	for _, object := range data {
		if object.GetDeletionTimestamp() != nil || !render.IsData(object, cluster) {
			continue
		}
		if err := c.resourceOf(object).remove(ctx, plan.Delete{Object: object}); err != nil {
			return err
		}
	}
	return nil
}

func (c *Controller) listData(ctx context.Context, cluster *v1alpha1.Cluster) ([]plan.Object, error) {
	core, options := c.config.Host.CoreV1(), metav1.ListOptions{LabelSelector: render.OfCluster(cluster.Name).String()}
	claims, err := core.PersistentVolumeClaims(cluster.Namespace).List(ctx, options)
	if err != nil {
		return nil, err
	}
	secrets, err := core.Secrets(cluster.Namespace).List(ctx, options)
	if err != nil {
		return nil, err
	}
	var data []plan.Object
	for i := range claims.Items {
		data = append(data, &claims.Items[i])
	}
	for i := range secrets.Items {
		data = append(data, &secrets.Items[i])
	}
	return data, nil
}

func (c *Controller) release(ctx context.Context, cluster *v1alpha1.Cluster) error {
	released := cluster.DeepCopy()
	released.Finalizers = slices.DeleteFunc(released.Finalizers, func(name string) bool { return name == v1alpha1.FinalizerDeleteData })
	_, err := c.config.Ballast.BallastV1alpha1().Clusters(cluster.Namespace).Update(ctx, released, metav1.UpdateOptions{FieldManager: fieldManager})
	return err
}
