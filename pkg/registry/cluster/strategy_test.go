package cluster

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ballast-db/ballast/pkg/apis/ballast"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/pkg/apis/ballast/validation"
)

const ours, theirs = v1alpha1.FinalizerDeleteData, "example.com/hold"

func clusterWith(policy ballast.DeletionPolicy, finalizers ...string) *ballast.Cluster {
	return &ballast.Cluster{ObjectMeta: metav1.ObjectMeta{Finalizers: finalizers}, Spec: ballast.ClusterSpec{DeletionPolicy: policy}}
}

func TestFinalizerFollowsDeletionPolicy(t *testing.T) {
	for name, test := range map[string]struct {
		policy             ballast.DeletionPolicy
		sent               []string
		want, wantDeleting []string
	}{
		"Delete without it": {ballast.DeletionPolicyDelete, []string{theirs}, []string{theirs, ours}, []string{theirs}},
		"Delete with it":    {ballast.DeletionPolicyDelete, []string{ours, theirs}, []string{ours, theirs}, []string{ours, theirs}},
		"Retain":            {ballast.DeletionPolicyRetain, []string{ours, theirs}, []string{theirs}, []string{theirs}},
		"Protect":           {ballast.DeletionPolicyProtect, []string{ours, theirs}, []string{theirs}, []string{theirs}},
	} {
		t.Run(name, func(t *testing.T) {
			created := clusterWith(test.policy, test.sent...)
			strategy{}.PrepareForCreate(t.Context(), created)
			assert.Equal(t, test.want, created.Finalizers)

			old, updated := clusterWith(ballast.DeletionPolicyDelete, ours, theirs), clusterWith(test.policy, test.sent...)
			strategy{}.PrepareForUpdate(t.Context(), updated, old)
			assert.Equal(t, test.want, updated.Finalizers)

			old.DeletionTimestamp, updated = &metav1.Time{}, clusterWith(test.policy, test.sent...)
			strategy{}.PrepareForUpdate(t.Context(), updated, old)
			assert.Equal(t, test.wantDeleting, updated.Finalizers)
		})
	}
}

func TestAClusterThatUsesASiteKeepsItsFinalizer(t *testing.T) {
	held := []string{v1alpha1.FinalizerSites}
	named, recorded := clusterWith(ballast.DeletionPolicyRetain), clusterWith(ballast.DeletionPolicyRetain)
	named.Spec.Components = []ballast.ClusterComponent{{ComponentSettings: ballast.ComponentSettings{NodeSets: []ballast.NodeSet{{Site: "far"}}}}}
	recorded.Status.Sites = []string{"far"}

	created := named.DeepCopy()
	strategy{}.PrepareForCreate(t.Context(), created)
	assert.Equal(t, held, created.Finalizers)

	for _, old := range []*ballast.Cluster{named, recorded} {
		updated := &ballast.Cluster{Spec: old.Spec}
		strategy{}.PrepareForUpdate(t.Context(), updated, old)
		assert.Equal(t, held, updated.Finalizers)

		old.DeletionTimestamp, updated.Finalizers = &metav1.Time{}, nil
		strategy{}.PrepareForUpdate(t.Context(), updated, old)
		assert.Empty(t, updated.Finalizers, "that is how the deletion ends")
	}

	refilled := clusterWith(ballast.DeletionPolicyRetain, held...)
	strategy{}.PrepareForUpdate(t.Context(), refilled, refilled.DeepCopy())
	assert.Equal(t, held, refilled.Finalizers, "a lost status does not drop it")
}

func TestStatusWritesReachNothingElse(t *testing.T) {
	old, updated := clusterWith(ballast.DeletionPolicyDelete, ours), clusterWith(ballast.DeletionPolicyRetain)
	updated.Labels, updated.Status.Phase = map[string]string{"a": "b"}, ballast.ClusterRunning
	statusStrategy{}.PrepareForUpdate(t.Context(), updated, old)

	want := old.DeepCopy()
	want.Status.Phase = ballast.ClusterRunning
	assert.Equal(t, want, updated)
}

func TestGeneratedNamesFit(t *testing.T) {
	assert.Len(t, strategy{}.GenerateName(strings.Repeat("a", 60)), validation.MaxClusterName)
}
