// Package manual_test tries the examples in the docs. Those for installing are in test/e2e/store, for restoring by
// hand in test/e2e/backup, and those of the guide to definitions in test/e2e/engines.
package manual_test

import (
	"fmt"
	"maps"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	auditpolicy "k8s.io/apiserver/pkg/audit/policy"
	"sigs.k8s.io/yaml"

	"github.com/ballast-db/ballast/test/lab"
	"github.com/ballast-db/ballast/test/manual"
)

// store does not answer, so a restore from it is accepted with a warning.
const store = `{apiVersion: ballast.dev/v1alpha1, kind: BackupStore, metadata: {name: s3}, spec: {s3: {endpoint: "https://127.0.0.1:1", bucket: none}}}`

var firstKey = regexp.MustCompile(`[\w.]+`)

func TestEveryManifestIsAccepted(t *testing.T) {
	k := lab.NewNamespace(t)
	lab.ApplyForTest(t, `{apiVersion: ballast.dev/v1alpha1, kind: Site, metadata: {name: remote},
		spec: {kubeconfigSecretRef: {name: none}, allowedNamespaces: [`+k.Namespace+`]}}`)
	k.Apply(t, store)
	for _, page := range manual.Pages(t) {
		for i, block := range manual.Blocks(t, page, "yaml") {
			if page != "docs/writing-a-definition.md" {
				t.Run(fmt.Sprint(page, " ", i+1), func(t *testing.T) { t.Parallel(); try(t, k, page, block) })
			}
		}
	}
}

func try(t *testing.T, k lab.Kubectl, page, block string) {
	switch key := firstKey.FindString(block); {
	case strings.Contains(block, "audit.k8s.io"):
		_, err := auditpolicy.LoadPolicyFromBytes([]byte(block))
		require.NoError(t, err)
	case key == "extraArgs":
		assert.Contains(t, k.Stdin(block).Shell(t, lab.Root(), "helm template artifacts/chart --set images.server=a,images.agent=b -f -"), "--audit-log-path=-")
	case strings.HasPrefix(key, "resource.customizations"): // There is no Argo CD to run it.
		assert.Len(t, parse(t, block), 1)
	case key == "apiVersion":
		if strings.Contains(block, "kind: Backup\n") {
			k = lab.NewNamespace(t)
			k.Apply(t, store+"\n---\n{apiVersion: ballast.dev/v1alpha1, kind: Cluster, metadata: {name: shop}, spec: {definition: postgresql, paused: true}}")
		}
		if strings.Contains(block, "namespace: ballast-system") {
			k.Namespace = ""
		}
		k.Stdin(block).Run(t, "apply", "--dry-run=server", "-f", "-")
	default:
		manifest, err := yaml.Marshal(complete(t, k, page, key, parse(t, block)))
		require.NoError(t, err)
		k.Stdin(string(manifest)).Run(t, "create", "--dry-run=server", "-f", "-")
	}
}

type object = map[string]any

func parse(t *testing.T, text string) (parsed object) {
	require.NoError(t, yaml.UnmarshalStrict([]byte(text), &parsed))
	return parsed
}

// complete puts a fragment into the object that its page is about.
func complete(t *testing.T, k lab.Kubectl, page, key string, fragment object) object {
	if key == "spec" {
		fragment = fragment[key].(object)
	}
	into := func(whole, part object) object {
		maps.Copy(part, fragment)
		whole["metadata"] = object{"name": "example"}
		return whole
	}
	spec := func(whole object) object { return into(whole, whole["spec"].(object)) }
	definition := func(name string) object { return parse(t, k.Run(t, "get", "clusterdefinition", name, "-o", "yaml")) }
	switch {
	case key == "rules":
		role := parse(t, "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role}")
		return into(role, role)
	case fragment["sharing"] != nil:
		return spec(parse(t, `{apiVersion: ballast.dev/v1alpha1, kind: BackupStore, spec: {s3: {endpoint: "https://127.0.0.1:1", bucket: none, credentialsSecretName: s3}}}`))
	case key == "topologies":
		return spec(definition("mongodb"))
	case key == "accounts": // Its statements are only some of those that it takes.
		whole, rules := definition("postgresql"), fragment[key].(object)
		shipped, _, _ := unstructured.NestedSlice(whole, "spec", "accounts", "statements")
		rules["statements"] = append(shipped, rules["statements"].([]any)...)
		return spec(whole)
	case key == "upgrades":
		return spec(definition("postgresql"))
	case key == "parameterSchema", key == "configFiles":
		whole := definition("postgresql")
		components, _, _ := unstructured.NestedFieldNoCopy(whole, "spec", "components")
		return into(whole, components.([]any)[0].(object))
	case page == "docs/ydb.md":
		return spec(parse(t, "{apiVersion: ballast.dev/v1alpha1, kind: Cluster, spec: {definition: ydb}}"))
	default:
		return spec(parse(t, "{apiVersion: ballast.dev/v1alpha1, kind: Cluster, spec: {definition: postgresql}}"))
	}
}
