package validation

import (
	"fmt"
	"slices"
	"strings"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/sets"
	utilvalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ballast-db/ballast/internal/suggest"
	"github.com/ballast-db/ballast/pkg/apis/ballast"
)

// The least timeout, in seconds, is four heartbeats.
const minPrimaryTimeout, maxPrimaryTimeout = 2, 300

var (
	durabilities     = []ballast.Durability{ballast.DurabilityQuorum, ballast.DurabilityAsync}
	deletionPolicies = []ballast.DeletionPolicy{ballast.DeletionPolicyRetain, ballast.DeletionPolicyDelete, ballast.DeletionPolicyProtect}
)

// ValidateCluster checks a new Cluster. A field that admission defaults may be empty.
func ValidateCluster(cluster *ballast.Cluster) field.ErrorList {
	errs := apivalidation.ValidateObjectMeta(&cluster.ObjectMeta, true, clusterName, field.NewPath("metadata"))
	return append(errs, validateClusterSpec(&cluster.Spec, field.NewPath("spec"))...)
}

// GenerateName adds random characters to a prefix, and makes a name that is short enough for any kind.
func GenerateName(prefix string) string {
	const randomLength = 5
	return prefix[:min(len(prefix), MaxClusterName-randomLength)] + rand.String(randomLength)
}

// clusterName holds a Cluster's name to the rules of its Service and its StatefulSet.
func clusterName(name string, isPrefix bool) []string {
	if isPrefix && strings.HasSuffix(name, "-") {
		name = name[:len(name)-1] + "a"
	}
	if len(name) > MaxClusterName {
		return []string{utilvalidation.MaxLenError(MaxClusterName) + ", to leave room in the names of its pods"}
	}
	return utilvalidation.IsDNS1035Label(name)
}

func validateClusterSpec(spec *ballast.ClusterSpec, path *field.Path) field.ErrorList {
	errs := validateLabel(spec.Definition, path.Child("definition"))
	if spec.DefinitionRevision != "" {
		errs = append(errs, validateLabel(spec.DefinitionRevision, path.Child("definitionRevision"))...)
	}
	if spec.Version != "" {
		errs = append(errs, ValidateVersion(spec.Version, path.Child("version"))...)
	}
	if spec.Topology != "" {
		errs = append(errs, validateLabel(spec.Topology, path.Child("topology"))...)
	}
	if spec.Durability != "" {
		errs = append(errs, suggest.OneOf(path.Child("durability"), spec.Durability, durabilities)...)
	}
	if timeout := spec.PrimaryTimeoutSeconds; timeout != nil && (*timeout < minPrimaryTimeout || *timeout > maxPrimaryTimeout) {
		errs = append(errs, field.Invalid(path.Child("primaryTimeoutSeconds"), *timeout, utilvalidation.InclusiveRangeError(minPrimaryTimeout, maxPrimaryTimeout)))
	}
	errs = append(errs, suggest.OneOf(path.Child("deletionPolicy"), spec.DeletionPolicy, deletionPolicies)...)
	errs = append(errs, validateWindow(spec.MaintenanceWindow, path.Child("maintenanceWindow"))...)
	errs = slices.Concat(errs, validateAccess(spec, path), ValidateClusterBackups(spec), validateSites(spec, path))
	errs = append(errs, validateSettings(&spec.ComponentSettings, path)...)
	return append(errs, validateClusterComponents(spec.Components, path.Child("components"))...)
}

func validateClusterComponents(components []ballast.ClusterComponent, path *field.Path) field.ErrorList {
	if len(components) > MaxComponents {
		return field.ErrorList{field.TooMany(path, len(components), MaxComponents)}
	}
	var errs field.ErrorList
	names := sets.New[string]()
	for i := range components {
		component, path := &components[i], path.Index(i)
		errs = append(errs, validateLabel(component.Name, path.Child("name"))...)
		errs = append(errs, validateUnique(component.Name, names, path.Child("name"))...)
		if shards := component.Shards; shards != nil && *shards < 1 {
			errs = append(errs, field.Invalid(path.Child("shards"), *shards, "must be at least 1"))
		}
		errs = append(errs, validateSettings(&component.ComponentSettings, path)...)
	}
	return errs
}

func validateSettings(settings *ballast.ComponentSettings, path *field.Path) field.ErrorList {
	var errs field.ErrorList
	if settings.Replicas != nil {
		errs = append(errs, validateReplicas(*settings.Replicas, path.Child("replicas"))...)
	}
	return slices.Concat(errs,
		validateNodeSets(settings, path),
		validateStorage(&settings.Storage, path.Child("storage")),
		validateResources(&settings.Resources, path.Child("resources")),
		validateParameters(settings.Parameters, path.Child("parameters")),
		ValidatePod(&settings.Pod, path.Child("pod")),
		ValidateService(&settings.Services.Write, path.Child("services", "write")),
		ValidateService(&settings.Services.Read, path.Child("services", "read")),
	)
}

func validateStorage(storage *ballast.Storage, path *field.Path) field.ErrorList {
	var errs field.ErrorList
	if storage.Size != nil {
		errs = append(errs, validateVolumeSize(*storage.Size, path.Child("size"))...)
	}
	switch most := storage.MaxSize; {
	case most == nil:
	case storage.Size != nil && most.Cmp(*storage.Size) < 0:
		errs = append(errs, field.Invalid(path.Child("maxSize"), most.String(), fmt.Sprintf("must be at least size, %s; raise it, or leave it out", storage.Size)))
	default:
		errs = append(errs, validateVolumeSize(*most, path.Child("maxSize"))...)
	}
	// As on a claim, the empty name asks for a volume that has no class.
	if class := storage.StorageClassName; class != nil && *class != "" {
		errs = append(errs, validateName(*class, utilvalidation.IsDNS1123Subdomain, path.Child("storageClassName"))...)
	}
	return errs
}

// validateReplicas states no range, as the definition's is the real one.
func validateReplicas(replicas int32, path *field.Path) field.ErrorList {
	switch {
	case replicas < 1:
		return field.ErrorList{field.Invalid(path, replicas, "must be at least 1")}
	case replicas > MaxReplicas:
		return field.ErrorList{field.Invalid(path, replicas, fmt.Sprintf("must be within the definition's limit, which is never above %d", MaxReplicas))}
	}
	return nil
}
