package lab

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
)

// NewNamespace makes a namespace with the restricted pod security profile, and returns a kubectl
// for it. When the test ends the namespace is deleted, after being logged if the test failed.
func NewNamespace(t testing.TB) Kubectl {
	t.Helper()
	return newNamespace(t, Host(t), Kubectl{})
}

// newNamespace makes kubectl's namespace, or one with a new name if it has none.
func newNamespace(t testing.TB, host kubernetes.Interface, kubectl Kubectl) Kubectl {
	t.Helper()
	namespaces := host.CoreV1().Namespaces()
	namespace, err := namespaces.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		Name:         kubectl.Namespace,
		GenerateName: "test-",
		Labels:       map[string]string{"pod-security.kubernetes.io/enforce": "restricted"},
	}}, metav1.CreateOptions{})
	require.NoError(t, err)

	kubectl.Namespace = namespace.Name
	t.Cleanup(func() {
		if t.Failed() {
			kubectl.logState(t)
		}
		if err := namespaces.Delete(context.Background(), namespace.Name, metav1.DeleteOptions{}); !apierrors.IsNotFound(err) {
			assert.NoError(t, err)
		}
	})
	return kubectl
}

func (k Kubectl) logState(t testing.TB) {
	kinds := "statefulsets,jobs,pods,pvc"
	if k.remote == nil {
		kinds = "db," + kinds
	}
	for _, args := range [][]string{
		{"get", kinds, "-o", "wide"},
		{"events"},
		{"logs", "--selector=ballast.dev/cluster", "--prefix", "--tail=40", "--ignore-errors"},
	} {
		result := k.Try(args...)
		t.Logf("kubectl %v\n%s\n%s", args, result.Stdout, result.Stderr)
	}
}
