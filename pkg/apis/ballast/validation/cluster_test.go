package validation_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/yaml"

	"github.com/ballast-db/ballast/pkg/apis/ballast"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/pkg/apis/ballast/validation"
)

func cluster(t *testing.T, fields string) *ballast.Cluster {
	t.Helper()
	var versioned v1alpha1.Cluster
	manifest := `{metadata: {name: shop, namespace: team, resourceVersion: "1"}, spec: {definition: engine, ` + fields + `}}`
	require.NoError(t, yaml.UnmarshalStrict([]byte(manifest), &versioned))
	v1alpha1.SetObjectDefaults_Cluster(&versioned)
	var internal ballast.Cluster
	require.NoError(t, v1alpha1.Convert_v1alpha1_Cluster_To_ballast_Cluster(&versioned, &internal, nil))
	return &internal
}

func fieldsOf(errs field.ErrorList) string {
	var fields []string
	for _, err := range errs {
		fields = append(fields, strings.TrimPrefix(err.Field, "spec."))
	}
	return strings.Join(fields, " ")
}

func TestClusterFields(t *testing.T) {
	for fields, want := range map[string]string{
		"":                                   "",
		"version: latest, topology: A":       "version topology",
		"replicas: 257":                      "replicas",
		"storage: {size: 500m}":              "storage.size",
		`storage: {storageClassName: ""}`:    "",
		"storage: {storageClassName: A_b}":   "storage.storageClassName",
		"components: [{name: a}, {name: a}]": "components[1].name",

		`parameters: {"a = 1": x, "#b": x, c: "x\ny", d: "it's\ta \\"}`: "parameters[#b] parameters[a = 1] parameters[c]",

		"storage: {size: 2Gi, maxSize: 2Gi}": "",
		"storage: {size: 2Gi, maxSize: 1Gi}": "storage.maxSize",
		"storage: {maxSize: 100}":            "storage.maxSize",

		`maintenanceWindow: {schedule: "0 2 * * Sun", duration: 1m, timeZone: Europe/Berlin}`: "",
		`maintenanceWindow: {schedule: "0 2 30 2 *", duration: 59s, timeZone: Berlin}`:        "maintenanceWindow.schedule maintenanceWindow.duration maintenanceWindow.timeZone",
		"maintenanceWindow: {}": "maintenanceWindow.schedule maintenanceWindow.duration",

		"resources: {requests: {cpu: 1}, limits: {cpu: 2, example.com/gpu: 1, hugepages-2Mi: 4Mi}}": "",
		"resources: {requests: {cpu: 2}, limits: {cpu: 1}}":                                         "resources.requests[cpu]",
		"resources: {requests: {cpu: -1, storage: 1Gi}}":                                            "resources.requests[cpu] resources.requests[storage]",
		"resources: {requests: {example.com/gpu: 1}}":                                               "resources.limits[example.com/gpu]",
		"resources: {requests: {example.com/gpu: 1}, limits: {example.com/gpu: 1500m}}":             "resources.limits[example.com/gpu] resources.requests[example.com/gpu]",
		"resources: {limits: {hugepages-2Mi: 3Mi, hugepages-0: 1}}":                                 "resources.limits[hugepages-0] resources.limits[hugepages-2Mi] resources",
		"resources: {claims: [{name: gpu}]}":                                                        "resources.claims",
	} {
		assert.Equal(t, want, fieldsOf(validation.ValidateCluster(cluster(t, fields))), fields)
	}
}

func TestClusterName(t *testing.T) {
	for name, valid := range map[string]bool{"a": true, strings.Repeat("a", 52): true, strings.Repeat("a", 53): false, "1a": false, "a.b": false} {
		named := cluster(t, "")
		named.Name = name
		assert.Equal(t, valid, len(validation.ValidateCluster(named)) == 0, name)
	}
}

func TestClusterUpdate(t *testing.T) {
	const free = "replicas: 5, storage: {size: 2Gi, maxSize: 3Gi}, resources: {limits: {cpu: 1}}, pod: {labels: {a: b}}, services: {read: {type: NodePort}}"
	for _, tc := range []struct{ old, updated, want string }{
		{"", free + ", deletionPolicy: Delete, definitionRevision: r1", ""},
		{"", `stopped: true, paused: true, maintenanceWindow: {schedule: "@daily", duration: 1h}`, ""},
		{"components: [{name: a}]", "components: [{name: a, storage: {storageClassName: b}}]", "components[0].storage.storageClassName"},
		{"components: [{name: a}, {name: b}]", "components: [{name: b}, {name: a, " + free + "}]", ""},
		{"version: 1, topology: a", "version: 2, topology: b, durability: Quorum", "topology durability"},
		{"", `storage: {storageClassName: ""}`, "storage.storageClassName"},
		{"parameters: {a: 1, b: 1, c: 1}", `parameters: {a: "1", b: 2, d: 1}`, ""},
		{"components: [{name: a}]", "components: [{name: a, parameters: {p: 1}}]", ""},
		{"replicas: 0", "replicas: 0, deletionPolicy: Delete", ""},
		{"replicas: 0", "replicas: -1", "replicas"},
	} {
		assert.Equal(t, tc.want, fieldsOf(validation.ValidateClusterUpdate(cluster(t, tc.updated), cluster(t, tc.old))), "%+v", tc)
	}
}

func TestClusterStatusUpdate(t *testing.T) {
	updated := cluster(t, "replicas: -1")
	updated.Status = ballast.ClusterStatus{Replicas: -1, Phase: "Fine", DefinitionRevision: "a/b", Components: []ballast.ComponentStatus{{Name: "a", Epoch: -1}}}
	assert.Equal(t, "status.replicas status.phase status.definitionRevision status.components[0].epoch",
		fieldsOf(validation.ValidateClusterStatusUpdate(updated, cluster(t, ""))))
	assert.Empty(t, validation.ValidateClusterStatusUpdate(updated, updated))

	updated.Status = ballast.ClusterStatus{
		Phase: ballast.ClusterStopped, Previous: &ballast.Pins{DefinitionRevision: "r1"},
		Components: []ballast.ComponentStatus{{Name: "a", Members: []ballast.ComponentMemberStatus{{Name: "shop-0"}, {Name: "shop-0"}}}},
	}
	assert.Equal(t, "status.previous.clusterVersion status.components[0].members[1].name",
		fieldsOf(validation.ValidateClusterStatusUpdate(updated, cluster(t, ""))))
}

func TestOnlyAVersionsImagesChange(t *testing.T) {
	old := &ballast.ClusterVersion{Spec: ballast.ClusterVersionSpec{Definition: "a", Version: "1", Images: []ballast.ComponentImage{{Component: "a", Image: "a:1"}}}}
	old.Name, old.ResourceVersion = "a-1", "1"
	updated := old.DeepCopy()
	updated.Spec.Images[0].Image = "localhost:5000/a@sha256:00"
	assert.Empty(t, validation.ValidateClusterVersionUpdate(updated, old))
	updated.Spec.Definition, updated.Spec.Version, updated.Spec.Images[0].Image = "b", "2", "a:1 "
	assert.Equal(t, "images[0].image definition version", fieldsOf(validation.ValidateClusterVersionUpdate(updated, old)))
}
