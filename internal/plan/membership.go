package plan

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// sizeOf is the pods to run. They are more than are wanted while a pod beyond those may be a voter,
// which must leave the voters before it stops.
func (p *planner) sizeOf(g *group) render.Counts {
	switch {
	case g.leaderless:
		return g.sizeWithoutVoters()
	case g.settled():
		return maps.Clone(g.wanted)
	case len(g.voters) == 0:
		// Only the volumes know who votes, as when a Cluster is applied over those of an earlier one.
		return g.including(g.wanted, g.podsAt(p.seatsThatMayHoldData(g)))
	default:
		pods := slices.Concat(g.podsAt(g.running().Seats()), g.voters)
		for _, voter := range g.outlook.Voters { // A replica may hold a newer list than was recorded.
			pods = append(pods, voter.Name)
		}
		// A voter whose node set has gone with its volumes, as with an abandoned Site, has nothing to start from.
		return g.including(g.wanted, slices.DeleteFunc(pods, func(pod string) bool {
			seat, _ := g.names.SeatOf(pod)
			_, isKnown := g.sites[seat.NodeSet]
			return !isKnown && seat.NodeSet != ""
		}))
	}
}

// sizeWithoutVoters shrinks a node set only when the others serve in full, as its members may be moving there.
func (g *group) sizeWithoutVoters() render.Counts {
	size := maps.Clone(g.wanted)
	for nodeSet, count := range g.running() {
		if slices.ContainsFunc(g.wanted.Seats(), func(seat render.Seat) bool {
			m := g.member(seat)
			return seat.NodeSet != nodeSet && (m == nil || !g.serves(m))
		}) {
			size[nodeSet] = max(size[nodeSet], count)
		}
	}
	return size
}

// settled reports whether the primary knows the wanted members, counts no others, and has told a
// majority so.
func (g *group) settled() bool {
	if g.primary == nil {
		return false
	}
	wanted := g.podsAt(g.wanted.Seats())
	return g.primary.Report.Record.Voters.Committed &&
		slices.Equal(namesOf(g.primary.Report.Roster), wanted) &&
		!slices.ContainsFunc(g.voters, func(voter string) bool { return !slices.Contains(wanted, voter) })
}

// seatsThatMayHoldData is meant for a group with no recorded database. A claim that was made for this
// very Cluster then holds none, unless it is the first of its node set, which an earlier plan may have picked.
func (p *planner) seatsThatMayHoldData(g *group) []render.Seat {
	return slices.DeleteFunc(p.claimedSeats(g.place, g.names), func(seat render.Seat) bool {
		claim := p.claimAt(g, seat)
		isNew := claim.Annotations[render.AnnotationCreatedFor] == string(p.Cluster.UID) && g.route.DataID == "" && seat.Ordinal > 0
		return isNew || claim.Spec.VolumeName == "" && claim.Spec.DataSource == nil && claim.Spec.DataSourceRef == nil
	})
}

// membership founds the database once, and from then on keeps its primary told of the wanted
// members. The primary changes the voters itself, one at a time, and adds before it removes.
func (p *planner) membership(g *group) {
	switch {
	case g.leaderless:
	case g.route.DataID == "":
		if !p.anySite(Site.isUnknown) { // It may have a volume that holds one.
			p.found(g)
		}
	case g.primary != nil:
		roster := wire.Roster{DataID: g.route.DataID, Epoch: g.route.Epoch}
		counts := g.wanted
		if !g.stays(g.primary) {
			counts = g.size // Nobody leaves until the primary has moved to a member that stays.
		}
		for _, seat := range counts.Seats() {
			address := wire.Address{Name: g.names.PodAt(seat)}
			if m := g.member(seat); m != nil {
				address.IP = m.pod.Status.PodIP
			} else if p.isUnseen(g, address.Name) {
				address.IP = knownIP(g.primary.Report.Roster, address.Name)
			}
			roster.Members = append(roster.Members, address)
		}
		if !slices.Equal(g.primary.Report.Roster, roster.Members) && g.primary.pod.DeletionTimestamp == nil {
			p.do(g.name+" roster", SendRoster{Pod: g.primary.pod, Order: roster})
		}
	}
}

func knownIP(roster []wire.Address, pod string) string {
	if at := slices.IndexFunc(roster, func(address wire.Address) bool { return address.Name == pod }); at >= 0 {
		return roster[at].IP
	}
	return ""
}

// found starts a database only when no volume can hold one. The founder is recorded in the status
// first, so that two plans from different moments cannot start two, whatever is edited in between.
func (p *planner) found(g *group) {
	isEmpty := func(seat render.Seat) bool {
		m := g.member(seat)
		return m != nil && m.Report != nil && m.Report.Record.Data == wire.DataEmpty
	}
	founder, ok := g.founderSeat()
	if !ok || !isEmpty(founder) {
		return
	}
	subject, first := g.name+" database", g.member(founder)
	for _, seat := range p.seatsThatMayHoldData(g) {
		if !isEmpty(seat) {
			p.progress(subject, v1alpha1.ReasonStarting, "claim %s may hold a database, so no new one is started until %s has reported",
				g.names.ClaimAt(seat), g.names.PodAt(seat))
			return
		}
	}
	if g.founder != first.pod.Name {
		g.founder = first.pod.Name
		p.progress(subject, v1alpha1.ReasonStarting, "%s is chosen to create the database", g.founder)
		return
	}
	p.do(subject, Found{Pod: first.pod, Order: wire.Found{ID: first.Report.Record.ID}})
}

// roles labels the pods.
func (p *planner) roles(g *group) {
	for _, m := range g.members {
		if role := g.roleOf(m); !g.leaderless && m.pod.Labels[v1alpha1.LabelRole] != role {
			p.do(SubjectOf(m.pod), setRole(m.pod, role))
		}
	}
}

// roleOf lets a member that cannot be heard keep its label unless the other members contradict it, as
// the trouble may be Ballast's own.
func (g *group) roleOf(m *member) string {
	switch labelled := m.pod.Labels[v1alpha1.LabelRole]; {
	case g.leaderless:
		return ""
	case m.Report == nil && labelled == v1alpha1.RolePrimary && m.pod.Name == g.route.Primary,
		m.Report == nil && labelled == v1alpha1.RoleReplica && !g.isDropped(m):
		return labelled
	case g.serves(m) && m == g.primary:
		return v1alpha1.RolePrimary
	case g.serves(m):
		return v1alpha1.RoleReplica
	default:
		return ""
	}
}

func setRole(pod *corev1.Pod, role string) Mark {
	if role == "" {
		return mark(pod, "remove the role label of "+pod.Name, func(meta *metav1.ObjectMeta) { delete(meta.Labels, v1alpha1.LabelRole) })
	}
	return mark(pod, "label "+pod.Name+" as "+role, func(meta *metav1.ObjectMeta) { metav1.SetMetaDataLabel(meta, v1alpha1.LabelRole, role) })
}
