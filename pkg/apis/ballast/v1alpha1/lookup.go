package v1alpha1

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// Topology returns the topology of that name, or nil.
func (s *ClusterDefinitionSpec) Topology(name string) *Topology {
	return find(s.Topologies, func(topology Topology) bool { return topology.Name == name })
}

// Component returns the component of that name, or nil.
func (s *ClusterDefinitionSpec) Component(name string) *ComponentDefinition {
	return find(s.Components, func(component ComponentDefinition) bool { return component.Name == name })
}

// ComponentNames lists the topology's components, the main one included.
func (t *Topology) ComponentNames() []string {
	names := make([]string, len(t.Components))
	for i, component := range t.Components {
		names[i] = component.Name
	}
	return names
}

// Component returns the component that the topology has under that name, or nil.
func (t *Topology) Component(name string) *TopologyComponent {
	return find(t.Components, func(component TopologyComponent) bool { return component.Name == name })
}

// Used lists the definition's components that the topology is made of.
func (t *Topology) Used() (names []string) {
	for i := range t.Components {
		if name := t.Components[i].Used(); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Used names the definition's component that this one is.
func (c *TopologyComponent) Used() string { return cmp.Or(c.Uses, c.Name) }

// Predecessors names the components that take a change before this one, and stop after it.
func (c *TopologyComponent) Predecessors() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(c.StartAfter, c.UpdateAfter, c.RestartWith))))
}

// Job returns the Job for that moment, or nil.
func (c *TopologyComponent) Job(when JobTrigger) *LifecycleJob {
	return find(c.Jobs, func(job LifecycleJob) bool { return job.When == when })
}

// Lacks returns those of components that the version has no image for.
func (s *ClusterVersionSpec) Lacks(components []string) []string {
	return slices.DeleteFunc(slices.Clone(components), func(component string) bool {
		return slices.ContainsFunc(s.Images, func(image ComponentImage) bool { return image.Component == component })
	})
}

func find[T any](items []T, matches func(T) bool) *T {
	if i := slices.IndexFunc(items, matches); i >= 0 {
		return &items[i]
	}
	return nil
}

// In returns the store's namespace, for an object in that one.
func (r StoreReference) In(namespace string) string { return cmp.Or(r.StoreNamespace, namespace) }

// Major returns the part of a release that neither an upgrade nor a restore can change.
func (r UpgradeRules) Major(version Version) string {
	numbers := strings.Split(string(version), ".")
	return strings.Join(numbers[:min(len(numbers), int(max(r.MajorParts, 1)))], ".")
}

// Allows reports whether the Clusters of that namespace may use the site.
func (s *SiteSpec) Allows(namespace string) bool {
	return slices.ContainsFunc(s.AllowedNamespaces, func(pattern string) bool {
		matches, _ := path.Match(pattern, namespace) // Validation allows no other sign than *.
		return matches
	})
}
