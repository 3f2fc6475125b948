package plan

import (
	"slices"
	"strings"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// Parts start, take a change and stop in the order of their topology. Those that it does not order go on together.

// follow links a part to its predecessors, which are among earlier.
func (g *part) follow(earlier []*part) {
	for _, other := range earlier {
		if !other.life.Drained && slices.Contains(g.built.Placed.Predecessors(), other.place.Component) {
			other.after = append(other.after, g)
			g.before = append(g.before, other)
			for _, further := range other.before {
				if !slices.Contains(g.before, further) {
					g.before = append(g.before, further)
				}
			}
		}
	}
}

// isWhole reports whether all the members that have been started serve.
func (g *part) isWhole() bool { return g.allServe(g.running()) }

// isAtGoal reports whether no member has a change or a restart still to take.
func (g *part) isAtGoal() bool {
	for nodeSet, set := range g.sets {
		if g.err != nil || g.wanted[nodeSet] > 0 && !g.goals[nodeSet].isKnownTo(set) {
			return false
		}
	}
	return !slices.ContainsFunc(g.members, func(m *member) bool {
		return g.stays(m) && (!g.isAt(m) || m.pod.Annotations[render.AnnotationRestart] != "")
	})
}

// isCurrent is isAtGoal, when that goal is the spec.
func (g *part) isCurrent() bool { return g.held == nil && !g.life.isShrinking(g.built) && g.isAtGoal() }

// hasItsTurn reports whether members may be disrupted by choice, as far as the other parts go.
func (g *part) hasItsTurn() bool {
	return !slices.ContainsFunc(g.before, func(other *part) bool { return !other.isWhole() || !other.isAtGoal() })
}

// awaitsStart adds a wait if a part that has no pods may not get any yet, and reports whether that is so.
func (p *planner) awaitsStart(g *part) bool {
	var awaited []string
	// A database that has run before does not stay down for the sake of one member that is lost.
	makesDo := len(g.sets) > 0 && p.Cluster.Status.Phase == v1alpha1.ClusterDegraded
	for _, other := range g.before {
		isReady := !other.life.isStarting(other.built) && (other.allServe(other.wanted) || makesDo && other.taker() != nil)
		if !g.isStarted() && !isReady && !other.isSurplus && slices.Contains(g.built.Placed.StartAfter, other.place.Component) {
			awaited = append(awaited, other.name)
		}
	}
	if len(awaited) > 0 {
		p.progress(g.name, v1alpha1.ReasonStarting, "component %s starts after %s", g.name, strings.Join(awaited, " and "))
	}
	return len(awaited) > 0
}

// turnWait keeps a change from a part until its predecessors have taken theirs. One with a failing member
// does not wait for what may never come: the change may be the revert that they need too.
func (p *planner) turnWait(g *part) *Wait {
	fails := func(of *part) bool { return slices.ContainsFunc(of.members, p.isFailing) }
	if g.life.isShrinking(g.built) && !fails(g) {
		return progress(v1alpha1.ReasonScaling, "component %s takes the change once its members have left", g.name)
	}
	for _, other := range g.before {
		isAwaited := !other.isCurrent() || !other.isWhole() && p.Cluster.Status.Phase != v1alpha1.ClusterDegraded
		if other.isStarted() && isAwaited && (!fails(g) || !other.isCurrent() && !fails(other)) {
			return progress(v1alpha1.ReasonRestarting, "component %s takes the change after %s", g.name, other.name)
		}
	}
	return nil
}

// followed identifies the config that a part's members get from other parts.
func (g *part) followed() string {
	var digests []string
	for _, other := range g.before {
		if sets := other.wanted.NodeSets(); other.err == nil && len(sets) > 0 && slices.Contains(g.built.Placed.RestartWith, other.place.Component) {
			digests = append(digests, other.goals[sets[0]].annotation(render.AnnotationStartConfig))
		}
	}
	return strings.Join(digests, ",")
}

// followersWait holds a config back while those that restart with the part are taking the last. As in
// mustFinish, a revert gets through.
func (p *planner) followersWait(g *part, underway, next goal) (wait *Wait) {
	was, wanted := underway.annotation(render.AnnotationStartConfig), next.annotation(render.AnnotationStartConfig)
	if was == wanted || !p.isMoving() {
		return nil
	}
	for _, follower := range g.after {
		for _, m := range follower.members {
			has, given := m.pod.Annotations[render.AnnotationFollows], follower.sets[m.seat.NodeSet].Spec.Template.Annotations[render.AnnotationFollows]
			if strings.Contains(has, wanted) {
				return nil
			}
			if strings.Contains(given, was) && has != given {
				wait = progress(v1alpha1.ReasonRestarting, "the next config of %s waits until every member of %s runs the last", g.name, follower.name)
			}
		}
	}
	return wait
}

// holdGrowth starts no member that every config lists until all the others know of it.
func (p *planner) holdGrowth(g *part, parts []*part) {
	running := g.running()
	grows := slices.ContainsFunc(g.size.Seats(), func(seat render.Seat) bool { return !running.Has(seat) })
	if !g.built.Rules.GrowOnly || !g.isStarted() || !grows {
		return
	}
	if slices.ContainsFunc(parts, func(other *part) bool {
		return other.isStarted() && !other.life.Drained && (!other.isCurrent() || !other.isWhole())
	}) {
		for nodeSet, count := range g.size {
			g.size[nodeSet] = min(count, running[nodeSet])
		}
		p.progress(g.name+" growth", v1alpha1.ReasonScaling, "the new members of %s start once every other member serves with a config that lists them", g.name)
	}
}

// leavesOutMembers adds a fault if the spec lacks a member that cannot be removed, as it may when a Cluster is
// applied over old volumes. No config that omits one is given to anybody.
func (p *planner) leavesOutMembers(parts []*part) bool {
	for _, g := range parts {
		if lacking := without(g.life.Occupants(), podsOf(g.built, g.built.Counts())); g.built.Rules.GrowOnly && !g.isSurplus && len(lacking) > 0 {
			p.fault(g.name, v1alpha1.ReasonMembersLeftOut, "no member of %s can be removed, and the spec leaves out %s; raise its replicas to %d, or delete the claims of those that never joined",
				g.name, strings.Join(lacking, ", "), g.built.Replicas+len(lacking))
			return true
		}
	}
	return false
}

// stopsAfter returns a part that must have stopped first, and has not, or nil.
func (g *part) stopsAfter() *part {
	for _, other := range g.after {
		if other.isStarted() || len(other.members) > 0 {
			return other
		}
		if further := other.stopsAfter(); further != nil {
			return further
		}
	}
	return nil
}
