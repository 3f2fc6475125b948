package clusterrules

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ballast-db/ballast/internal/parameter"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/suggest"
	"github.com/ballast-db/ballast/pkg/apis/ballast"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/pkg/apis/ballast/validation"
)

// leastMemory is less than any engine and its agent run in, and more than a size typed without its unit.
var leastMemory = resource.MustParse("32Mi")

// component is what a Cluster says about one component, and where it says it.
type component struct {
	name       string
	placed     *v1alpha1.TopologyComponent
	definition *v1alpha1.ComponentDefinition
	settings   *v1alpha1.ComponentSettings
	shards     *int32
	path       *field.Path
}

func indexOf(components []component, name string) int {
	return slices.IndexFunc(components, func(c component) bool { return c.name == name })
}

func (r *review) addComponent(name string, settings *v1alpha1.ComponentSettings, shards *int32, path *field.Path) {
	placed := r.topology.Component(name)
	r.components = append(r.components, component{name, placed, r.definition.Component(placed.Used()), settings, shards, path})
}

// settingsIn returns what cluster, which may be nil, says about one of the reviewed Cluster's components.
func (r *review) settingsIn(cluster *ballast.Cluster, name string) (none ballast.ComponentSettings) {
	if cluster == nil {
		return none
	}
	if name == r.topology.MainComponent {
		return cluster.Spec.ComponentSettings
	}
	for _, component := range cluster.Spec.Components {
		if component.Name == name {
			return component.ComponentSettings
		}
	}
	return none
}

func (r *review) findComponents() {
	spec, main := &r.cluster.Spec, r.topology.MainComponent
	r.addComponent(main, &spec.ComponentSettings, nil, specPath)
	others := slices.DeleteFunc(r.topology.ComponentNames(), func(name string) bool { return name == main })
	for i := range spec.Components[:min(len(spec.Components), validation.MaxComponents)] {
		name, path := spec.Components[i].Name, specPath.Child("components").Index(i)
		switch {
		case name == main:
			r.Refuse(field.Invalid(path.Child("name"), name, "this is the main component: describe it directly under spec"))
		case len(others) == 0:
			r.Refuse(field.Invalid(path.Child("name"), name, fmt.Sprintf("topology %q has only its main component, which is described directly under spec", r.topology.Name)))
		case !slices.Contains(others, name):
			r.Refuse(suggest.NotSupported(path.Child("name"), name, others))
		case indexOf(r.components, name) < 0:
			r.addComponent(name, &spec.Components[i].ComponentSettings, spec.Components[i].Shards, path)
		}
	}
}

func (r *review) checkResources(c component) {
	warn := func(list corev1.ResourceList, path *field.Path) {
		if memory, ok := list[corev1.ResourceMemory]; ok && memory.Sign() > 0 && memory.Cmp(leastMemory) < 0 {
			r.Warn(path.Key(string(corev1.ResourceMemory)), `%s is too little for a database; the unit for mebibytes is "Mi"`, memory.String())
		}
	}
	warn(c.settings.Resources.Requests, c.path.Child("resources", "requests"))
	warn(c.settings.Resources.Limits, c.path.Child("resources", "limits"))
	for i, set := range c.nodeSets() {
		path := c.path.Child("nodeSets").Index(i).Child("resources")
		warn(set.Resources.Requests, path.Child("requests"))
		warn(set.Resources.Limits, path.Child("limits"))
	}
	if c.definition.DefaultStorageSize.IsZero() && c.settings.Storage != (v1alpha1.Storage{}) {
		r.Refuse(field.Forbidden(c.path.Child("storage"), fmt.Sprintf("the members of %s keep nothing, and have no volumes; set it for a component that holds data", c.name)))
	}
}

func (r *review) checkParameters(c component) {
	if len(c.settings.Parameters) > validation.MaxParameters {
		return // Validation refuses them whole.
	}
	errs, warnings := parameter.Check(c.definition.ParameterSchema, r.release(), c.settings.Parameters, c.path.Child("parameters"))
	r.Refuse(errs...)
	r.Warnings = append(r.Warnings, warnings...)
}

// checkRendering builds the config files as the controller will.
func (r *review) checkRendering() {
	if r.version == nil {
		return
	}
	if lacking := r.version.Spec.Lacks(r.topology.Used()); len(lacking) > 0 {
		r.Refuse(field.Invalid(specPath.Child("version"), string(r.cluster.Spec.Version.Version),
			fmt.Sprintf("ClusterVersion %q has no image for %s", r.version.Name, suggest.List(lacking))))
		return
	}
	if r.topology.Name != r.cluster.Spec.Topology {
		return
	}
	blueprint, err := render.NewBlueprint(r.cluster, render.Engine{Definition: r.definition, Version: r.version})
	if err != nil {
		r.Refuse(field.Forbidden(specPath, err.Error()))
		return
	}
	if len(r.cluster.Spec.Components) > validation.MaxComponents || slices.ContainsFunc(r.components, isPastLimits) {
		return
	}
	if r.blueprint = blueprint; r.hasBadCounts {
		return
	}
	// Shards differ only in their names.
	for _, component := range blueprint.Components() {
		built := component.Shards()[0]
		for _, nodeSet := range built.Counts().NodeSets() {
			if _, err := built.In(nodeSet).Config(); err != nil {
				r.Refuse(field.Forbidden(specPath, err.Error()))
				break
			}
		}
	}
}

func isPastLimits(c component) bool {
	isOutside := func(count *int32, least, most int32) bool { return count != nil && (*count < least || *count > most) }
	return len(c.settings.Parameters) > validation.MaxParameters || len(c.settings.NodeSets) > validation.MaxNodeSets ||
		isOutside(c.settings.Replicas, 1, validation.MaxReplicas) || isOutside(c.shards, 1, validation.MaxShards) ||
		slices.ContainsFunc(c.settings.NodeSets, func(set v1alpha1.NodeSet) bool { return isOutside(set.Replicas, 0, validation.MaxReplicas) })
}
