package cli

import (
	"cmp"
	"context"
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	applied "github.com/ballast-db/ballast/pkg/generated/applyconfiguration/ballast/v1alpha1"
)

// asApplied returns the Cluster as an apply would leave it: what others have set stays, and what the last apply
// had and the manifest lacks goes.
func (s *session) asApplied(ctx context.Context, manifest *unstructured.Unstructured, manager string) ([]byte, error) {
	wanted, err := manifest.MarshalJSON()
	if err != nil {
		return nil, err
	}
	live, err := s.ballast.Clusters(manifest.GetNamespace()).Get(ctx, manifest.GetName(), metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return wanted, nil
	} else if err != nil {
		return nil, err
	}
	last, err := lastApplied(live, manager)
	if err != nil {
		return nil, err
	}
	live.ManagedFields, live.Status = nil, v1alpha1.ClusterStatus{}
	current, err := json.Marshal(live)
	if err != nil {
		return nil, err
	}
	merged, err := merge(last, wanted, current)
	if err != nil {
		// The server has better words for a manifest of the wrong shape.
		_, refusal := s.post(ctx, manifest, wanted)
		return nil, cmp.Or(refusal, err)
	}
	return merged, nil
}

func lastApplied(live *v1alpha1.Cluster, manager string) ([]byte, error) {
	if manager == "" {
		return []byte(live.Annotations[corev1.LastAppliedConfigAnnotation]), nil
	}
	owned, err := applied.ExtractCluster(live, manager)
	if err != nil {
		return nil, err
	}
	return json.Marshal(owned)
}

func merge(last, wanted, current []byte) ([]byte, error) {
	shape, err := strategicpatch.NewPatchMetaFromStruct(v1alpha1.Cluster{})
	if err != nil {
		return nil, err
	}
	patch, err := strategicpatch.CreateThreeWayMergePatch(last, wanted, current, shape, true)
	if err != nil {
		return nil, err
	}
	return strategicpatch.StrategicMergePatchUsingLookupPatchMeta(current, patch, shape)
}
