package guard

import (
	"context"
	"errors"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/pager"
	"k8s.io/klog/v2"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

var childSelector = render.Managed().String()

// childResources must list every resource that the controller gives an owner reference.
var childResources = []schema.GroupVersionResource{
	appsv1.SchemeGroupVersion.WithResource("statefulsets"),
	batchv1.SchemeGroupVersion.WithResource("jobs"),
	policyv1.SchemeGroupVersion.WithResource("poddisruptionbudgets"),
	networkingv1.SchemeGroupVersion.WithResource("networkpolicies"),
	discoveryv1.SchemeGroupVersion.WithResource("endpointslices"),
	corev1.SchemeGroupVersion.WithResource("services"),
	corev1.SchemeGroupVersion.WithResource("configmaps"),
	corev1.SchemeGroupVersion.WithResource("serviceaccounts"),
	render.ServiceMonitors,
}

// Disown removes, from Ballast's children in every namespace, each owner reference to a Cluster
// whose UID is not in stored. It does all that it can before it returns an error, and is safe to repeat.
func Disown(ctx context.Context, host dynamic.Interface, stored sets.Set[types.UID]) error {
	var errs []error
	for _, resource := range childResources {
		client := host.Resource(resource)
		children := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			return client.List(ctx, options)
		})
		err := children.EachListItem(ctx, metav1.ListOptions{LabelSelector: childSelector}, func(child runtime.Object) error {
			errs = append(errs, disownChild(ctx, client, child.(*unstructured.Unstructured), stored))
			return nil
		})
		// Another project's API may be missing or down, and a ServiceMonitor that is collected is made again.
		if resource != render.ServiceMonitors {
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

func disownChild(ctx context.Context, client dynamic.NamespaceableResourceInterface, child *unstructured.Unstructured, stored sets.Set[types.UID]) error {
	owners := child.GetOwnerReferences()
	kept := slices.DeleteFunc(slices.Clone(owners), func(owner metav1.OwnerReference) bool {
		isCluster := schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind() == ballast.Kind("Cluster")
		return isCluster && !stored.Has(owner.UID)
	})
	if len(kept) == len(owners) {
		return nil
	}
	child.SetOwnerReferences(kept)
	_, err := client.Namespace(child.GetNamespace()).Update(ctx, child, metav1.UpdateOptions{})
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("%s %s: %w", child.GetKind(), klog.KObj(child), err)
	}
	klog.InfoS("Removed the reference to a Cluster that the store lacks", "cluster", klog.KRef(child.GetNamespace(), child.GetLabels()[v1alpha1.LabelCluster]),
		"kind", child.GetKind(), "object", klog.KObj(child))
	return nil
}
