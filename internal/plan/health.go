package plan

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/utils/ptr"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// health adds a wait for each way in which the members fall short, and reports whether there is none.
func (p *planner) health(g *group) bool {
	before := len(p.plan.Steps)
	if wait := g.primaryWait(p.Cluster.Spec.Paused); wait != nil {
		p.wait(g.name+" primary", wait)
	}
	for _, seat := range g.size.Seats() {
		wait := p.memberWait(g, seat)
		if wait == nil {
			continue
		}
		if !wait.Fault && p.shouldServe(g, seat) {
			wait = fault(v1alpha1.ReasonMemberDown, "%s", wait.Message)
		}
		p.wait("member "+g.names.PodAt(seat), wait)
	}
	p.leavers(g)
	return len(p.plan.Steps) == before
}

// shouldServe tells an outage from progress. A member that was serving and fell silent is always one.
// A member whose agent answers says for itself when it is stuck. Whatever makes a Cluster Degraded
// keeps it so, or the phase would swing for ever.
func (p *planner) shouldServe(g *group, seat render.Seat) bool {
	m, votes := g.member(seat), slices.Contains(g.voters, g.names.PodAt(seat))
	if g.leaderless {
		votes = slices.ContainsFunc(p.recorded(g).Members, func(known v1alpha1.ComponentMemberStatus) bool { return known.Name == g.names.PodAt(seat) })
	}
	isGone := m == nil || m.pod.DeletionTimestamp != nil
	if !isGone && m.Unreachable != "" && (m.pod.Labels[v1alpha1.LabelRole] != "" || votes && m.IsCutOff) {
		return true
	}
	phase := p.Cluster.Status.Phase
	wasAtRest := phase == v1alpha1.ClusterRunning || phase == v1alpha1.ClusterPaused
	return votes && (phase == v1alpha1.ClusterDegraded || wasAtRest && (isGone || m.Report == nil))
}

func (p *planner) memberWait(g *group, seat render.Seat) *Wait {
	name, m := g.names.PodAt(seat), g.member(seat)
	claim := p.claimAt(g, seat)
	if wait := cmp.Or(p.siteWait(g, seat), p.claimWait(claim)); wait != nil {
		return wait
	}
	if m == nil {
		if set := g.sets[seat.NodeSet]; g.running().Has(seat) && p.PodRefusals[set.UID] != "" {
			return fault(v1alpha1.ReasonPodRefused, "%s", p.PodRefusals[set.UID])
		}
		return progress(v1alpha1.ReasonStarting, "pod %s does not exist yet", name)
	}
	if m.Report == nil && m.node.Lost && g.leaderless {
		return fault(v1alpha1.ReasonMemberDown, "node %s, which runs %s, is lost; if it will not return, delete the pod with --force", m.pod.Spec.NodeName, name)
	}
	if m.Report == nil && m.node.Lost {
		return fault(v1alpha1.ReasonMemberDown, "node %s, which runs %s, is lost; if it will not return, rebuild the member", m.pod.Spec.NodeName, name)
	}
	if m.Report == nil || m.pod.DeletionTimestamp != nil {
		if wait := p.podWait(m.pod); wait != nil {
			return wait
		}
		return progress(v1alpha1.ReasonStarting, "the agent of %s does not answer on port %d: %s", name, wire.AgentPort, cmp.Or(m.Unreachable, "it is being called"))
	}
	if wait := cmp.Or(g.networkWait(m), g.reportWait(m)); wait != nil || !g.stays(m) {
		return wait
	}
	return p.dutyWait(g, m)
}

// dutyWait explains a member that serves, and is not counted on yet.
func (p *planner) dutyWait(g *group, m *member) *Wait {
	name, service := m.pod.Name, g.names.WriteService()
	switch {
	case g.leaderless:
	case g.primary == nil:
		return progress(v1alpha1.ReasonStarting, "%s follows a primary that has not been heard", name)
	case !g.votes(m):
		return progress(v1alpha1.ReasonScaling, "%s is becoming a voter", name)
	case m != g.primary:
		service = g.names.ReadService()
	case g.route.Closed:
		return nil
	}
	if !p.reaches(service, m.pod) {
		return progress(v1alpha1.ReasonStarting, "Service %s does not reach %s yet", service, name)
	}
	return nil
}

func (g *group) reportWait(m *member) *Wait {
	name, record := m.pod.Name, m.Report.Record
	switch {
	case m.Report.Problem != "":
		return fault(v1alpha1.ReasonMemberFailing, "%s: %s", name, m.Report.Problem)
	case record.DataID != "" && record.DataID != g.route.DataID:
		return fault(v1alpha1.ReasonMemberFailing, "%s holds another database than the other members; if its data is not wanted, rebuild it", name)
	case g.serves(m), !g.stays(m):
		return nil
	}
	switch m.Report.State {
	case wire.StateInitializing:
		if m.Report.Progress != "" {
			return progress(v1alpha1.ReasonRestoring, "%s %s", name, m.Report.Progress)
		}
		return progress(v1alpha1.ReasonStarting, "%s is creating the database", name)
	case wire.StateCloning:
		return progress(v1alpha1.ReasonStarting, "%s is copying the primary", name)
	case wire.StateStandby, wire.StateReplica:
		return progress(v1alpha1.ReasonStarting, "%s has not caught up with a primary", name)
	case wire.StateWaiting:
		return progress(v1alpha1.ReasonStarting, "%s is waiting for a primary", name)
	case wire.StatePrimary:
		return progress(v1alpha1.ReasonChangingPrimary, "%s is giving up being primary", name)
	case wire.StateStopping:
		return progress(v1alpha1.ReasonRestarting, "%s is stopping", name)
	default:
		return progress(v1alpha1.ReasonStarting, "%s is starting its engine", name)
	}
}

// leavers waits for the pods beyond those wanted.
func (p *planner) leavers(g *group) {
	for _, m := range slices.Backward(g.members) {
		switch {
		case g.stays(m):
		case slices.Contains(g.voters, m.pod.Name):
			p.progress("member "+m.pod.Name, v1alpha1.ReasonScaling, "%s is leaving the voters, which takes a majority of those that stay", m.pod.Name)
		case m.node.Lost && m.pod.DeletionTimestamp != nil:
			p.awaitStop(m.pod, v1alpha1.ReasonScaling)
		default:
			p.progress("member "+m.pod.Name, v1alpha1.ReasonScaling, "%s is being removed", m.pod.Name)
		}
	}
}

func (p *planner) reaches(service string, pod *corev1.Pod) bool {
	for _, slice := range All[*discoveryv1.EndpointSlice](p.Children) {
		if slice.Labels[discoveryv1.LabelServiceName] != service {
			continue
		}
		for _, endpoint := range slice.Endpoints {
			if endpoint.TargetRef != nil && endpoint.TargetRef.UID == pod.UID && ptr.Deref(endpoint.Conditions.Ready, true) {
				return true
			}
		}
	}
	return false
}
