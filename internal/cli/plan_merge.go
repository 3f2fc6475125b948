package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/util/csaupgrade"

	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	applied "github.com/ballast-db/ballast/pkg/generated/applyconfiguration/ballast/v1alpha1"
)

// applying is how kubectl would be told to apply.
type applying struct {
	serverSide, force bool
	manager           string
}

// asApplied returns the Cluster as an apply would leave it: what others have set stays, and what the last apply
// had and the manifest lacks goes.
func (s *session) asApplied(ctx context.Context, manifest *unstructured.Unstructured, how applying) ([]byte, error) {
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
	if err := s.conflict(ctx, manifest, live, how); err != nil {
		return nil, err
	}
	last, err := lastApplied(live, how)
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

// conflict returns why the apply would not get as far as admission.
func (s *session) conflict(ctx context.Context, manifest *unstructured.Unstructured, live *v1alpha1.Cluster, how applying) error {
	if cmp.Or(manifest.GetResourceVersion(), live.ResourceVersion) != live.ResourceVersion || cmp.Or(manifest.GetUID(), live.UID) != live.UID {
		return apierrors.NewConflict(v1alpha1.Resource("clusters"), live.Name, errors.New("the manifest's metadata.resourceVersion or metadata.uid is out of date; remove both lines"))
	}
	if !how.serverSide || how.force {
		return nil
	}
	body, _ := manifest.MarshalJSON() // It has been encoded once.
	_, err := s.ballast.Clusters(live.Namespace).Patch(ctx, live.Name, types.ApplyPatchType, body, metav1.PatchOptions{FieldManager: how.manager, DryRun: rehearsal.DryRun})
	if apierrors.IsConflict(err) {
		return err
	} else if apierrors.IsForbidden(err) {
		s.tell("Conflicts with other managers were not looked for, as a dry run of the apply was forbidden.")
	}
	return nil // The plan finds any other fault.
}

func lastApplied(live *v1alpha1.Cluster, how applying) ([]byte, error) {
	if !how.serverSide {
		return []byte(live.Annotations[corev1.LastAppliedConfigAnnotation]), nil
	}
	// kubectl first takes over what a client-side apply has set.
	live = live.DeepCopy()
	if err := csaupgrade.UpgradeManagedFields(live, sets.New("kubectl-client-side-apply"), how.manager); err != nil {
		return nil, err
	}
	owned, err := applied.ExtractCluster(live, how.manager)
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
