package agent

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/ballast-db/ballast/internal/failover"
	"github.com/ballast-db/ballast/internal/wire"
)

// handoverLimit outlasts the slowest clean stop of an engine.
const handoverLimit = 3 * time.Minute

var errHandingOver = verdict{errors.New("the primary is handing over")}

// handover asks the primary of an epoch to resign. The zero value asks nothing.
type handover struct {
	epoch     int64
	successor string
}

// stopForSuccessor returns errHandingOver once the engine has stopped, and nil if it is to serve on.
func (l *leader) stopForSuccessor(ctx context.Context) error {
	successor := l.handover.get().successor
	slog.Info("Hands over", "successor", successor)
	l.flushEngine(ctx)
	switch err := l.holdFor(ctx, successor); {
	case err == nil:
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case l.leaving.Load():
		slog.Warn("Stops although no successor is known to have the log", "cause", err)
	default:
		slog.Warn("Drops the handover, as the successor is not known to have the log", "successor", successor, "cause", err)
		l.steward = failover.Steward{} // A new one begins by putting the commit rule in force.
		l.dropHandover()
		return nil
	}
	l.withhold()
	l.seal(ctx)
	l.stopEngine(ctx)
	return errHandingOver
}

// holdFor holds commits, and returns once the successor has synced all that were acknowledged.
// If none is named, any other voter will do.
func (l *leader) holdFor(ctx context.Context, successor string) error {
	ctx, cancel := context.WithTimeout(ctx, failover.CatchUpLimit)
	defer cancel()
	end, err := l.instance.Hold(ctx)
	if err != nil {
		return err
	}
	l.peers.prod()
	for ; ctx.Err() == nil; sleep(ctx, busyInterval/4, nil) {
		status, err := l.instance.Observe(ctx)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(l.member.record().Voters.Members, func(voter wire.Member) bool {
			flushed, streams := l.flushed(status)[voter.ID]
			return (successor == "" || voter.Name == successor) && streams && flushed >= end
		}) {
			return nil
		}
	}
	return ctx.Err()
}

// awaitFence resigns only now that the replicas have the log, as a fence would cut them off from it.
func (l *leader) awaitFence(ctx context.Context) {
	l.standing.resign(l.handover.get().successor)
	sleep(ctx, failover.ResignationLife, nil)
	if l.leaving.Load() {
		<-ctx.Done()
	}
}

// takeLeave returns when a member that is shutting down may go. A serving primary hands over first. It
// stays for the election, as does a member that is in one already: a group of two cannot do without either.
func (a *agent) takeLeave(ctx context.Context) {
	a.leaving.Store(true)
	before := a.member.report.get()
	a.member.setState(wire.StateStopping)
	underway := a.handover.get().epoch == before.Record.Epoch
	switch {
	case len(before.Record.Voters.Members) < 2:
		return
	case failover.Fenced(before.Record):
	case before.Leads() && (before.State == wire.StatePrimary || underway):
		a.askHandover(handover{epoch: before.Record.Epoch})
		a.awaitReport(ctx, handoverLimit, func(r wire.Report) bool {
			return r.PrimaryGone || !sameTerm(r.Record, before.Record) || len(r.Record.Voters.Members) < 2
		})
	default:
		return
	}
	a.awaitReport(ctx, failover.Linger, func(r wire.Report) bool { return !r.Leads() && !failover.Fenced(r.Record) })
}

// askHandover changes nothing if one is under way.
func (a *agent) askHandover(request handover) {
	a.handover.update(func(current *handover) {
		if current.epoch != request.epoch {
			*current = request
		}
	})
	a.member.announce()
}

// dropHandover forgets a request that can no longer be met, unless the member is leaving.
func (a *agent) dropHandover() {
	a.handover.update(func(current *handover) {
		if !a.leaving.Load() {
			*current = handover{}
		}
	})
}

func (a *agent) awaitReport(ctx context.Context, limit time.Duration, test func(wire.Report) bool) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	_, _ = a.member.report.await(ctx, test) // The caller goes on either way.
}
