package ballast

import "slices"

// NamesSite reports whether any node set of any component runs in a Site.
func (s *ClusterSpec) NamesSite() bool {
	isElsewhere := func(set NodeSet) bool { return set.Site != "" }
	return slices.ContainsFunc(s.NodeSets, isElsewhere) ||
		slices.ContainsFunc(s.Components, func(component ClusterComponent) bool { return slices.ContainsFunc(component.NodeSets, isElsewhere) })
}
