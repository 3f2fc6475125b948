package clusterrules

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ballast-db/ballast/internal/catalog"
	"github.com/ballast-db/ballast/internal/parameter"
	"github.com/ballast-db/ballast/internal/release"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/pkg/apis/ballast/validation"
)

const defaultUpgradeAdvice = "create a second Cluster with that version, and copy the data to it"

// checkChanges refuses what would be fine in a new Cluster, and that the data of this one cannot take.
func (r *review) checkChanges(before *review) {
	if r.topology == nil {
		return
	}
	r.checkMove(before)
	r.checkUpgrade(before)
	r.checkFixedParameters(before)
	r.checkUsers(before)
	r.checkShrinking(before)
	r.checkUnseenVolumes(before)
}

// checkUpgrade compares with the pin and not with the old spec, which may never have taken effect.
func (r *review) checkUpgrade(before *review) {
	from := cmp.Or(v1alpha1.Version(r.cluster.Status.Version), before.release())
	if r.version == nil || from == "" || catalog.IsPinned(r.cluster, r.version.Name) || r.cluster.Spec.Version == before.cluster.Spec.Version {
		return
	}
	to, rules := r.release(), r.definition.Upgrades
	refuse := func(problem string) {
		r.Refuse(field.Invalid(specPath.Child("version"), string(r.cluster.Spec.Version.Version),
			fmt.Sprintf("%s, as from %s to %s; %s", problem, from, to, cmp.Or(rules.Advice, defaultUpgradeAdvice))))
	}
	switch {
	case rules.Major(to) != rules.Major(from):
		refuse("the major version cannot be changed")
	case release.Compare(to, from) < 0 && !rules.AllowDowngrade:
		refuse("the data cannot take a downgrade")
	}
}

func (r *review) checkFixedParameters(before *review) {
	for _, c := range r.components {
		if i := indexOf(before.components, c.name); i >= 0 && len(c.settings.Parameters) <= validation.MaxParameters {
			r.Refuse(parameter.CheckChange(c.definition.ParameterSchema, cmp.Or(r.release(), before.release()),
				c.settings.Parameters, before.components[i].settings.Parameters, c.path.Child("parameters"))...)
		}
	}
}

// checkUsers only warns, as a Cluster may have no data yet, and a revert must pass.
func (r *review) checkUsers(before *review) {
	for _, c := range r.components {
		i := indexOf(before.components, c.name)
		if i < 0 {
			continue
		}
		if user, was := c.user(), before.components[i].user(); user != was {
			r.Warn(c.path.Child("pod", "securityContext", "runAsUser"),
				"changes from %s to %s, and an engine may not start on data that another user made", was, user)
		}
	}
}

// user says whom the component's members run as.
func (c component) user() string {
	switch given := c.settings.Pod.SecurityContext; {
	case given != nil && given.RunAsUser != nil:
		return fmt.Sprint(*given.RunAsUser)
	case equality.Semantic.DeepEqual(given, &corev1.PodSecurityContext{}):
		return "the platform's choice"
	}
	return fmt.Sprint(c.definition.RunAsUser)
}

// checkMove refuses a revision under which the Cluster's volumes would be left behind or misread.
func (r *review) checkMove(before *review) {
	if before.topology == nil || r.cluster.Spec.DefinitionRevision == before.cluster.Spec.DefinitionRevision {
		return
	}
	refuse := func(format string, arguments ...any) {
		r.Refuse(field.Invalid(specPath.Child("definitionRevision"), r.cluster.Spec.DefinitionRevision,
			"a Cluster that exists cannot move to this revision: "+fmt.Sprintf(format, arguments...)))
	}
	if r.topology.MainComponent != before.topology.MainComponent {
		refuse("its main component is %q, not %q", r.topology.MainComponent, before.topology.MainComponent)
	}
	for _, old := range before.components {
		switch i := indexOf(r.components, old.name); {
		case i < 0:
			refuse("it has no component %q", old.name)
		case r.components[i].definition.Driver != old.definition.Driver:
			refuse("component %q has the driver %q, not %q", old.name, r.components[i].definition.Driver, old.definition.Driver)
		case layoutOf(r.components[i]) != layoutOf(old):
			refuse("component %q has %s, not %s", old.name, layoutOf(r.components[i]), layoutOf(old))
		}
	}
}

func layoutOf(c component) string {
	either := func(has bool, what string) string { return map[bool]string{false: "no "}[has] + what }
	return either(c.placed.Shards != nil, "shards, ") + either(!render.IsLeaderless(c.definition), "primary and ") + either(!c.definition.DefaultStorageSize.IsZero(), "volumes")
}
