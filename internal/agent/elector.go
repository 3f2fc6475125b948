package agent

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/ballast-db/ballast/internal/wire"
)

// elector is a member's time from a fence until it learns who leads that epoch.
type elector struct {
	*agent
	// term is the record that this time began with.
	term wire.Record
	// tip is set once this run of the engine is detached.
	tip     *wire.Tip
	stalled grievance
}

func (e *elector) attempt(ctx context.Context) error {
	switch present, err := e.volume.hasDataOf(e.term); {
	case err != nil:
		return err
	case !present:
		e.member.setState(wire.StateWaiting)
		<-ctx.Done()
		return nil
	}
	e.tip, e.stalled = nil, e.failoverGrievance()
	if err := e.startEngine(ctx, e.term, false); err != nil {
		return err
	}
	return e.tend(ctx, e.step)
}

func (e *elector) step(ctx context.Context) (bool, error) {
	if _, err := e.observe(ctx); err != nil {
		return false, err
	}
	e.member.setState(wire.StateStandby)
	if e.tip == nil {
		tip, err := e.instance.Detach(ctx)
		if err != nil {
			return false, err
		}
		slog.Info("Is fenced", "epoch", e.term.Epoch, "tip", tip)
		e.tip = &tip
	}
	if time.Now().After(e.reticentUntil) {
		e.member.during(e.term, func(r *wire.Report) {
			if r.Record.Data == wire.DataComplete {
				r.Tip = e.tip
			}
		})
	}
	e.member.setProblem(peerProblem, e.stalled.voice(fmt.Sprintf("waits for epoch %d to get a primary", e.term.Epoch)))
	return false, e.instance.UseCredentials(ctx, e.secrets.credentials())
}
