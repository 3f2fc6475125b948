package admission_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/pkg/apis/ballast"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

func serverFor(t *testing.T, name string) server {
	definition, version := shippedAsEngine(t, name)
	return newServer(t, definition, version)
}

func TestCountsAreRefusedWithTheNearestValidValue(t *testing.T) {
	const first, sharded = "spec.components[0].", "topology: sharded, "
	for name, cases := range map[string]map[string]causes{
		"mysql-ndb": {
			"components: [{name: data, replicas: 6, parameters: {NoOfReplicas: 3}}]": nil,
			"components: [{name: data, parameters: {NoOfReplicas: 1}}]":              nil,

			"components: [{name: data, replicas: 3}]":                                {first + "replicas": "multiple of 2 for data; the nearest is 4"},
			"components: [{name: data, replicas: 7, parameters: {NoOfReplicas: 3}}]": {first + "replicas": "while NoOfReplicas is 3; the nearest is 6"},
			"components: [{name: data, replicas: 200}]":                              {first + "replicas": "the nearest is 142"},
			"components: [{name: management, replicas: 3}]":                          {first + "replicas": "must be 2"},
			"components: [{name: date}]":                                             {first + "name": `did you mean "data"`},
			"components: [{name: data, shards: 2}]":                                  {first + "shards": "not sharded"},
			"components: [{name: data, nodeSets: [{name: a, replicas: 2}]}]":         {first + "nodeSets": "can be none"},
		},
		"ydb": {
			"components: [{name: storage, nodeSets: [{name: a, replicas: 2}, {name: b, replicas: 2}, {name: c, replicas: 2}]}]": nil,
			"components: [{name: storage, parameters: {erasure: block-4-2}}]":                                                   nil,

			"components: [{name: storage, replicas: 2}]":                                                {first + "replicas": "the nearest is 3"},
			"components: [{name: storage, replicas: 5, parameters: {erasure: block-4-2}}]":              {first + "replicas": "while erasure is block-4-2; the nearest is 8"},
			"components: [{name: storage, nodeSets: [{name: a, replicas: 2}, {name: b, replicas: 1}]}]": {first + "nodeSets": "3 of one size"},
			"storage: {size: 1Gi}": {"spec.storage": "no volumes"},
		},
		"mongodb": {
			sharded + "components: [{name: shard, shards: 3, nodeSets: [{name: a, replicas: 1}], replicas: 3}]": nil,

			sharded + "components: [{name: shard, shards: 2000000000}]": {first + "shards": "at most 64"},
			sharded + "components: [{name: shard, shards: 0}]":          {first + "shards": "at least 1"},
			sharded + "nodeSets: [{name: config, replicas: 2}]":         {"spec.nodeSets[0].name": "another StatefulSet"},
		},
		"postgresql": {
			"nodeSets: [{name: east, replicas: 3}, {name: west, replicas: 2}]": nil,

			"replicas: 2000000000, tls: {allowPlaintext: true}":                             {"spec.replicas": "must be from"},
			"replicas: 3, nodeSets: [{name: east, replicas: 3}, {name: west, replicas: 2}]": {"spec.replicas": "at least 5"},
			"nodeSets: [{name: east, replicas: 2}, {name: east, replicas: 1}]":              {"spec.nodeSets[1].name": "Duplicate"},
			"nodeSets: [{name: 1a, replicas: 1}]":                                           {"spec.nodeSets[0].name": "DNS-1035"},
			"nodeSets: [{name: " + strings.Repeat("a", 50) + ", replicas: 1}]":              {"spec.nodeSets[0].name": "no more than 47"},
		},
	} {
		s := serverFor(t, name)
		for fields, want := range cases {
			t.Run(fmt.Sprintf("%s %.70s", name, fields), func(t *testing.T) { requireCauses(t, want, s.create(cluster("shop", fields))) })
		}
	}
}

func TestMembersThatEveryConfigListsCannotBeRemoved(t *testing.T) {
	s := serverFor(t, "mysql-ndb")
	old := s.created(t, "components: [{name: data, replicas: 4}]")
	for fields, want := range map[string]causes{
		"replicas: 1, components: [{name: data, replicas: 6}]":      nil,
		"components: [{name: data, replicas: 2}]":                   {"spec.components[0].replicas": "at least 4"},
		"components: [{name: data, parameters: {NoOfReplicas: 4}}]": {"spec.components[0].parameters[NoOfReplicas]": ""},
	} {
		updated := cluster("shop", fields)
		updated.ResourceVersion = old.ResourceVersion
		requireCauses(t, want, s.update(updated, old))
	}

	old.Status.Components = []ballast.ComponentStatus{{Name: "data", JoinedReplicas: 2}}
	reverted := cluster("shop", "components: [{name: data, replicas: 2}]")
	reverted.ResourceVersion = old.ResourceVersion
	requireCauses(t, nil, s.update(reverted, old))
}

func TestAPreviewSaysSo(t *testing.T) {
	for _, name := range []string{"mysql-ndb", "ydb"} {
		answer := serverFor(t, name).create(cluster("shop", ""))
		require.NoError(t, answer.err)
		require.Len(t, answer.warnings, 1)
		assert.Contains(t, answer.warnings[0], "preview")
	}
}

func TestTopologyOfADefinition(t *testing.T) {
	const shard = "spec.topologies[1].components[1]."
	for name, tc := range map[string]struct {
		edit func(config, shard *v1alpha1.TopologyComponent)
		want causes
	}{
		"as shipped": {func(_, _ *v1alpha1.TopologyComponent) {}, nil},
		"a cycle": {
			func(config, _ *v1alpha1.TopologyComponent) { config.RestartWith = []string{"shard"} },
			causes{"spec.topologies[1].components": "if shard does not come after config"},
		},
		"an unknown predecessor": {
			func(_, c *v1alpha1.TopologyComponent) { c.UpdateAfter = []string{"confg"} }, causes{shard + "updateAfter[0]": `did you mean "config"`},
		},
		"a first Job that needs what waits for it": {
			func(config, shard *v1alpha1.TopologyComponent) { config.Jobs = shard.Jobs[:1] },
			causes{"spec.topologies[1].components[0].jobs[0]": "router, which starts only after this Job"},
		},
		"an unknown use": {func(_, c *v1alpha1.TopologyComponent) { c.Uses = "mongod" }, causes{shard + "uses": `did you mean "mongodb"`}},
		"a step of two kinds": {
			func(_, c *v1alpha1.TopologyComponent) { c.Jobs[0].Steps[0].Command = []string{"a"} }, causes{shard + "jobs[0].steps[0]": "just one of"},
		},
		"a step that does not render": {
			func(_, c *v1alpha1.TopologyComponent) { c.Jobs[0].Steps[0].Statement = "{{ .Nothing }}" }, causes{shard + "jobs[0]": "Nothing"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			definition, _ := shippedAsEngine(t, "mongodb")
			placed := definition.Spec.Topologies[1].Components
			tc.edit(&placed[0], &placed[1])
			requireCauses(t, tc.want, newServer(t).create(internal(definition)))
		})
	}
}

func TestAReplicaCaseMustBeAbleToHold(t *testing.T) {
	const path = "spec.components[0].replicas.cases[0]."
	for special, want := range map[v1alpha1.ReplicaCase]causes{
		{Parameter: "wal_compression", Value: "lz4"}:                          nil,
		{Parameter: "wal_compression", Value: "lz4", Component: "postgresql"}: nil,
		{Parameter: "wal_compression"}:                                        {path + "value": "Required"},
		{Parameter: "wal_squeeze", Value: "lz4"}:                              {path + "parameter": "no parameter spelt so"},
		{Parameter: "wal_compression", Value: "lz4", Component: "postgres"}:   {path + "component": "no topology has"},
	} {
		definition, _ := shippedAsEngine(t, "postgresql")
		definition.Spec.Components[0].Replicas.Cases = []v1alpha1.ReplicaCase{special}
		requireCauses(t, want, newServer(t).create(internal(definition)))
	}
}
