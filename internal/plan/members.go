package plan

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// Members describes the group's pods, those that its StatefulSets ask for and lack, and those of Sites not seen, in the order of their seats.
func (g Group) Members() (members []*v1alpha1.Member) {
	seats := g.group.running().Seats()
	for _, m := range g.group.members {
		seats = append(seats, m.seat)
	}
	for _, seat := range g.group.wanted.Seats() {
		if g.planner.isUnseen(g.group, g.group.names.PodAt(seat)) {
			seats = append(seats, seat)
		}
	}
	slices.SortFunc(seats, render.Seat.Compare)
	for _, seat := range slices.Compact(seats) {
		members = append(members, g.planner.memberAt(g.group, seat))
	}
	return members
}

// Entrance returns the pod that a client of the group would reach, or last did. It is nil if there is none.
func (g Group) Entrance() *corev1.Pod {
	if taker := g.group.taker(); taker != nil {
		return taker.pod
	}
	return g.Pod(g.group.route.Target())
}

// TakesWrites reports whether a member does.
func (g Group) TakesWrites() bool { return g.group.taker() != nil }

func (p *planner) memberAt(g *group, seat render.Seat) *v1alpha1.Member {
	set, name := g.sets[seat.NodeSet], g.names.PodAt(seat)
	if set == nil { // Its Site has not been seen, and another node set's says enough.
		set = g.sets[slices.Min(slices.Collect(maps.Keys(g.sets)))].DeepCopy()
		set.Spec.Template.Labels[v1alpha1.LabelNodeSet] = seat.NodeSet
		metav1.SetMetaDataLabel(&set.ObjectMeta, v1alpha1.LabelSite, g.sites[seat.NodeSet])
	}
	var origin metav1.Object = set
	if claim := p.claimAt(g, seat); claim != nil {
		origin = claim
	}
	described := &v1alpha1.Member{
		ObjectMeta: render.MemberMeta(p.Cluster, set, origin, name),
		Spec:       v1alpha1.MemberSpec{Cluster: p.Cluster.Name, Component: g.name, Site: render.SiteOf(set), Port: render.ClientPortOf(&set.Spec.Template.Spec)},
	}
	status := &described.Status
	status.Health, status.Message = p.healthAt(g, seat)
	status.Voter = slices.Contains(g.voters, name)
	m := g.member(seat)
	if m == nil {
		return described
	}
	status.NodeName, status.PodUID, status.Version = m.pod.Spec.NodeName, m.pod.UID, m.pod.Annotations[render.AnnotationVersion]
	if status.Role = g.roleOf(m); status.Role != "" {
		described.Labels[v1alpha1.LabelRole] = status.Role
	}
	if m.Report != nil {
		status.LagSeconds = m.Report.LagSeconds
		if space := m.Report.Space; space.Size > 0 && m.claim != nil {
			status.Disk = &v1alpha1.DiskUsage{UsedBytes: space.Size - space.Free, SizeBytes: space.Size}
		}
	}
	return described
}

func (p *planner) healthAt(g *group, seat render.Seat) (v1alpha1.MemberHealth, string) {
	m, wait := g.member(seat), p.memberWait(g, seat)
	message := cmp.Or(wait, &Wait{}).brief()
	switch {
	case p.siteWait(g, seat) != nil:
		return v1alpha1.MemberUnreachable, message
	case m == nil:
	case m.Report == nil && m.node.Lost:
		return v1alpha1.MemberUnreachable, message
	case m.pod.DeletionTimestamp != nil, m.Report != nil && m.Report.State == wire.StateStopping:
		return v1alpha1.MemberStopping, message
	case m.claim != nil && m.Report != nil && m.Report.Space.Full:
		return v1alpha1.MemberFailing, "the volume of " + m.pod.Name + ", claim " + m.claim.Name + ", is full"
	case m.Unreachable != "" && !wait.Fault && (isReady(m.pod) || m.pod.Labels[v1alpha1.LabelRole] != ""):
		return v1alpha1.MemberUnreachable, message
	}
	switch {
	case wait == nil:
		return v1alpha1.MemberHealthy, ""
	case wait.Fault:
		return v1alpha1.MemberFailing, message
	default:
		return v1alpha1.MemberStarting, message
	}
}
