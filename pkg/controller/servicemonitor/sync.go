package servicemonitor

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

func (c *Controller) sync(ctx context.Context, name cache.ObjectName) error {
	if name == c.serverKey() && c.config.AuthoritySecret != "" {
		service, err := c.config.Host.CoreV1().Services(name.Namespace).Get(ctx, c.config.Server.Name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		return c.converge(ctx, render.ServerMonitor(service, c.config.AuthoritySecret, c.config.Labels))
	}
	// The garbage collector deletes that of a Cluster that is gone.
	if cluster, _ := c.clusters.Clusters(name.Namespace).Get(name.Name); cluster != nil && cluster.DeletionTimestamp == nil && !cluster.Spec.Paused {
		return c.converge(ctx, render.MembersMonitor(cluster, c.config.Labels))
	}
	return nil
}

// converge keeps what others have added, such as an interval, and leaves alone one that is not Ballast's.
func (c *Controller) converge(ctx context.Context, monitor *render.ServiceMonitor) error {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(monitor)
	if err != nil {
		return err
	}
	wanted, client := &unstructured.Unstructured{Object: fields}, c.config.Dynamic.Resource(render.ServiceMonitors).Namespace(monitor.Namespace)
	cached, exists, err := (*c.monitors.Load()).Get(wanted)
	if err != nil {
		return err
	}
	if !exists {
		// One that is not Ballast's is not in the cache.
		if _, err := client.Get(ctx, monitor.Name, metav1.GetOptions{}); !apierrors.IsNotFound(err) {
			return err
		}
		_, err := client.Create(ctx, wanted, metav1.CreateOptions{FieldManager: render.FieldManager, FieldValidation: metav1.FieldValidationStrict})
		if apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
			return nil
		}
		return err
	}
	live := cached.(*unstructured.Unstructured)
	if live.GetLabels()[v1alpha1.LabelCluster] != monitor.Labels[v1alpha1.LabelCluster] {
		klog.FromContext(ctx).Info("Leaves alone a ServiceMonitor that is another's", "name", monitor.Name)
		return nil
	}
	corrected := live.DeepCopy()
	if render.MergeMetadata(corrected, wanted); metav1.GetControllerOf(live) == nil {
		corrected.SetOwnerReferences(append(live.GetOwnerReferences(), monitor.OwnerReferences...))
	}
	if len(corrected.GetAnnotations()) == 0 {
		corrected.SetAnnotations(nil)
	}
	if !equality.Semantic.DeepDerivative(wanted.Object["spec"], live.Object["spec"]) {
		corrected.Object["spec"] = wanted.Object["spec"]
	}
	if !equality.Semantic.DeepEqual(live, corrected) {
		_, err = client.Update(ctx, corrected, metav1.UpdateOptions{FieldManager: render.FieldManager})
	}
	return err
}
