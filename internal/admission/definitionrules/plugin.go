// Package definitionrules checks that this release's agent and renderer can run a ClusterDefinition.
package definitionrules

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/admission"

	"github.com/ballast-db/ballast/internal/admission/plugin"
	"github.com/ballast-db/ballast/internal/parameter"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/pkg/apis/ballast/validation"
)

// Name is the plugin's name.
const Name = "ClusterDefinitionRules"

var specPath = field.NewPath("spec")

// New returns the plugin.
func New() admission.Interface {
	return plugin.NewRules(plugin.Kind[*ballast.ClusterDefinition]{
		ValidateCreate: validation.ValidateClusterDefinition,
		ValidateUpdate: validation.ValidateClusterDefinitionUpdate,
		SameSpec: func(definition, old *ballast.ClusterDefinition) bool {
			return equality.Semantic.DeepEqual(definition.Spec, old.Spec)
		},
		Check: check,
	})
}

func check(_ context.Context, _ plugin.Dependencies, definition, old *ballast.ClusterDefinition) (plugin.Findings, error) {
	findings, err := review(definition)
	if err != nil || old == nil {
		return findings, err
	}
	before, err := review(old)
	return findings.Since(before), err
}

func review(definition *ballast.ClusterDefinition) (plugin.Findings, error) {
	var findings plugin.Findings
	var spec v1alpha1.ClusterDefinitionSpec
	if err := v1alpha1.Convert_ballast_ClusterDefinitionSpec_To_v1alpha1_ClusterDefinitionSpec(&definition.Spec, &spec, nil); err != nil {
		return findings, err
	}
	if len(spec.Components) > validation.MaxComponents || len(spec.Topologies) > validation.MaxTopologies {
		return findings, nil // Validation refuses them whole.
	}
	for i := range spec.Components {
		findings.Refuse(checkDriver(&spec, &spec.Components[i], specPath.Child("components").Index(i))...)
		findings.Refuse(checkComponent(&spec.Components[i], specPath.Child("components").Index(i))...)
	}
	for i := range spec.Topologies {
		findings.Refuse(checkNames(&spec.Topologies[i], specPath.Child("topologies").Index(i))...)
	}
	findings.Refuse(checkAccounts(&spec)...)
	findings.Refuse(checkReplicaCases(&spec)...)
	// Only what is otherwise sound can be rendered.
	if len(findings.Errors) == 0 && len(validation.ValidateClusterDefinition(definition)) == 0 {
		findings.Refuse(tryTemplates(definition.Name, &spec)...)
	}
	return findings, nil
}

func checkComponent(component *v1alpha1.ComponentDefinition, path *field.Path) field.ErrorList {
	var errs field.ErrorList
	for i, port := range component.Ports {
		path := path.Child("ports").Index(i)
		if slices.Contains([]int32{wire.AgentPort, wire.ProbePort}, port.Port) {
			errs = append(errs, field.Invalid(path.Child("port"), port.Port, "Ballast's agent listens on this port"))
		}
		if port.Name == wire.AgentProgram || port.Name == wire.MetricsPortName {
			errs = append(errs, field.Invalid(path.Child("name"), port.Name, "the port of Ballast's agent has this name"))
		}
	}
	for i, file := range component.ConfigFiles[:min(len(component.ConfigFiles), validation.MaxConfigFiles)] {
		if len(file.Template) > validation.MaxTemplate {
			continue
		}
		if err := render.CheckTemplate(file.Name, file.Template); err != nil {
			errs = append(errs, field.Invalid(path.Child("configFiles").Index(i).Child("template"), field.OmitValueType{}, err.Error()))
		}
	}
	if component.ParameterSchema != nil {
		errs = append(errs, parameter.CheckSchema(component.ParameterSchema, path.Child("parameterSchema"))...)
	}
	return errs
}
