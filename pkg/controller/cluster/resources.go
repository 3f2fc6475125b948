package cluster

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"

	"github.com/ballast-db/ballast/internal/plan"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/site"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/pkg/generated/clientset/versioned"
)

// resource reads and writes one kind of child in one namespace.
type resource interface {
	get(ctx context.Context, name string) (plan.Object, error)
	list(ctx context.Context, selector labels.Set) ([]plan.Object, error)
	create(ctx context.Context, object plan.Object) error
	update(ctx context.Context, object plan.Object) error
	remove(ctx context.Context, action plan.Delete) error
}

// resources reaches the children, wherever they are.
type resources struct {
	home    kubernetes.Interface
	sites   *site.Directory
	ballast versioned.Interface
}

// of fails at once for an object in a Site that cannot be reached.
func (r resources) of(object plan.Object) (resource, error) {
	host, err := r.sites.ClientOf(r.home, object)
	if err != nil {
		return nil, err
	}
	return r.in(host, object), nil
}

func (r resources) in(host kubernetes.Interface, object plan.Object) resource {
	core, namespace := host.CoreV1(), object.GetNamespace()
	switch object.(type) {
	case *appsv1.StatefulSet:
		return typed[*appsv1.StatefulSet, *appsv1.StatefulSetList]{host.AppsV1().StatefulSets(namespace)}
	case *batchv1.Job:
		return typed[*batchv1.Job, *batchv1.JobList]{host.BatchV1().Jobs(namespace)}
	case *policyv1.PodDisruptionBudget:
		return typed[*policyv1.PodDisruptionBudget, *policyv1.PodDisruptionBudgetList]{host.PolicyV1().PodDisruptionBudgets(namespace)}
	case *networkingv1.NetworkPolicy:
		return typed[*networkingv1.NetworkPolicy, *networkingv1.NetworkPolicyList]{host.NetworkingV1().NetworkPolicies(namespace)}
	case *discoveryv1.EndpointSlice:
		return typed[*discoveryv1.EndpointSlice, *discoveryv1.EndpointSliceList]{host.DiscoveryV1().EndpointSlices(namespace)}
	case *corev1.Pod:
		return typed[*corev1.Pod, *corev1.PodList]{core.Pods(namespace)}
	case *corev1.PersistentVolumeClaim:
		return typed[*corev1.PersistentVolumeClaim, *corev1.PersistentVolumeClaimList]{core.PersistentVolumeClaims(namespace)}
	case *corev1.Service:
		return typed[*corev1.Service, *corev1.ServiceList]{core.Services(namespace)}
	case *corev1.Secret:
		return typed[*corev1.Secret, *corev1.SecretList]{core.Secrets(namespace)}
	case *corev1.ConfigMap:
		return typed[*corev1.ConfigMap, *corev1.ConfigMapList]{core.ConfigMaps(namespace)}
	case *corev1.ServiceAccount:
		return typed[*corev1.ServiceAccount, *corev1.ServiceAccountList]{core.ServiceAccounts(namespace)}
	case *v1alpha1.Backup:
		return typed[*v1alpha1.Backup, *v1alpha1.BackupList]{r.ballast.BallastV1alpha1().Backups(namespace)}
	default:
		panic(fmt.Sprintf("%T is no kind of child", object))
	}
}

type typed[T plan.Object, List runtime.Object] struct {
	client interface {
		Get(context.Context, string, metav1.GetOptions) (T, error)
		List(context.Context, metav1.ListOptions) (List, error)
		Create(context.Context, T, metav1.CreateOptions) (T, error)
		Update(context.Context, T, metav1.UpdateOptions) (T, error)
		Delete(context.Context, string, metav1.DeleteOptions) error
	}
}

func (r typed[T, List]) get(ctx context.Context, name string) (plan.Object, error) {
	return r.client.Get(ctx, name, metav1.GetOptions{})
}

func (r typed[T, List]) list(ctx context.Context, selector labels.Set) (objects []plan.Object, _ error) {
	list, err := r.client.List(ctx, metav1.ListOptions{LabelSelector: selector.String()})
	if err != nil {
		return nil, err
	}
	err = meta.EachListItem(list, func(item runtime.Object) error {
		objects = append(objects, item.(plan.Object))
		return nil
	})
	return objects, err
}

func (r typed[T, List]) create(ctx context.Context, object plan.Object) error {
	_, err := r.client.Create(ctx, object.(T), metav1.CreateOptions{FieldManager: render.FieldManager})
	return err
}

func (r typed[T, List]) update(ctx context.Context, object plan.Object) error {
	_, err := r.client.Update(ctx, object.(T), metav1.UpdateOptions{FieldManager: render.FieldManager})
	return err
}

func (r typed[T, List]) remove(ctx context.Context, action plan.Delete) error {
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

// write creates, updates or deletes object.
func (r resources) write(ctx context.Context, object plan.Object, action plan.Action) error {
	kind, err := r.of(object)
	if err != nil {
		return err
	}
	switch action := action.(type) {
	case plan.Create:
		return kind.create(ctx, object)
	case plan.Delete:
		return kind.remove(ctx, action)
	default:
		return kind.update(ctx, object)
	}
}
