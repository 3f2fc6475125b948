package plan

import (
	"maps"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// part is a group, with what its definition says and what is planned for it.
type part struct {
	*group
	built render.Component
	// before has every part that takes a change first, and after those that it is directly before.
	before, after []*part
	// goals are by node set. held says why one of them is not the spec's yet.
	goals map[string]goal
	held  *Wait
	err   error

	life lifecycle
	// isSurplus marks a shard that the Cluster no longer asks for.
	isSurplus bool
}

// parts returns the Cluster's groups, each after its predecessors, with their goals.
func (p *planner) parts() (parts []*part) {
	for _, component := range p.blueprint.Components() {
		shards := component.Shards()
		for i, built := range append(shards, p.surplusShards(component, len(shards))...) {
			next := &part{built: built, isSurplus: i >= len(shards), life: p.lifecycleOf(built), goals: map[string]goal{}}
			next.group = p.groupOf(built.Place, built.Names(), built.Leaderless(), next.life.wanted(built))
			next.built.Sites = next.sites
			next.follow(parts)
			if p.blueprint.Joined[next.name] = next.life.Joined; len(next.life.Joined) == 0 {
				p.blueprint.Joined[next.name] = next.life.Joining // The first are new to nobody.
			}
			parts = append(parts, next)
		}
	}
	for _, part := range parts {
		if !part.life.Drained {
			part.err = p.setGoals(part)
		}
	}
	return parts
}

// surplusShards returns those beyond the wanted that anything is left of.
func (p *planner) surplusShards(component render.Component, wanted int) (shards []render.Component) {
	found := map[int]bool{}
	for _, child := range p.Children {
		place := render.PlaceOf(child)
		number, err := strconv.Atoi(place.Shard)
		if err != nil || component.Placed.Shards == nil || place.Component != component.Component || number < wanted || p.obstacleTo(child) != nil || render.IsCopy(child) {
			continue
		}
		switch child.(type) {
		case *appsv1.StatefulSet:
			found[number] = true
		case *corev1.Service:
			found[number] = found[number] || child.GetName() == render.ComponentNames(p.Cluster.Name, place.Group()).PeerService()
		case *corev1.PersistentVolumeClaim:
			found[number] = found[number] || render.IsData(child, p.Cluster)
		}
	}
	for _, number := range slices.Sorted(maps.Keys(found)) {
		if component.Shard = strconv.Itoa(number); found[number] {
			shards = append(shards, component)
		}
	}
	return shards
}

// component plans one part.
func (p *planner) component(g *part, parts []*part) {
	switch {
	case g.life.Drained:
		p.dismantle(g)
		return
	case p.isStray(g, parts):
		p.fault(g.name, v1alpha1.ReasonMembersLeftOut, "the claims of %s are an earlier Cluster's, unlike the other shards', so it is not drained; raise shards to include it, or delete its claims", g.name)
		return
	case g.err != nil:
		p.fault(g.name, v1alpha1.ReasonDefinitionUnusable, "%v", g.err)
		return
	case !p.Cluster.Spec.Stopped && p.awaitsStart(g):
		return
	}
	c := g.built
	converge(p, c.WriteService(g.route), correctService)
	converge(p, c.ReadService(), correctService)
	converge(p, c.DisruptionBudget(), correctBudget)
	if p.Cluster.Spec.Stopped {
		p.stop(g)
		return
	}
	if g.held != nil {
		p.wait(g.name+" config", g.held)
	}
	p.holdGrowth(g, parts)
	claims := p.volumes(c, g.group)
	life, jobSteps := p.advance(g, parts)
	p.statefulSets(g, g.size, life, claims...)
	p.membership(g.group)
	p.roles(g.group)
	moving := p.movePrimary(g.group)
	rebuilding := p.rebuild(g.group)
	healthy := p.health(g.group)
	p.rollAndReturn(g, healthy && !moving && !rebuilding && g.hasItsTurn() && !p.anySite(Site.isUnknown))
	p.plan.Steps = append(p.plan.Steps, jobSteps...)
}

// statefulSets plans each StatefulSet after all that its pods mount, so that they never mount an
// object of the right name that is somebody else's.
func (p *planner) statefulSets(g *part, size render.Counts, life render.Lifecycle, claims ...string) {
	peers := g.built.PeerService()
	if g.life.isKept {
		peers = render.WithLifecycle(peers, life)
	}
	needs := append(slices.Clone(claims),
		secretSubject(render.SystemSecretName(p.Cluster.Name)),
		secretSubject(render.MemberSecretName(p.Cluster.Name)),
		SubjectOf(p.blueprint.ServiceAccount()),
		converge(p, peers, correctService),
	)
	for _, nodeSet := range slices.Sorted(maps.Keys(g.goals)) {
		goal, live := g.goals[nodeSet], g.sets[nodeSet]
		isEmpty := g.size[nodeSet]+g.running()[nodeSet] == 0 && !slices.ContainsFunc(g.members, func(m *member) bool { return m.seat.NodeSet == nodeSet })
		if isEmpty {
			if live != nil {
				p.remove(live)
			}
			continue
		}
		goal.set.Spec.Replicas = new(int32(size[nodeSet]))
		configMap := converge(p, g.built.In(nodeSet).ConfigMap(goal.files, goal.serial), correctConfigMap)
		converge(p, goal.set, correctStatefulSet, slices.Concat(needs, p.supplies[g.sites[nodeSet]], []string{configMap})...)
	}
	p.removeOldConfigs(g)
}

// remove deletes an object that is not on its way out already.
func (p *planner) remove(object Object) {
	if object.GetDeletionTimestamp() == nil {
		p.do(SubjectOf(object), Delete{Object: object})
	}
}
