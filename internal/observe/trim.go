package observe

import (
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ballast-db/ballast/internal/plan"
)

// trim saves much of a cached object's memory. An update without managed fields keeps them.
func trim(object any) (any, error) {
	switch object := object.(type) {
	case *corev1.Pod:
		plan.TrimPod(object)
	case *discoveryv1.EndpointSlice:
		plan.TrimEndpointSlice(object)
	}
	if accessor, ok := object.(metav1.Object); ok {
		accessor.SetManagedFields(nil)
	}
	return object, nil
}
