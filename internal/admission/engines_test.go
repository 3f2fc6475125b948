package admission_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/artifacts/definitions"
	"github.com/ballast-db/ballast/internal/catalog/catalogtest"
	"github.com/ballast-db/ballast/internal/script"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// shippedAsEngine returns a shipped definition and a version of it, under the name "engine".
func shippedAsEngine(t *testing.T, name string) (*v1alpha1.ClusterDefinition, *v1alpha1.ClusterVersion) {
	shipped, err := definitions.Load()
	require.NoError(t, err)
	definition, version := catalogtest.Definition(), catalogtest.Version("0")
	definition.Spec = shipped.Definitions[name].Spec
	version.Spec.Version, version.Spec.Images = definition.Spec.DefaultVersion.Version, nil
	for _, component := range definition.Spec.Components {
		version.Spec.Images = append(version.Spec.Images, v1alpha1.ComponentImage{Component: component.Name, Image: name})
	}
	return definition, version
}

func TestWhatAnEngineCannotDoIsRefused(t *testing.T) {
	const limited, first = "accounts: [{name: a, role: readonly, sourceRanges: [10.0.0.0/8]}]", "spec.accounts[0]."
	for name, cases := range map[string]map[string]causes{
		"postgresql": {"tls: {allowPlaintext: true}, " + limited: nil},
		"mysql": {
			"durability: Async, tls: {allowPlaintext: true}, databases: [{name: d}], parameters: {slow_query_log: on, sort_buffer_size: 1M}": nil,

			limited: {first + "sourceRanges": "spec.networkPolicy"},
			"accounts: [{name: " + strings.Repeat("a", 33) + ", role: owner}]": {first + "name": "no more than 32"},
			"databases: [{name: d, extensions: [e]}]":                          {"spec.databases[0].extensions": "offers no extensions"},
			"parameters: {sync_binlog: 0}":                                     {"spec.parameters[sync_binlog]": "cannot be set"},
		},
		"valkey": {
			"accounts: [{name: a, role: readonly}], parameters: {maxmemory: 1gb, activedefrag: no}": nil,

			"durability: Quorum":                                   {"spec.durability": "Async"},
			"tls: {allowPlaintext: true}":                          {"spec.tls.allowPlaintext": "offers no connections without TLS"},
			"databases: [{name: d}]":                               {"spec.databases[0]": "offers no further databases"},
			"accounts: [{name: a, role: owner, databases: [app]}]": {first + "databases": "offers no databases"},
		},
		"mongodb": {
			"tls: {allowPlaintext: true}, databases: [{name: d}]": nil,

			"replicas: 9":       {"spec.replicas": "from 1 to 7"},
			"durability: Async": {"spec.durability": "Quorum"},
			`passwordRotation: {schedule: "@daily", accounts: [__system]}`: {"spec.passwordRotation.accounts[0]": "the engine can change"},
		},
		"etcd": {
			"": nil,

			"tls: {allowPlaintext: true}": {"spec.tls.allowPlaintext": "offers no"},
		},
	} {
		definition, version := shippedAsEngine(t, name)
		s := newServer(t, definition, version)
		for fields, want := range cases {
			t.Run(fmt.Sprintf("%s %.40s", name, fields), func(t *testing.T) { requireCauses(t, want, s.create(cluster("shop", fields))) })
		}
	}
}

func TestExecDefinition(t *testing.T) {
	type spec = v1alpha1.ClusterDefinitionSpec
	const exec = "spec.components[0].exec"
	command := func(i int, edit func(*v1alpha1.ExecCommand)) func(*spec) {
		return func(d *spec) { edit(&d.Components[0].Exec.Commands[i]) }
	}
	without := func(step string) func(*spec) {
		return func(d *spec) {
			commands := &d.Components[0].Exec.Commands
			*commands = slices.DeleteFunc(*commands, func(c v1alpha1.ExecCommand) bool { return c.Step == step })
		}
	}
	for name, test := range map[string]struct {
		edit func(*spec)
		want causes
	}{
		"no commands":               {func(d *spec) { d.Components[0].Exec = nil }, causes{exec: "Required"}},
		"a step is missing":         {without("Expel"), causes{exec + ".commands": "must have the step Expel"}},
		"no way to log in":          {without("Login"), causes{exec + ".commands": "as the definition makes accounts"}},
		"a misspelt step":           {command(4, func(c *v1alpha1.ExecCommand) { c.Step = "UseCredential" }), causes{exec + ".commands[4].step": `did you mean "UseCredentials"`}},
		"a password in an argument": {command(0, func(c *v1alpha1.ExecCommand) { c.Command[1] = "{{ .AdminPassword }}" }), causes{exec + ".commands[0].command[1]": "env or stdin"}},
		"a page of another":         {command(1, func(c *v1alpha1.ExecCommand) { c.HTTPGet.Path = "@elsewhere/" }), causes{exec + ".commands[1].httpGet.path": "URL's path"}},
		"a pattern is wrong":        {command(4, func(c *v1alpha1.ExecCommand) { c.AlreadyDonePattern = "(" }), causes{exec + ".commands[4].alreadyDonePattern": "missing closing"}},
		"a refusal of nothing":      {command(4, func(c *v1alpha1.ExecCommand) { c.RefusalPattern = "no" }), causes{exec + ".commands[4].refusalPattern": "only the steps"}},
		"a system account":          {func(d *spec) { d.Accounts.System = d.Accounts.System[:1] }, causes{"spec.accounts.system": "purpose is Replication"}},
		"Quorum needs an engine that elects": {func(d *spec) {
			d.Accounts, d.Components[0].Exec = v1alpha1.AccountRules{}, &v1alpha1.ExecDefinition{Elector: v1alpha1.ElectorBallast}
			for _, step := range script.Ballast.Required() {
				d.Components[0].Exec.Commands = append(d.Components[0].Exec.Commands, v1alpha1.ExecCommand{Step: string(step), Command: []string{"true"}})
			}
		}, causes{"spec.durabilities[0]": "offer Async alone"}},
	} {
		t.Run(name, func(t *testing.T) {
			definition, _ := shippedAsEngine(t, "etcd")
			test.edit(&definition.Spec)
			requireCauses(t, test.want, newServer(t).create(internal(definition)))
		})
	}
}
