package agent

import (
	"context"
	"sync"
	"time"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/wire"
)

const (
	// farewell is how long a removed member still gets heartbeats, to learn of its removal.
	farewell = 2 * time.Second
	// maxHistory bounds a heartbeat. A member whose log ends in an older epoch is taken to have diverged.
	maxHistory = 64
)

// bulletin is what a primary has to tell. A new round has it told again at once.
type bulletin struct {
	wire.Heartbeat
	round int
}

// peers keeps a primary in touch with its voters and its roster.
type peers struct {
	agent *agent
	term  wire.Record
	// beat is what to send. The log is kept apart, as its growth is no reason to send sooner.
	beat watched[bulletin]

	mu      sync.Mutex
	log     wire.LogRange
	answers map[string]answer
	// since is when the oldest heartbeat whose answer counts was sent.
	since time.Time
}

func newPeers(a *agent, term wire.Record) *peers {
	return &peers{agent: a, term: term, answers: map[string]answer{}}
}

// start sends heartbeats until stop is called.
func (p *peers) start(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() {
		links := map[string]*link{}
		for ctx.Err() == nil {
			report, changed := p.agent.member.report.watch()
			if !sameTerm(report.Record, p.term) {
				return
			}
			p.beat.update(func(beat *bulletin) {
				r := report.Record
				beat.Owner, beat.DataID, beat.Epoch, beat.Primary, beat.Voters = r.Owner, r.DataID, r.Epoch, r.Primary, r.Voters
				beat.Resigned, beat.Successor = report.PrimaryGone, report.Successor
			})
			for _, link := range p.relink(ctx, links, addresses(report, p.agent.hints.get())) {
				running.Go(link.run)
			}
			sleep(ctx, farewell, changed)
		}
	})
	return func() { cancel(); running.Wait() }
}

// relink makes links match wanted, and returns the new ones.
func (p *peers) relink(ctx context.Context, links map[string]*link, wanted map[string]string) (added []*link) {
	for name, l := range links {
		ip, kept := wanted[name]
		switch {
		case kept && (ip == "" || ip == l.address.IP):
			l.unwantedSince = time.Time{}
		case !kept && l.unwantedSince.IsZero():
			l.unwantedSince = time.Now()
		case kept || time.Since(l.unwantedSince) >= farewell:
			l.stop()
			delete(links, name)
		}
	}
	for name, ip := range wanted {
		if links[name] == nil {
			links[name] = newLink(ctx, p, wire.Address{Name: name, IP: ip})
			added = append(added, links[name])
		}
	}
	return added
}

// addresses returns the other members' IPs by name. A hint adds no member, and yields to the roster.
func addresses(report wire.Report, hints []wire.Address) map[string]string {
	ips := map[string]string{}
	for _, voter := range report.Record.Voters.Members {
		ips[voter.Name] = ""
	}
	for _, hint := range hints {
		if _, votes := ips[hint.Name]; votes {
			ips[hint.Name] = hint.IP
		}
	}
	for _, member := range report.Roster {
		ips[member.Name] = member.IP
	}
	delete(ips, report.Name)
	return ips
}

// offer says what the engine can give to replicas.
func (p *peers) offer(status engine.Status, serving bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.log = status.Log
	p.beat.update(func(beat *bulletin) {
		beat.Serving, beat.History = serving, status.History[max(0, len(status.History)-maxHistory):]
	})
}

// heartbeat returns what to tell a member, and a channel that is closed when there is more to tell.
func (p *peers) heartbeat(to string) (wire.Heartbeat, <-chan struct{}) {
	p.mu.Lock()
	defer p.mu.Unlock()
	beat, changed := p.beat.watch()
	beat.To, beat.PrimaryIP, beat.Log = to, p.agent.config.IP, p.log
	beat.Archived = wire.Position(p.agent.archived.Load())
	return beat.Heartbeat, changed
}

// prod has the members look at once how much they have synced.
func (p *peers) prod() { p.beat.update(func(beat *bulletin) { beat.Prods++ }) }
