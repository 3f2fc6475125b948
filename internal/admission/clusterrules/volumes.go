package clusterrules

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilvalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/client-go/tools/cache"

	"github.com/ballast-db/ballast/internal/admission/plugin"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast"
)

// checkVolumes refuses a first or a lowered size that is below what the claims have. It is they that count and not
// the old spec, so a growth that never happened can be taken back, and retained claims are covered.
func (r *review) checkVolumes(ctx context.Context, dependencies plugin.Dependencies, old *ballast.Cluster) (field.ErrorList, error) {
	resized := slices.DeleteFunc(slices.Clone(r.components), func(c component) bool {
		size, was := c.settings.Storage.Size, r.settingsIn(old, c.name).Storage.Size
		return size == nil || was != nil && size.Cmp(*was) >= 0
	})
	if len(resized) == 0 || len(utilvalidation.IsDNS1035Label(r.cluster.Name)) > 0 || !dependencies.MayHaveClaims(cache.MetaObjectToName(r.cluster)) {
		return nil, nil
	}
	claims, err := dependencies.Host.CoreV1().PersistentVolumeClaims(r.cluster.Namespace).List(ctx,
		metav1.ListOptions{LabelSelector: render.OfCluster(r.cluster.Name).String()})
	if err != nil {
		return nil, apierrors.NewInternalError(fmt.Errorf("listing the Cluster's claims, to check its storage size: %w", err))
	}
	var errs field.ErrorList
	for _, c := range resized {
		if name, has := r.largestClaim(claims.Items, c); name != "" && r.roomFor(c).Cmp(has) < 0 {
			errs = append(errs, field.Invalid(c.path.Child("storage", "size"), c.settings.Storage.Size.String(),
				fmt.Sprintf("must be at least %s, which the claim %q already has: volumes cannot shrink", has.String(), name)))
		}
	}
	return errs, nil
}

// roomFor is the most that a claim may have. A retained one may have grown by itself under the same manifest.
func (r *review) roomFor(c component) *resource.Quantity {
	if r.isNew {
		return cmp.Or(c.settings.Storage.MaxSize, c.settings.Storage.Size)
	}
	return c.settings.Storage.Size
}

// largestClaim counts the lesser of a claim's request and capacity: a provisioner may give more
// than was asked, and a request may never have been met. A claim at home is not one of a node set that now runs elsewhere.
func (r *review) largestClaim(claims []corev1.PersistentVolumeClaim, c component) (name string, size resource.Quantity) {
	for i := range claims {
		claim := &claims[i]
		has := *claim.Spec.Resources.Requests.Storage()
		if capacity := claim.Status.Capacity.Storage(); capacity.Cmp(has) < 0 {
			has = *capacity
		}
		place := render.PlaceOf(claim)
		ours := cmp.Or(place.Component, r.topology.MainComponent) == c.name && !c.isElsewhere(place.NodeSet) && render.IsData(claim, r.cluster)
		if ours && claim.DeletionTimestamp == nil && has.Cmp(size) > 0 {
			name, size = claim.Name, has
		}
	}
	return name, size
}
