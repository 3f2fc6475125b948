package agent

import (
	"context"
	"log/slog"
	"time"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/wire"
)

// flushLimit is how long an engine may prepare for its stop.
const flushLimit = 5 * time.Second

// startEngine does nothing if the engine runs.
func (a *agent) startEngine(ctx context.Context, term wire.Record, writable bool) error {
	if a.instance != nil {
		return nil
	}
	a.member.setState(wire.StateStarting)
	instance, err := a.replicating.Start(ctx, engine.Launch{Setup: a.setup(a.volume.dataDir()), ID: term.ID, Epoch: term.Epoch, Writable: writable})
	if err == nil {
		a.run, a.instance = instance, instance
	}
	return err
}

func (a *agent) setup(dir string) engine.Setup {
	return engine.Setup{Dir: dir, Credentials: a.secrets.credentials(), Config: a.configuration.files}
}

// flushEngine only saves time, so it does not fail.
func (a *agent) flushEngine(ctx context.Context) {
	if a.instance == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, flushLimit)
	defer cancel()
	if err := a.instance.Flush(ctx); err != nil {
		slog.Warn("Stopping an engine that is not flushed", "cause", err)
	}
}

func (a *agent) stopEngine(ctx context.Context) {
	a.dropEngine(func(run engine.Run) { run.Stop(ctx) })
}

func (a *agent) killEngine() { a.dropEngine(engine.Run.Kill) }

// endWrites kills an engine that may take writes.
func (a *agent) endWrites() {
	if a.instance != nil && a.instance.Writable() {
		a.killEngine()
	}
}

func (a *agent) dropEngine(end func(engine.Run)) {
	if a.run != nil {
		a.member.setState(wire.StateWaiting)
		a.offering.Store(nil)
		a.member.synced.Store(nil)
		end(a.run)
		a.run, a.instance, a.peer, a.hang = nil, nil, nil, hangWatch{}
		a.configuration.observed(engine.Pending{})
	}
}
