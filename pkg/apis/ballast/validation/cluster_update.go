package validation

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/ballast-db/ballast/pkg/apis/ballast"
)

const (
	immutable          = "field is immutable"
	changesFrozenField = "changes a field that cannot be changed once the Cluster exists"
)

// ValidateClusterUpdate checks a change to a Cluster. Every field of the spec is frozen unless it is freed here.
func ValidateClusterUpdate(updated, old *ballast.Cluster) field.ErrorList {
	path := field.NewPath("spec")
	errs := apivalidation.ValidateObjectMetaUpdate(&updated.ObjectMeta, &old.ObjectMeta, field.NewPath("metadata"))
	errs = append(errs, Introduced(validateClusterSpec(&updated.Spec, path), validateClusterSpec(&old.Spec, path))...)

	frozen := validateFrozenFields(&updated.Spec, &old.Spec, path)
	// A field that is added later is frozen by this, until somebody decides otherwise.
	if len(frozen) == 0 && !equality.Semantic.DeepEqual(withoutFreeFields(updated.Spec), withoutFreeFields(old.Spec)) {
		frozen = append(frozen, field.Forbidden(path, changesFrozenField))
	}
	return append(errs, frozen...)
}

// withoutFreeFields leaves out components too, which validateFrozenComponents compares by name.
func withoutFreeFields(spec ballast.ClusterSpec) ballast.ClusterSpec {
	spec.DefinitionRevision, spec.PrimaryTimeoutSeconds, spec.DeletionPolicy, spec.Components = "", nil, "", nil
	spec.Version, spec.Stopped, spec.Paused, spec.MaintenanceWindow, spec.Backup = "", false, false, nil, nil
	spec.Accounts, spec.Databases, spec.PasswordRotation, spec.TLS, spec.NetworkPolicy = nil, nil, nil, ballast.TLS{}, nil
	spec.ComponentSettings = withoutFreeSettings(spec.ComponentSettings)
	return spec
}

func withoutFreeSettings(settings ballast.ComponentSettings) ballast.ComponentSettings {
	var none ballast.ComponentSettings
	settings.Replicas, settings.Resources, settings.Parameters = none.Replicas, none.Resources, none.Parameters
	settings.Storage.Size, settings.Storage.MaxSize = none.Storage.Size, none.Storage.MaxSize
	settings.Pod, settings.Services, settings.NodeSets = none.Pod, none.Services, none.NodeSets
	return settings
}

func validateFrozenFields(updated, old *ballast.ClusterSpec, path *field.Path) field.ErrorList {
	return slices.Concat(
		validateSame(updated.Definition, old.Definition, immutable, path.Child("definition")),
		validateSame(updated.Topology, old.Topology, immutable, path.Child("topology")),
		validateSame(updated.Durability, old.Durability, immutable, path.Child("durability")),
		validateOrigin(updated.Restore, old.Restore, path.Child("restore")),
		validateOrigin(updated.Import, old.Import, path.Child("import")),
		validateFrozenSettings(&updated.ComponentSettings, &old.ComponentSettings, path),
		validateFrozenComponents(updated.Components, old.Components, path.Child("components")),
	)
}

// validateFrozenComponents lets entries come and go: admission holds them to the Cluster's topology.
func validateFrozenComponents(updated, old []ballast.ClusterComponent, path *field.Path) field.ErrorList {
	if len(updated) > MaxComponents {
		return nil // The list is refused for its length.
	}
	var errs field.ErrorList
	for i, component := range updated {
		j := slices.IndexFunc(old, func(before ballast.ClusterComponent) bool { return before.Name == component.Name })
		if j < 0 {
			continue
		}
		frozen := validateFrozenSettings(&component.ComponentSettings, &old[j].ComponentSettings, path.Index(i))
		before := old[j]
		component.Shards, before.Shards = nil, nil
		component.ComponentSettings, before.ComponentSettings = withoutFreeSettings(component.ComponentSettings), withoutFreeSettings(before.ComponentSettings)
		if len(frozen) == 0 && !equality.Semantic.DeepEqual(component, before) {
			frozen = append(frozen, field.Forbidden(path.Index(i), changesFrozenField))
		}
		errs = append(errs, frozen...)
	}
	return errs
}

func validateFrozenSettings(updated, old *ballast.ComponentSettings, path *field.Path) field.ErrorList {
	return append(
		validateSameClass(updated.Storage.StorageClassName, old.Storage.StorageClassName, immutable, path.Child("storage", "storageClassName")),
		validateFrozenNodeSets(updated.NodeSets, old.NodeSets, path.Child("nodeSets"))...)
}

func validateSameClass(class, was *string, why string, path *field.Path) field.ErrorList {
	if ptr.Equal(class, was) {
		return nil
	}
	return field.ErrorList{field.Invalid(path, class, why+"; "+describeOld(ptr.Deref(was, ""), was != nil))}
}

func validateOrigin[T ballast.RestoreSource | ballast.ImportSource](updated, old *T, path *field.Path) field.ErrorList {
	if equality.Semantic.DeepEqual(updated, old) {
		return nil
	}
	return field.ErrorList{field.Forbidden(path, immutable+"; it says what the Cluster was first filled with, so for other data, create another")}
}

func validateSame[T ~string](updated, old T, why string, path *field.Path) field.ErrorList {
	if updated == old {
		return nil
	}
	return field.ErrorList{field.Invalid(path, string(updated), why+"; "+describeOld(old, old != ""))}
}

func describeOld[T ~string](value T, isSet bool) string {
	if !isSet {
		return "it is not set"
	}
	return fmt.Sprintf("it is %q", value)
}
