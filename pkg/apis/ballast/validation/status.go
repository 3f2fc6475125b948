package validation

import (
	"slices"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/sets"
	utilvalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ballast-db/ballast/internal/suggest"
	"github.com/ballast-db/ballast/pkg/apis/ballast"
)

var phases = []ballast.ClusterPhase{
	ballast.ClusterCreating, ballast.ClusterRunning, ballast.ClusterUpdating, ballast.ClusterDegraded,
	ballast.ClusterStopped, ballast.ClusterPaused, ballast.ClusterDeleting,
}

// ValidateClusterStatusUpdate checks a write to a Cluster's status subresource.
func ValidateClusterStatusUpdate(updated, old *ballast.Cluster) field.ErrorList {
	errs := apivalidation.ValidateObjectMetaUpdate(&updated.ObjectMeta, &old.ObjectMeta, field.NewPath("metadata"))
	return append(errs, Introduced(validateClusterStatus(&updated.Status), validateClusterStatus(&old.Status))...)
}

// ValidateClusterDefinitionStatusUpdate checks a write to a ClusterDefinition's status subresource.
func ValidateClusterDefinitionStatusUpdate(updated, old *ballast.ClusterDefinition) field.ErrorList {
	errs := apivalidation.ValidateObjectMetaUpdate(&updated.ObjectMeta, &old.ObjectMeta, field.NewPath("metadata"))
	return append(errs, Introduced(validateDefinitionStatus(&updated.Status), validateDefinitionStatus(&old.Status))...)
}

func validateClusterStatus(status *ballast.ClusterStatus) field.ErrorList {
	path := field.NewPath("status")
	errs := slices.Concat(
		apivalidation.ValidateNonnegativeField(status.ObservedGeneration, path.Child("observedGeneration")),
		apivalidation.ValidateNonnegativeField(int64(status.Replicas), path.Child("replicas")),
		apivalidation.ValidateNonnegativeField(int64(status.ReadyReplicas), path.Child("readyReplicas")),
		metavalidation.ValidateConditions(status.Conditions, path.Child("conditions")),
	)
	if status.Phase != "" {
		errs = append(errs, suggest.OneOf(path.Child("phase"), status.Phase, phases)...)
	}
	if status.ClusterVersion != "" {
		errs = append(errs, validateName(status.ClusterVersion, utilvalidation.IsDNS1123Subdomain, path.Child("clusterVersion"))...)
	}
	if status.DefinitionRevision != "" {
		errs = append(errs, validateLabel(status.DefinitionRevision, path.Child("definitionRevision"))...)
	}
	if previous := status.Previous; previous != nil {
		errs = slices.Concat(errs,
			validateName(previous.ClusterVersion, utilvalidation.IsDNS1123Subdomain, path.Child("previous", "clusterVersion")),
			validateLabel(previous.DefinitionRevision, path.Child("previous", "definitionRevision")),
		)
	}
	sites := sets.New[string]()
	for i, site := range status.Sites {
		errs = slices.Concat(errs, validateLabel(site, path.Child("sites").Index(i)), validateUnique(site, sites, path.Child("sites").Index(i)))
	}
	for i, site := range status.FormerSites {
		errs = slices.Concat(errs, validateLabel(site, path.Child("formerSites").Index(i)), validateUnique(site, sites, path.Child("formerSites").Index(i)))
	}
	names := sets.New[string]()
	for i, component := range status.Components {
		path := path.Child("components").Index(i)
		errs = slices.Concat(errs,
			validateLabel(component.Name, path.Child("name")),
			validateUnique(component.Name, names, path.Child("name")),
			apivalidation.ValidateNonnegativeField(int64(component.Replicas), path.Child("replicas")),
			apivalidation.ValidateNonnegativeField(int64(component.ReadyReplicas), path.Child("readyReplicas")),
			apivalidation.ValidateNonnegativeField(component.Epoch, path.Child("epoch")),
			validateMemberStatuses(component.Members, path.Child("members")),
		)
	}
	return errs
}

func validateMemberStatuses(members []ballast.ComponentMemberStatus, path *field.Path) field.ErrorList {
	var errs field.ErrorList
	names := sets.New[string]()
	for i, member := range members {
		errs = append(errs, validateLabel(member.Name, path.Index(i).Child("name"))...)
		errs = append(errs, validateUnique(member.Name, names, path.Index(i).Child("name"))...)
	}
	return errs
}

func validateDefinitionStatus(status *ballast.ClusterDefinitionStatus) field.ErrorList {
	path := field.NewPath("status")
	errs := apivalidation.ValidateNonnegativeField(status.ObservedGeneration, path.Child("observedGeneration"))
	return append(errs, metavalidation.ValidateConditions(status.Conditions, path.Child("conditions"))...)
}
