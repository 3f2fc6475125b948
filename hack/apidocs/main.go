// Command apidocs prints the API reference, from the same definitions that "kubectl explain" shows.
package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/kube-openapi/pkg/common"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/pkg/generated/openapi"
)

const (
	ours   = "dev.ballast.v1alpha1."
	header = "# API reference\n\n" +
		"<!-- Written by hack/generate from the comments in pkg/apis/ballast/v1alpha1. -->\n\n" +
		"The kinds of `ballast.dev/v1alpha1` are [Cluster](#cluster), [Member](#member), [Backup](#backup), [BackupStore](#backupstore),\n" +
		"[ClusterDefinition](#clusterdefinition), [ClusterVersion](#clusterversion) and [Site](#site). `kubectl explain db.spec` shows the same text. The rules and limits are in\n" +
		"[validation.md](validation.md).\n"
)

type reference struct {
	definitions map[string]common.OpenAPIDefinition
	printed     map[string]bool
}

func main() {
	r := reference{definitions: openapi.GetOpenAPIDefinitions(spec.MustCreateRef), printed: map[string]bool{}}
	fmt.Print(header)
	for _, kind := range []string{
		v1alpha1.Cluster{}.OpenAPIModelName(), v1alpha1.Member{}.OpenAPIModelName(), v1alpha1.Plan{}.OpenAPIModelName(),
		v1alpha1.Backup{}.OpenAPIModelName(), v1alpha1.BackupStore{}.OpenAPIModelName(),
		v1alpha1.ClusterDefinition{}.OpenAPIModelName(), v1alpha1.ClusterVersion{}.OpenAPIModelName(), v1alpha1.Site{}.OpenAPIModelName(),
	} {
		r.print(kind, "##")
	}
}

// print writes a type, and then those of its fields that have not been written.
func (r reference) print(name, heading string) {
	if r.printed[name] || !strings.HasPrefix(name, ours) {
		return
	}
	r.printed[name] = true
	schema := r.definitions[name].Schema
	fmt.Printf("\n%s %s\n\n%s\n", heading, shortName(name), prose(schema.Description))
	if len(schema.Properties) > 0 {
		fmt.Print("\n| Field | Type | Description |\n|---|---|---|\n")
	}
	var used []string
	for _, field := range slices.Sorted(maps.Keys(schema.Properties)) {
		if field == "apiVersion" || field == "kind" {
			continue
		}
		property := schema.Properties[field]
		text, named := describeType(&property)
		if slices.Contains(schema.Required, field) {
			text += ", required"
		}
		fmt.Printf("| `%s` | %s | %s |\n", field, text, prose(property.Description))
		used = append(used, named)
	}
	for _, named := range used {
		r.print(named, "###")
	}
}

// describeType also returns the name of the definition that the type refers to, if any.
func describeType(schema *spec.Schema) (text, named string) {
	switch named = schema.Ref.String(); {
	case strings.HasPrefix(named, ours):
		return fmt.Sprintf("[%s](#%s)", shortName(named), strings.ToLower(shortName(named))), named
	case named != "":
		return shortName(named), named
	case schema.Items != nil:
		text, named = describeType(schema.Items.Schema)
		return "list of " + text, named
	case schema.AdditionalProperties != nil:
		text, named = describeType(schema.AdditionalProperties.Schema)
		return "map of " + text, named
	}
	return schema.Type[0], ""
}

func shortName(name string) string { return name[strings.LastIndex(name, ".")+1:] }

// prose fits a description into a table's cell.
var prose = strings.NewReplacer("\n\n", "<br>", "\n - ", "<br>", "\n", " ", "|", `\|`, "<", "&lt;", "*", `\*`, "`\"", "`", "\"`", "`").Replace
