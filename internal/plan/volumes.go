package plan

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// volumes plans the members' claims, and returns the subjects of those that cannot be mounted as they
// are. Trouble with a claim's size holds up nothing else.
func (p *planner) volumes(c render.Component, g *group) (unmountable []string) {
	if !c.HasVolumes() {
		return nil
	}
	p.watchSpace(c, g)
	size := p.volumeSize(c, g)
	for _, seat := range g.size.Seats() {
		wanted := c.In(seat.NodeSet).Claim(seat.Ordinal, size)
		live := own[*corev1.PersistentVolumeClaim](p, wanted.Name)
		if live == nil || render.SiteOf(live) != render.SiteOf(wanted) {
			unmountable = append(unmountable, converge(p, wanted, p.correctClaim))
			continue
		}
		delete(wanted.Annotations, render.AnnotationCreatedFor) // Only a new claim may say that it is.
		converge(p, wanted, p.correctClaim)
		if wait := p.growthWait(live, size, c.StorageSize); wait != nil {
			p.wait("volume "+live.Name, wait)
		}
	}
	return unmountable
}

// volumeSize is the size that all the members' volumes should have, as each holds the same data.
func (p *planner) volumeSize(c render.Component, g *group) resource.Quantity {
	size := c.StorageSize
	for _, seat := range g.size.Seats() {
		if claim := p.claimAt(g, seat); claim != nil {
			request := *claim.Spec.Resources.Requests.Storage()
			size = larger(size, smaller(request, *claim.Status.Capacity.Storage()))
			if c.StorageMaxSize != nil {
				size = larger(size, smaller(*c.StorageMaxSize, roomierSize(g.member(seat))))
			}
		}
	}
	return size
}

// correctClaim changes only the request, and never to below what the volume has. Lowering it gives
// up on a growth that failed.
func (p *planner) correctClaim(live, wanted *corev1.PersistentVolumeClaim) {
	if isSmallerThan(live, *wanted.Spec.Resources.Requests.Storage()) && p.canGrow(live) {
		live.Spec.Resources.Requests = wanted.Spec.Resources.Requests
	}
}

func (p *planner) growthWait(claim *corev1.PersistentVolumeClaim, size, asked resource.Quantity) *Wait {
	capacity := claim.Status.Capacity.Storage()
	switch {
	case !isSmallerThan(claim, size) || claim.DeletionTimestamp != nil:
		return nil
	case p.canGrow(claim):
	case isSmallerThan(claim, asked):
		return fault(v1alpha1.ReasonVolumeCannotGrow, "claim %s has %s and cannot grow to %s, as its StorageClass %q does not allow expansion; allow it, or revert the size",
			claim.Name, capacity, &asked, ptr.Deref(claim.Spec.StorageClassName, ""))
	default:
		return nil
	}
	for _, condition := range claim.Status.Conditions {
		if condition.Type == corev1.PersistentVolumeClaimControllerResizeError || condition.Type == corev1.PersistentVolumeClaimNodeResizeError {
			return fault(v1alpha1.ReasonVolumeCannotGrow, "claim %s has %s and fails to grow to %s: %s", claim.Name, capacity, &size, condition.Message)
		}
	}
	return progress(v1alpha1.ReasonVolumeGrowing, "claim %s is growing from %s to %s; if that lasts, its events say why", claim.Name, capacity, &size)
}

func (p *planner) canGrow(claim *corev1.PersistentVolumeClaim) bool {
	return slices.ContainsFunc(p.ClassesFor(claim), func(class *storagev1.StorageClass) bool {
		return class.Name == ptr.Deref(claim.Spec.StorageClassName, "") && ptr.Deref(class.AllowVolumeExpansion, false)
	})
}

func isSmallerThan(claim *corev1.PersistentVolumeClaim, size resource.Quantity) bool {
	return claim.Status.Phase == corev1.ClaimBound && claim.Status.Capacity.Storage().Cmp(size) < 0
}

func larger(a, b resource.Quantity) resource.Quantity {
	if b.Cmp(a) > 0 {
		return b
	}
	return a
}

func smaller(a, b resource.Quantity) resource.Quantity {
	if b.Cmp(a) < 0 {
		return b
	}
	return a
}
