package validation

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	utilvalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/ballast-db/ballast/internal/suggest"
	"github.com/ballast-db/ballast/pkg/apis/ballast"
)

var primaryPolicies = []ballast.PrimaryPolicy{ballast.PrimaryAllowed, ballast.PrimaryPreferred, ballast.PrimaryNever}

func validateNodeSets(settings *ballast.ComponentSettings, path *field.Path) field.ErrorList {
	if errs := validateAtMost(len(settings.NodeSets), MaxNodeSets, path.Child("nodeSets")); errs != nil {
		return errs
	}
	var errs field.ErrorList
	names, total := sets.New[string](), 0
	for i := range settings.NodeSets {
		set, path := &settings.NodeSets[i], path.Child("nodeSets").Index(i)
		errs = slices.Concat(errs,
			validateName(set.Name, utilvalidation.IsDNS1035Label, path.Child("name")),
			validateUnique(set.Name, names, path.Child("name")),
			validateRange(ptr.Deref(set.Replicas, 0), 0, MaxReplicas, path.Child("replicas")),
			validateResources(&set.Resources, path.Child("resources")),
			ValidatePlacement(&set.Pod, path.Child("pod")),
			validateOptional(set.Site, utilvalidation.IsDNS1123Label, path.Child("site")),
			validateOptional(ptr.Deref(set.Storage.StorageClassName, ""), utilvalidation.IsDNS1123Subdomain, path.Child("storage", "storageClassName")),
		)
		if set.Replicas == nil {
			errs = append(errs, field.Required(path.Child("replicas"), "how many of the members are in the set"))
		}
		if set.PrimaryPolicy != "" {
			errs = append(errs, suggest.OneOf(path.Child("primaryPolicy"), set.PrimaryPolicy, primaryPolicies)...)
		}
		total += int(ptr.Deref(set.Replicas, 0))
	}
	if replicas := settings.Replicas; len(errs) == 0 && total > 0 && replicas != nil && int(*replicas) < total {
		errs = append(errs, field.Invalid(path.Child("replicas"), *replicas,
			fmt.Sprintf("must be at least %d, which the node sets have together; to have fewer, lower one of those", total)))
	}
	if len(errs) > 0 {
		return errs
	}
	return validateSomePrimary(settings, path)
}

// validateSomePrimary faults replicas, which is all that a write to /scale has.
func validateSomePrimary(settings *ballast.ComponentSettings, path *field.Path) field.ErrorList {
	var never int32
	for i := range settings.NodeSets {
		if set := &settings.NodeSets[i]; set.PrimaryPolicy == ballast.PrimaryNever {
			never += ptr.Deref(set.Replicas, 0)
		}
	}
	if never == 0 || settings.Replicas == nil || *settings.Replicas > never {
		return nil
	}
	return field.ErrorList{field.Invalid(path.Child("replicas"), *settings.Replicas,
		"leaves no member that may be the primary, as all are in node sets whose primaryPolicy is Never; add one, or change a policy")}
}

// validateFrozenNodeSets lets node sets come and go. The volumes of one that stays can move neither to another site nor to another class.
func validateFrozenNodeSets(updated, old []ballast.NodeSet, path *field.Path) (errs field.ErrorList) {
	const why = "cannot change, as volumes cannot move: add a node set with another name, and then remove this one"
	for i := range updated[:min(len(updated), MaxNodeSets)] {
		set := &updated[i]
		if j := slices.IndexFunc(old, func(before ballast.NodeSet) bool { return before.Name == set.Name }); j >= 0 {
			errs = slices.Concat(errs,
				validateSame(set.Site, old[j].Site, why, path.Index(i).Child("site")),
				validateSameClass(set.Storage.StorageClassName, old[j].Storage.StorageClassName, why, path.Index(i).Child("storage", "storageClassName")),
			)
		}
	}
	return errs
}

func validateSites(spec *ballast.ClusterSpec, path *field.Path) field.ErrorList {
	if spec.NetworkPolicy == nil || !spec.NamesSite() {
		return nil
	}
	return field.ErrorList{field.Forbidden(path.Child("networkPolicy"),
		"cannot be set while a node set names a site: pod selectors do not reach across sites, so it would cut the members off from each other; write NetworkPolicies of your own, with ipBlock, in each site")}
}

// ValidatePlacement applies Ballast's own rules to a node set's, as ValidatePod does.
func ValidatePlacement(pod *ballast.Placement, path *field.Path) field.ErrorList {
	return slices.Concat(
		validateAtMost(len(pod.NodeSelector), MaxPodItems, path.Child("nodeSelector")),
		validateAtMost(len(pod.Tolerations), MaxPodItems, path.Child("tolerations")),
	)
}
