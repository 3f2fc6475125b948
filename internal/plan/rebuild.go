package plan

import (
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// rebuild replaces the first volume that a user asked to have replaced, and reports whether there is
// one. The new volume is a new member, which clones the primary like any other.
func (p *planner) rebuild(g *group) bool {
	claim, seat := p.claimToRebuild(g)
	if claim == nil {
		return false
	}
	name, m := g.names.PodAt(seat), g.member(seat)
	// Asked again before each step, as members may have failed since the request.
	if err := g.canSpare(name); err != nil {
		p.progress("member "+name, v1alpha1.ReasonRebuilding, "%s cannot be rebuilt yet: %v", name, err)
		return true
	}
	switch {
	case claim.DeletionTimestamp == nil:
		p.do(SubjectOf(claim), Delete{Object: claim})
	case m != nil && (m.pod.DeletionTimestamp == nil || m.node.Lost):
		// Should it still run on a lost node, it is no voter any more, and so harmless.
		p.do(SubjectOf(m.pod), Delete{Object: m.pod, Force: m.node.Lost})
	}
	p.progress("member "+name, v1alpha1.ReasonRebuilding, "the volume of %s is being replaced", name)
	return true
}

func (p *planner) claimToRebuild(g *group) (found *corev1.PersistentVolumeClaim, at render.Seat) {
	for _, seat := range p.claimedSeats(g.place, g.names) {
		if claim := p.claimAt(g, seat); p.isToBeRebuilt(claim) && (found == nil || claim.DeletionTimestamp != nil) {
			found, at = claim, seat
		}
	}
	return found, at
}

// isToBeRebuilt ignores a request that was made of an earlier Cluster of this name.
func (p *planner) isToBeRebuilt(claim *corev1.PersistentVolumeClaim) bool {
	return claim != nil && claim.Annotations[render.AnnotationRebuild] == string(p.Cluster.UID) && p.obstacleTo(claim) == nil
}

// canSpare returns why the group cannot do without a member's copy of the data.
func (g *group) canSpare(pod string) error {
	switch {
	case g.leaderless:
		return fmt.Errorf("only the engine knows whether the other members of %s hold its data; if they do, delete its claim and its pod", g.name)
	case pod == g.route.Primary:
		return errors.New("it is the primary; switch over first")
	case !g.hasPrimary():
		return errors.New("no primary is serving, so there is nothing to copy, and its data may be needed")
	case !slices.Contains(g.voters, pod):
		return nil
	case !g.primary.Report.Record.Voters.Committed:
		return errors.New("the voters are changing")
	}
	serving := 0
	for _, m := range g.members {
		if m.pod.Name != pod && g.serves(m) && g.votes(m) {
			serving++
		}
	}
	switch others := len(g.voters) - 1; {
	case serving <= others/2:
		return fmt.Errorf("only %d of the other %d voters are serving, which is no majority", serving, others)
	case g.outlook.SelfElecting && serving <= len(g.voters)/2:
		return fmt.Errorf("the engine needs a majority of all %d voters to take its seat away, and the others that serve are %d; add a member first", len(g.voters), serving)
	}
	return nil
}
