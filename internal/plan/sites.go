package plan

import (
	"cmp"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// Site is what is known of another Kubernetes. The zero Site is one of which nothing is.
type Site struct {
	// IsSeen is set once Children has its objects, if only as they last were.
	IsSeen bool
	// IsConnecting is set for the moment that a first look takes.
	IsConnecting bool
	// IsAbandoned is set when a user has said that it holds nothing.
	IsAbandoned bool
	// Problem says why it cannot be read or written now.
	Problem        string
	StorageClasses []*storagev1.StorageClass
}

// site takes home, which has no name, for one that always works.
func (s Snapshot) site(name string) Site {
	if name == "" {
		return Site{IsSeen: true, StorageClasses: s.StorageClasses}
	}
	return s.Sites[name]
}

func (s Site) isUsable() bool { return s.IsSeen && !s.IsAbandoned && s.Problem == "" }

func (s Site) isUnknown() bool { return !s.isUsable() && !s.IsAbandoned }

// IsConnecting reports whether any of the Cluster's Sites is.
func (s Snapshot) IsConnecting() bool {
	for _, site := range s.Sites {
		if site.IsConnecting {
			return true
		}
	}
	return false
}

// ClassesFor returns the StorageClasses where a claim is.
func (s Snapshot) ClassesFor(claim *corev1.PersistentVolumeClaim) []*storagev1.StorageClass {
	return s.site(render.SiteOf(claim)).StorageClasses
}

// NodeKey is the key of a pod's node in Snapshot.Nodes. Two Sites may have nodes of one name.
func NodeKey(pod *corev1.Pod) string {
	if site := render.SiteOf(pod); site != "" {
		return site + "/" + pod.Spec.NodeName
	}
	return pod.Spec.NodeName
}

// NodeOf returns the node that runs a pod.
func (s Snapshot) NodeOf(pod *corev1.Pod) Node { return s.Nodes[NodeKey(pod)] }

func (p *planner) anySite(is func(Site) bool) bool {
	return slices.ContainsFunc(render.SitesOf(p.Cluster), func(name string) bool { return is(p.site(name)) })
}

func (p *planner) childrenIn(site string) []Object {
	return slices.DeleteFunc(slices.Clone(p.Children), func(child Object) bool { return render.SiteOf(child) != site })
}

// recordSites puts the Sites in the status, and reports whether they were there already. Nothing is made in one
// before then, or an edit could have Ballast forget it. A Site stays until it is known to run nothing. One that
// has never been usable stays out, so that taking it out of the spec again is enough.
func (p *planner) recordSites() (wereRecorded bool) {
	recorded, wanted, status := p.Cluster.Status.Sites, render.WantedSites(p.Cluster), &p.plan.status
	status.Sites, wereRecorded = nil, true
	for _, name := range render.SitesOf(p.Cluster) {
		holds := func(is func(metav1.Object, *v1alpha1.Cluster) bool) bool {
			return slices.ContainsFunc(p.childrenIn(name), func(child Object) bool { return is(child, p.Cluster) })
		}
		switch isNew := !slices.Contains(recorded, name); {
		case isNew && !p.site(name).isUsable():
		case slices.Contains(wanted, name), p.site(name).isUnknown(), holds(render.IsOwnedBy):
			status.Sites = append(status.Sites, name)
			if isNew {
				p.progress("Site "+name, v1alpha1.ReasonStarting, "taking up Site %s", name)
				wereRecorded = false
			}
		case holds(render.IsData):
			status.FormerSites = append(status.FormerSites, name)
		}
	}
	status.FormerSites = slices.DeleteFunc(status.FormerSites, func(name string) bool { return slices.Contains(status.Sites, name) })
	return wereRecorded
}

// findsLeftovers adds a fault if a claim in a Site would pass for the data that a new Cluster is to be filled with.
// Admission sees only the claims at home.
func (p *planner) findsLeftovers() bool {
	if p.Cluster.Spec.Restore == nil && p.Cluster.Spec.Import == nil || slices.ContainsFunc(p.Children, p.runs) ||
		slices.ContainsFunc(p.Cluster.Status.Components, func(c v1alpha1.ComponentStatus) bool { return c.DataID != "" }) {
		return false
	}
	for _, claim := range All[*corev1.PersistentVolumeClaim](p.Children) {
		if render.SiteOf(claim) != "" && render.IsData(claim, p.Cluster) && claim.Annotations[render.AnnotationCreatedFor] != string(p.Cluster.UID) {
			p.fault(SubjectOf(claim), v1alpha1.ReasonNameTaken, "%s is left of an earlier Cluster of this name, and its data would be used instead of "+
				"what is to be restored or imported; delete it, or choose another name", SubjectOf(claim))
			return true
		}
	}
	return false
}

// setAtHome names a node set whose config a Job can mount, as Jobs run at home.
func (g *group) setAtHome() (nodeSet string, _ error) {
	for _, nodeSet := range g.wanted.NodeSets() {
		if g.sites[nodeSet] == "" {
			return nodeSet, nil
		}
	}
	return "", fmt.Errorf("its Job takes the config of a member beside the Cluster, and all of %s are in Sites; raise replicas, or move one", g.name)
}

// checkSites adds a fault for each Site that cannot be used.
func (p *planner) checkSites() {
	for _, name := range render.SitesOf(p.Cluster) {
		switch site := p.site(name); {
		case site.isUnknown():
			p.fault("Site "+name, v1alpha1.ReasonSiteUnreachable, "%s", site.problem(name))
		case site.IsAbandoned && slices.Contains(render.WantedSites(p.Cluster), name) && p.Cluster.DeletionTimestamp == nil:
			p.fault("Site "+name, v1alpha1.ReasonSiteUnreachable, "%s; remove the node sets that name it", site.problem(name))
		}
	}
}

func (s Site) problem(name string) string {
	if s.IsAbandoned {
		return "Site " + name + " is abandoned"
	}
	return cmp.Or(s.Problem, "Site "+name+" has not been seen yet")
}

// honourSites drops the writes to a Site that cannot be used. While one has not been seen at all, the snapshot lacks
// its members, and so little is done anywhere but to follow the primary.
func (p *planner) honourSites() {
	isBlind := p.anySite(func(site Site) bool { return !site.IsSeen })
	for i, step := range p.plan.Steps {
		object := targetOf(step.Action)
		if object != nil && !p.site(render.SiteOf(object)).isUsable() || isBlind && !followsPrimary(step.Action) {
			p.plan.Steps[i].Action = nil
		}
	}
}

// targetOf returns the object that an action writes to Kubernetes, or nil.
func targetOf(action Action) Object {
	switch action := action.(type) {
	case Create:
		return action.Object
	case Update:
		return action.Object
	case Delete:
		return action.Object
	case Mark:
		return action.Pod
	case Resize:
		return action.Pod
	default:
		return nil
	}
}

func followsPrimary(action Action) bool {
	switch action.(type) {
	case Mark, SendRoster, Switchover:
		return true
	case Create, Update:
		service, isService := targetOf(action).(*corev1.Service)
		_, isSlice := targetOf(action).(*discoveryv1.EndpointSlice)
		return isSlice || isService && service.Spec.ClusterIP != corev1.ClusterIPNone // The peers' records who has joined.
	default:
		return false
	}
}

// locate returns the Site of each of a group's node sets. One that has left the spec is where its objects are.
func (p *planner) locate(place render.Place, names render.GroupNames) map[string]string {
	sites := map[string]string{}
	for _, child := range slices.Concat(objects(ofGroup[*corev1.PersistentVolumeClaim](p, place)), objects(ofGroup[*appsv1.StatefulSet](p, place))) {
		sites[render.PlaceOf(child).NodeSet] = render.SiteOf(child)
	}
	for _, set := range p.settingsOf(place, names).NodeSets {
		sites[set.Name] = set.Site
	}
	return sites
}

// siteWait explains a member that cannot be heard, if its Site or the way there is the cause.
func (p *planner) siteWait(g *group, seat render.Seat) *Wait {
	name, m := g.sites[seat.NodeSet], g.member(seat)
	switch site := p.site(name); {
	case name == "" || m != nil && m.Report != nil:
		return nil
	case !site.isUsable():
		return fault(v1alpha1.ReasonSiteUnreachable, "%s cannot be heard, and %s", g.names.PodAt(seat), site.problem(name))
	case m != nil && m.IsCutOff && !m.node.Lost && m.pod.DeletionTimestamp == nil && m.pod.Status.Phase == corev1.PodRunning:
		return fault(v1alpha1.ReasonNetworkFailing, "Ballast cannot reach %s in Site %s at %s on port %d: %s; "+
			"route the pod networks to each other, in ranges that do not overlap, and check that node %s is up",
			m.pod.Name, name, m.pod.Status.PodIP, wire.AgentPort, m.Unreachable, m.pod.Spec.NodeName)
	default:
		return nil
	}
}
