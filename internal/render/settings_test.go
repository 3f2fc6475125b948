package render

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

// withSpec returns the Cluster of blueprintOf with more fields in its spec, in YAML's flow style.
func withSpec(t *testing.T, fields string) *Blueprint {
	plain := blueprintOf(t, "shop", "", nil)
	plain.Engine.Definition.Components[0].RunAsUser = 999
	require.NoError(t, yaml.UnmarshalStrict([]byte("{"+fields+"}"), &plain.Cluster.Spec))
	blueprint, err := NewBlueprint(plain.Cluster, plain.Engine)
	require.NoError(t, err)
	return blueprint
}

func templateWith(t *testing.T, fields string) corev1.PodTemplateSpec {
	main := withSpec(t, fields).Main()
	config, err := main.Config()
	require.NoError(t, err)
	return main.StatefulSet(3, config, Images{}).Spec.Template
}

func TestWhatRestartsAMember(t *testing.T) {
	const base = "resources: {requests: {cpu: 1}}"
	before := templateWith(t, base).Annotations[AnnotationSettings]
	for fields, restarts := range map[string]bool{
		"resources: {requests: {cpu: 2}}":                                      false,
		base + ", pod: {labels: {a: b}, annotations: {c: d}, tolerations: []}": false,
		base + ", replicas: 5, storage: {size: 1Ti, maxSize: 2Ti}":             false,
		base + ", services: {write: {type: NodePort}}, deletionPolicy: Delete": false,
		base + ", components: [{name: store, pod: {nodeSelector: {a: b}}}]":    false,
		base + ", pod: {nodeSelector: {a: b}}":                                 true,
		base + ", pod: {env: [{name: TZ, value: UTC}]}":                        true,
		base + ", pod: {securityContext: {}}":                                  true,
		"resources: {requests: {cpu: 1}, limits: {cpu: 1}}":                    true,
		"resources: {requests: {cpu: 1, ephemeral-storage: 1Gi}}":              true,
	} {
		assert.Equal(t, restarts, templateWith(t, fields).Annotations[AnnotationSettings] != before, fields)
	}
}

func TestJobsInheritWhatApplies(t *testing.T) {
	job := withSpec(t, `pod: {labels: {team: a}, nodeSelector: {a: b}, tolerations: [{operator: Exists}], priorityClassName: high,
		serviceAccountName: own, imagePullSecrets: [{name: pull}], securityContext: {runAsUser: 7}, env: [{name: A, value: b}],
		affinity: {nodeAffinity: {}, podAntiAffinity: {}}, mounts: [{mountPath: /a, secretName: a}]}`).
		AccountsJob("0123456789", Images{}).Spec.Template
	pod := job.Spec
	assert.Equal(t, []string{"a", "b", "high", "own", "pull"},
		[]string{job.Labels["team"], pod.NodeSelector["a"], pod.PriorityClassName, pod.ServiceAccountName, pod.ImagePullSecrets[0].Name})
	assert.Len(t, pod.Tolerations, 1)
	assert.Equal(t, []int64{7, 999}, []int64{*pod.SecurityContext.RunAsUser, *pod.SecurityContext.FSGroup})
	assert.Equal(t, &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{}}, pod.Affinity)
	assert.Equal(t, []corev1.EnvVar{{Name: "BALLAST_CLUSTER", Value: "ns/shop"}}, pod.Containers[0].Env)
}

func TestAnEmptySecurityContextLeavesIDsToThePlatform(t *testing.T) {
	context := templateWith(t, "pod: {securityContext: {}}").Spec.SecurityContext
	assert.Equal(t, []*int64{nil, nil, nil}, []*int64{context.RunAsUser, context.RunAsGroup, context.FSGroup})
	assert.True(t, *context.RunAsNonRoot)
}

func TestMembersSpreadUnlessToldHow(t *testing.T) {
	assert.NotNil(t, templateWith(t, "pod: {affinity: {nodeAffinity: {}}}").Spec.Affinity.PodAntiAffinity)
	told := templateWith(t, "pod: {topologySpreadConstraints: [{maxSkew: 1, topologyKey: rack}]}").Spec
	assert.Nil(t, told.Affinity.PodAntiAffinity)
	assert.Equal(t, "shop", told.TopologySpreadConstraints[0].LabelSelector.MatchLabels["ballast.dev/cluster"])
}

func TestOnlyKeysThatLeftTheSpecAreTakenAway(t *testing.T) {
	live := withSpec(t, "services: {read: {labels: {a: b, c: d}, annotations: {e: f}}}").Main().ReadService()
	metav1.SetMetaDataLabel(&live.ObjectMeta, "foreign", "x")
	metav1.SetMetaDataAnnotation(&live.ObjectMeta, "foreign", "x")

	wanted := withSpec(t, "services: {read: {labels: {c: e}}}").Main().ReadService()
	MergeMetadata(live, wanted)
	wanted.Labels["foreign"], wanted.Annotations["foreign"] = "x", "x"
	assert.Equal(t, wanted.ObjectMeta, live.ObjectMeta)
}
