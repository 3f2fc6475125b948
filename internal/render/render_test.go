package render

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/ballast-db/ballast/internal/statement"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// blueprintOf has a main component "sql" with that template, which starts after "store".
func blueprintOf(t testing.TB, name, template string, parameters map[string]v1alpha1.ParameterValue) *Blueprint {
	ports := []v1alpha1.Port{{Name: "client", Port: 5000}}
	blueprint, err := NewBlueprint(&v1alpha1.Cluster{
		ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: name, UID: "uid"},
		Spec:       v1alpha1.ClusterSpec{Topology: "two", ComponentSettings: v1alpha1.ComponentSettings{Parameters: parameters}},
	}, Engine{
		Definition: &v1alpha1.ClusterDefinitionSpec{
			Binding: v1alpha1.BindingDefinition{Type: "sql", Database: "my db?", Username: "a@b"},
			Topologies: []v1alpha1.Topology{{Name: "two", MainComponent: "sql", Components: []v1alpha1.TopologyComponent{
				{Name: "sql", StartAfter: []string{"store"}}, {Name: "store"},
			}}},
			Components: []v1alpha1.ComponentDefinition{
				{Name: "sql", Ports: ports, ConfigFiles: []v1alpha1.ConfigFile{{Name: "conf", Template: template}}},
				{Name: "store", Ports: ports, Replicas: v1alpha1.ReplicaRules{Default: 2}},
			},
		},
		Version: &v1alpha1.ClusterVersion{Spec: v1alpha1.ClusterVersionSpec{Version: "1.2", Images: []v1alpha1.ComponentImage{
			{Component: "sql", Image: "sql"}, {Component: "store", Image: "store"},
		}}},
	})
	require.NoError(t, err)
	return blueprint
}

func TestComponentsComeInStartOrder(t *testing.T) {
	components := blueprintOf(t, "shop", "", nil).Components()
	require.Len(t, components, 2)
	assert.Equal(t, []GroupNames{"shop-store", "shop"}, []GroupNames{components[0].Names(), components[1].Names()})
}

func TestTheLongestNameWorksEverywhere(t *testing.T) {
	blueprint := blueprintOf(t, strings.Repeat("a", MaxStatefulSetName), "", nil)
	names := blueprint.Main().Names()
	job := blueprint.AccountsJob("0123456789", Images{})
	for _, name := range append(names.Services(), names.Pod(199), job.Name) {
		assert.Empty(t, validation.IsDNS1035Label(name), name)
	}
	assert.False(t, blueprint.Main().Selector().AsSelector().Matches(labels.Set(job.Spec.Template.Labels)))
}

func TestOrdinals(t *testing.T) {
	names := MainNames("shop")
	ordinal, ok := names.ClaimOrdinal(names.Claim(12))
	assert.True(t, ok)
	assert.Equal(t, 12, ordinal)
	for _, other := range []string{"shop-1", "data-shop", "data-shop-01", "data-shop--1", "data-shop-1-0", "data-7", "data-shop-99999"} {
		_, ok := names.ClaimOrdinal(other)
		assert.False(t, ok, other)
	}
}

func TestMirror(t *testing.T) {
	for image, want := range map[string]string{
		"postgres:17":                   "m.example/db/library/postgres:17",
		"docker.io/postgres:17":         "m.example/db/library/postgres:17",
		"docker.io/library/postgres:17": "m.example/db/library/postgres:17",
		"valkey/valkey@sha256:ab":       "m.example/db/valkey/valkey@sha256:ab",
		"localhost/engine":              "m.example/db/engine",
		"registry.example:5000/a/b:1":   "m.example/db/a/b:1",
	} {
		assert.Equal(t, want, Images{Mirror: "m.example/db/"}.mirrored(image))
		assert.Equal(t, image, Images{}.mirrored(image))
	}
}

// A change to this hash restarts every member of every Cluster.
func TestSettingsHashIsStable(t *testing.T) {
	for _, images := range []Images{{}, {Agent: "newer", Mirror: "other"}} {
		set := blueprintOf(t, "shop", "", nil).Main().StatefulSet(3, Config{atStart: map[string]string{"conf": "x"}}, images)
		assert.Equal(t, "59df1eaec1", set.Spec.Template.Annotations[AnnotationSettings])
	}
}

func TestTemplatesSeeTheWholeTopology(t *testing.T) {
	config, err := blueprintOf(t, "shop",
		`{{.Namespace}}/{{.Cluster}} {{.Version}}{{range .Components.store.Members}} {{add .Ordinal 1}}={{.Host}}:{{$.Components.store.Ports.client}}{{end}}`+
			`{{range .Component.Parameters}} {{.Name}}={{singleQuote .Value}}{{end}}`,
		map[string]v1alpha1.ParameterValue{"b": "it's\n{{.}}\\", "a": ""}).Main().Config()
	require.NoError(t, err)
	assert.Equal(t, `ns/shop 1.2 1=shop-store-0.shop-store-members:5000 2=shop-store-1.shop-store-members:5000 a='' b='it\'s\n{{.}}\\'`, config.Files["conf"])
}

func TestBadTemplatesAreStopped(t *testing.T) {
	for template, want := range map[string]string{
		`{{.Nothing}}`:                       "Nothing",
		`{{.Components.nothing}}`:            "nothing",
		`{{if}}`:                             "missing value",
		`{{define "a"}}x{{end}}`:             "not supported",
		`{{if .}}{{template "conf"}}{{end}}`: "not supported",
		`{{range 999999}}0123456789{{end}}`:  "512 KiB",
		`{{with .}}{{range 99999}}{{range 99999999999}}{{continue}}{{end}}{{end}}{{end}}`: "steps",
	} {
		_, err := blueprintOf(t, "shop", template, nil).Main().Config()
		assert.ErrorContains(t, err, want, template)
	}
}

func FuzzSingleQuote(f *testing.F) {
	f.Add(`it's \' a` + "\r\n\\n")
	f.Fuzz(func(t *testing.T, text string) {
		quoted := singleQuote(text)
		body := quoted[1 : len(quoted)-1]
		assert.NotRegexp(t, "['\n\r\\\\]", strings.NewReplacer(`\\`, "", `\'`, "", `\n`, "", `\r`, "").Replace(body))
		assert.Equal(t, text, strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\n`, "\n", `\r`, "\r").Replace(body))
	})
}

func FuzzDoubleQuote(f *testing.F) {
	f.Add(`a "b" ""`)
	f.Fuzz(func(t *testing.T, text string) {
		body := strings.TrimSuffix(strings.TrimPrefix(doubleQuote(text), `"`), `"`)
		assert.NotContains(t, strings.ReplaceAll(body, `""`, ""), `"`)
		assert.Equal(t, text, strings.ReplaceAll(body, `""`, `"`))
	})
}

func FuzzURI(f *testing.F) {
	f.Add("p@ss:/?#% '+&=;é")
	f.Fuzz(func(t *testing.T, text string) {
		blueprint := blueprintOf(t, "shop", "", nil)
		blueprint.Engine.Definition.Binding = v1alpha1.BindingDefinition{Type: "engine", TLSOptions: "tls=on", JDBCType: "engine"}
		data := blueprint.BindingSecret("shop-app", Login{Username: text, Password: text, Database: text}, nil).Data
		assert.Regexp(t, `^[A-Za-z0-9_.~%-]*$`, uriPart(text))

		uri, err := url.Parse(string(data["read-uri"]))
		require.NoError(t, err)
		password, _ := uri.User.Password()
		assert.Equal(t, []string{text, text, "shop-read.ns.svc:5000", "/" + text, "tls=on"}, []string{uri.User.Username(), password, uri.Host, uri.Path, uri.RawQuery})

		jdbc, err := url.Parse(strings.TrimPrefix(string(data["jdbc-url"]), "jdbc:"))
		require.NoError(t, err)
		assert.Equal(t, url.Values{"tls": {"on"}, "user": {text}, "password": {text}}, jdbc.Query())
	})
}

func TestTheLastStatementForAVersionCounts(t *testing.T) {
	rules := v1alpha1.AccountRules{Statements: []v1alpha1.Statement{
		{Step: "Revoke", Template: "any"}, {Step: "Revoke", Template: "middle", Since: "8.4", Before: "9"}, {Step: "DropAccount", Template: "new", Since: "9"},
	}}
	assert.Equal(t, statement.Set{"Revoke": "any"}, StatementsOf(rules, "8.0"))
	assert.Equal(t, statement.Set{"Revoke": "middle"}, StatementsOf(rules, "8.10"))
	assert.Equal(t, statement.Set{"Revoke": "any", "DropAccount": "new"}, StatementsOf(rules, "9.0"))
}

func TestAPolicyWithNoClientsAdmitsNone(t *testing.T) {
	for _, rule := range blueprintOf(t, "shop", "", nil).NetworkPolicy(v1alpha1.NetworkPolicy{}, "ballast-system").Spec.Ingress {
		assert.NotEmpty(t, rule.From)
	}
}
