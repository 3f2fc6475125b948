package agent

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/failover"
	"github.com/ballast-db/ballast/internal/wire"
)

var errDismissed = verdict{errors.New("the group has no seat for this member's data")}

// delegate is a member's time, with an engine that elects for itself, under one leader. The engine runs
// on from one to the next.
type delegate struct {
	*agent
	driver engine.Electing
	// term is the record that this time began with.
	term wire.Record
	// chair is set when that record says that this member leads.
	chair   *chair
	stalled grievance
}

func (a *agent) sit(ctx context.Context, driver engine.Electing, term wire.Record) {
	d := &delegate{agent: a, driver: driver, term: term, stalled: a.failoverGrievance()}
	if term.Primary.ID == term.ID {
		d.chair = newChair(a, term)
		defer d.chair.peers.start(ctx)()
	}
	a.persist(ctx, d.attempt)
}

func (d *delegate) attempt(ctx context.Context) error {
	if d.run == nil {
		if err := d.start(ctx); err != nil {
			return err
		}
	}
	err := d.tend(ctx, d.step)
	if d.chair != nil && ctx.Err() == nil {
		d.chair.vacate()
	}
	if errors.Is(err, errDismissed) {
		return d.startOver()
	}
	return err
}

func (d *delegate) start(ctx context.Context) error {
	var entry engine.Entry
	switch record := d.member.record(); {
	case failover.Founding(record):
		d.member.setState(wire.StateInitializing)
		entry.Founding = true
	case record.Data == wire.DataIncomplete, d.isDismissed():
		// It has never voted, or no longer does, so nothing rests on what it has.
		return cmp.Or(d.startOver(), engine.ErrRestart)
	case record.Data == wire.DataEmpty:
		beat, err := d.member.primary.await(ctx, func(beat wire.Heartbeat) bool { return d.isCurrent(beat) && beat.Invitation.ID == record.ID })
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if err := d.member.setData(d.term, wire.DataIncomplete); err != nil {
			return err
		}
		d.member.setState(wire.StateCloning)
		entry.Seats = beat.Invitation.Seats
	default:
		d.member.setState(wire.StateStarting)
	}
	if err := d.prepare(ctx); err != nil {
		return err
	}
	peer, err := d.driver.Start(ctx, d.setup(d.volume.dataDir()), entry)
	if err == nil {
		d.run, d.peer = peer, peer
	}
	return err
}

// prepare gives a member whose data is incomplete a new data directory.
func (d *delegate) prepare(ctx context.Context) error {
	record := d.member.record()
	switch present, err := d.volume.hasDataOf(record); {
	case err != nil || record.Data == wire.DataComplete:
		return err
	case present:
		if err := d.volume.discard(); err != nil {
			return err
		}
	}
	if failover.Founding(d.member.record()) {
		return d.buildFirst(ctx, d.driver.Prepare)
	}
	return d.volume.build(func(dir string) error { return d.driver.Prepare(ctx, d.setup(dir)) })
}

// startOver makes the volume an empty one with a new id, which no word about the old one can touch.
func (d *delegate) startOver() error {
	slog.Warn("Starts over, to join the group as a new member")
	if err := d.member.setData(d.term, wire.DataIncomplete); err != nil {
		return err
	}
	d.killEngine()
	if present, err := d.volume.hasData(); err != nil {
		return err
	} else if present {
		if err := d.volume.discard(); err != nil {
			return err
		}
	}
	if d.isDismissed() {
		d.member.setProblem(engineProblem, "") // An engine that has been expelled refuses to run.
	}
	return d.member.amend(d.term, func(record *wire.Record) { record.ID, record.Data = newMemberID(), wire.DataEmpty })
}

func (d *delegate) isCurrent(beat wire.Heartbeat) bool {
	return beat.DataID == d.term.DataID && beat.Epoch == d.term.Epoch && beat.Serving
}

func (d *delegate) isDismissed() bool {
	beat := d.member.primary.get()
	return d.isCurrent(beat) && beat.Dismissed == d.member.record().ID
}

func (d *delegate) step(ctx context.Context) (bool, error) {
	beat := d.member.primary.get()
	standing, err := d.peer.Look(ctx)
	if errors.Is(ctx.Err(), context.Canceled) {
		return false, err
	}
	if err = d.hang.judge(err); err == nil {
		d.configuration.observed(standing.Pending)
	}
	switch leads := err == nil && standing.Leads; {
	case leads && d.member.record().Data != wire.DataComplete:
		return false, d.finishFounding(ctx)
	case leads && standing.Term > d.term.Epoch:
		return false, d.takeChair(standing.Term)
	case leads && standing.Term == d.term.Epoch && d.chair != nil:
		return false, d.chair.preside(ctx, standing)
	case d.chair != nil:
		d.chair.vacate()
	}
	if !standing.Follows && d.isDismissed() {
		return false, errDismissed
	}
	if err != nil {
		d.setIdleState(wire.StateStarting)
		return false, err
	}
	if err := d.peer.UseCredentials(ctx, d.secrets.credentials()); err != nil {
		return false, err
	}
	d.lag.note(beat, standing.Applied, time.Now())
	return false, d.track(standing)
}

// finishFounding comes before the engine's term is stored. Until then a crash has the founder begin again.
func (d *delegate) finishFounding(ctx context.Context) error {
	if err := d.peer.UseCredentials(ctx, d.secrets.credentials()); err != nil {
		return err
	}
	return d.member.setData(d.term, wire.DataComplete)
}

// takeChair ends this time, and begins one as the leader.
func (d *delegate) takeChair(epoch int64) error {
	slog.Info("Was elected", "epoch", epoch)
	return d.member.amend(d.term, func(record *wire.Record) {
		record.Epoch, record.Primary = epoch, wire.Member{ID: record.ID, Name: d.config.Engine.Name}
	})
}

func (d *delegate) track(standing engine.Standing) error {
	if standing.Follows && standing.Term == d.term.Epoch && d.chair == nil {
		d.member.setProblem(peerProblem, d.stalled.voice(""))
		if err := d.member.setData(d.term, wire.DataComplete); err != nil {
			return err
		}
		d.member.setStateDuring(d.term, wire.StateReplica)
		return nil
	}
	if d.setIdleState(wire.StateStandby) {
		d.member.setProblem(peerProblem, d.stalled.voice("neither leads nor keeps up with a leader; the engine elects one once a majority of its members is there, "+
			"and a member that has fallen behind for good must be rebuilt"))
	}
	return nil
}

// setIdleState leaves the state of a member that is founding or joining, and reports whether this is another.
func (d *delegate) setIdleState(state wire.State) bool {
	complete := d.member.record().Data == wire.DataComplete
	if complete {
		d.member.setState(state)
	}
	return complete
}
