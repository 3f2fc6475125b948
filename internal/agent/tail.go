package agent

import (
	"context"
	"log/slog"
	"time"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/wire"
)

// tail is the end of a primary's log as last seen: past all that was committed by a time.
type tail struct {
	wire.Tip
	history []wire.Tip
	at      time.Time
}

// seal has a primary that is shutting down hold its commits, so that its tail has every one that it has acknowledged.
func (a *agent) seal(ctx context.Context) {
	last := a.tail.Load()
	if !a.leaving.Load() || a.lastArchive.Load() == nil || last == nil || last.Epoch != a.member.record().Epoch || a.instance == nil || !a.instance.Writable() {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	end, err := a.instance.Hold(ctx)
	if err != nil {
		slog.Warn("The archive may lack the last commits", "cause", err)
		return
	}
	a.tail.Store(&tail{Tip: wire.Tip{Epoch: last.Epoch, Position: end}, history: last.history, at: time.Now()})
}

// keeping is what a run of the engine was last told about its log.
type keeping struct {
	instance engine.Instance
	at       time.Time
	isWanted bool
}

// keepLog has the engine keep what is not archived. A member that has had no order since it started goes by its primary.
// It only logs a failure, which is no reason to doubt the engine.
func (a *agent) keepLog(ctx context.Context, archived wire.Position) {
	keeper, can := a.instance.(engine.LogKeeper)
	order := a.stores.get()
	next := keeping{instance: a.instance, at: time.Now(), isWanted: order.Archive != nil || order.To == "" && archived > 0}
	isTold := next.instance == a.keeping.instance && next.isWanted == a.keeping.isWanted
	if !can || order.To == "" && !next.isWanted || isTold && (!next.isWanted || time.Since(a.keeping.at) < archiveInterval) {
		return
	}
	var err error
	if a.keeping = next; next.isWanted {
		err = keeper.KeepLog(ctx, archived)
	} else {
		err = keeper.ReleaseLog(ctx)
	}
	if err != nil {
		slog.Warn("Cannot say how much of the log to keep", "cause", err)
	}
}
