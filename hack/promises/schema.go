package main

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/kube-openapi/pkg/common"
	"k8s.io/kube-openapi/pkg/validation/spec"
)

func referenceTo(model string) spec.Ref { return spec.MustCreateRef(model) }

func shortName(model string) string { return model[strings.LastIndexByte(model, '.')+1:] }

// schemaFacts has one line for all that a type requires, so that a new required field breaks it.
func schemaFacts(definitions map[string]common.OpenAPIDefinition) (facts []string) {
	for model, definition := range definitions {
		if !strings.Contains(model, "ballast") {
			continue
		}
		name, schema := shortName(model), definition.Schema
		facts = append(facts, fmt.Sprintf("%s is %s, and requires %v", name, shapeOf(&schema), slices.Sorted(slices.Values(schema.Required))))
		for field, property := range schema.Properties {
			facts = append(facts, fmt.Sprintf("%s.%s is %s", name, field, shapeOf(&property)))
			for _, value := range valuesOf(&property) {
				facts = append(facts, fmt.Sprintf("%s.%s may be %v", name, field, value))
			}
		}
	}
	return facts
}

func valuesOf(schema *spec.Schema) []any {
	if schema.Items != nil {
		return valuesOf(schema.Items.Schema)
	}
	return schema.Enum
}

// shapeOf includes how a value is merged, on which patches and server-side apply rely.
func shapeOf(schema *spec.Schema) string {
	words := slices.Concat(schema.Type, []string{schema.Format, shortName(schema.Ref.String())})
	for _, alternative := range schema.OneOf {
		words = append(words, shapeOf(&alternative))
	}
	if schema.Items != nil {
		words = append(words, "of", shapeOf(schema.Items.Schema))
	}
	if schema.AdditionalProperties != nil {
		words = append(words, "of", shapeOf(schema.AdditionalProperties.Schema))
	}
	for _, rule := range []string{"list-type", "list-map-keys", "map-type", "patch-strategy", "patch-merge-key"} {
		if value, isSet := schema.Extensions["x-kubernetes-"+rule]; isSet {
			words = append(words, fmt.Sprintf("%s=%v", rule, value))
		}
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}
