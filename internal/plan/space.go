package plan

import (
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

const (
	// nearlyFull is the percentage at which a volume grows, or is warned of. The warning lasts down
	// to roomy, so that it does not come and go with every checkpoint.
	nearlyFull, roomy = 80, 75

	mebibyte, gibibyte = 1 << 20, 1 << 30
)

// watchSpace says which volumes are full, or nearly so. No message has a figure that moves with use.
func (p *planner) watchSpace(c render.Component, g *group) {
	threshold := int64(nearlyFull)
	if meta.IsStatusConditionTrue(p.Cluster.Status.Conditions, v1alpha1.ConditionLowDiskSpace) {
		threshold = roomy
	}
	for _, m := range g.members {
		if m.claim == nil || !m.uses(threshold) {
			continue
		}
		name, claim, cure := m.pod.Name, m.claim.Name, p.cureForSpace(c, m)
		if m.Report.Space.Full {
			p.fault("volume "+claim, v1alpha1.ReasonVolumeFull, "the volume of %s, claim %s, is full; %s", name, claim, cure)
		}
		p.plan.lowSpace = append(p.plan.lowSpace, *progress(v1alpha1.ReasonVolumeNearlyFull, "the volume of %s, claim %s, is over %d%% full; %s", name, claim, roomy, cure))
	}
}

func (p *planner) cureForSpace(c render.Component, m *member) string {
	switch {
	case m.sharesFileSystem():
		return "it shares a larger file system, so make room on that"
	case !p.canGrow(m.claim):
		return "its StorageClass does not allow expansion, so allow that and raise storage.size"
	case c.StorageMaxSize == nil:
		return "raise storage.size, or set storage.maxSize"
	case isSmallerThan(m.claim, *c.StorageMaxSize):
		return "it grows by itself"
	default:
		return "raise storage.maxSize"
	}
}

// roomierSize is what a nearly full volume should grow to, and otherwise zero. It follows from the
// report alone, so that an old report never makes a volume grow twice.
func roomierSize(m *member) resource.Quantity {
	if m == nil || m.claim == nil || !m.uses(nearlyFull) || m.sharesFileSystem() {
		return resource.Quantity{}
	}
	size, step := m.Report.Space.Size*3/2, int64(gibibyte)
	if size < 2*gibibyte {
		step = 64 * mebibyte
	}
	return *resource.NewQuantity((size+step-1)/step*step, resource.BinarySI)
}

func (m *member) uses(percent int64) bool {
	if m.Report == nil || m.Report.Space.Size == 0 {
		return false
	}
	space := m.Report.Space
	return space.Full || (space.Size-space.Free)*100 >= space.Size*percent
}

// sharesFileSystem is true of a volume that is only a directory, and gains nothing by a larger claim.
// It is also true for the moment between a file system's growth and its claim's saying so.
func (m *member) sharesFileSystem() bool {
	return m.Report.Space.Size > m.claim.Status.Capacity.Storage().Value()*11/10
}
