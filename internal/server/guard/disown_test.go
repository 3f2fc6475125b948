package guard

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	dynamicfake "k8s.io/client-go/dynamic/fake"
	"k8s.io/client-go/kubernetes/scheme"
	clienttesting "k8s.io/client-go/testing"

	"github.com/ballast-db/ballast/internal/render"
)

var (
	lostCluster    = metav1.OwnerReference{APIVersion: "ballast.dev/v1alpha1", Kind: "Cluster", Name: "shop", UID: "lost"}
	storedCluster  = metav1.OwnerReference{APIVersion: "ballast.dev/v1alpha1", Kind: "Cluster", Name: "shop", UID: "stored"}
	foreignCluster = metav1.OwnerReference{APIVersion: "cluster.x-k8s.io/v1", Kind: "Cluster", Name: "shop", UID: "foreign"}
	storedUIDs     = sets.New[types.UID]("stored")
)

func hostWithChildren() *dynamicfake.FakeDynamicClient {
	child := metav1.ObjectMeta{
		Name: "child", Namespace: "tenant",
		Labels:          map[string]string{"app.kubernetes.io/managed-by": "ballast"},
		OwnerReferences: []metav1.OwnerReference{foreignCluster, lostCluster, storedCluster},
	}
	stranger := metav1.ObjectMeta{Name: "stranger", Namespace: "tenant", OwnerReferences: []metav1.OwnerReference{lostCluster}}
	monitor := &unstructured.Unstructured{}
	monitor.SetGroupVersionKind(render.ServiceMonitors.GroupVersion().WithKind("ServiceMonitor"))
	return dynamicfake.NewSimpleDynamicClient(scheme.Scheme, monitor,
		&appsv1.StatefulSet{ObjectMeta: child}, &batchv1.Job{ObjectMeta: child}, &corev1.Service{ObjectMeta: child},
		&corev1.ConfigMap{ObjectMeta: child}, &corev1.ServiceAccount{ObjectMeta: child}, &corev1.ConfigMap{ObjectMeta: stranger})
}

// takeUpdates returns the owners in each update since the last call, by "resource/name".
func takeUpdates(host *dynamicfake.FakeDynamicClient) map[string][]metav1.OwnerReference {
	defer host.ClearActions()
	updates := map[string][]metav1.OwnerReference{}
	for _, action := range host.Actions() {
		if update, ok := action.(clienttesting.UpdateActionImpl); ok {
			object := update.Object.(metav1.Object)
			updates[update.Resource.Resource+"/"+object.GetName()] = object.GetOwnerReferences()
		}
	}
	return updates
}

func TestDisownRemovesOnlyLostClustersFromOnlyBallastsChildren(t *testing.T) {
	host := hostWithChildren()
	require.NoError(t, Disown(t.Context(), host, storedUIDs))
	kept := []metav1.OwnerReference{foreignCluster, storedCluster}
	assert.Equal(t, map[string][]metav1.OwnerReference{
		"statefulsets/child": kept, "jobs/child": kept, "services/child": kept, "configmaps/child": kept, "serviceaccounts/child": kept,
	}, takeUpdates(host))

	require.NoError(t, Disown(t.Context(), host, storedUIDs))
	assert.Empty(t, takeUpdates(host))
}

func TestDisownReportsAFailureAndLaterFinishes(t *testing.T) {
	for _, verb := range []string{"list", "update"} {
		host, fault := hostWithChildren(), errors.New("injected")
		host.PrependReactor(verb, "jobs", func(clienttesting.Action) (bool, runtime.Object, error) { return true, nil, fault })
		require.ErrorIs(t, Disown(t.Context(), host, storedUIDs), fault)
		takeUpdates(host)

		host.ReactionChain = host.ReactionChain[1:]
		require.NoError(t, Disown(t.Context(), host, storedUIDs))
		assert.Equal(t, map[string][]metav1.OwnerReference{"jobs/child": {foreignCluster, storedCluster}}, takeUpdates(host), verb)
	}
}
