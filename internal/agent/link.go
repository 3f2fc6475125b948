package agent

import (
	"context"
	"errors"
	"net"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ballast-db/ballast/internal/failover"
	"github.com/ballast-db/ballast/internal/wire"
)

// link sends heartbeats to one member. Its IP and its name are tried independently, so that neither
// a dead address nor slow DNS delays the other.
type link struct {
	peers   *peers
	address wire.Address
	contact *contact
	run     func()
	stop    func()
	// ipAnswered is when the IP last accepted a heartbeat, or else when the link was made.
	ipAnswered    atomic.Pointer[time.Time]
	unwantedSince time.Time
	// resolved is kept while it answers, so that heartbeats outlast DNS. lookups rotates among a
	// name's addresses.
	resolved string
	lookups  int
}

func newLink(ctx context.Context, p *peers, address wire.Address) *link {
	ctx, cancel := context.WithCancel(ctx)
	l := &link{peers: p, address: address, contact: p.agent.member.newContact(p.term, address), stop: cancel}
	l.ipAnswered.Store(new(time.Now()))
	l.run = func() {
		defer l.contact.end()
		var routes sync.WaitGroup
		routes.Go(func() { l.keepSending(ctx, l.byName) })
		if address.IP != "" {
			routes.Go(func() { l.keepSending(ctx, l.byIP) })
		}
		routes.Wait()
	}
	return l
}

func (l *link) timing() failover.Timing { return l.peers.agent.config.Timing }

// route delivers a heartbeat one way.
type route func(context.Context, *wire.Client, wire.Heartbeat) (wire.Report, error)

var errNotNeeded = errors.New("the member answers at its IP")

func (l *link) keepSending(ctx context.Context, send route) {
	var (
		used   = l.peers.agent.secrets.current.get()
		client = wire.NewClient(used.tls)
	)
	defer func() { client.Close() }()
	for lastChange := time.Now(); ctx.Err() == nil; {
		if current := l.peers.agent.secrets.current.get(); current != used {
			client.Close()
			used, client = current, wire.NewClient(current.tls)
		}
		sent := time.Now()
		beat, changed := l.peers.heartbeat(l.address.Name)
		if l.exchange(ctx, client, send, beat) {
			lastChange = time.Now()
		}
		if sleep(ctx, min(pace(lastChange), l.timing().HeartbeatInterval())-time.Since(sent), changed) {
			lastChange = time.Now()
		}
	}
}

// exchange reports whether the member had news.
func (l *link) exchange(ctx context.Context, client *wire.Client, send route, beat wire.Heartbeat) bool {
	ctx, cancel := context.WithTimeout(ctx, l.timing().HeartbeatTimeout())
	defer cancel()
	sent := time.Now()
	report, err := send(ctx, client, beat)
	var refusal *wire.RefusedError
	switch {
	case err == nil && report.Name == l.address.Name:
		return l.peers.note(l.address.Name, answer{sent: sent, report: report})
	case errors.As(err, &refusal):
		return l.peers.note(l.address.Name, answer{sent: sent, refusal: refusal.Reason})
	}
	return false
}

func (l *link) byIP(ctx context.Context, client *wire.Client, beat wire.Heartbeat) (wire.Report, error) {
	ctx, note := l.contact.try(ctx)
	report, err := client.Heartbeat(ctx, agentAddress(l.address.IP), beat)
	note(err)
	if err == nil {
		l.ipAnswered.Store(new(time.Now()))
	}
	return report, err
}

func (l *link) byName(ctx context.Context, client *wire.Client, beat wire.Heartbeat) (wire.Report, error) {
	if l.address.IP != "" && time.Since(*l.ipAnswered.Load()) < 2*l.timing().HeartbeatInterval() {
		return wire.Report{}, errNotNeeded
	}
	ctx, note := l.contact.try(ctx)
	report, err := l.resolveAndSend(ctx, client, beat)
	// While the IP is known, DNS may lag behind it, so a failure by name says nothing.
	if l.address.IP == "" || err == nil {
		note(err)
	}
	return report, err
}

func (l *link) resolveAndSend(ctx context.Context, client *wire.Client, beat wire.Heartbeat) (wire.Report, error) {
	if l.resolved == "" {
		ips, err := net.DefaultResolver.LookupHost(ctx, l.peers.agent.config.Engine.Host(l.address.Name))
		if err != nil {
			return wire.Report{}, err
		}
		l.lookups++
		l.resolved = ips[l.lookups%len(ips)]
	}
	report, err := client.Heartbeat(ctx, agentAddress(l.resolved), beat)
	if err != nil {
		l.resolved = ""
	}
	return report, err
}

func agentAddress(ip string) string { return net.JoinHostPort(ip, strconv.Itoa(wire.AgentPort)) }
