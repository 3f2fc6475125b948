package plan

import (
	"cmp"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/ballast-db/ballast/internal/failover"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// group is the members of one component or shard, and what can be concluded from them. It needs no
// definition, so that failover does not.
type group struct {
	place render.Place
	name  string
	names render.GroupNames
	owner wire.Owner
	// leaderless is set when the members are all alike. Nothing below about primaries and voters then applies.
	leaderless bool
	// wanted are the members that are to stay. size are the pods that there should be while the Cluster runs.
	wanted, size render.Counts
	// sets has the StatefulSets that exist, by node set.
	sets map[string]*appsv1.StatefulSet
	// sites says where each node set is.
	sites map[string]string
	// members has the pods that exist, in the order of their seats.
	members []*member
	// route is the newest that is known, from the members or from what was recorded of them.
	route render.Route
	// primary is the member that route names, when it reports that it leads that epoch.
	primary *member
	// voters are pod names: the primary's list, or else the newest that is known.
	voters  []string
	scene   failover.Scene
	outlook failover.Outlook
	// policies are by node set. founder is the pod that is recorded to start the database, until there is one.
	policies map[string]v1alpha1.PrimaryPolicy
	founder  string
}

type member struct {
	Member
	seat render.Seat
	pod  *corev1.Pod
	node Node
	// claim is nil unless it is the Cluster's.
	claim *corev1.PersistentVolumeClaim
	// isCondemned is set while the member's volume is to be replaced.
	isCondemned bool
	// goal is its node set's, once that is planned.
	goal goal
}

// config is empty while the member cannot be heard.
func (m *member) config() wire.ConfigState {
	if m.Report == nil {
		return wire.ConfigState{}
	}
	return m.Report.Config
}

func (p *planner) groupOf(place render.Place, names render.GroupNames, leaderless bool, wanted render.Counts) *group {
	g := &group{
		place: place, name: place.Group(), names: names, leaderless: leaderless, wanted: wanted, sets: map[string]*appsv1.StatefulSet{},
		owner: wire.Owner{Namespace: p.Cluster.Namespace, Cluster: p.Cluster.Name, Component: place.Group()}, sites: p.locate(place, names),
	}
	// A set goes by its name, as one whose labels were removed is still the Cluster's.
	nodeSets := slices.Collect(maps.Keys(wanted))
	for _, set := range ofGroup[*appsv1.StatefulSet](p, place) {
		nodeSets = append(nodeSets, render.PlaceOf(set).NodeSet)
	}
	for _, nodeSet := range nodeSets {
		if set := own[*appsv1.StatefulSet](p, names.In(nodeSet).StatefulSet()); set != nil {
			g.sets[nodeSet] = set
		}
	}
	for _, pod := range All[*corev1.Pod](p.Children) {
		if seat, ok := names.SeatOf(pod.Name); ok && g.sets[seat.NodeSet] != nil && metav1.IsControlledBy(pod, g.sets[seat.NodeSet]) {
			claim := p.claimAt(g, seat)
			g.members = append(g.members, &member{
				Member: p.Members[pod.Name], seat: seat, pod: pod, node: p.NodeOf(pod),
				claim: claim, isCondemned: p.isToBeRebuilt(claim),
			})
		}
	}
	slices.SortFunc(g.members, func(a, b *member) int { return a.seat.Compare(b.seat) })
	p.recall(g)
	g.listen()
	g.assess()
	p.applyPolicy(g)
	g.size = p.sizeOf(g)
	return g
}

// ofGroup returns the Cluster's own children that are labelled as one group's.
func ofGroup[T Object](p *planner, place render.Place) []T {
	return slices.DeleteFunc(All[T](p.Children), func(child T) bool { return !render.PlaceOf(child).IsInGroupOf(place) || p.obstacleTo(child) != nil })
}

func (p *planner) claimAt(g *group, seat render.Seat) *corev1.PersistentVolumeClaim {
	return own[*corev1.PersistentVolumeClaim](p, g.names.ClaimAt(seat))
}

// claimedSeats returns those that have a claim, wanted or not, in order.
func (p *planner) claimedSeats(place render.Place, names render.GroupNames) (seats []render.Seat) {
	for _, claim := range ofGroup[*corev1.PersistentVolumeClaim](p, place) {
		nodeSet := render.PlaceOf(claim).NodeSet
		if ordinal, ok := names.In(nodeSet).ClaimOrdinal(claim.Name); ok {
			seats = append(seats, render.Seat{NodeSet: nodeSet, Ordinal: ordinal})
		}
	}
	slices.SortFunc(seats, render.Seat.Compare)
	return seats
}

func (g *group) assess() {
	g.scene = failover.Scene{DataID: g.route.DataID, Routed: g.route.Epoch, Reports: map[string]wire.Report{}}
	for _, m := range g.members {
		if m.Report != nil && m.Report.Record.Owner == g.owner {
			g.scene.Reports[m.pod.Name] = *m.Report
		}
		if m.pod.DeletionTimestamp != nil || m.Report != nil && m.Report.State == wire.StateStopping {
			g.scene.Stopping = append(g.scene.Stopping, m.pod.Name)
		}
		if m.node.Cordoned || m.isCondemned || !g.stays(m) {
			g.scene.Unsuited = append(g.scene.Unsuited, m.pod.Name)
		}
	}
	g.outlook = failover.Assess(g.scene)
}

// recall starts from what was recorded, in the status and on the write Service. Either is enough.
func (p *planner) recall(g *group) {
	status := p.recorded(g)
	g.route, g.voters = render.Route{DataID: wire.DataID(status.DataID), Epoch: status.Epoch, Primary: status.Primary}, status.Voters
	// A Service left by an earlier Cluster counts only while its members run. Its volumes may be gone otherwise.
	service := own[*corev1.Service](p, g.names.WriteService())
	if service != nil && (metav1.IsControlledBy(service, p.Cluster) || len(g.members) > 0) {
		route := render.RouteOf(service)
		if route.Epoch > g.route.Epoch && cmp.Or(g.route.DataID, route.DataID) == route.DataID {
			g.route = route
		}
	}
}

// listen moves on from what was recalled to what the members say. The epoch never falls.
func (g *group) listen() {
	var newest wire.Voters
	for _, m := range g.members {
		if m.Report == nil || m.Report.Record.Owner != g.owner || m.Report.Record.DataID == "" {
			continue
		}
		record := m.Report.Record
		if g.route.DataID = cmp.Or(g.route.DataID, record.DataID); record.DataID != g.route.DataID {
			continue
		}
		if record.Epoch > g.route.Epoch && !failover.Fenced(record) {
			g.route.Epoch, g.route.Primary, g.primary = record.Epoch, record.Primary.Name, nil
		}
		if record.Epoch == g.route.Epoch && m.Report.Leads() {
			g.route.Primary, g.primary = m.pod.Name, m
		}
		if cmp.Or(cmp.Compare(record.Voters.Epoch, newest.Epoch), cmp.Compare(record.Voters.Version, newest.Version)) > 0 {
			newest = record.Voters
		}
	}
	// A replica's list may be older than the one recorded from the primary.
	if g.primary != nil || len(g.voters) == 0 {
		g.voters = nil
		for _, voter := range newest.Members {
			g.voters = append(g.voters, voter.Name)
		}
		slices.Sort(g.voters)
	}
}

// member returns the member in that seat, or nil if it has no pod.
func (g *group) member(seat render.Seat) *member {
	for _, m := range g.members {
		if m.seat == seat {
			return m
		}
	}
	return nil
}

func (g *group) stays(m *member) bool { return g.wanted.Has(m.seat) }

// running has the pods that the StatefulSets ask for now.
func (g *group) running() render.Counts {
	counts := render.Counts{}
	for nodeSet, set := range g.sets {
		counts[nodeSet] = int(ptr.Deref(set.Spec.Replicas, 0))
	}
	return counts
}

func (g *group) isStarted() bool { return len(g.running().NodeSets()) > 0 }

// taker returns a member that takes writes, or nil.
func (g *group) taker() *member {
	if at := slices.IndexFunc(g.members, g.serves); g.leaderless && at >= 0 {
		return g.members[at]
	}
	if g.hasPrimary() && !g.route.Closed {
		return g.primary
	}
	return nil
}

// allServe reports whether the group takes writes, and each of those members does its part.
func (g *group) allServe(counts render.Counts) bool {
	return g.taker() != nil && !slices.ContainsFunc(counts.Seats(), func(seat render.Seat) bool {
		m := g.member(seat)
		return g.wanted.Has(seat) && (m == nil || !g.serves(m) || !g.leaderless && !g.votes(m))
	})
}

// serves reports whether the member is the primary and takes writes, or a replica that keeps up with it.
func (g *group) serves(m *member) bool {
	if m.Report == nil || m.pod.DeletionTimestamp != nil {
		return false
	}
	if g.leaderless {
		return m.Report.State == wire.StateServing
	}
	if m == g.primary {
		return m.Report.State == wire.StatePrimary && !m.Report.PrimaryGone
	}
	record := m.Report.Record
	return m.Report.State == wire.StateReplica && record.DataID == g.route.DataID && record.Epoch == g.route.Epoch && !g.isDropped(m)
}

// isDropped reports whether the primary says that the member does not stream from it. The primary
// knows of a lost node long before Kubernetes does.
func (g *group) isDropped(m *member) bool {
	return g.primary != nil && !slices.Contains(g.primary.Report.Streaming, m.pod.Name)
}

// hasPrimary reports whether a primary takes writes, and nothing calls for another.
func (g *group) hasPrimary() bool {
	return g.primary != nil && g.serves(g.primary) && g.outlook.Cause == ""
}

// votes reports whether the primary counts this very volume, and not an earlier one of the same pod.
func (g *group) votes(m *member) bool {
	return g.primary != nil && m.Report != nil &&
		slices.Contains(g.primary.Report.Record.Voters.Members, wire.Member{ID: m.Report.Record.ID, Name: m.pod.Name})
}

func (g *group) podsAt(seats []render.Seat) (pods []string) {
	for _, seat := range seats {
		pods = append(pods, g.names.PodAt(seat))
	}
	return pods
}

// including returns counts, raised to have those pods too.
func (g *group) including(counts render.Counts, pods []string) render.Counts {
	counts = maps.Clone(counts)
	for _, pod := range pods {
		if seat, ok := g.names.SeatOf(pod); ok {
			counts.Include(seat)
		}
	}
	return counts
}
