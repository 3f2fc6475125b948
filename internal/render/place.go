package render

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// Place says where in a Cluster an object belongs. A group is the members that know each other as peers:
// a component, or one of its shards. NodeSet is empty for what a whole group shares, and for its members that are in no set.
type Place struct{ Component, Shard, NodeSet string }

// PlaceOf reads an object's labels.
func PlaceOf(object metav1.Object) Place {
	has := object.GetLabels()
	return Place{Component: has[v1alpha1.LabelComponent], Shard: has[v1alpha1.LabelShard], NodeSet: has[v1alpha1.LabelNodeSet]}
}

// Group is the group's name in the Cluster's status, and on its volumes.
func (p Place) Group() string { return strings.TrimSuffix(p.Component+"-"+p.Shard, "-") }

// IsInGroupOf reports whether two places differ in their node sets at most.
func (p Place) IsInGroupOf(other Place) bool {
	return p.Component == other.Component && p.Shard == other.Shard
}

func (p Place) groupLabels() labels.Set {
	set := labels.Set{v1alpha1.LabelComponent: p.Component}
	if p.Shard != "" {
		set[v1alpha1.LabelShard] = p.Shard
	}
	return set
}

// Seat is a member's place in its group.
type Seat struct {
	NodeSet string
	Ordinal int
}

// Compare orders seats so that each keeps its position when the node sets grow alike.
func (s Seat) Compare(other Seat) int {
	return cmp.Or(cmp.Compare(s.Ordinal, other.Ordinal), strings.Compare(s.NodeSet, other.NodeSet))
}

// Counts has a number of members for each node set, and under the empty name for those in none.
type Counts map[string]int

// CountsOf shares a component's members out.
func CountsOf(replicas int, sets []v1alpha1.NodeSet) Counts {
	counts := Counts{}
	for _, set := range sets {
		counts[set.Name] = int(ptr.Deref(set.Replicas, 0))
		replicas -= counts[set.Name]
	}
	counts[""] = max(0, replicas)
	return counts
}

// Counts returns the members that the Cluster asks for.
func (c Component) Counts() Counts { return CountsOf(c.Replicas, c.NodeSets) }

// Seats are in order.
func (c Counts) Seats() (seats []Seat) {
	for set, count := range c {
		for ordinal := range count {
			seats = append(seats, Seat{set, ordinal})
		}
	}
	slices.SortFunc(seats, Seat.Compare)
	return seats
}

// Has reports whether a seat is one of them.
func (c Counts) Has(seat Seat) bool { return seat.Ordinal < c[seat.NodeSet] }

// Include raises a count as far as it takes to have a seat.
func (c Counts) Include(seat Seat) { c[seat.NodeSet] = max(c[seat.NodeSet], seat.Ordinal+1) }

// NodeSets names those that have members, in order.
func (c Counts) NodeSets() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c)), func(set string) bool { return c[set] == 0 })
}
