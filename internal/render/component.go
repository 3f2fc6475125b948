package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/ballast-db/ballast/internal/parameter"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// Component is one component of a Cluster, or one of its shards: what its definition says, with what
// the Cluster asks. In returns the same for one of its node sets.
type Component struct {
	Place
	Main       bool
	Placed     *v1alpha1.TopologyComponent
	Definition *v1alpha1.ComponentDefinition
	// Rules are those that hold for the Cluster's parameters.
	Rules v1alpha1.ReplicaRules
	// Image is the engine's, as the ClusterVersion names it.
	Image string

	// Replicas counts the members of every node set.
	Replicas         int
	NodeSets         []v1alpha1.NodeSet
	StorageSize      resource.Quantity
	StorageMaxSize   *resource.Quantity
	StorageClassName *string
	Resources        corev1.ResourceRequirements
	Pod              v1alpha1.PodSettings
	Services         v1alpha1.Services
	// Site is the node set's, once it is In one. Sites has those of the node sets that the spec may lack.
	Site  string
	Sites map[string]string

	given     v1alpha1.Parameters
	blueprint *Blueprint
}

func newComponent(blueprint *Blueprint, topology *v1alpha1.Topology, placed *v1alpha1.TopologyComponent) (Component, error) {
	spec, version := &blueprint.Cluster.Spec, blueprint.Engine.Version
	definition := blueprint.Engine.Definition.Component(placed.Used())
	if definition == nil {
		return Component{}, fmt.Errorf("definition %s has no component %q", spec.Definition, placed.Used())
	}
	image := slices.IndexFunc(version.Spec.Images, func(i v1alpha1.ComponentImage) bool { return i.Component == definition.Name })
	if image < 0 {
		return Component{}, fmt.Errorf("ClusterVersion %s has no image for component %q", version.Name, definition.Name)
	}
	main := placed.Name == topology.MainComponent
	settings := SettingsOf(spec, placed.Name, main)
	rules, _ := RulesOf(spec, blueprint.Engine.Definition, topology, placed.Name)
	return Component{
		Place:            Place{Component: placed.Name},
		Main:             main,
		Placed:           placed,
		Definition:       definition,
		Rules:            rules,
		Image:            version.Spec.Images[image].Image,
		Replicas:         int(ptr.Deref(settings.Replicas, rules.Default)),
		NodeSets:         settings.NodeSets,
		StorageSize:      ptr.Deref(settings.Storage.Size, definition.DefaultStorageSize),
		StorageMaxSize:   settings.Storage.MaxSize,
		StorageClassName: settings.Storage.StorageClassName,
		Resources:        settings.Resources,
		Pod:              settings.Pod,
		Services:         settings.Services,
		given:            settings.Parameters,
		blueprint:        blueprint,
	}, nil
}

// SettingsOf returns what a Cluster says about one of its components.
func SettingsOf(spec *v1alpha1.ClusterSpec, name string, main bool) v1alpha1.ComponentSettings {
	if main {
		return spec.ComponentSettings
	}
	return entryOf(spec, name).ComponentSettings
}

func entryOf(spec *v1alpha1.ClusterSpec, name string) (none v1alpha1.ClusterComponent) {
	if at := slices.IndexFunc(spec.Components, func(c v1alpha1.ClusterComponent) bool { return c.Name == name }); at >= 0 {
		return spec.Components[at]
	}
	return none
}

// Shards returns the shards that the Cluster asks for. A component that is not sharded is its own one.
func (c Component) Shards() (shards []Component) {
	if c.Placed.Shards == nil {
		return []Component{c}
	}
	for number := range ptr.Deref(entryOf(&c.blueprint.Cluster.Spec, c.Component).Shards, c.Placed.Shards.Default) {
		c.Shard = strconv.Itoa(int(number))
		shards = append(shards, c)
	}
	return shards
}

// In returns the component as one of its node sets has it. A set that the Cluster lacks has nothing of its own.
func (c Component) In(nodeSet string) Component {
	c.NodeSet, c.Site = nodeSet, c.Sites[nodeSet]
	for _, set := range c.NodeSets {
		if set.Name != nodeSet {
			continue
		}
		if len(set.Resources.Requests)+len(set.Resources.Limits) > 0 {
			c.Resources = set.Resources
		}
		if len(set.Pod.NodeSelector) > 0 {
			c.Pod.NodeSelector = labels.Merge(c.Pod.NodeSelector, set.Pod.NodeSelector)
		}
		if len(set.Pod.Tolerations) > 0 {
			c.Pod.Tolerations = set.Pod.Tolerations
		}
		c.Pod.Affinity = cmp.Or(set.Pod.Affinity, c.Pod.Affinity)
		c.Site, c.StorageClassName = set.Site, cmp.Or(set.Storage.StorageClassName, c.StorageClassName)
	}
	if c.Site != "" {
		c.Pod = borrowing(c.blueprint.Cluster.Name, c.Pod)
	}
	return c
}

// Leaderless reports whether the members are all alike, with no primary.
func (c Component) Leaderless() bool { return IsLeaderless(c.Definition) }

// IsLeaderless is Leaderless for a definition's component.
func IsLeaderless(c *v1alpha1.ComponentDefinition) bool {
	return wire.DriverNamed(c.Driver).Leaderless || c.Exec != nil && c.Exec.Elector == v1alpha1.ElectorNone
}

// HasVolumes is false for members that keep nothing.
func (c Component) HasVolumes() bool { return !c.Definition.DefaultStorageSize.IsZero() }

// parameters include those that follow the memory in Resources.
func (c Component) parameters() v1alpha1.Parameters {
	return parameter.WithMemoryDefaults(c.Definition.ParameterSchema, c.blueprint.Engine.Version.Spec.Version, c.given, memory(c.Resources))
}

func (c Component) clientPort() int32 { return c.Definition.Ports[0].Port }
