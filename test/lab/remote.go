package lab

import (
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

// RemoteNode is the remote's only node. The remote's Services have addresses only on its network.
const RemoteNode Node = "remote1"

// Remote is the lab's second Kubernetes.
type Remote struct {
	// Server is the URL at which pods of the first reach its API server.
	Server string

	site        *site
	nodeAddress string
}

// startedRemote is whether the remote runs on this package's account.
var startedRemote atomic.Bool

var sharedRemote = sync.OnceValues(func() (*Remote, error) {
	_, err := run(script(), "remote", "status")
	startedRemote.Store(err != nil)
	server, err := run("bash", "-ec", `settings=$("$0" remote up); eval "$settings"; echo "$LAB_REMOTE_SERVER"`, script())
	if err != nil {
		return nil, err
	}
	r := &Remote{Server: server, site: newSite(RemoteNode, func() (settings, error) { return readSettings(`eval "$("$0" env remote)"`) })}
	r.nodeAddress, err = r.Kubectl("").poll("node/"+string(RemoteNode), `{.status.addresses[?(@.type=="InternalIP")].address}`)
	return r, err
})

// StartRemote returns the remote, which the package's first call starts. The package needs RunWithRemote.
func StartRemote(t testing.TB) *Remote {
	t.Helper()
	r, err := sharedRemote()
	require.NoError(t, err)
	return r
}

// RunWithRemote is m.Run for a TestMain. It then takes the remote down, unless StartRemote found it up and whole.
func RunWithRemote(m *testing.M) int {
	status := m.Run()
	if !startedRemote.Load() {
		return status
	}
	if _, err := run(script(), "remote", "down"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return status
}

// Kubectl returns the administrator's kubectl for a namespace, or for none.
func (r *Remote) Kubectl(namespace string) Kubectl {
	return Kubectl{Namespace: namespace, remote: r.site}
}

// NewNamespace is the package's NewNamespace in the remote, with the name given.
func (r *Remote) NewNamespace(t testing.TB, name string) Kubectl {
	t.Helper()
	return newNamespace(t, r.Host(t), r.Kubectl(name))
}

// Kubeconfig returns the path of the administrator's kubeconfig, whose address works only on this machine.
func (r *Remote) Kubeconfig(t testing.TB) string {
	t.Helper()
	remote, err := r.site.settings()
	require.NoError(t, err)
	return remote.kubeconfig
}

// Config returns the administrator's client configuration.
func (r *Remote) Config(t testing.TB) *rest.Config {
	t.Helper()
	config, err := r.site.adminConfig()
	require.NoError(t, err)
	return config
}

// Host returns the administrator's client.
func (r *Remote) Host(t testing.TB) kubernetes.Interface {
	t.Helper()
	return kubernetes.NewForConfigOrDie(r.Config(t))
}
