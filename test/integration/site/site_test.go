package site_test

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/test/lab"
)

const farSite = `apiVersion: ballast.dev/v1alpha1
kind: Site
metadata: {name: far}
spec: {kubeconfigSecretRef: {name: far}, allowedNamespaces: ["team*"]}`

// The steps build on each other, as the servers take long to start.
func TestSite(t *testing.T) {
	w := newWorld(t)
	w.remote.run(t, "apply", "-f", filepath.Join(lab.Root(), "artifacts", "site", "rbac.yaml"))
	token := w.remote.run(t, "create", "token", "ballast", "-n", "ballast-site")
	for _, step := range []struct {
		name string
		run  func(*testing.T, string)
	}{
		{"who may write one", w.testAccess},
		{"status names each cause", w.testStatus},
		{"the remote roles", w.testRemoteRoles},
		{"a Cluster that names it", w.testCluster},
		{"an outage", w.testOutage},
	} {
		require.True(t, t.Run(step.name, func(t *testing.T) { step.run(t, token) }))
	}
}

func (w *world) storeKubeconfig(t *testing.T, kubeconfig string) {
	w.home.run(t, "apply", "-f", w.write(t, w.home.run(t, "create", "secret", "generic", "far", "-n", "ballast-system",
		"--from-file=kubeconfig="+w.write(t, kubeconfig), "--dry-run=client", "-o", "yaml")))
}

func (w *world) awaitReady(t *testing.T, want string) {
	t.Helper()
	w.ballast.await(t, want, "get", "site/far", "-o", "jsonpath={.status.conditions[0].status} {.status.conditions[0].reason}")
}

func (w *world) refused(t *testing.T, token string, args ...string) string {
	t.Helper()
	output, err := w.ballast.as(token, args...)
	require.Error(t, err, output)
	return output
}

func (w *world) testAccess(t *testing.T, _ string) {
	w.home.run(t, "create", "clusterrolebinding", "platform", "--clusterrole=ballast:platform", "--user=platform")
	w.home.run(t, "create", "clusterrolebinding", "tenant", "--clusterrole=ballast:edit", "--user=tenant")
	manifest := w.write(t, farSite)
	assert.Contains(t, w.refused(t, w.tenant, "create", "-f", manifest), `cannot create resource "sites"`)
	assert.Contains(t, w.refused(t, w.platform, "create", "-f", manifest), "needs the right to get secrets/far")
	assert.Contains(t, w.ballast.run(t, "apply", "--server-side", "-f", manifest), "Warning: spec.kubeconfigSecretRef.name: there is no Secret far")
	assert.Contains(t, w.refused(t, w.tenant, "delete", "site/far"), `cannot delete resource "sites"`)
	everything, err := w.ballast.as(w.tenant, "get", "ballast", "-o", "name")
	require.NoError(t, err, everything)
	assert.Contains(t, everything, "site.ballast.dev/far")
	w.home.await(t, "copy-", "get", "secrets", "-n", "ballast-system", "-l", "ballast.dev/copy=Site")
}

func (w *world) testStatus(t *testing.T, token string) {
	w.awaitReady(t, "False NoKubeconfig")
	w.storeKubeconfig(t, strings.Replace(w.remote.kubeconfig("absent"), `"token"`, `"tokenFile"`, 1))
	w.awaitReady(t, "False KubeconfigRefused")
	assert.Contains(t, w.refused(t, w.admin, "create", "-f", w.write(t, strings.Replace(farSite, "metadata: {name: far}", "metadata: {name: twin}", 1))), "would read a file")
	for want, kubeconfig := range map[string]string{
		"Unauthorized":         w.remote.kubeconfig("wrong"),
		"Forbidden":            w.remote.kubeconfig(w.tenant),
		"SameKubernetes":       w.home.kubeconfig(w.admin),
		"UntrustedCertificate": strings.Replace(w.remote.kubeconfig(token), `"`+serverName+`"`, `"another"`, 1),
	} {
		w.storeKubeconfig(t, kubeconfig)
		w.awaitReady(t, "False "+want)
	}
	w.storeKubeconfig(t, w.remote.kubeconfig(token))
	w.awaitReady(t, "True Reachable")
	assert.Regexp(t, `^NAME +READY +REASON +VERSION +AGE\nfar +True +Reachable +v1\.\d+`, w.ballast.run(t, "get", "sites"))
	w.home.await(t, "Site far answers", "get", "events", "--field-selector=involvedObject.kind=Site")
}

func (w *world) testRemoteRoles(t *testing.T, token string) {
	w.remote.run(t, "create", "namespace", "team")
	w.remote.run(t, "create", "rolebinding", "ballast-site", "-n", "team", "--clusterrole=ballast-site-namespace", "--serviceaccount=ballast-site:ballast")
	for request, want := range map[string]string{
		"watch nodes": "yes", "create statefulsets -n team": "yes", "patch pods --subresource=resize -n team": "yes", "update endpointslices -n team": "yes",
		"get secrets -n ballast-site": "no", "list secrets -A": "no", "list namespaces": "no", "create pods --subresource=exec -n team": "no",
	} {
		lab.Eventually(t, func(c *assert.CollectT) {
			output, _ := w.remote.as(token, strings.Fields("auth can-i "+request)...)
			assert.Regexp(c, want+"$", output, request)
		})
	}
}

func (w *world) testCluster(t *testing.T, _ string) {
	manifest := w.write(t, `apiVersion: ballast.dev/v1alpha1
kind: Cluster
metadata: {name: shop}
spec: {definition: postgresql, paused: true, replicas: 3, nodeSets: [{name: far, replicas: 1, site: far, primaryPolicy: Never}]}`)
	w.home.run(t, "create", "namespace", "team")
	assert.Contains(t, w.refused(t, w.tenant, "create", "-n", "team", "-f", manifest), "spec.nodeSets[0].site needs the right to get secrets/shop-system")
	assert.Contains(t, w.refused(t, w.admin, "create", "-n", "default", "-f", manifest), "no Site of this name whose spec.allowedNamespaces has default")
	assert.Contains(t, w.ballast.run(t, "create", "-n", "team", "-f", manifest, "-o", "jsonpath={.metadata.finalizers}"), "ballast.dev/sites")
	assert.Contains(t, w.refused(t, w.tenant, "patch", "db/shop", "-n", "team", "--subresource=scale", "--type=merge", "-p", `{"spec": {"replicas": 1}}`),
		"no member that may be the primary")
	assert.Contains(t, w.refused(t, w.tenant, "patch", "db/shop", "-n", "team", "--type=json", "-p", `[{"op": "remove", "path": "/spec/nodeSets/0/site"}]`),
		"volumes cannot move")
	assert.Contains(t, w.ballast.run(t, "get", "members", "-n", "default", "--field-selector=spec.site=far"), "No resources found")
}

// A process that is stopped keeps its connections and answers nothing, as a site does that is cut off.
func (w *world) testOutage(t *testing.T, _ string) {
	began := time.Now()
	require.NoError(t, w.remote.process.Signal(syscall.SIGSTOP))
	w.awaitReady(t, "False Unreachable")
	t.Log("noticed after", time.Since(began))
	require.NoError(t, w.remote.process.Signal(syscall.SIGCONT))
	w.awaitReady(t, "True Reachable")

	output, err := w.ballast.as(w.platform, "patch", "site/far", "--type=merge", "-p", `{"spec": {"abandoned": true}}`)
	require.NoError(t, err, output)
	w.awaitReady(t, "False Abandoned")
}
