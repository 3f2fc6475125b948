package clusterdefaults

import (
	"cmp"

	"k8s.io/utils/ptr"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/pkg/apis/ballast/validation"
)

// fillFromDefinition defaults a new Cluster, and on update what keepOmitted has left. given is spec as it came.
func fillFromDefinition(spec *ballast.ClusterSpec, given *v1alpha1.ClusterSpec, definition *v1alpha1.ClusterDefinitionSpec, old *ballast.Cluster) {
	if old == nil {
		spec.Version = cmp.Or(spec.Version, ballast.Version(definition.DefaultVersion.Version))
		spec.Topology = cmp.Or(spec.Topology, definition.Topologies[0].Name)
		spec.Durability = cmp.Or(spec.Durability, ballast.Durability(definition.Durabilities[0]))
	}
	topology := definition.Topology(spec.Topology)
	if topology == nil {
		return
	}
	for _, placed := range topology.Components {
		settings := &spec.ComponentSettings
		if placed.Name != topology.MainComponent {
			if indexOf(spec.Components, placed.Name) < 0 {
				spec.Components = append(spec.Components, ballast.ClusterComponent{Name: placed.Name})
			}
			entry := &spec.Components[indexOf(spec.Components, placed.Name)]
			if settings = &entry.ComponentSettings; placed.Shards != nil {
				entry.Shards = cmp.Or(entry.Shards, new(placed.Shards.Default))
			}
		}
		rules, _ := render.RulesOf(given, definition, topology, placed.Name)
		fillSettings(settings, definition.Component(placed.Used()), rules)
	}
}

func fillSettings(settings *ballast.ComponentSettings, component *v1alpha1.ComponentDefinition, rules v1alpha1.ReplicaRules) {
	var inSets int32
	for _, set := range settings.NodeSets[:min(len(settings.NodeSets), validation.MaxNodeSets)] {
		inSets += min(ptr.Deref(set.Replicas, 0), validation.MaxReplicas)
	}
	settings.Replicas = cmp.Or(settings.Replicas, new(cmp.Or(max(inSets, 0), rules.Default)))
	if !component.DefaultStorageSize.IsZero() {
		settings.Storage.Size = cmp.Or(settings.Storage.Size, new(component.DefaultStorageSize.DeepCopy()))
	}
	// Resources default as a whole: a default request could be above a limit that the user gave.
	if isEmpty(settings.Resources) {
		settings.Resources = *component.DefaultResources.DeepCopy()
	}
}
