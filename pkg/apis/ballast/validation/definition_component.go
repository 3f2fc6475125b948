package validation

import (
	"cmp"
	"math"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	utilvalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/ballast-db/ballast/pkg/apis/ballast"
)

func validateComponentDefinitions(components []ballast.ComponentDefinition, path *field.Path) field.ErrorList {
	if errs := validateCount(len(components), MaxComponents, path); errs != nil {
		return errs
	}
	var errs field.ErrorList
	names := sets.New[string]()
	for i := range components {
		component, path := &components[i], path.Index(i)
		errs = slices.Concat(errs,
			validateLabel(component.Name, path.Child("name")),
			validateUnique(component.Name, names, path.Child("name")),
			validateLabel(component.Driver, path.Child("driver")),
			validateExec(component.Exec, path.Child("exec")),
			// Root is left out, as the restricted pod security profile refuses it.
			validateRange(component.RunAsUser, 1, math.MaxInt32, path.Child("runAsUser")),
			validatePorts(component.Ports, path.Child("ports")),
			validateReplicaRules(component.Replicas, path.Child("replicas")),
			validateResources(&component.DefaultResources, path.Child("defaultResources")),
			validateConfigFiles(component.ConfigFiles, path.Child("configFiles")),
		)
		if !component.DefaultStorageSize.IsZero() {
			errs = append(errs, validateVolumeSize(component.DefaultStorageSize, path.Child("defaultStorageSize"))...)
		}
	}
	return errs
}

func validatePorts(ports []ballast.Port, path *field.Path) field.ErrorList {
	if errs := validateCount(len(ports), MaxPorts, path); errs != nil {
		return errs
	}
	var errs field.ErrorList
	names, numbers := sets.New[string](), sets.New[int32]()
	for i, port := range ports {
		path := path.Index(i)
		errs = slices.Concat(errs,
			validateName(port.Name, utilvalidation.IsValidPortName, path.Child("name")),
			validateUnique(port.Name, names, path.Child("name")),
			validateRange(port.Port, 1, math.MaxUint16, path.Child("port")),
			validateUnique(port.Port, numbers, path.Child("port")),
		)
	}
	return errs
}

func validateReplicaRules(rules ballast.ReplicaRules, path *field.Path) field.ErrorList {
	errs := append(validateReplicaNumbers(rules, path), validateAtMost(len(rules.Cases), MaxReplicaCases, path.Child("cases"))...)
	if len(errs) > 0 {
		return errs
	}
	for i, special := range rules.Cases {
		path := path.Child("cases").Index(i)
		errs = append(errs, validateReplicaNumbers(ballast.ReplicaRules{
			Min: cmp.Or(special.Min, rules.Min), Max: cmp.Or(special.Max, rules.Max), Default: cmp.Or(special.Default, rules.Default),
			MultipleOf: cmp.Or(special.MultipleOf, rules.MultipleOf), NodeSets: special.NodeSets,
		}, path)...)
		if special.Parameter == "" {
			errs = append(errs, field.Required(path.Child("parameter"), ""))
		}
		if special.Value == "" {
			errs = append(errs, field.Required(path.Child("value"), ""))
		}
	}
	return errs
}

func validateReplicaNumbers(rules ballast.ReplicaRules, path *field.Path) field.ErrorList {
	least := min(max(rules.Min, 1), MaxReplicas)
	most := min(max(rules.Max, least), MaxReplicas)
	errs := slices.Concat(
		validateRange(rules.Min, 1, MaxReplicas, path.Child("min")),
		validateRange(rules.Max, least, MaxReplicas, path.Child("max")),
		validateRange(rules.Default, least, most, path.Child("default")),
		validateRange(rules.MultipleOf, 0, most, path.Child("multipleOf")),
		validateRange(ptr.Deref(rules.NodeSets, 0), 0, MaxNodeSets, path.Child("nodeSets")),
	)
	if len(errs) == 0 && rules.Default%max(rules.MultipleOf, 1) != 0 {
		errs = append(errs, field.Invalid(path.Child("default"), rules.Default, "must be a multiple of multipleOf"))
	}
	return errs
}

func validateConfigFiles(files []ballast.ConfigFile, path *field.Path) field.ErrorList {
	if len(files) > MaxConfigFiles {
		return field.ErrorList{field.TooMany(path, len(files), MaxConfigFiles)}
	}
	var errs field.ErrorList
	names := sets.New[string]()
	for i, file := range files {
		path := path.Index(i)
		errs = append(errs, validateName(file.Name, utilvalidation.IsConfigMapKey, path.Child("name"))...)
		errs = append(errs, validateUnique(file.Name, names, path.Child("name"))...)
		if len(file.Template) > MaxTemplate {
			errs = append(errs, field.TooLong(path.Child("template"), "", MaxTemplate))
		}
	}
	return errs
}
