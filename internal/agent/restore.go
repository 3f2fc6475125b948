package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/ballast-db/ballast/internal/backup"
	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/wire"
)

// progressInterval is also how often the status of a Backup or a Cluster changes for it.
const progressInterval = 5 * time.Second

// buildFirst makes a founder's data directory. One whose Cluster is to be restored never makes an empty one.
func (a *agent) buildFirst(ctx context.Context, initialize func(context.Context, engine.Setup) error) error {
	if !a.config.Restores {
		return a.volume.build(func(dir string) error { return initialize(ctx, a.setup(dir)) })
	}
	defer a.showProgress("")
	for {
		a.showProgress("waits to be told what to restore")
		if _, err := a.stores.await(ctx, func(order wire.Stores) bool { return order.Restore != nil }); err != nil {
			return err
		}
		_, ordered := a.stores.watch()
		began := time.Now()
		err := a.volume.build(func(dir string) error { return a.restore(ctx, dir) })
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case err == nil:
			a.member.setProblem(engineProblem, "")
			return nil
		case errors.Is(err, errStoreChanged):
		case errors.Is(err, backup.ErrNotYet):
			a.showProgress("waits for the original to archive the last of its log")
			sleep(ctx, time.Second, ordered)
		default:
			a.member.setProblem(engineProblem, "cannot restore: "+a.secrets.redact(err.Error()))
			a.restoreFailure.set(err)
			sleep(ctx, restAfter(time.Since(began)), ordered)
		}
	}
}

func (a *agent) showProgress(text string) {
	a.member.report.update(func(r *wire.Report) { r.Progress = text })
}

func restoreStore(order wire.Stores) *wire.Store {
	if order.Restore == nil {
		return nil
	}
	return &order.Restore.Store
}

func (a *agent) restore(ctx context.Context, dir string) (err error) {
	dumper, can := a.driver.(engine.Dumper)
	order := a.stores.get().Restore
	if !can || order == nil {
		return errors.New("the driver restores no backups")
	}
	ctx, connection, disconnect, err := a.connect(ctx, restoreStore)
	if err != nil {
		return err
	}
	defer disconnect()
	defer func() { err = cmp.Or(context.Cause(ctx), err) }()
	choice, err := backup.Choose(ctx, connection.Bucket, *order, time.Now())
	if err != nil {
		return err
	}
	slog.Info("Restores", "backup", choice.Location(choice.Backup), "stretches", len(choice.Stretches), "until", order.Time)
	r := &restoration{choice: choice, keys: connection.Keys}
	defer every(progressInterval, func() { a.showProgress(r.progress()) })()
	return dumper.Restore(ctx, a.setup(dir), r.recovery(ctx, order.Time))
}

// restoration is a Choice on its way into an engine.
type restoration struct {
	choice   backup.Choice
	keys     backup.Keys
	loaded   backup.Progress
	replayed atomic.Int64
}

func (r *restoration) recovery(ctx context.Context, until time.Time) engine.Recovery {
	c := r.choice
	recovery := engine.Recovery{Start: c.Backup.End, End: c.Backup.End, Until: until}
	if len(c.Stretches) > 0 {
		last := c.Stretches[len(c.Stretches)-1]
		recovery.End = wire.Tip{Epoch: last.Epoch, Position: last.To}
		recovery.History = slices.DeleteFunc(slices.Clone(c.Head.History), func(end wire.Tip) bool { return end.Epoch >= last.Epoch })
	}
	recovery.Load = func(load func(io.Reader) error) error { return c.Load(ctx, c.Backup, r.keys, &r.loaded, load) }
	recovery.Log = func(yield func(engine.Stretch, error) bool) {
		for loaded, err := range c.Replay(ctx, c.Stretches, r.keys) {
			if r.replayed.Add(1); !yield(engine.Stretch{From: loaded.From, To: loaded.To, Body: loaded.Body}, err) {
				return
			}
		}
	}
	return recovery
}

func (r *restoration) progress() string {
	if replayed := r.replayed.Load(); replayed > 0 {
		return fmt.Sprintf("has replayed %d%% of the log after backup %s", 100*replayed/int64(len(r.choice.Stretches)), r.choice.Backup.Name)
	}
	return fmt.Sprintf("has loaded %d%% of backup %s", 100*r.loaded.Load()/max(r.choice.Backup.Size, 1), r.choice.Backup.Name)
}
