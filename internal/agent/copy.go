package agent

import (
	"context"
	"errors"
	"log/slog"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/wire"
)

var errPrimaryMoved = errors.New("the primary moved while it was being copied")

const outrun = "is cloned again and again, as the primary drops its log before a clone catches up: have it keep more of its log"

func (f *follower) cloneIfNeeded(ctx context.Context) error {
	if present, err := f.volume.hasDataOf(f.member.record()); present || err != nil {
		return err
	}
	f.member.setState(wire.StateWaiting)
	f.cloned = true
	return f.copyPrimary(ctx, f.volume.build, f.replicating.Clone)
}

// rewind leaves no data directory if it fails, so the next attempt clones.
func (f *follower) rewind(ctx context.Context) error {
	rewinder, can := f.driver.(engine.Rewinder)
	slog.Warn("Has writes that the primary lacks, and that were never acknowledged by a majority", "tip", *f.tip, "rewinds", can)
	if !can {
		return f.discard()
	}
	if err := f.member.setData(f.term, wire.DataIncomplete); err != nil {
		return err
	}
	f.flushEngine(ctx)
	if f.stopEngine(ctx); ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err := f.copyPrimary(ctx, f.volume.rework, rewinder.Rewind); err != nil && ctx.Err() == nil {
		slog.Warn("Could not be rewound, so it is cloned again", "cause", f.secrets.redact(err.Error()))
		if present, _ := f.volume.hasData(); present {
			return err
		}
	}
	return nil
}

func (f *follower) catchUpAnew() error {
	slog.Warn("The primary no longer has the log that this member needs, so it is cloned again")
	if f.cloned {
		f.member.setProblem(cloneProblem, outrun)
	}
	return f.discard()
}

func (f *follower) discard() error {
	if err := f.member.setData(f.term, wire.DataIncomplete); err != nil {
		return err
	}
	f.killEngine()
	return f.volume.discard()
}

// copyPrimary has the driver fill the directory that stage gives it.
func (f *follower) copyPrimary(
	ctx context.Context,
	stage func(fill func(dir string) error) error,
	fill func(context.Context, engine.Setup, engine.Source) error,
) error {
	beat, err := f.member.primary.await(ctx, func(beat wire.Heartbeat) bool { return f.current(beat) && beat.Serving })
	if err != nil {
		return err
	}
	if err := f.member.setData(f.term, wire.DataIncomplete); err != nil {
		return err
	}
	f.member.setState(wire.StateCloning)
	ctx, cancel := f.member.primary.while(ctx, errPrimaryMoved, func(b wire.Heartbeat) bool { return b.PrimaryIP == beat.PrimaryIP })
	defer cancel()
	source := f.source(beat)
	f.closeRelay()
	defer f.closeRelay()
	if source.Relay, err = f.relayTo(source.Host, ""); err != nil {
		return err
	}
	err = stage(func(dir string) error { return fill(ctx, f.setup(dir), source) })
	f.vetted = err == nil
	return err
}
