package definitionrules

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ballast-db/ballast/internal/parameter"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/pkg/apis/ballast/validation"
)

// checkReplicaCases refuses a case that could never hold, as a misspelt one would do nothing in silence.
func checkReplicaCases(spec *v1alpha1.ClusterDefinitionSpec) (errs field.ErrorList) {
	for i := range spec.Components {
		cases := spec.Components[i].Replicas.Cases
		for j, special := range cases[:min(len(cases), validation.MaxReplicaCases)] {
			path, owners := specPath.Child("components").Index(i).Child("replicas", "cases").Index(j), []*v1alpha1.ComponentDefinition{&spec.Components[i]}
			if special.Component != "" {
				owners = placedAs(spec, special.Component)
			}
			switch {
			case len(owners) == 0:
				errs = append(errs, field.Invalid(path.Child("component"), special.Component, "no topology has a component of this name"))
			case special.Parameter != "" && !slices.ContainsFunc(owners, func(owner *v1alpha1.ComponentDefinition) bool {
				entry := parameter.Find(owner.ParameterSchema, "", special.Parameter)
				return entry != nil && entry.Name == special.Parameter
			}):
				errs = append(errs, field.Invalid(path.Child("parameter"), special.Parameter, "that component's schema has no parameter spelt so"))
			}
		}
	}
	return errs
}

func placedAs(spec *v1alpha1.ClusterDefinitionSpec, name string) (found []*v1alpha1.ComponentDefinition) {
	for i := range spec.Topologies {
		if placed := spec.Topologies[i].Component(name); placed != nil && spec.Component(placed.Used()) != nil {
			found = append(found, spec.Component(placed.Used()))
		}
	}
	return found
}
