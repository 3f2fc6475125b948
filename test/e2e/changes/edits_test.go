package changes_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/test/faults"
	"github.com/ballast-db/ballast/test/lab"
)

func TestEdits(t *testing.T) {
	t.Parallel()
	// The steps that must restart nothing also show that a rewritten image is not taken for drift.
	rewriteImages(t, "unapproved", "library")
	offerVersion(t, "17.9", "unapproved")
	lab.ApplyForTest(t, "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: databases}, value: 10}")
	shop{faults.NewPostgresRig(t, `version: "17.9"`)}.run(t,
		step{"labels and Services change in place", shop.relabels},
		step{"parameters are reloaded", shop.reloads},
		step{"pods are resized in place", shop.resizes},
		step{"a minor upgrade", shop.upgrades},
		step{"placement and memory wait for the window", shop.movesInTheWindow},
		step{"a paused Cluster is left alone", shop.pauses},
		step{"a stopped Cluster starts again", shop.stops},
	)
}

func (s shop) relabels(t *testing.T) {
	s.Run(t, "annotate", "service/shop", "pod/shop-0", "example.com/theirs=kept")
	const notes = `{.metadata.annotations.example\.com/theirs}+{.metadata.annotations.note}+{.metadata.labels.team}`
	s.inPlace(t, func() {
		s.Run(t, "label", "db/shop", "cost-centre=7")
		s.change(t, `pod: {labels: {team: sales}, annotations: {note: ours}},
			services: {write: {type: NodePort, labels: {team: sales}, annotations: {note: ours}}}`)
		s.Await(t, "service/shop", notes, "kept+ours+sales")
		s.Await(t, "pod/shop-0", notes, "kept+ours+sales")

		outside := s.Client()
		outside.Config.Host = s.Get(t, "node/node2", `{.status.addresses[?(@.type=="InternalIP")].address}`)
		_, err := fmt.Sscan(s.Get(t, "service/shop", "{.spec.ports[0].nodePort}"), &outside.Config.Port)
		require.NoError(t, err)
		lab.Eventually(t, func(c *assert.CollectT) {
			replica, err := outside.Try("select pg_is_in_recovery()")
			require.NoError(c, err)
			require.Equal(c, "f", replica)
		})

		s.change(t, "pod: null, services: null")
		s.Await(t, "service/shop", "{.spec.type} "+notes+".", "ClusterIP kept++.")
		s.Await(t, "pod/shop-0", notes+".", "kept++.")
	})
}

func (s shop) reloads(t *testing.T) {
	s.inPlace(t, func() {
		s.change(t, `parameters: {work_mem: 8MB, application_name: "it's # text"}`)
		s.assertLive(t, "work_mem", "8MB")
		s.assertLive(t, "application_name", "it's # text")
		assert.Equal(t, thrice(s.Get(t, "db/shop", "{.status.components[0].config}")),
			strings.Fields(s.Get(t, "db/shop", "{.status.components[0].members[*].config}")))

		s.edit(t, "parameters: {work_mem: 16MB, timezone: Nowhere/Land}")
		assert.Contains(t, s.AwaitFault(t, "shop", "ConfigRefused"), "Nowhere/Land")
		s.assertLive(t, "work_mem", "8MB")

		s.change(t, "parameters: null")
		s.assertLive(t, "work_mem", "4MB")
	})
}

func (s shop) resizes(t *testing.T) {
	s.inPlace(t, func() {
		s.change(t, "resources: {requests: {cpu: 120m}}")
		assert.Equal(t, thrice("120m"), s.members(t, "{.status.containerStatuses[0].resources.requests.cpu}"))
	})
}

func (s shop) upgrades(t *testing.T) {
	s.assertLive(t, "server_version_num", "170009")
	assert.Contains(t, s.Get(t, "statefulset/shop", "{.spec.template.spec.containers[0].image}"), "/unapproved/")
	assert.Equal(t, thrice("lab.local/library/postgres:17.9"), s.members(t, "{.spec.containers[0].image}"))
	assert.Contains(t, s.Refused(t, "patch", "db/shop", "--type=merge", "-p", `spec: {version: "18"}`), "import this one")

	s.rolling(t, func() { s.change(t, `version: "17.10"`) })
	s.assertLive(t, "server_version_num", "170010")
	assert.Equal(t, "17.10 17.10 17.10 17.10", s.Get(t, "db/shop", "{.status.version} {.status.components[0].members[*].version} {.status.previous}"))
}

func (s shop) movesInTheWindow(t *testing.T) {
	s.Run(t, "create", "serviceaccount", "own")
	s.Run(t, "create", "secret", "generic", "ldap", "--from-literal=url=ldaps://directory")
	s.Run(t, "create", "configmap", "notes", "--from-literal=greeting=hello")
	s.inPlace(t, func() {
		s.edit(t, fmt.Sprintf(`maintenanceWindow: {schedule: "0 %d * * *", duration: 1h}, resources: {requests: {memory: 384Mi}},
			pod: {nodeSelector: {kubernetes.io/os: linux}, tolerations: [{key: databases, operator: Exists}],
			topologySpreadConstraints: [{maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule}],
			priorityClassName: databases, serviceAccountName: own, imagePullSecrets: [{name: registry}], securityContext: {supplementalGroups: [77]},
			env: [{name: GREETING, valueFrom: {configMapKeyRef: {name: notes, key: greeting}}}], mounts: [{mountPath: /etc/ldap, secretName: ldap}]}`,
			time.Now().UTC().Add(12*time.Hour).Hour()))
		assert.Contains(t, s.condition(t, "Ready", "False AwaitingWindow"), "once the maintenance window opens, at 20")
		answer := s.Post("restart", "{}")
		require.NoError(t, answer.Err)
		assert.Contains(t, answer.Stdout, "notBefore")
	})

	s.rolling(t, func() { s.change(t, `maintenanceWindow: {schedule: "* * * * *"}`) })
	s.assertLive(t, "shared_buffers", "96MB")
	assert.Equal(t, thrice("linux/databases/1/10/own/registry"), s.members(t, `{.spec.nodeSelector.kubernetes\.io/os}/{.spec.tolerations[0].key}/`+
		`{.spec.topologySpreadConstraints[0].maxSkew}/{.spec.priority}/{.spec.serviceAccountName}/{.spec.imagePullSecrets[0].name}`))
	assert.Regexp(t, `^hello ldaps://directory .*\b77\b`, s.Exec(t, "shop-0", `echo "$GREETING $(cat /etc/ldap/url) $(id -G)"`))

	s.Run(t, "patch", "secret/ldap", "-p", "stringData: {url: ldaps://moved}")
	s.Await(t, "pod/shop-0", `{.metadata.annotations.ballast\.dev/mounted-secrets}`, s.Get(t, "secret/ldap", "{.metadata.resourceVersion}"))
	s.Exec(t, "shop-0", "until grep -q moved /etc/ldap/url; do sleep 0.2; done")

	// A Job that fails stays to be looked at.
	s.edit(t, "databases: [{name: app, extensions: [absent]}]")
	s.AwaitFault(t, "shop", "AccountsFailing")
	assert.Equal(t, "databases own", s.Get(t, "jobs", "{.items[*].spec.template.spec.tolerations[0].key} {.items[*].spec.template.spec.serviceAccountName}"))
	s.change(t, "databases: null")
}

func (s shop) pauses(t *testing.T) {
	s.edit(t, "paused: true, parameters: {work_mem: 12MB}")
	s.Await(t, "db/shop", "{.status.phase}", "Paused")
	s.condition(t, "Ready", "False")
	require.ErrorContains(t, s.Post("switchover", "{}").Err, "paused")
	s.assertLive(t, "work_mem", "4MB")

	s.change(t, "paused: false")
	s.assertLive(t, "work_mem", "12MB")
}

func (s shop) stops(t *testing.T) {
	claims := s.Get(t, "pvc", "{.items[*].metadata.uid}")
	s.edit(t, "stopped: true")
	s.condition(t, "Ready", "False Stopped")
	assert.Equal(t, "Stopped False", s.Get(t, "db/shop", `{.status.phase} {.status.conditions[?(@.type=="Degraded")].status}`))
	assert.Empty(t, s.members(t, "{.metadata.name}"))

	s.change(t, `stopped: false, parameters: {shared_buffers: 32MB}`)
	s.assertLive(t, "shared_buffers", "32MB")
	assert.Equal(t, claims, s.Get(t, "pvc", "{.items[*].metadata.uid}"))
}

// rewriteImages has an admission policy change one word in the image of every new pod.
func rewriteImages(t *testing.T, from, to string) {
	lab.ApplyForTest(t, fmt.Sprintf(`
{apiVersion: admissionregistration.k8s.io/v1beta1, kind: MutatingAdmissionPolicy, metadata: {name: %[1]s}, spec: {
  reinvocationPolicy: Never,
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]},
  mutations: [{patchType: JSONPatch, jsonPatch: {expression:
    "[JSONPatch{op: 'replace', path: '/spec/containers/0/image', value: object.spec.containers[0].image.replace('%[1]s', '%[2]s')}]"}}]}}
---
{apiVersion: admissionregistration.k8s.io/v1beta1, kind: MutatingAdmissionPolicyBinding, metadata: {name: %[1]s}, spec: {policyName: %[1]s}}`, from, to))
	lab.Eventually(t, func(c *assert.CollectT) {
		result := lab.Kubectl{}.Try("run", "probe", "--image="+from, "--dry-run=server", "-o", "jsonpath={.spec.containers[0].image}")
		require.NoError(c, result.Err)
		require.Equal(c, to, result.Stdout)
	})
}
