package cluster

import (
	"context"
	"errors"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/ballast-db/ballast/internal/plan"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// deleteData trusts no cache. It lists first and then checks that the Cluster is still there, unchanged: so all that it listed
// belongs to this Cluster, and nothing to a later one of the same name.
func (c *Controller) deleteData(ctx context.Context, cluster *v1alpha1.Cluster, sites []string) error {
	data, err := c.list(ctx, cluster, append([]string{""}, sites...), &corev1.PersistentVolumeClaim{}, &corev1.Secret{})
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
		if err := c.resources.write(ctx, object, plan.Delete{Object: object}); err != nil {
			return err
		}
	}
	return nil
}

// list reads what is labelled for a Cluster in those Sites, of the kinds of those empty objects.
func (c *Controller) list(ctx context.Context, cluster *v1alpha1.Cluster, sites []string, kinds ...plan.Object) (all []plan.Object, _ error) {
	for _, site := range sites {
		selector := render.OfCluster(cluster.Name)
		if site != "" {
			selector = labels.Merge(selector, render.InSite(site))
		}
		for _, sample := range kinds {
			sample.SetNamespace(cluster.Namespace)
			sample.SetLabels(selector)
			kind, err := c.resources.of(sample)
			if err != nil {
				return nil, err
			}
			found, err := kind.list(ctx, selector)
			if err != nil {
				return nil, err
			}
			for _, object := range found {
				if site == "" {
					render.Locate(object, sample)
				}
			}
			all = append(all, found...)
		}
	}
	return all, nil
}

// release trusts no cache either, as no garbage collector would take what it had yet to see in a Site.
func (c *Controller) release(ctx context.Context, cluster *v1alpha1.Cluster, vacated []string) error {
	left, err := c.list(ctx, cluster, vacated, &appsv1.StatefulSet{}, &corev1.Service{}, &corev1.Secret{}, &corev1.ConfigMap{},
		&corev1.ServiceAccount{}, &policyv1.PodDisruptionBudget{}, &discoveryv1.EndpointSlice{})
	if err != nil {
		return err
	}
	if slices.ContainsFunc(left, func(object plan.Object) bool { return render.IsOwnedBy(object, cluster) }) {
		return apierrors.NewConflict(v1alpha1.Resource("clusters"), cluster.Name, errors.New("a Site still has something of it"))
	}
	released := cluster.DeepCopy()
	released.Finalizers = slices.DeleteFunc(released.Finalizers, plan.IsReleased)
	_, err = c.config.Ballast.BallastV1alpha1().Clusters(cluster.Namespace).Update(ctx, released, metav1.UpdateOptions{FieldManager: render.FieldManager})
	return err
}
