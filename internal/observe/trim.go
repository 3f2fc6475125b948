package observe

import (
	"unique"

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
		intern(accessor.GetLabels())
		intern(accessor.GetAnnotations())
	}
	return object, nil
}

// intern has objects share the text that they have in common. Setting an entry replaces its key too.
func intern(entries map[string]string) {
	for key, value := range entries {
		entries[unique.Make(key).Value()] = unique.Make(value).Value()
	}
}
