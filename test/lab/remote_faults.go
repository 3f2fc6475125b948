package lab

import (
	"context"
	"net"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Cut drops all traffic between the two sites until heal is called. The test's own clients still reach both.
func (r *Remote) Cut(t testing.TB) (heal func()) {
	t.Helper()
	heal = inject(t, "cut", "heal", r.apiAddress())
	requireDropped(t, r.apiAddress())
	requireDropped(t, r.kubeletAddress())
	return heal
}

// CutPods drops the traffic between the two sites' pods and nodes until heal is called. The remote's API server stays in reach.
func (r *Remote) CutPods(t testing.TB) (heal func()) {
	t.Helper()
	heal = inject(t, "cut-pods", "heal-pods", r.kubeletAddress())
	requireDropped(t, r.kubeletAddress())
	awaitReachable(t, r.apiAddress())
	return heal
}

// StopAPI stops the remote's kube-apiserver until start is called.
func (r *Remote) StopAPI(t testing.TB) (start func()) {
	t.Helper()
	start = inject(t, "api-stop", "api-start", r.apiAddress())
	// A killed process keeps its sockets for a moment.
	Eventually(t, func(c *assert.CollectT) { assert.ErrorIs(c, reach(r.apiAddress()), syscall.ECONNREFUSED) })
	return start
}

func (r *Remote) apiAddress() string { return strings.TrimPrefix(r.Server, "https://") }

// kubeletAddress stands in for a pod's: its packets take the same path, and it is always there.
func (r *Remote) kubeletAddress() string { return net.JoinHostPort(r.nodeAddress, "10250") }

// inject runs a fault of "hack/lab remote". The address must answer before it, and again after the cure.
func inject(t testing.TB, fault, cure, address string) (heal func()) {
	t.Helper()
	awaitReachable(t, address)
	heal = sync.OnceFunc(func() {
		Do(t, "remote", cure)
		awaitReachable(t, address)
	})
	t.Cleanup(heal)
	Do(t, "remote", fault)
	return heal
}

func awaitReachable(t testing.TB, address string) {
	t.Helper()
	Eventually(t, func(c *assert.CollectT) { assert.NoError(c, reach(address)) })
}

func requireDropped(t testing.TB, address string) {
	t.Helper()
	var failure net.Error
	require.ErrorAs(t, reach(address), &failure, "%s can still be reached", address)
	require.True(t, failure.Timeout(), "packets are refused, not dropped: %v", failure)
}

// reach connects from the first's hub, which no fault of a node cuts off.
func reach(address string) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	conn, err := Hub.Dial(ctx, "tcp", address)
	if err != nil {
		return err
	}
	return conn.Close()
}
