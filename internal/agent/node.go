package agent

import (
	"context"
	"errors"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/wire"
)

// runNode is one run of an engine that has no primary, and so needs no order to start.
func (a *agent) runNode(ctx context.Context, driver engine.Leaderless) error {
	if err := a.initializeNode(ctx, driver); err != nil {
		return err
	}
	a.member.setState(wire.StateStarting)
	node, err := driver.Launch(ctx, a.setup(a.volume.dataDir()))
	if err != nil {
		return err
	}
	a.run = node
	return a.tend(ctx, func(ctx context.Context) (bool, error) {
		pending, err := node.Serves(ctx)
		if err != nil {
			// It is never ended for this, as what it lacks may be another member.
			if !errors.Is(ctx.Err(), context.Canceled) {
				a.member.setState(wire.StateStarting)
			}
			return false, err
		}
		a.configuration.observed(pending)
		a.member.setState(wire.StateServing)
		return false, node.UseCredentials(ctx, a.secrets.credentials())
	})
}

func (a *agent) initializeNode(ctx context.Context, driver engine.Leaderless) error {
	record := a.member.record()
	switch present, err := a.volume.hasDataOf(record); {
	case err != nil:
		return err
	case !present:
		a.member.setState(wire.StateInitializing)
		if err := a.member.setData(record, wire.DataIncomplete); err != nil {
			return err
		}
		if err := a.volume.build(func(dir string) error { return driver.Initialize(ctx, a.setup(dir)) }); err != nil {
			return err
		}
	}
	return a.member.setData(record, wire.DataComplete)
}
