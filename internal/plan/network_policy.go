package plan

import (
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/ballast-db/ballast/internal/render"
)

func (p *planner) networkPolicy() {
	if asked := p.Cluster.Spec.NetworkPolicy; asked != nil {
		converge(p, p.blueprint.NetworkPolicy(*asked, p.ServerNamespace), correctNetworkPolicy)
	} else if live := own[*networkingv1.NetworkPolicy](p, render.NetworkPolicyName(p.Cluster.Name)); live != nil && live.DeletionTimestamp == nil {
		p.do(SubjectOf(live), Delete{Object: live})
	}
}
