package plan

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// shardPassage is the next step of a shard's removal.
func (p *planner) shardPassage(g *part) (next passage, isDue bool) {
	switch next.to = g.life.Lifecycle; {
	case p.isUnused(g):
		next.to.Draining, next.to.Drained = true, true
	case g.built.Placed.Job(v1alpha1.JobBeforeShardRemoval) == nil:
		p.fault(g.name, v1alpha1.ReasonDefinitionUnusable, "%s may hold data, and definition %s cannot drain a shard; raise shards to include it", g.name, p.Cluster.Spec.Definition)
		return next, false
	case !g.life.Draining:
		next.to.Draining = true
	default:
		next.when, next.members, next.to.Drained = v1alpha1.JobBeforeShardRemoval, g.podsAt(g.wanted.Seats()), true
	}
	return next, true
}

// isUnused reports whether a shard is new, and the Job that would have it get data has never begun.
func (p *planner) isUnused(g *part) bool {
	return g.life.isStarting(g.built) && len(g.life.Occupants()) == 0 && !p.isInherited(g)
}

// isInherited reports whether a part has a claim that was made for another Cluster.
func (p *planner) isInherited(g *part) bool {
	return slices.ContainsFunc(p.claimedSeats(g.place, g.names), func(seat render.Seat) bool {
		return p.claimAt(g.group, seat).Annotations[render.AnnotationCreatedFor] != string(p.Cluster.UID)
	})
}

// isStray reports whether a surplus shard is all that is left of an earlier Cluster. The engine would
// not know of it, which a drain takes to mean that it is empty.
func (p *planner) isStray(g *part, parts []*part) bool {
	return g.isSurplus && g.life.service == nil && p.isInherited(g) && !slices.ContainsFunc(parts, func(other *part) bool {
		return other.place.Component == g.place.Component && !other.isSurplus && p.isInherited(other)
	})
}

// dismantle deletes a shard that is drained: its members, then their volumes, and last the Service that says that it is.
func (p *planner) dismantle(g *part) {
	if p.anySite(Site.isUnknown) {
		return // The Service that says that it is drained must outlast its volumes.
	}
	var data, rest []Object
	for _, seat := range p.claimedSeats(g.place, g.names) {
		data = append(data, p.claimAt(g.group, seat))
	}
	running := slices.Concat(objects(ofGroup[*appsv1.StatefulSet](p, g.place)), objects(ofGroup[*batchv1.Job](p, g.place)))
	for _, child := range slices.Concat(objects(ofGroup[*corev1.Service](p, g.place)), objects(ofGroup[*corev1.ConfigMap](p, g.place)),
		objects(ofGroup[*policyv1.PodDisruptionBudget](p, g.place))) {
		if child != Object(g.life.service) {
			rest = append(rest, child)
		}
	}
	pods := slices.DeleteFunc(All[*corev1.Pod](p.Children), func(pod *corev1.Pod) bool { return !render.PlaceOf(pod).IsInGroupOf(g.place) })
	// A user's copy of a child has its labels, and not its owner.
	notOwned := func(child Object) bool { return !render.IsOwnedBy(child, p.Cluster) }
	doomed := running
	if len(doomed)+len(pods) == 0 {
		if doomed = slices.Concat(data, slices.DeleteFunc(rest, notOwned)); len(doomed) == 0 && p.recorded(g.group).DataID == "" {
			doomed = []Object{g.life.service}
		}
	}
	for _, object := range doomed {
		p.remove(object)
	}
	p.progress(g.name, v1alpha1.ReasonScaling, "%s holds no data, and is being deleted", g.name)
	for _, pod := range pods {
		p.awaitStop(pod, v1alpha1.ReasonScaling)
	}
}

func objects[T Object](children []T) (all []Object) {
	for _, child := range children {
		all = append(all, child)
	}
	return all
}
