package accounts_test

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/test/faults"
	"github.com/ballast-db/ballast/test/lab"
)

func TestJobsThatFailOrNeverEnd(t *testing.T) {
	lab.LeaveToSoak(t)
	t.Parallel()
	// Older than the shipped one, so that no other test's Cluster takes it.
	lab.Kubectl{}.AwaitGone(t, "clusterversion/postgresql-vector")
	lab.ApplyForTest(t, `{apiVersion: ballast.dev/v1alpha1, kind: ClusterVersion, metadata: {name: postgresql-vector},
		spec: {definition: postgresql, version: "18.1", images: [{component: postgresql, image: "docker.io/pgvector/pgvector:18.6"}]}}`)
	injectSidecar(t)
	s := shop{faults.NewPostgresRig(t, `version: "18.1", replicas: 1, pod: {labels: {meshed: "yes"}}, databases: [{name: app, extensions: [vector]}]`)}

	s.Await(t, "events", "{.items[*].message}", "Started container mesh")
	lab.Eventually(t, func(c *assert.CollectT) {
		assert.Equal(c, "pod/shop-0", s.Try("get", "jobs,pods", "-o", "name").Stdout, "the Job is cleaned up")
	})
	assert.Equal(t, "[1,1]", s.Client().Query(t, `create table points (at vector(2)); create index on points using hnsw (at vector_l2_ops);
		insert into points values ('[1,1]'), ('[5,5]'); select at from points order by at <-> '[2,2]' limit 1`))

	const marker = "marker 7f3a/9c+'é"
	s.system(t, "admin").Query(t, "create role taken")
	s.StoreSecret(t, "given", map[string]string{"password": marker})
	s.edit(t, "accounts: [{name: taken, role: readonly, passwordSecretRef: {name: given}}, {name: other, role: readonly}]")
	assert.Contains(t, s.AwaitFault(t, "shop", "AccountsFailing"), `account "taken": it exists and Ballast did not make it`)
	s.AwaitEvent(t, "Ballast did not make it")
	s.Await(t, "db/shop", "{.status.accounts[*].name}.", "app other.")
	s.requireLogins(t)
	s.assertNoTrace(t, marker)

	s.system(t, "admin").Query(t, "drop role taken")
	s.AwaitReady(t, "shop")
	assert.Equal(t, "taken", s.as(t, "shop-taken").Query(t, "select user"))
	s.assertNoTrace(t, marker)

	s.edit(t, "databases: [{name: app, extensions: [absent]}], deletionPolicy: Delete")
	assert.Contains(t, s.AwaitFault(t, "shop", "AccountsFailing"), `extension "absent" is not available`)
	s.Run(t, "delete", "db/shop", "--timeout="+lab.Patience.String())
	assert.Equal(t, "secret/given", s.Run(t, "get", "secrets", "-o", "name"))
}

func (s shop) assertNoTrace(t *testing.T, password string) {
	t.Helper()
	var everything strings.Builder
	everything.WriteString(s.Run(t, "get", "db,statefulsets,jobs,pods,services,configmaps,events", "-o", "yaml") +
		s.Get(t, "secrets", "{.items[*].metadata}") + faults.System.Run(t, "logs", "statefulset/ballast") +
		s.Try("logs", "-l", "ballast.dev/cluster=shop", "--all-containers", "--tail=-1", "--ignore-errors").Stdout)
	// The lab's containers are processes of this machine.
	arguments, err := filepath.Glob("/proc/[0-9]*/cmdline")
	require.NoError(t, err)
	for _, path := range arguments {
		content, _ := os.ReadFile(path) // It may have exited.
		everything.Write(content)
	}
	require.Contains(t, everything.String(), "database system is ready")
	require.Contains(t, everything.String(), "--namespace="+s.Namespace+"\x00")

	forms := []string{password[:11], url.QueryEscape(password), hex.EncodeToString([]byte(password)), "SCRAM-SHA-256$"}
	for shift := range 3 {
		forms = append(forms, base64.StdEncoding.EncodeToString([]byte(password[shift:shift+12])))
	}
	for _, form := range forms {
		assert.Zero(t, strings.Count(everything.String(), form), form)
	}
}

// injectSidecar gives the Jobs' pods that have the label "meshed" a container that ignores SIGTERM and never exits.
func injectSidecar(t *testing.T) {
	const labels = "meshed=yes,app.kubernetes.io/component=accounts"
	lab.ApplyForTest(t, fmt.Sprintf(`
{apiVersion: admissionregistration.k8s.io/v1beta1, kind: MutatingAdmissionPolicy, metadata: {name: mesh}, spec: {
  reinvocationPolicy: Never,
  matchConstraints: {objectSelector: {matchLabels: {meshed: "yes", app.kubernetes.io/component: accounts}},
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]},
  mutations: [{patchType: JSONPatch, jsonPatch: {expression: %q}}]}}
---
{apiVersion: admissionregistration.k8s.io/v1beta1, kind: MutatingAdmissionPolicyBinding, metadata: {name: mesh}, spec: {policyName: mesh}}`,
		`[JSONPatch{op: 'add', path: '/spec/containers/-', value: Object.spec.containers{
			name: 'mesh', image: 'lab.local/library/postgres:18.6', imagePullPolicy: 'Never', command: ['sleep', '1000000'],
			securityContext: Object.spec.containers.securityContext{allowPrivilegeEscalation: false, capabilities: Object.spec.containers.securityContext.capabilities{drop: ['ALL']}}}}]`))
	lab.Eventually(t, func(c *assert.CollectT) {
		result := lab.Kubectl{}.Try("run", "probe", "--image=none", "--labels="+labels, "--dry-run=server", "-o", "jsonpath={.spec.containers[*].name}")
		require.NoError(c, result.Err)
		require.Equal(c, "probe mesh", result.Stdout)
	})
}
