package clusterrules

import (
	"context"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/ballast-db/ballast/internal/admission/plugin"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/suggest"
	"github.com/ballast-db/ballast/pkg/apis/ballast"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/pkg/apis/ballast/validation"
)

// nodeSets leaves out those past the limit, which validation refuses whole.
func (c component) nodeSets() []v1alpha1.NodeSet {
	return c.settings.NodeSets[:min(len(c.settings.NodeSets), validation.MaxNodeSets)]
}

// isElsewhere reports whether a node set of that name runs in a Site.
func (c component) isElsewhere(nodeSet string) bool {
	return slices.ContainsFunc(c.nodeSets(), func(set v1alpha1.NodeSet) bool { return set.Name == nodeSet && set.Site != "" })
}

// checkSites looks only at node sets that are new, so that a Cluster can still be changed, and above all
// be moved out, when its Site is gone.
func (r *review) checkSites(ctx context.Context, findings *plugin.Findings, dependencies plugin.Dependencies, old *ballast.Cluster) error {
	var sites *v1alpha1.SiteList
	for _, c := range r.components {
		had := r.settingsIn(old, c.name).NodeSets
		for i, set := range c.nodeSets() {
			if set.Site == "" || slices.ContainsFunc(had, func(kept ballast.NodeSet) bool { return kept.Name == set.Name }) {
				continue
			}
			if sites == nil {
				var err error
				if sites, err = dependencies.Ballast.BallastV1alpha1().Sites().List(ctx, metav1.ListOptions{}); err != nil {
					return apierrors.NewInternalError(fmt.Errorf("listing the Sites: %w", err))
				}
			}
			if problem := whyUnusable(set.Site, r.cluster.Namespace, sites.Items); problem != "" {
				findings.Refuse(field.Invalid(c.path.Child("nodeSets").Index(i).Child("site"), set.Site, problem))
			}
		}
	}
	return nil
}

// whyUnusable says the same of a Site that is not for the namespace as of one that does not exist.
func whyUnusable(name, namespace string, sites []v1alpha1.Site) string {
	var usable []string
	for i := range sites {
		switch site := &sites[i]; {
		case !site.Spec.Allows(namespace):
		case site.Name == name && site.Spec.Abandoned:
			return "this Site is abandoned, so nothing new can run there"
		case site.Name == name:
			return ""
		case !site.Spec.Abandoned:
			usable = append(usable, site.Name)
		}
	}
	problem := fmt.Sprintf("there is no Site of this name whose spec.allowedNamespaces has %s", namespace)
	if len(usable) > 0 {
		problem += "; it may use " + suggest.List(usable)
	}
	return problem
}

// checkNodeSetFields refuses those that mean nothing to the component.
func (r *review) checkNodeSetFields(c component) {
	for i, set := range c.nodeSets() {
		path := c.path.Child("nodeSets").Index(i)
		if set.PrimaryPolicy != "" && render.IsLeaderless(c.definition) {
			r.Refuse(field.Forbidden(path.Child("primaryPolicy"), fmt.Sprintf("the members of %s have no primary; leave it out", c.name)))
		}
		if set.Storage.StorageClassName != nil && c.definition.DefaultStorageSize.IsZero() {
			r.Refuse(field.Forbidden(path.Child("storage", "storageClassName"), fmt.Sprintf("the members of %s keep nothing, and have no volumes; leave it out", c.name)))
		}
	}
}

// checkSpread warns when members are in several places, and still depend on one.
func (r *review) checkSpread(c component) {
	if c.settings.Replicas == nil || render.IsLeaderless(c.definition) || isPastLimits(c) {
		return
	}
	const home = "the Kubernetes that the Cluster is in"
	total := *c.settings.Replicas
	members := map[string]int32{home: total}
	for _, set := range c.nodeSets() {
		if set.Site != "" {
			members["Site "+set.Site] += ptr.Deref(set.Replicas, 0)
			members[home] -= ptr.Deref(set.Replicas, 0)
		}
	}
	for _, place := range slices.Sorted(maps.Keys(members)) {
		if left := total - members[place]; members[home] >= 0 && left > 0 && left <= total/2 {
			r.Warn(c.path.Child("nodeSets"), "the loss of %s would leave %d of %d members, which is no majority; to outlast that of any one, spread them over three", place, left, total)
		}
	}
}

// checkUnseenVolumes owns up to what checkVolumes cannot see, as no request waits for a Site.
func (r *review) checkUnseenVolumes(before *review) {
	for _, c := range r.components {
		i := indexOf(before.components, c.name)
		if i < 0 || !slices.ContainsFunc(c.nodeSets(), func(set v1alpha1.NodeSet) bool { return set.Site != "" }) {
			continue
		}
		if size, was := c.settings.Storage.Size, before.components[i].settings.Storage.Size; size != nil && was != nil && size.Cmp(*was) < 0 {
			r.Warn(c.path.Child("storage", "size"), "was not checked against the claims in other sites, which cannot shrink")
		}
	}
}
