package plan

import (
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// spreadService plans the copies and the bridges of one Service, and returns their subjects.
func (p *planner) spreadService(g *group, name string, outposts []string) (subjects []string) {
	service := p.routedService(g, name)
	if service == nil || len(outposts) == 0 {
		return nil
	}
	for _, site := range append([]string{""}, outposts...) {
		if site != "" {
			subjects = append(subjects, convergeRoute(p, render.ServiceIn(site, service), correctService))
		}
		if bridge := p.bridge(g, service, site); bridge != nil {
			subjects = append(subjects, convergeRoute(p, bridge, correctBridge))
		}
	}
	return subjects
}

// routedService returns a Service at home as it is about to be, or nil.
func (p *planner) routedService(g *group, name string) *corev1.Service {
	service := own[*corev1.Service](p, name)
	if service != nil && name == g.names.WriteService() && !g.leaderless {
		return render.Routed(service, g.route)
	}
	return service
}

// convergeRoute leaves alone what the failover loop has taken to a later epoch than the snapshot knows of.
func convergeRoute[T child[T]](p *planner, wanted T, correct func(live, wanted T)) string {
	var none T
	if live := counterpart(p.Children, wanted); live != none && render.IsAhead(live, wanted) {
		return SubjectOf(wanted)
	}
	return converge(p, wanted, correct)
}

func correctBridge(live, wanted *discoveryv1.EndpointSlice) {
	live.Endpoints, live.Ports = wanted.Endpoints, wanted.Ports
}

// bridge is nil while there is none and no member has an address, whose family it must have.
func (p *planner) bridge(g *group, service *corev1.Service, site string) *discoveryv1.EndpointSlice {
	var endpoints []discoveryv1.Endpoint
	var sampleIP string
	for _, m := range g.members {
		if ip := m.pod.Status.PodIP; ip != "" {
			if sampleIP = ip; render.SiteOf(m.pod) != site && g.isBehind(service, m) {
				endpoints = append(endpoints, render.Endpoint(m.pod.Namespace, m.pod.Name, m.pod.UID, ip))
			}
		}
	}
	live := counterpart(p.Children, render.Bridge(site, service, sampleIP, nil))
	if live == nil && sampleIP == "" {
		return nil
	}
	if live != nil {
		for _, endpoint := range live.Endpoints {
			if endpoint.TargetRef != nil && p.isUnseen(g, endpoint.TargetRef.Name) && g.mayStayBehind(service, endpoint.TargetRef.Name) {
				endpoints = append(endpoints, endpoint)
			}
		}
	}
	slices.SortFunc(endpoints, func(a, b discoveryv1.Endpoint) int { return strings.Compare(a.TargetRef.Name, b.TargetRef.Name) })
	return render.Bridge(site, service, sampleIP, endpoints)
}

// isBehind reports whether a Service should reach a member. It goes by the agent before the pod, whose Site may be out of reach.
func (g *group) isBehind(service *corev1.Service, m *member) bool {
	pod, isWrite := service.Spec.Selector[appsv1.StatefulSetPodNameLabel]
	switch {
	case service.Spec.PublishNotReadyAddresses:
		return true
	case m.pod.DeletionTimestamp != nil:
		return false
	case g.leaderless:
		return g.serves(m) || m.Report == nil && !m.IsCutOff && isReady(m.pod)
	case !g.serves(m) && !isReady(m.pod):
		return false
	case isWrite:
		return pod == m.pod.Name
	default:
		return g.roleOf(m) == v1alpha1.RoleReplica
	}
}

// mayStayBehind is isBehind for a member of which only the others can tell.
func (g *group) mayStayBehind(service *corev1.Service, name string) bool {
	pod, isWrite := service.Spec.Selector[appsv1.StatefulSetPodNameLabel]
	switch {
	case service.Spec.PublishNotReadyAddresses:
		return true
	case g.leaderless:
		return g.taker() == nil
	case isWrite:
		return pod == name
	default:
		return g.primary == nil || slices.Contains(g.primary.Report.Streaming, name)
	}
}

// isUnseen reports whether a pod would be in a Site that has not been seen.
func (p *planner) isUnseen(g *group, pod string) bool {
	seat, ok := g.names.SeatOf(pod)
	return ok && !p.site(g.sites[seat.NodeSet]).IsSeen
}

// RerouteSites is Reroute for the write Service's bridges, and for its copies in the Sites that can be reached.
func (g Group) RerouteSites() (services []*corev1.Service, bridges []*discoveryv1.EndpointSlice) {
	p, outposts := g.planner, g.planner.outposts()
	if len(outposts) == 0 || g.group.leaderless {
		return nil, nil
	}
	service := p.routedService(g.group, g.group.names.WriteService())
	for _, site := range append([]string{""}, outposts...) {
		if service == nil || !p.site(site).isUsable() {
			continue
		}
		if site != "" {
			services = appendIfBehind(p, services, render.ServiceIn(site, service), correctService)
		}
		if bridge := p.bridge(g.group, service, site); bridge != nil {
			bridges = appendIfBehind(p, bridges, bridge, correctBridge)
		}
	}
	return services, bridges
}

func appendIfBehind[T child[T]](p *planner, updates []T, wanted T, correct func(live, wanted T)) []T {
	var none T
	live := counterpart(p.Children, wanted)
	if live == none || p.obstacleTo(live) != nil || !render.IsAhead(wanted, live) {
		return updates
	}
	return append(updates, corrected(live, wanted, correct))
}
