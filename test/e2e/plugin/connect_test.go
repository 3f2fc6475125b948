package plugin_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/client-go/transport/spdy"

	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/test/lab"
)

// through is the application's client, on a forwarded port.
func (s shop) through(t *testing.T, address string) lab.Postgres {
	client := s.Postgres(t, "shop", "shop")
	client.Config.DialFunc = func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "tcp", address)
	}
	return client
}

// connects as somebody who has no right on pods or Secrets.
func (s shop) connects(t *testing.T) {
	s.Run(t, "create", "role", "analyst", "--verb=get,create", "--resource=clusters.ballast.dev,clusters.ballast.dev/credentials,clusters.ballast.dev/portforward,clusters.ballast.dev/log")
	s.Run(t, "create", "rolebinding", "analyst", "--role=analyst", "--user=analyst")
	analyst := shop{s.With("--as=analyst").Env("PGSERVICE=elsewhere")}
	assert.Contains(t, analyst.Refused(t, "logs", "shop-0"), "Forbidden")
	lab.Eventually(t, func(c *assert.CollectT) {
		assert.Contains(c, analyst.Plugin("logs", "shop").Stdout, "ready to accept connections")
	})

	analyst.sql(t, "shop", "create table orders as select 1 as id")
	assert.Regexp(t, `^ballast_analyst_\w+\|1\|t$`, analyst.RunPlugin(t, "connect", "shop", "--", "-XAtc", "select user, id, ssl from orders, pg_stat_ssl where pid = pg_backend_pid()"))
	assert.Equal(t, "t", analyst.RunPlugin(t, "connect", "shop", "--member=shop-1", "--", "-XAtc", "select pg_is_in_recovery()"))
	assert.Len(t, analyst.sql(t, "shop", "select repeat('x', 20000000)"), 20000000)
	refused := analyst.Stdin("delete from orders;").Plugin("connect", "shop", "--", "-X", "--set=ON_ERROR_STOP=1")
	assert.Contains(t, refused.Stderr, "permission denied")
	assert.Equal(t, 3, refused.Status, "the exit status is psql's")

	assert.Contains(t, analyst.Plugin("connect", "shop", "--account=app").Stderr, "Forbidden")
	assert.Equal(t, "app", s.RunPlugin(t, "connect", "shop", "--account=app", "--", "-XAtc", "select user"))
	assert.Contains(t, analyst.RunPlugin(t, "status", "shop"), "you may not list Members or Backups")
	s.reachesOnlyTheEngine(t)
}

// reachesOnlyTheEngine uses SPDY, which the plugin only falls back on.
func (s shop) reachesOnlyTheEngine(t *testing.T) {
	transport, upgrader, err := spdy.RoundTripperFor(lab.Config(t))
	require.NoError(t, err)
	address, err := url.Parse(lab.Config(t).Host + "/apis/ballast.dev/v1alpha1/namespaces/" + s.Namespace + "/clusters/shop/portforward")
	require.NoError(t, err)
	ready := make(chan struct{})
	forwarder, err := portforward.NewOnAddressesForStreamingWithContext(t.Context(), spdy.NewDialerForStreaming(upgrader, &http.Client{Transport: transport}, http.MethodPost, address),
		[]string{"127.0.0.1"}, []string{"0:5432", fmt.Sprint("0:", wire.ProbePort)}, ready, io.Discard, io.Discard)
	require.NoError(t, err)
	ended := make(chan error, 1)
	go func() { ended <- forwarder.ForwardPorts() }()
	select {
	case <-ready:
	case err := <-ended:
		require.NoError(t, err)
	}
	ports, err := forwarder.GetPorts()
	require.NoError(t, err)
	assert.Equal(t, "1", s.through(t, fmt.Sprint("127.0.0.1:", ports[0].Local)).Query(t, "select 1"))
	other, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", ports[1].Local))
	require.NoError(t, err)
	defer other.Close()
	fmt.Fprint(other, "GET "+wire.PathReady+" HTTP/1.0\r\n\r\n")
	answer, _ := io.ReadAll(other) // It may be reset.
	assert.Empty(t, answer)
}

func TestTheOtherEnginesClients(t *testing.T) {
	lab.LeaveToSoak(t)
	for _, c := range []struct {
		definition, image, version string
		args                       []string
	}{
		{"mysql", "mysql", "8.4.2", []string{"--", "-Ne", "select 'OK'"}},
		{"valkey", "valkey", "9.1.0", []string{"--role=readwrite", "--", "set", "a", "b"}},
		{"etcd", "etcd", "3.7.5", []string{"--account=app", "--", "put", "a", "b"}},
	} {
		t.Run(c.definition, func(t *testing.T) {
			t.Parallel()
			lab.Do(t, "engines", c.image)
			k := lab.NewNamespace(t).Env("PATH=" + lab.PluginPath() + ":" + lab.Do(t, "engine-path", c.image, c.version))
			k.RunPlugin(t, "create", "shop", "--definition="+c.definition, "--replicas=1")
			assert.Equal(t, "OK", k.RunPlugin(t, append([]string{"connect", "shop"}, c.args...)...))
		})
	}
}
