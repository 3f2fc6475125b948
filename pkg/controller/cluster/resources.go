package cluster

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ballast-db/ballast/internal/plan"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// resource reads and writes one kind of child in one namespace.
type resource interface {
	get(ctx context.Context, name string) (plan.Object, error)
	create(ctx context.Context, object plan.Object) error
	update(ctx context.Context, object plan.Object) error
	remove(ctx context.Context, action plan.Delete) error
}

func (c *Controller) resourceOf(object plan.Object) resource {
	host := c.config.Host
	core, namespace := host.CoreV1(), object.GetNamespace()
	switch object.(type) {
	case *appsv1.StatefulSet:
		return typed[*appsv1.StatefulSet]{host.AppsV1().StatefulSets(namespace)}
	case *batchv1.Job:
		return typed[*batchv1.Job]{host.BatchV1().Jobs(namespace)}
	case *policyv1.PodDisruptionBudget:
		return typed[*policyv1.PodDisruptionBudget]{host.PolicyV1().PodDisruptionBudgets(namespace)}
	case *networkingv1.NetworkPolicy:
		return typed[*networkingv1.NetworkPolicy]{host.NetworkingV1().NetworkPolicies(namespace)}
	case *corev1.Pod:
		return typed[*corev1.Pod]{core.Pods(namespace)}
	case *corev1.PersistentVolumeClaim:
		return typed[*corev1.PersistentVolumeClaim]{core.PersistentVolumeClaims(namespace)}
	case *corev1.Service:
		return typed[*corev1.Service]{core.Services(namespace)}
	case *corev1.Secret:
		return typed[*corev1.Secret]{core.Secrets(namespace)}
	case *corev1.ConfigMap:
		return typed[*corev1.ConfigMap]{core.ConfigMaps(namespace)}
	case *corev1.ServiceAccount:
		return typed[*corev1.ServiceAccount]{core.ServiceAccounts(namespace)}
	case *v1alpha1.Backup:
		return typed[*v1alpha1.Backup]{c.config.Ballast.BallastV1alpha1().Backups(namespace)}
	default:
		panic(fmt.Sprintf("%T is no kind of child", object))
	}
}

type typed[T plan.Object] struct {
	client interface {
		Get(context.Context, string, metav1.GetOptions) (T, error)
		Create(context.Context, T, metav1.CreateOptions) (T, error)
		Update(context.Context, T, metav1.UpdateOptions) (T, error)
		Delete(context.Context, string, metav1.DeleteOptions) error
	}
}

func (r typed[T]) get(ctx context.Context, name string) (plan.Object, error) {
	return r.client.Get(ctx, name, metav1.GetOptions{})
}

func (r typed[T]) create(ctx context.Context, object plan.Object) error {
	_, err := r.client.Create(ctx, object.(T), metav1.CreateOptions{FieldManager: fieldManager})
	return err
}

func (r typed[T]) update(ctx context.Context, object plan.Object) error {
	_, err := r.client.Update(ctx, object.(T), metav1.UpdateOptions{FieldManager: fieldManager})
	return err
}

func (r typed[T]) remove(ctx context.Context, action plan.Delete) error {
	object := action.Object
	options := metav1.DeleteOptions{
		Preconditions:     &metav1.Preconditions{UID: new(object.GetUID()), ResourceVersion: new(object.GetResourceVersion())},
		PropagationPolicy: new(metav1.DeletePropagationBackground),
	}
	if _, isJob := object.(*batchv1.Job); isJob {
		options.PropagationPolicy = new(metav1.DeletePropagationForeground) // A Job that is gone must have no pod still at work.
	}
	if action.Force {
		options.GracePeriodSeconds = new(int64(0))
	}
	return r.client.Delete(ctx, object.GetName(), options)
}
