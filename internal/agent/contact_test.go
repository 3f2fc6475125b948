package agent

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/internal/failover"
	"github.com/ballast-db/ballast/internal/wire"
)

var (
	leading   = wire.Record{ID: "a", DataID: "a", Epoch: 1, Primary: wire.Member{ID: "a", Name: "shop-0"}}
	someone   = wire.Address{Name: "shop-1", IP: "127.0.0.1"}
	elsewhere = wire.Address{Name: "shop-1", IP: "127.0.0.2"}
)

func memberIn(term wire.Record) *member {
	m := newMember("shop-0", nil, failover.Timing{})
	m.show(term)
	m.open()
	return m
}

// failing returns a contact whose calls have failed for long enough.
func failing(m *member, peer wire.Address) *contact {
	c := m.newContact(m.record(), peer)
	c.note(true, time.Now().Add(-unreachedAfter))
	c.note(true, time.Now())
	return c
}

func TestAPeerIsUnreachedOnceItsCallsHaveKeptFailing(t *testing.T) {
	m, began := memberIn(leading), time.Now()
	c := m.newContact(leading, someone)
	c.note(true, began)
	c.note(false, began.Add(time.Second))
	c.note(true, began.Add(2*time.Second))
	c.note(true, began.Add(unreachedAfter))
	assert.Empty(t, m.report.get().Unreached)

	failing(m, wire.Address{Name: "shop-2"})
	c.note(true, began.Add(2*unreachedAfter))
	report, changed := m.report.watch()
	assert.Equal(t, []string{"shop-1", "shop-2"}, report.Unreached)
	c.note(true, began.Add(3*unreachedAfter))
	select {
	case <-changed:
		t.Fatal("the same facts made a new report")
	default:
	}

	c.note(false, began.Add(4*unreachedAfter))
	assert.Equal(t, []string{"shop-2"}, m.report.get().Unreached)
}

func TestAPeerIsUnreachedOnlyAtTheAddressThatIsCalled(t *testing.T) {
	for name, end := range map[string]func(*member, *contact){
		"the calls end": func(_ *member, c *contact) { c.end() },
		"the term ends": func(m *member, _ *contact) { m.show(wire.Record{ID: "a", DataID: "a", Epoch: 2}) },
		"the peer moves": func(m *member, _ *contact) {
			a := &agent{member: m}
			a.config.Engine.Name = "shop-0"
			require.NoError(t, a.acceptRoster(wire.Roster{DataID: "a", Epoch: 1, Members: []wire.Address{{Name: "shop-0"}, elsewhere}}))
		},
	} {
		m := memberIn(leading)
		c := failing(m, someone)
		require.NotEmpty(t, m.report.get().Unreached)
		end(m, c)
		assert.Empty(t, m.report.get().Unreached, name)
		c.note(true, time.Now())
		c.note(true, time.Now().Add(unreachedAfter))
		assert.Empty(t, m.report.get().Unreached, "%s, and a call was under way", name)
	}
}

func TestAReplicaForgetsItsPrimarysOldAddress(t *testing.T) {
	m := memberIn(wire.Record{ID: "a", DataID: "b", Epoch: 1, Primary: wire.Member{ID: "b", Name: someone.Name}})
	m.takeBeat(wire.Heartbeat{PrimaryIP: someone.IP})
	failing(m, someone)
	assert.Equal(t, []string{someone.Name}, m.report.get().Unreached)
	m.takeBeat(wire.Heartbeat{PrimaryIP: elsewhere.IP})
	assert.Empty(t, m.report.get().Unreached)
}

func TestWhichErrorsAreTheNetworks(t *testing.T) {
	dialing := func(cause error) error {
		return fmt.Errorf("post: %w", &net.OpError{Op: "dial", Err: os.NewSyscallError("connect", cause)})
	}
	for _, err := range []error{
		dialing(syscall.EHOSTUNREACH), dialing(syscall.ENETUNREACH), dialing(syscall.ETIMEDOUT), context.DeadlineExceeded, &net.DNSError{IsNotFound: true},
	} {
		assert.True(t, isNetworkFailure(err), "%v", err)
	}
	for _, err := range []error{nil, dialing(syscall.ECONNREFUSED), context.Canceled, &wire.RefusedError{}} {
		assert.False(t, isNetworkFailure(err), "%v", err)
	}
}

func TestOnlyACallThatDoesNotConnectCounts(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	client := wire.NewClient(&tls.Config{ServerName: wire.MemberIdentity})
	defer client.Close()
	unreachedAfterCall := func(timeout time.Duration) []string {
		m := memberIn(leading)
		ctx, cancel := context.WithTimeout(t.Context(), timeout)
		defer cancel()
		ctx, note := failing(m, someone).try(ctx)
		_, err := client.Heartbeat(ctx, listener.Addr().String(), wire.Heartbeat{})
		require.Error(t, err)
		note(err)
		return m.report.get().Unreached
	}

	assert.NotEmpty(t, unreachedAfterCall(0), "the time ran out before it connected")
	assert.Empty(t, unreachedAfterCall(time.Second), "the agent hangs")
	require.NoError(t, listener.Close())
	assert.Empty(t, unreachedAfterCall(time.Minute), "the connection is refused")
}
