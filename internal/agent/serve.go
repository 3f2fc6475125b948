package agent

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/failover"
	"github.com/ballast-db/ballast/internal/wire"
)

// step looks after a writable engine.
func (l *leader) step(ctx context.Context) (bool, error) {
	if l.writing && l.handover.get().epoch == l.term.Epoch {
		return false, errHandingOver
	}
	asked := time.Now()
	status, err := l.instance.Observe(ctx)
	if err = l.hang.judge(err); err != nil {
		return false, l.judge(err)
	}
	if _, hasLog := l.driver.(engine.Archiver); hasLog {
		l.tail.Store(&tail{Tip: wire.Tip{Epoch: l.term.Epoch, Position: status.Settled}, history: status.History, at: asked})
	}
	l.downSince, status.Flushed = time.Time{}, l.flushed(status)
	l.configuration.observed(status.Pending)
	// Trouble with the passwords must not leave commits on hold. A promoted engine has them already,
	// unless they have just changed, so it opens first.
	var credentialsErr error
	if l.writing || !l.promoted {
		credentialsErr = l.instance.UseCredentials(ctx, l.secrets.credentials())
	}
	view := l.peers.view()
	view.Flushed, view.End = status.Flushed, status.Log.End
	action := l.steward.Next(view, time.Now())
	if err := l.act(ctx, action); err != nil {
		return false, errors.Join(err, credentialsErr)
	}
	if l.writing {
		l.announce(status, view)
		l.keepLog(ctx, wire.Position(l.archived.Load()))
	}
	if !l.config.Async {
		complaint := l.peers.describe("commits wait until a majority of the voters is back", failover.AwaitedToCommit(view))
		l.member.setProblem(peerProblem, l.stalled.voice(complaint))
	}
	return action.Verb != failover.Wait || l.steward.Holding(), credentialsErr
}

// judge decides what a failure to observe the engine means. One that is only busy stays the primary.
func (l *leader) judge(err error) error {
	if down := errors.Is(err, engine.ErrUnresponsive) || errors.Is(err, engine.ErrStarting); !down || !l.writing {
		l.downSince = time.Time{}
		return err
	}
	l.member.setState(wire.StateStarting)
	l.withhold()
	if l.downSince.IsZero() {
		l.downSince = time.Now()
	}
	if time.Since(l.downSince) >= failover.OutageLimit && len(l.member.record().Voters.Members) > 1 {
		return verdict{engine.ErrUnresponsive}
	}
	return err
}

func (l *leader) act(ctx context.Context, action failover.Action) error {
	switch action.Verb {
	case failover.Hold:
		end, err := l.instance.Hold(ctx)
		if err != nil {
			return err
		}
		l.peers.prod()
		l.steward.Held(end, time.Now())
	case failover.Enforce:
		rule := failover.Rule(l.member.record())
		if l.config.Async {
			rule = failover.CommitRule{}
		}
		if err := l.instance.Enforce(ctx, rule); err != nil {
			return err
		}
		l.steward.Enforced()
		l.writing = true
	case failover.Store:
		return l.member.amend(l.term, func(record *wire.Record) { record.Voters = action.Voters })
	case failover.Wait:
	}
	return nil
}

// announce tells the server and the other members that the engine serves.
func (l *leader) announce(status engine.Status, view failover.View) {
	var streaming []string
	for name, report := range view.Peers {
		if _, streams := status.Flushed[report.Record.ID]; streams {
			streaming = append(streaming, name)
		}
	}
	slices.Sort(streaming)
	l.standing.withdraw()
	l.member.during(l.term, func(r *wire.Report) { r.Streaming = streaming })
	l.member.setStateDuring(l.term, wire.StatePrimary)
	if feeder, feeds := l.instance.(engine.Feeder); feeds && l.offering.Load() == nil {
		l.offering.Store(&offering{feeder: feeder, term: l.term})
	}
	l.peers.offer(status, true)
}

// withhold takes back what announce said.
func (l *leader) withhold() {
	l.offering.Store(nil)
	l.peers.offer(engine.Status{}, false)
	l.member.during(l.term, func(r *wire.Report) { r.Streaming = nil })
}
