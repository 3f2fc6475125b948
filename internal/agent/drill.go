package agent

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"syscall"
	"time"

	"github.com/ballast-db/ballast/internal/backup"
	"github.com/ballast-db/ballast/internal/backup/s3"
	"github.com/ballast-db/ballast/internal/wire"
)

// drillPatience is how long a restored engine may have a problem before the drill has failed.
const drillPatience = 30 * time.Second

// RunDrill founds a database on the backup that the server names, just as a restored Cluster's first member does,
// and waits until it takes writes. Nothing else can reach it.
func RunDrill(ctx context.Context, job JobConfig, config Config, newDriver DriverFactory) error {
	a, stop, err := startJob(ctx, job)
	if err != nil {
		return err
	}
	defer stop()
	err = a.awaitOrder(ctx)
	order, outcome := a.stores.get(), wire.BackupOutcome{Began: time.Now()}
	if order.Restore == nil {
		return a.conclude(ctx, job, outcome, cmp.Or(err, errors.New("the order is for no drill")))
	}
	config.Restores, config.Engine.Name, config.Engine.PeerDomain = true, wire.DrillName, wire.DrillDomain
	failure := a.drill(ctx, newAgent(config, newDriver), &outcome)
	// A store that does not answer says nothing about the backup.
	if ctx.Err() == nil && s3.ReasonOf(failure) == "" && !errors.Is(failure, syscall.ENOSPC) {
		if err := a.recordDrill(ctx, *order.Restore, outcome, failure); err != nil {
			slog.Warn("The store does not have the result", "cause", err)
		}
	}
	return a.conclude(ctx, job, outcome, failure)
}

func (a *agent) drill(ctx context.Context, member *agent, outcome *wire.BackupOutcome) error {
	defer func() { outcome.Ended = cmp.Or(outcome.Ended, time.Now()) }()
	if err := member.open(ctx); err != nil {
		return err
	}
	if err := member.acceptFound(wire.Found{ID: member.member.record().ID}); err != nil {
		return err
	}
	life, end := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer end()
	running.Go(func() { member.supervise(life) })
	for trouble := (grievance{extra: drillPatience}); ctx.Err() == nil; sleep(ctx, idleInterval/5, nil) {
		member.stores.set(a.stores.get())
		report := member.member.report.get()
		a.showProgress(cmp.Or(report.Progress, "starts the engine"))
		if failure := member.restoreFailure.get(); failure != nil {
			return failure
		}
		if problem := trouble.voice(report.Problem); problem != "" {
			return errors.New(problem)
		}
		if report.State == wire.StatePrimary {
			outcome.Ended = time.Now()
			return nil
		}
	}
	return context.Cause(ctx)
}

func (a *agent) recordDrill(ctx context.Context, order wire.Restore, outcome wire.BackupOutcome, failure error) error {
	ctx, connection, disconnect, err := a.connect(ctx, restoreStore)
	if err != nil {
		return err
	}
	defer disconnect()
	history, err := backup.Open(connection.Bucket, order.From)
	if err != nil {
		return err
	}
	drill := backup.Drill{Began: outcome.Began.UTC(), Ended: outcome.Ended.UTC()}
	if failure != nil {
		drill.Failure = a.secrets.redact(failure.Error())
	}
	return history.RecordDrill(ctx, backup.Backup{ID: order.Backup}, drill)
}
