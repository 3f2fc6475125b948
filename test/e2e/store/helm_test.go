package store_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/ballast-db/ballast/internal/pki"
	"github.com/ballast-db/ballast/test/e2e/api/fixture"
	"github.com/ballast-db/ballast/test/faults"
	"github.com/ballast-db/ballast/test/lab"
)

const (
	chart      = "artifacts/chart"
	etcdSecret = "etcd-client"
)

func helm(t *testing.T, args ...string) string {
	t.Helper()
	return lab.InRepository(t, filepath.Join(lab.InRepository(t, "hack/tools", "helm"), "helm"), append(args, "--namespace="+system.Namespace)...)
}

// install installs or upgrades, with the images whose names are in a directory.
func install(t *testing.T, images string, settings ...string) {
	t.Helper()
	for _, program := range []string{"server=ballast-apiserver", "agent=ballast-agent"} {
		setting, name, _ := strings.Cut(program, "=")
		ref, err := os.ReadFile(filepath.Join(images, name+".ref"))
		require.NoError(t, err)
		settings = append(settings, "images."+setting+"="+strings.TrimSpace(string(ref)))
	}
	helm(t, "upgrade", "--install", "ballast", chart, "--set=images.mirror=lab.local,clusterDomain="+lab.Do(t, "domain")+","+strings.Join(settings, ","))
	faults.AwaitBallast(t)
}

func uninstall(t *testing.T) {
	t.Helper()
	helm(t, "uninstall", "ballast", "--ignore-not-found")
	system.Await(t, "pods", "{.items}", "[]")
	system.Await(t, "pvc", "{.items}", "[]")
}

func presentImages() string { return filepath.Join(lab.Root(), "bin", "images") }

// nextImages are the same programs, each a byte longer.
func nextImages(t *testing.T) string {
	dir := t.TempDir()
	for _, program := range []string{"ballast-apiserver", "ballast-agent"} {
		content, err := os.ReadFile(filepath.Join(lab.Root(), "bin", program))
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(dir, program), append(content, 0), 0o700))
		lab.InRepository(t, "go", "run", "./hack/images", "-out", dir, filepath.Join(dir, program))
		lab.Do(t, "load", filepath.Join(dir, program+".tar"))
	}
	return dir
}

// isRunByHelm goes from the single manifest to Helm and back.
func (in *installation) isRunByHelm(t *testing.T) {
	snapshot := takeSnapshot(t)
	lab.InRepository(t, "hack/deploy", "uninstall")
	t.Cleanup(func() {
		uninstall(t)
		lab.InRepository(t, "env", "REPLICAS=1", "hack/deploy", "install")
		if t.Failed() { // Other Clusters, such as the demo's, are in it.
			restore(t, snapshot)
		}
	})
	system.Run(t, "delete", "namespace", system.Namespace)
	in.requireAbandoned(t)

	lab.Kubectl{}.Apply(t, `{apiVersion: v1, kind: Namespace, metadata: {name: `+system.Namespace+`, labels: {pod-security.kubernetes.io/enforce: restricted}}}`)
	install(t, presentImages())
	require.Empty(t, in.Get(t, "db", "{.items[*].metadata.name}"))
	in.take(t,
		step{"applied again", false, (*installation).isAppliedAgain},
		step{"others restored", false, func(in *installation, t *testing.T) { restore(t, snapshot); in.requireUntouched(t) }},
		step{"upgraded", false, (*installation).isUpgraded},
		step{"uninstalled", false, func(in *installation, t *testing.T) {
			uninstall(t)
			assert.Contains(t, in.children(t, "{.metadata.ownerReferences}"), "StatefulSet/shop ")
			in.AwaitWrite(t)
		}},
		step{"on an external etcd", false, (*installation).runsOnExternalEtcd},
	)
}

func (in *installation) requireAbandoned(t *testing.T) {
	t.Helper()
	other := lab.NewNamespace(t)
	lab.Do(t, "controllers-restart")
	other.Run(t, "delete", "namespace", other.Namespace)
	in.AwaitWrite(t)
	for _, child := range in.children(t, "{.metadata.ownerReferences}") {
		assert.NotContains(t, child, "Cluster")
	}
	require.Equal(t, in.objects, in.presentObjects(t))
}

func (in *installation) isAppliedAgain(t *testing.T) {
	in.Apply(t, faults.Manifest("postgresql", "replicas: 3"))
	in.Apply(t, fixture.PendingCluster("written", 1))
	in.requireUntouched(t)
}

func (in *installation) isUpgraded(t *testing.T) {
	images, before := nextImages(t), servers(t)
	client := faults.StartAPIClient(t, in.Namespace, "written")
	install(t, images)
	client.AwaitSteady(t)
	failures, span := client.Finish(t)
	t.Logf("%d API requests failed, over %s", failures, span)
	assert.Zero(t, failures)
	for uid := range strings.FieldsSeq(before) {
		if len(uid) > 1 {
			assert.NotContains(t, servers(t), uid)
		}
	}
	agent, err := os.ReadFile(filepath.Join(images, "ballast-agent.ref"))
	require.NoError(t, err)
	in.Await(t, "statefulset/shop", "{.spec.template.spec.initContainers[0].image}", strings.TrimSpace(string(agent)))
	in.requireUntouched(t)
}

// startEtcd runs one with mutual TLS, whose data goes with its pod.
func startEtcd(t *testing.T) (k lab.Kubectl, url string) {
	const image = "gcr.io/etcd-development/etcd:v3.7.5"
	lab.Do(t, "engine", image)
	k = lab.NewNamespace(t)
	host := "etcd." + k.Namespace + ".svc"
	authority, err := pki.NewAuthority("etcd")
	require.NoError(t, err)
	pair, err := pki.Issue(authority, "etcd-user", host)
	require.NoError(t, err)
	for _, in := range []lab.Kubectl{k, system} {
		in.Run(t, "create", "secret", "generic", etcdSecret, "--from-literal=ca.crt="+string(authority.Cert),
			"--from-literal="+corev1.TLSCertKey+"="+string(pair.Cert), "--from-literal="+corev1.TLSPrivateKeyKey+"="+string(pair.Key))
	}
	t.Cleanup(func() { system.Run(t, "delete", "secret", etcdSecret) })
	k.Apply(t, `{apiVersion: v1, kind: Service, metadata: {name: etcd}, spec: {selector: {app: etcd}, ports: [{port: 2379}]}}
---
{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: etcd}, spec: {selector: {matchLabels: {app: etcd}}, template: {metadata: {labels: {app: etcd}}, spec: {
  securityContext: {runAsUser: 999, runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}, volumes: [{name: tls, secret: {secretName: `+etcdSecret+`}}],
  containers: [{name: etcd, image: "lab.local/etcd-development/etcd:v3.7.5", volumeMounts: [{name: tls, mountPath: /tls}],
    command: [etcd, --data-dir=/tmp/data, "--listen-client-urls=https://0.0.0.0:2379", "--advertise-client-urls=https://`+host+`:2379",
      --client-cert-auth, --trusted-ca-file=/tls/ca.crt, --cert-file=/tls/tls.crt, --key-file=/tls/tls.key],
    securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}]}}}}`)
	return k, "https://" + host + ":2379"
}

func (in *installation) runsOnExternalEtcd(t *testing.T) {
	etcd, url := startEtcd(t)
	install(t, presentImages(), "etcd.servers={"+url+"}", "etcd.tlsSecret="+etcdSecret)
	t.Cleanup(func() { uninstall(t) })
	assert.Empty(t, system.Get(t, "pvc", "{.items[*].metadata.name}"))
	in.requireUntouched(t) // It has come from the copy.

	// More revisions than the next store will have for a long time.
	client := faults.StartAPIClient(t, in.Namespace, "written")
	client.AwaitSteady(t)
	client.AwaitSteady(t)
	client.Finish(t)
	before, version := in.clusters(t), in.Get(t, "db/written", "{.metadata.resourceVersion}")
	// Each key's deletion is an event, which the garbage collector must not hear of.
	etcd.Run(t, "exec", "etcd-0", "--", "etcdctl", "--endpoints="+url, "--cacert=/tls/ca.crt", "--cert=/tls/tls.crt", "--key=/tls/tls.key", "del", "--prefix", "/ballast")
	for _, pod := range []string{"ballast-0", "ballast-1", "ballast-2"} {
		awaitLog(t, pod, "the store has been emptied or refilled")
	}
	faults.AwaitBallast(t)
	in.requireUntouched(t)

	etcd.Run(t, "delete", "pod/etcd-0")
	lab.Eventually(t, func(c *assert.CollectT) {
		assert.Equal(c, 6, strings.Count(system.Try("logs", faults.ServerPods, "--tail=-1").Stdout, `"Starting again"`))
	})
	faults.AwaitBallast(t)
	in.requireRelist(t, version)
	assert.Equal(t, before, in.clusters(t))
	in.requireUntouched(t)
}
