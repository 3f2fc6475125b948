package forecast

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

func clusterWith(t *testing.T, fields string) *v1alpha1.Cluster {
	var cluster v1alpha1.Cluster
	require.NoError(t, yaml.UnmarshalStrict([]byte("spec: {"+fields+"}"), &cluster))
	return &cluster
}

func TestChanges(t *testing.T) {
	assert.Equal(t, []v1alpha1.FieldChange{
		{Path: "spec.accounts[a].role", From: `"readonly"`},
		{Path: "spec.databases[d]", To: "{}"},
		{Path: "spec.networkPolicy", To: "{}"},
		{Path: "spec.pod.tolerations", To: `[{"key":"k"}]`},
		{Path: "spec.replicas", From: "3", To: "5"},
	}, changes(
		clusterWith(t, "replicas: 3, accounts: [{name: a, role: readonly}, {name: b, role: owner}]"),
		clusterWith(t, "replicas: 5, accounts: [{name: b, role: owner}], databases: [{name: d}], networkPolicy: {}, pod: {tolerations: [{key: k}]}"),
	))
}

func TestLaterDeletions(t *testing.T) {
	for _, c := range []struct {
		stored, proposed string
		deletes          bool
	}{
		{"backup: {store: s, retention: 14d}", "backup: {store: s, retention: 7d}", true},
		{"backup: {store: s}", "backup: {store: s, retention: 7d}", true},
		{"backup: {store: s, retention: 7d}", "backup: {store: s, retention: 14d}", false},
		{"backup: {store: s, retention: 7d}", "backup: {store: s}", false},
		{"deletionPolicy: Retain", "deletionPolicy: Delete", true},
		{"deletionPolicy: Delete", "deletionPolicy: Delete", false},
	} {
		assert.Equal(t, c.deletes, len(laterDeletions(clusterWith(t, c.stored), clusterWith(t, c.proposed))) > 0, c)
	}
}
