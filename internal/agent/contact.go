package agent

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http/httptrace"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/ballast-db/ballast/internal/wire"
)

// unreachedAfter outlasts the time that routes and network policies take to include a new pod.
const unreachedAfter = 10 * time.Second

// contact is the calls that a member makes to a peer's agent at one address, in one term. It makes none of its own.
type contact struct {
	member *member
	term   wire.Record
	peer   wire.Address
	// failingSince and ended are guarded by the lock of the member's report.
	failingSince time.Time
	ended        bool
}

func (m *member) newContact(term wire.Record, peer wire.Address) *contact {
	return &contact{member: m, term: term, peer: peer}
}

// try returns the context for one call, and a function that takes its outcome.
func (c *contact) try(ctx context.Context) (context.Context, func(error)) {
	// A timeout after the connection was made is a slow agent's, and not the network's.
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn:           func(httptrace.GotConnInfo) { connected.Store(true) },
		TLSHandshakeStart: func() { connected.Store(true) },
	})
	return ctx, func(err error) {
		if connected.Load() || !errors.Is(err, context.Canceled) {
			c.note(!connected.Load() && isNetworkFailure(err), time.Now())
		}
	}
}

// isNetworkFailure leaves out a refused connection, which comes from a pod that is starting.
func isNetworkFailure(err error) bool {
	var timeout net.Error
	return errors.As(err, new(*net.DNSError)) || errors.As(err, &timeout) && timeout.Timeout() ||
		errors.Is(err, syscall.EHOSTUNREACH) || errors.Is(err, syscall.ENETUNREACH)
}

func (c *contact) note(failed bool, now time.Time) {
	m := c.member
	changed := m.report.update(func(r *wire.Report) {
		switch {
		case !failed || c.ended:
			c.forget(r)
		case c.failingSince.IsZero():
			c.failingSince = now
		case now.Sub(c.failingSince) >= unreachedAfter && !slices.Contains(m.unreached, c):
			m.unreached = append(m.unreached, c)
			m.listUnreached(r)
		}
	})
	if changed && failed {
		slog.Warn("Cannot connect to a member", "member", c.peer.Name, "ip", c.peer.IP)
	}
}

// end is for when no more calls are made. Those that are still under way count for nothing.
func (c *contact) end() {
	c.member.report.update(func(r *wire.Report) {
		c.ended = true
		c.forget(r)
	})
}

func (c *contact) forget(r *wire.Report) {
	c.failingSince = time.Time{}
	c.member.unreached = slices.DeleteFunc(c.member.unreached, func(other *contact) bool { return other == c })
	c.member.listUnreached(r)
}

// listUnreached is a part of each edit that changes the term or a peer's address, so that no report
// blames a new pod for the silence of the one before it.
func (m *member) listUnreached(r *wire.Report) {
	var names []string
	for _, c := range m.unreached {
		if sameTerm(c.term, r.Record) && !m.hasMoved(c.peer, r) {
			names = append(names, c.peer.Name)
		}
	}
	slices.Sort(names)
	r.Unreached = slices.Compact(names)
}

func (m *member) hasMoved(peer wire.Address, r *wire.Report) bool {
	if !r.Leads() {
		return m.primary.get().PrimaryIP != peer.IP
	}
	return slices.ContainsFunc(r.Roster, func(known wire.Address) bool { return known.Name == peer.Name && known.IP != peer.IP })
}
