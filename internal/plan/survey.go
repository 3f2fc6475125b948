package plan

import (
	"errors"
	"fmt"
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

// Group is the members of one component or shard, for the failover loop and the subresources.
type Group struct {
	planner *planner
	group   *group
}

// Survey returns a Cluster's groups. It uses neither the snapshot's engine nor its mint.
func Survey(snapshot Snapshot) []Group {
	p := &planner{Snapshot: snapshot}
	var groups []Group
	for _, set := range All[*appsv1.StatefulSet](p.Children) {
		place, names := render.PlaceOf(set), render.GroupNamesOf(set)
		place.NodeSet = ""
		if render.IsOwnedBy(set, p.Cluster) && !slices.ContainsFunc(groups, func(g Group) bool { return g.group.place == place }) {
			settings := p.settingsOf(place, names)
			wanted := render.CountsOf(int(ptr.Deref(settings.Replicas, ptr.Deref(set.Spec.Replicas, 0))), settings.NodeSets)
			groups = append(groups, Group{planner: p, group: p.groupOf(place, names, render.HasNoPrimary(set), wanted)})
		}
	}
	return groups
}

// Name is that of the group's component, or of its shard.
func (g Group) Name() string { return g.group.name }

// Component is the name of the group's component.
func (g Group) Component() string { return g.group.place.Component }

// Has reports whether a pod would be one of the group's, whether it exists or not.
func (g Group) Has(pod string) bool {
	seat, ok := g.group.names.SeatOf(pod)
	return ok && g.group.sets[seat.NodeSet] != nil
}

// Names are the names of the group's objects.
func (g Group) Names() render.GroupNames { return g.group.names }

// IsLeaderless reports whether the members are all alike, and have no primary.
func (g Group) IsLeaderless() bool { return g.group.leaderless }

// Voters names the pods whose copies count.
func (g Group) Voters() []string { return g.group.voters }

// Scene is what a coordinator decides from.
func (g Group) Scene() failover.Scene { return g.group.scene }

// Route names the newest primary that is known.
func (g Group) Route() render.Route { return g.group.route }

// IsServing reports whether that primary takes writes, and the write Service reaches it.
func (g Group) IsServing() bool {
	return g.group.hasPrimary() && g.planner.reaches(g.group.names.WriteService(), g.group.primary.pod)
}

// Pod returns a member's pod, or nil.
func (g Group) Pod(name string) *corev1.Pod {
	if index := slices.IndexFunc(g.group.members, func(m *member) bool { return m.pod.Name == name }); index >= 0 {
		return g.group.members[index].pod
	}
	return nil
}

// Addresses says where the members are.
func (g Group) Addresses() []wire.Address {
	var addresses []wire.Address
	for _, m := range g.group.members {
		addresses = append(addresses, wire.Address{Name: m.pod.Name, IP: m.pod.Status.PodIP})
	}
	return addresses
}

// Reroute returns the write Service to update, if it follows an older epoch than Route. The update
// is conditional, so the epoch never falls.
func (g Group) Reroute() *corev1.Service {
	service := own[*corev1.Service](g.planner, g.group.names.WriteService())
	if service == nil || render.RouteOf(service).Epoch >= g.group.route.Epoch {
		return nil
	}
	return render.Routed(service, g.group.route)
}

// Switchover returns the action that makes target the primary, or why that is unsafe or would not
// last. An empty target means the best.
func (g Group) Switchover(target string) (Switchover, error) { return g.group.askedSwitchover(target) }

// Rebuild returns the claim to update so that the plan replaces a member's volume, or why that is unsafe.
func (g Group) Rebuild(pod string) (*corev1.PersistentVolumeClaim, error) {
	seat, _ := g.group.names.SeatOf(pod)
	claim := g.planner.claimAt(g.group, seat)
	if claim == nil {
		return nil, errors.New("it has no volume")
	}
	if other, _ := g.planner.claimToRebuild(g.group); other != nil && other != claim {
		return nil, fmt.Errorf("claim %s is being replaced, and members are rebuilt one at a time", other.Name)
	}
	if err := g.group.canSpare(pod); err != nil {
		return nil, err
	}
	claim = claim.DeepCopy()
	metav1.SetMetaDataAnnotation(&claim.ObjectMeta, render.AnnotationRebuild, string(g.planner.Cluster.UID))
	return claim, nil
}

// Restart returns what records that a member is to restart, or all of them if pod is empty. The
// primary's comes last, or a plan could move it to a member that has yet to restart.
func (g Group) Restart(pod string, now bool) []Mark {
	var marks []Mark
	for _, m := range g.group.inRollingOrder() {
		request := render.RestartAsked
		if now || m.pod.Annotations[render.AnnotationRestart] == render.RestartNow {
			request = render.RestartNow
		}
		if pod == "" || pod == m.pod.Name {
			marks = append(marks, annotate(m.pod, render.AnnotationRestart, request, "have "+m.pod.Name+" restart"))
		}
	}
	return marks
}

// settingsOf returns what the spec says of a group. It needs no definition.
func (p *planner) settingsOf(place render.Place, names render.GroupNames) v1alpha1.ComponentSettings {
	return render.SettingsOf(&p.Cluster.Spec, place.Component, names == render.MainNames(p.Cluster.Name))
}
