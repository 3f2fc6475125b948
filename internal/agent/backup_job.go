package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"time"

	"github.com/ballast-db/ballast/internal/backup"
	"github.com/ballast-db/ballast/internal/backup/s3"
	"github.com/ballast-db/ballast/internal/wire"
)

const (
	// backupAttempts, with the rests between them, outlast a failover.
	backupAttempts = 4
	// stallLimit is how long a member may send nothing. Its checkpoint comes first.
	stallLimit = 15 * time.Minute
	// maxFailure leaves room in a termination message, of which the kubelet keeps 4 KiB.
	maxFailure = 1000
)

var (
	errSourceGone = errors.New("it has stopped serving")
	errStalled    = fmt.Errorf("nothing has been copied for %s", stallLimit)
)

// lasting are the failures of a store that another attempt would meet too.
var lasting = []s3.Reason{s3.WrongCredentials, s3.AccessDenied, s3.NoSuchBucket, s3.WrongRegion, s3.UntrustedCertificate, s3.Unreachable}

// RunBackup takes the backup that the server orders. Its outcome says how that went, and it fails only if it has none.
func RunBackup(ctx context.Context, config JobConfig) error {
	a, stop, err := startJob(ctx, config)
	if err != nil {
		return err
	}
	defer stop()
	err = a.awaitOrder(ctx)
	outcome := wire.BackupOutcome{Began: time.Now()}
	if err != nil {
		return a.conclude(ctx, config, outcome, err)
	}
	for attempt := 0; ; attempt++ {
		if err = a.backUp(ctx, attempt, &outcome); err == nil || ctx.Err() != nil || attempt == backupAttempts-1 || slices.Contains(lasting, s3.ReasonOf(err)) {
			return a.conclude(ctx, config, outcome, err)
		}
		slog.Warn("Will try again", "cause", err)
		a.showProgress("tries again, after this: " + err.Error())
		sleep(ctx, time.Second<<(2*attempt), nil)
	}
}

func (a *agent) awaitOrder(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, stallLimit, fmt.Errorf("no order came in %s: Ballast must be able to reach the Job's pod on port %d", stallLimit, wire.AgentPort))
	defer cancel()
	_, err := a.stores.await(ctx, func(order wire.Stores) bool { return order.Backup != nil || order.Restore != nil })
	return err
}

// conclude leaves no outcome if the pod was told to stop, so that the Job makes another.
func (a *agent) conclude(ctx context.Context, config JobConfig, outcome wire.BackupOutcome, failure error) error {
	if failure != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if failure != nil {
		outcome.Failure, outcome.Ended = fmt.Sprintf("%.*s", maxFailure, a.secrets.redact(failure.Error())), time.Now()
	}
	slog.Info("Is over", "outcome", outcome)
	encoded, _ := json.Marshal(outcome) // It has only text, numbers and times.
	return os.WriteFile(config.OutcomePath, encoded, 0o600)
}

func backupStore(order wire.Stores) *wire.Store {
	if order.Backup == nil {
		return nil
	}
	return &order.Backup.Store
}

func (a *agent) backUp(ctx context.Context, attempt int, outcome *wire.BackupOutcome) error {
	order := a.stores.get().Backup
	if order == nil || len(order.Sources) == 0 {
		return errors.New("no member serves")
	}
	ctx, connection, disconnect, err := a.connect(ctx, backupStore)
	if err != nil {
		return err
	}
	defer disconnect()
	history, err := backup.Open(connection.Bucket, order.Life)
	if err == nil {
		// A store that does not work is found out before any member is troubled.
		_, err = history.Head(ctx)
	}
	if err != nil && !errors.Is(err, backup.ErrDamaged) {
		return err
	}
	source := order.Sources[attempt%len(order.Sources)]
	if attempt == 0 {
		a.showProgress("copies " + source.Name)
	}
	saved, err := a.save(ctx, history, connection.Keys, *order, source)
	if err != nil {
		return err
	}
	outcome.Ended, outcome.Location, outcome.Member, outcome.Size, outcome.StoredSize = saved.Ended, history.Location(saved), source.Name, saved.Size, saved.StoredSize
	if order.Retention > 0 {
		prune(ctx, history, order.Retention, outcome)
	}
	return nil
}

func (a *agent) save(ctx context.Context, history *backup.History, keys backup.Keys, order wire.Backup, source wire.Address) (backup.Backup, error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var copied backup.Progress
	movedAt := time.Now()
	defer every(progressInterval, func() {
		if a.member.report.update(func(r *wire.Report) { r.Copied = copied.Load() }) {
			movedAt = time.Now()
		} else if time.Since(movedAt) > stallLimit {
			fail(errStalled)
		}
	})()
	return history.Save(ctx, backup.Subject{Name: order.Name, Engine: order.Engine}, keys, &copied, func(ctx context.Context, to io.Writer) (wire.Tip, error) {
		// A node that loses power closes no connection.
		ctx, cancel := a.stores.while(ctx, errSourceGone, func(now wire.Stores) bool {
			return now.Backup == nil || len(now.Backup.Sources) == 0 || slices.Contains(now.Backup.Sources, source)
		})
		defer cancel()
		end, err := a.fetchDump(ctx, order, source, to)
		if err != nil && s3.ReasonOf(err) == "" {
			err = fmt.Errorf("copying %s: %w", source.Name, err)
		}
		return end, err
	})
}

// fetchDump has all that was acknowledged before it began, whichever member it is from.
func (a *agent) fetchDump(ctx context.Context, order wire.Backup, source wire.Address, to io.Writer) (wire.Tip, error) {
	client := wire.NewClient(a.secrets.current.get().tls)
	defer client.Close()
	asking, cancel := context.WithTimeout(ctx, ioTimeout)
	defer cancel()
	primary := order.Sources[len(order.Sources)-1]
	after, err := client.Applied(asking, agentAddress(primary.IP))
	if err != nil {
		return wire.Tip{}, fmt.Errorf("asking the primary, %s: %w", primary.Name, err)
	}
	return client.Dump(ctx, agentAddress(source.IP), wire.Dump{To: source.Name, DataID: order.DataID, After: after}, to)
}

// prune cannot fail a backup that has been taken.
func prune(ctx context.Context, history *backup.History, retention time.Duration, outcome *wire.BackupOutcome) {
	const mostSpared = 5
	now := time.Now()
	kept, err := history.Prune(ctx, now, retention)
	if err != nil {
		outcome.Warning = fmt.Sprintf("what has expired could not be removed: %.*s", maxFailure, err)
		return
	}
	outcome.ExpiredBy = now.Add(-retention)
	for _, spared := range kept {
		if spared.Ended.After(outcome.ExpiredBy) {
			break
		}
		if outcome.Spared = append(outcome.Spared, spared.ID); len(outcome.Spared) == mostSpared {
			outcome.ExpiredBy = spared.Ended
			break
		}
	}
}
