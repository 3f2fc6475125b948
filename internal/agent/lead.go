package agent

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/failover"
	"github.com/ballast-db/ballast/internal/wire"
)

// leader is a member's time as the primary of one epoch.
type leader struct {
	*agent
	// term is the record that this time began with.
	term     wire.Record
	peers    *peers
	standing *standing
	stint
}

// stint is one run of a primary's engine. Each starts with no answers from other members, so the
// right to take writes is earned anew.
type stint struct {
	// began is when it first looked for its voters.
	began    time.Time
	promoted bool
	// isPromotionSlow has the engine looked at between tries, as it may have hung.
	isPromotionSlow bool
	steward         failover.Steward
	// writing is set once a commit rule has been in force.
	writing bool
	// downSince is when an engine that was writing was first seen not to serve.
	downSince time.Time
	stalled   grievance
}

func (a *agent) lead(ctx context.Context, term wire.Record) {
	l := &leader{agent: a, term: term, peers: newPeers(a, term), standing: &standing{member: a.member, term: term}}
	defer l.peers.start(ctx)()
	a.persist(ctx, l.attempt)
	// The others cannot elect without this member if there is only one of them.
	if l.standing.close() && len(a.member.record().Voters.Members) > 2 {
		a.reticentUntil = time.Now().Add(failover.Reticence)
	}
}

func (l *leader) attempt(ctx context.Context) error {
	l.stint = stint{}
	l.peers.forget()
	err := l.serve(ctx)
	if ctx.Err() != nil {
		return err
	}
	l.withhold()
	defer l.dropHandover()
	// The standing fails first, as a kill never ends on a volume that hangs.
	switch {
	case errors.Is(err, errHandingOver):
		l.awaitFence(ctx)
		return nil
	case errors.Is(err, errLeaseOver):
		slog.Warn("Ends its sessions", "cause", err)
		l.standing.fail()
		l.endWrites()
		return nil
	case errors.Is(err, engine.ErrUnresponsive):
		l.standing.fail()
		l.killEngine()
	case isFailure(err):
		l.standing.failAfter(failover.OutageLimit)
		l.endWrites()
	}
	return err
}

func (l *leader) serve(ctx context.Context) error {
	if err := l.foundIfNeeded(ctx); err != nil {
		return err
	}
	if err := l.awaitVoters(ctx); err != nil {
		return err
	}
	ctx, cancel := l.lease(ctx)
	defer cancel()
	ctx, unwatch := l.watchVolume(ctx, l.volume.pulse)
	defer unwatch()
	err := l.becomeWritable(ctx)
	for err == nil {
		if err = l.tend(ctx, l.step); errors.Is(err, errHandingOver) {
			err = l.stopForSuccessor(ctx)
		}
	}
	if ctx.Err() != nil && !errors.Is(err, errHandingOver) {
		return context.Cause(ctx)
	}
	return err
}

func (l *leader) foundIfNeeded(ctx context.Context) error {
	present, err := l.volume.hasData()
	switch founding := failover.Founding(l.member.record()); {
	case err != nil:
		return err
	case !founding && !present:
		return errDataMissing
	case !founding:
		return nil
	case !present:
		l.member.setState(wire.StateInitializing)
		if err := l.buildFirst(ctx, l.replicating.Initialize); err != nil {
			return err
		}
	}
	return l.finishFounding(ctx)
}

// finishFounding moves on to the epoch of a restored log that cannot go back to the first. That needs no
// election, as the founder is the only voter, and nobody else has data.
func (l *leader) finishFounding(ctx context.Context) error {
	epoch := l.term.Epoch
	if resumer, ok := l.driver.(engine.Resumer); ok && l.config.Restores {
		logged, err := resumer.Epoch(ctx, l.volume.dataDir())
		if err != nil {
			return err
		}
		epoch = max(epoch, logged)
	}
	err := l.member.amend(l.term, func(record *wire.Record) {
		record.Data, record.Epoch, record.Voters.Epoch = wire.DataComplete, epoch, epoch
	})
	if err == nil && epoch != l.term.Epoch {
		return errTermOver
	}
	return err
}

// becomeWritable continues the epoch if the log has begun it, and otherwise promotes. Only the log
// says which, so a crash can come at any point of a promotion.
func (l *leader) becomeWritable(ctx context.Context) error {
	var logged int64
	if resumer, ok := l.driver.(engine.Resumer); ok && l.instance == nil {
		var err error
		if logged, err = resumer.Epoch(ctx, l.volume.dataDir()); err != nil {
			return err
		}
	}
	if err := l.startEngine(ctx, l.term, logged == l.term.Epoch); err != nil || l.instance.Writable() {
		return err
	}
	return l.tend(ctx, l.promote)
}

func (l *leader) promote(ctx context.Context) (bool, error) {
	if l.isPromotionSlow {
		if _, err := l.observe(ctx); errors.Is(err, engine.ErrUnresponsive) {
			return false, err
		}
	}
	switch err := l.instance.Promote(ctx, l.term.Epoch); {
	case err == nil:
		slog.Info("Was promoted", "epoch", l.term.Epoch)
		l.promoted = true
		return false, errDone
	case !l.instance.Writable() && (errors.Is(err, engine.ErrStarting) || errors.Is(err, context.DeadlineExceeded)):
		l.isPromotionSlow = true
		return false, err // It is still applying its log.
	default:
		return false, verdict{err}
	}
}
