package plan

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// outposts names the Sites that have members, or are to.
func (p *planner) outposts() []string {
	wanted := render.WantedSites(p.Cluster)
	return slices.DeleteFunc(render.SitesOf(p.Cluster), func(site string) bool {
		return !slices.Contains(wanted, site) && p.site(site).IsSeen && !slices.ContainsFunc(p.childrenIn(site), p.runs)
	})
}

// runs reports whether a child is a StatefulSet of the Cluster's, or a member's pod.
func (p *planner) runs(child Object) bool {
	_, isSet := child.(*appsv1.StatefulSet)
	_, isPod := child.(*corev1.Pod)
	return isSet && render.IsOwnedBy(child, p.Cluster) || isPod && render.IsMember(child)
}

// supply copies to each Site what its members mount. It comes before all that prods them to read it again.
func (p *planner) supply() {
	name := p.Cluster.Name
	for _, site := range p.outposts() {
		subjects := []string{converge(p, p.blueprint.ServiceAccountIn(site), correctServiceAccount)}
		for _, secret := range []string{render.SystemSecretName(name), render.MemberSecretName(name)} {
			if original := own[*corev1.Secret](p, secret); original != nil {
				subjects = append(subjects, converge(p, p.blueprint.SecretIn(site, secret, original), correctRegister))
				continue
			}
			subjects = append(subjects, subjectIn(site, secretSubject(secret)))
			p.progress(subjects[len(subjects)-1], v1alpha1.ReasonStarting, "Secret %s is yet to be copied to Site %s", secret, site)
		}
		// A pod says for itself when one of the user's is missing.
		loans := render.LoansTo(p.Cluster, site)
		for _, secret := range loans.Secrets {
			if original := p.Referenced[secret]; original != nil {
				subjects = append(subjects, converge(p, p.blueprint.SecretIn(site, render.LoanName(name, secret), original), correctRegister))
			}
		}
		for _, configMap := range loans.ConfigMaps {
			if original := p.ReferencedMaps[configMap]; original != nil {
				subjects = append(subjects, converge(p, p.blueprint.ConfigMapIn(site, render.LoanName(name, configMap), original), correctLoanedMap))
			}
		}
		p.supplies[site] = subjects
	}
}

func correctLoanedMap(live, wanted *corev1.ConfigMap) {
	live.Data, live.BinaryData = wanted.Data, wanted.BinaryData
}

// connect gives every Site the Cluster's Services, and has each reach the members elsewhere. It then removes the copies that nothing needs.
func (p *planner) connect(parts []*part) {
	isSettled, outposts := len(p.plan.Steps) == 0, p.outposts()
	var needed []string
	for _, g := range parts {
		for _, name := range g.names.Services() {
			needed = append(needed, p.spreadService(g.group, name, outposts)...)
		}
		for _, site := range outposts {
			if slices.ContainsFunc(g.size.NodeSets(), func(nodeSet string) bool { return g.sites[nodeSet] == site }) {
				needed = append(needed, converge(p, g.built.DisruptionBudgetIn(site), correctBudget))
			}
		}
	}
	for _, child := range p.Children {
		site := render.SiteOf(child)
		slice, isSlice := child.(*discoveryv1.EndpointSlice)
		switch {
		case !render.IsCopy(child) && (!isSlice || !render.IsBridge(slice)), p.obstacleTo(child) != nil, site != "" && !render.IsOwnedBy(child, p.Cluster):
		case slices.Contains(needed, SubjectOf(child)), slices.Contains(p.supplies[site], SubjectOf(child)):
		case isSettled, len(outposts) == 0, site != "" && !slices.Contains(outposts, site): // Until then, a pod may mount it.
			p.remove(child)
		}
	}
}

// vacate deletes all that goes with the Cluster from its Sites, the members first. It reports whether anything is left.
func (p *planner) vacate() (isLeft bool) {
	for _, site := range render.SitesOf(p.Cluster) {
		children := p.childrenIn(site)
		isRunning := slices.ContainsFunc(children, p.runs)
		for _, child := range children {
			if pod, isPod := child.(*corev1.Pod); isPod && p.runs(pod) {
				p.awaitStop(pod, v1alpha1.ReasonDeleting)
			} else if render.IsOwnedBy(child, p.Cluster) && (p.runs(child) || !isRunning) {
				p.remove(child)
				p.progress("Site "+site, v1alpha1.ReasonDeleting, "%s is being deleted", SubjectOf(child))
			} else {
				continue
			}
			isLeft = true
		}
	}
	return isLeft
}
