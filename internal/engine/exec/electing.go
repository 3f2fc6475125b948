package exec

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/failover"
	"github.com/ballast-db/ballast/internal/script"
	"github.com/ballast-db/ballast/internal/wire"
)

// electing implements engine.Electing.
type electing struct{ *driver }

func (d electing) Prepare(ctx context.Context, setup engine.Setup) error {
	return d.initialize(ctx, setup)
}

func (d electing) Start(_ context.Context, setup engine.Setup, entry engine.Entry) (engine.Peer, error) {
	started, err := d.start(setup, func(view *script.View) {
		if view.Founding = entry.Founding; entry.Founding {
			view.Token, entry.Seats = rand.Text(), []string{d.options.Name}
		}
		for _, pod := range entry.Seats {
			view.Seats = append(view.Seats, script.Seat{Name: pod, Host: d.options.Host(pod)})
		}
	})
	if err != nil {
		return nil, err
	}
	return &peer{run: started}, nil
}

// peer implements engine.Peer.
type peer struct {
	*run
	seats []script.SeatFact
}

// Look restarts a founder once it has its accounts, so that until then it can keep to loopback.
func (p *peer) Look(ctx context.Context) (engine.Standing, error) {
	if p.view.Founding && p.used.leads {
		return engine.Standing{}, engine.ErrRestart
	}
	facts, err := p.observe(ctx)
	if err != nil {
		return engine.Standing{}, err
	}
	p.view.Leads, p.seats = facts.Leads, facts.Seats
	standing := engine.Standing{Leads: facts.Leads, Follows: facts.Follows, Term: facts.Term, Applied: wire.Position(facts.Position), Pending: p.pending()}
	for _, seat := range facts.Seats {
		standing.Seats = append(standing.Seats, failover.Seat{Name: seat.Name, Votes: seat.Votes})
	}
	if facts.Leads && !slices.Contains(standing.Seats, failover.Seat{Name: p.view.Name, Votes: true}) {
		return engine.Standing{}, fmt.Errorf("the definition's Observe says that %s leads, and not that it is a voter", p.view.Name)
	}
	return standing, nil
}

func (p *peer) about(ctx context.Context, step script.Step, pod string) error {
	view := p.view
	view.Seat = script.Seat{Name: pod, Host: p.driver.options.Host(pod)}
	if at := slices.IndexFunc(p.seats, func(seat script.SeatFact) bool { return seat.Name == pod }); at >= 0 {
		view.Seat.Handle = p.seats[at].Handle
	}
	_, err := p.do(ctx, step, view)
	return err
}

func (p *peer) Admit(ctx context.Context, pod string) error { return p.about(ctx, script.Admit, pod) }

func (p *peer) Enfranchise(ctx context.Context, pod string) error {
	return p.about(ctx, script.MakeVoter, pod)
}

func (p *peer) Expel(ctx context.Context, pod string) error { return p.about(ctx, script.Expel, pod) }

func (p *peer) HandOver(ctx context.Context, pod string) error {
	return p.about(ctx, script.HandOver, pod)
}
