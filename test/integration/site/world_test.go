// Package site_test runs Ballast and two real kube-apiservers on loopback, with the shipped roles and no nodes.
// It takes kube-apiserver and kubectl from PATH, where "hack/lab env" puts them, and leaves the lab alone.
package site_test

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.etcd.io/etcd/server/v3/embed"

	"github.com/ballast-db/ballast/internal/pki"
	"github.com/ballast-db/ballast/test/lab"
)

const serverName = "apiserver"

// world has one etcd and one serving certificate for all of its servers.
type world struct {
	dir, etcd, cert, key string
	authority            []byte
	// The tokens are good at every server.
	admin, platform, tenant string

	home, remote, ballast server
}

type server struct {
	*world
	port    string
	process *os.Process
}

func newWorld(t *testing.T) *world {
	w := &world{dir: t.TempDir(), etcd: "http://127.0.0.1:" + freePort(t), admin: rand.Text(), platform: rand.Text(), tenant: rand.Text()}
	program := filepath.Join(w.dir, "ballast-apiserver")
	output, err := exec.Command("go", "build", "-C", lab.Root(), "-buildvcs=false", "-ldflags=-s -w", "-o", program, "./cmd/ballast-apiserver").CombinedOutput()
	require.NoError(t, err, "%s", output)
	authority, err := pki.NewAuthority("test")
	require.NoError(t, err)
	serving, err := pki.Issue(authority, serverName, serverName)
	require.NoError(t, err)
	w.authority, w.cert, w.key = authority.Cert, w.write(t, string(serving.Cert)), w.write(t, string(serving.Key))

	w.startEtcd(t)
	w.home, w.remote = w.startKubernetes(t), w.startKubernetes(t)
	w.home.await(t, "kube-system", "get", "namespace", "kube-system")
	w.remote.await(t, "kube-system", "get", "namespace", "kube-system")

	w.home.run(t, "create", "namespace", "ballast-system")
	for _, name := range []string{"server", "controller", "users"} {
		template, err := os.ReadFile(filepath.Join(lab.Root(), "artifacts", "chart", "templates", "rbac-"+name+".yaml"))
		require.NoError(t, err)
		w.home.run(t, "apply", "-f", w.write(t, strings.ReplaceAll(string(template), "{{ .Release.Namespace | quote }}", "ballast-system")))
	}
	// Ballast leads only where it is installed. This one names no Service, so the tests go to Ballast directly.
	w.home.run(t, "apply", "-f", w.write(t, `apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1alpha1.ballast.dev}
spec: {group: ballast.dev, version: v1alpha1, groupPriorityMinimum: 1000, versionPriority: 15}`))
	w.ballast = w.serve(t, program, "--agent-image=agent", "--kubeconfig="+w.write(t, w.home.kubeconfig(w.home.run(t, "create", "token", "ballast", "-n", "ballast-system"))))
	w.ballast.await(t, "postgresql", "get", "clusterversions")
	return w
}

// startEtcd embeds one, as the lab's is too old for Ballast.
func (w *world) startEtcd(t *testing.T) {
	config, clients := embed.NewConfig(), []url.URL{{Scheme: "http", Host: strings.TrimPrefix(w.etcd, "http://")}}
	config.Dir, config.LogLevel, config.UnsafeNoFsync = filepath.Join(w.dir, "etcd"), "fatal", true
	config.ListenClientUrls, config.AdvertiseClientUrls, config.ListenPeerUrls = clients, clients, nil
	etcd, err := embed.StartEtcd(config)
	require.NoError(t, err)
	t.Cleanup(etcd.Close)
}

func (w *world) startKubernetes(t *testing.T) server {
	authority := w.write(t, string(w.authority))
	tokens := fmt.Sprintf("%s,admin,1,system:masters\n%s,platform,2\n%s,tenant,3\n", w.admin, w.platform, w.tenant)
	return w.serve(t, "kube-apiserver", "--authorization-mode=RBAC", "--token-auth-file="+w.write(t, tokens),
		"--client-ca-file="+authority, "--requestheader-client-ca-file="+authority, "--requestheader-allowed-names=proxy", "--requestheader-username-headers=X-Remote-User",
		"--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.0.0.0/24",
		"--service-account-issuer=test", "--service-account-key-file="+w.cert, "--service-account-signing-key-file="+w.key)
}

func (w *world) serve(t *testing.T, program string, args ...string) server {
	port := freePort(t)
	return server{w, port, w.start(t, program, append(args, "--bind-address=127.0.0.1", "--secure-port="+port,
		"--tls-cert-file="+w.cert, "--tls-private-key-file="+w.key, "--etcd-servers="+w.etcd, "--etcd-prefix=/"+port)...)}
}

func (w *world) start(t *testing.T, program string, args ...string) *os.Process {
	var output strings.Builder
	command := exec.Command(program, args...)
	command.Env, command.Stderr, command.SysProcAttr = []string{}, &output, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	require.NoError(t, command.Start())
	t.Cleanup(func() {
		_ = command.Process.Kill()
		_ = command.Wait()
		if t.Failed() {
			t.Logf("%s ended with:\n%s", program, output.String()[max(output.Len()-4000, 0):])
		}
	})
	return command.Process
}

func freePort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	return fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
}

// write returns the path of a new file.
func (w *world) write(t *testing.T, content string) string {
	path := filepath.Join(w.dir, rand.Text())
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (s server) kubeconfig(token string) string {
	return fmt.Sprintf(`{"apiVersion": "v1", "kind": "Config", "current-context": "a", "contexts": [{"name": "a", "context": {"cluster": "a", "user": "a"}}],
"clusters": [{"name": "a", "cluster": {"server": "https://127.0.0.1:%s", "tls-server-name": %q, "certificate-authority-data": %q}}],
"users": [{"name": "a", "user": {"token": %q}}]}`, s.port, serverName, base64.StdEncoding.EncodeToString(s.authority), token)
}

// as runs kubectl, and returns its warnings and errors with its output.
func (s server) as(token string, args ...string) (string, error) {
	path := filepath.Join(s.dir, rand.Text())
	if err := os.WriteFile(path, []byte(s.kubeconfig(token)), 0o600); err != nil {
		return "", err
	}
	flags := []string{"--kubeconfig=" + path, "--cache-dir=" + s.dir, "--request-timeout=" + lab.Patience.String()}
	output, err := exec.Command("kubectl", append(flags, args...)...).CombinedOutput()
	return strings.TrimSpace(string(output)), err
}

func (s server) run(t *testing.T, args ...string) string {
	t.Helper()
	output, err := s.as(s.admin, args...)
	require.NoError(t, err, output)
	return output
}

func (s server) await(t *testing.T, want string, args ...string) {
	t.Helper()
	lab.Eventually(t, func(c *assert.CollectT) {
		output, err := s.as(s.admin, args...)
		require.NoError(c, err)
		assert.Contains(c, output, want)
	})
}
