package clusterrules

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// checkCounts checks a component's members, node sets and shards against its rules.
func (r *review) checkCounts(c component) {
	before := len(r.Errors)
	rules, special := render.RulesOf(&r.cluster.Spec, r.definition, r.topology, c.name)
	subject := c.name
	if special != nil {
		subject += fmt.Sprintf(" while %s is %s", special.Parameter, special.Value)
	}
	if c.settings.Replicas != nil {
		r.checkReplicas(c, rules, subject)
		r.checkNodeSets(c, rules, subject)
	}
	switch path := c.path.Child("shards"); {
	case c.shards == nil:
	case c.placed.Shards == nil:
		r.Refuse(field.Forbidden(path, fmt.Sprintf("component %s is not sharded", c.name)))
	case *c.shards > c.placed.Shards.Max:
		r.Refuse(field.Invalid(path, *c.shards, fmt.Sprintf("must be at most %d", c.placed.Shards.Max)))
	}
	r.hasBadCounts = r.hasBadCounts || len(r.Errors) > before
}

func (r *review) checkReplicas(c component, rules v1alpha1.ReplicaRules, subject string) {
	replicas, path, step := *c.settings.Replicas, c.path.Child("replicas"), rules.MultipleOf
	least, most := (rules.Min+step-1)/step*step, rules.Max/step*step
	nearest := (min(max(replicas, least), most) + step/2) / step * step
	switch {
	case replicas != nearest && least == most:
		r.Refuse(field.Invalid(path, replicas, fmt.Sprintf("must be %d for %s", least, subject)))
	case replicas < rules.Min || replicas > rules.Max:
		r.Refuse(field.Invalid(path, replicas, fmt.Sprintf("must be from %d to %d for %s; the nearest is %d", least, most, subject, nearest)))
	case replicas != nearest:
		r.Refuse(field.Invalid(path, replicas, fmt.Sprintf("must be a multiple of %d for %s; the nearest is %d", step, subject, nearest)))
	case r.cluster.Spec.Durability != v1alpha1.DurabilityQuorum || replicas%2 != 0 || rules.Min == rules.Max || render.IsLeaderless(c.definition):
	case replicas == 2:
		r.Warn(path, "with 2 members under Quorum, writes stop whenever either is down; 3 members survive the loss of one")
	default:
		r.Warn(path, "under Quorum, %d members survive no more failures than %d do; an odd number is better", replicas, replicas-1)
	}
}

func (r *review) checkNodeSets(c component, rules v1alpha1.ReplicaRules, subject string) {
	sets, path := c.settings.NodeSets, c.path.Child("nodeSets")
	switch {
	case len(sets) == 0 || rules.NodeSets == nil:
	case *rules.NodeSets == 0:
		r.Refuse(field.Forbidden(path, "there can be none for "+subject))
	case len(sets) != int(*rules.NodeSets) || slices.ContainsFunc(sets, func(set v1alpha1.NodeSet) bool {
		return ptr.Deref(set.Replicas, 0)**rules.NodeSets != *c.settings.Replicas
	}):
		r.Refuse(field.Invalid(path, field.OmitValueType{}, fmt.Sprintf("must be none, or %d of one size with every member in one, for %s; the nearest is %d members in each",
			*rules.NodeSets, subject, max(1, (*c.settings.Replicas+*rules.NodeSets/2) / *rules.NodeSets))))
	}
}

// checkShrinking refuses to take away members or shards whose data would have nowhere to go.
func (r *review) checkShrinking(before *review) {
	for _, c := range r.components {
		i := indexOf(before.components, c.name)
		if i < 0 || c.settings.Replicas == nil || before.components[i].settings.Replicas == nil || isPastLimits(c) {
			continue
		}
		old := before.components[i]
		if c.shards != nil && old.shards != nil && *c.shards < *old.shards && c.placed.Job(v1alpha1.JobBeforeShardRemoval) == nil {
			r.Refuse(field.Invalid(c.path.Child("shards"), *c.shards, fmt.Sprintf("must be at least %d, as definition %s cannot drain a shard", *old.shards, r.cluster.Spec.Definition)))
		}
		if c.definition.Replicas.GrowOnly {
			r.checkGrowOnly(c, old)
		}
	}
}

func (r *review) checkGrowOnly(c, old component) {
	seats := func(of component) []render.Seat {
		return render.CountsOf(int(*of.settings.Replicas), of.settings.NodeSets).Seats()
	}
	had, now := seats(old), seats(c)
	// Growth can be taken back until the new members have joined.
	for _, status := range r.cluster.Status.Components {
		if status.Name == c.name {
			had = had[:min(len(had), int(status.JoinedReplicas))]
		}
	}
	switch {
	case len(now) < len(had):
		r.Refuse(field.Invalid(c.path.Child("replicas"), len(now), fmt.Sprintf("must be at least %d, as no member of %s can be removed", len(had), c.name)))
	case !slices.Equal(now[:len(had)], had):
		r.Refuse(field.Forbidden(c.path.Child("nodeSets"), fmt.Sprintf("no member of %s can move, so its node sets can only grow alike", c.name)))
	}
}
