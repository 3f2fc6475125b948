package agent

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/ballast-db/ballast/internal/backup"
	"github.com/ballast-db/ballast/internal/backup/s3"
	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/wire"
)

const (
	archiveInterval = 10 * time.Second
	// surveyInterval is how often the backups are listed when none has ended, in case one has been removed by hand.
	surveyInterval = time.Hour
	// lookLimit has a store that hangs show as one that fails.
	lookLimit = 45 * time.Second
	// farewellLimit is how long a primary that shuts down goes on shipping. Its pod has a minute in all.
	farewellLimit = 25 * time.Second
	// A store that has not answered at all within greetingLimit holds up no deletion of a namespace.
	greetingLimit = 8 * time.Second
)

var errDeposed = errors.New("the store has the log of a later epoch")

// archivist is a primary's dealings with one store in one epoch.
type archivist struct {
	*agent
	epoch   int64
	history *backup.History
	keys    backup.Keys
	// head is zero until the store's has been read. saved is when it was last written.
	head  backup.Head
	saved time.Time
	// backups are as of surveyed, and of the order that had surveyedFor.
	backups     []backup.Backup
	surveyed    time.Time
	surveyedFor string
}

// keepArchive lasts as long as the agent.
func (a *agent) keepArchive(ctx context.Context) {
	for ctx.Err() == nil {
		order, ordered := a.stores.watch()
		report, reported := a.member.report.watch()
		if order.Archive != nil && report.State == wire.StatePrimary {
			a.archive(ctx, report.Record, order.Archive.Life)
			continue
		}
		if order.Archive == nil {
			a.archived.Store(0)
		}
		a.member.report.update(func(r *wire.Report) { r.Archive = nil })
		select {
		case <-ctx.Done():
		case <-ordered:
		case <-reported:
		}
	}
}

func archiveStore(order wire.Stores) *wire.Store {
	if order.Archive == nil {
		return nil
	}
	return &order.Archive.Store
}

func (a *agent) newArchivist(connection *backup.Connection, life wire.Life, epoch int64) (*archivist, error) {
	history, err := backup.Open(connection.Bucket, life)
	return &archivist{agent: a, epoch: epoch, history: history, keys: connection.Keys}, err
}

// archive returns when the term or the store is another.
func (a *agent) archive(ctx context.Context, term wire.Record, life wire.Life) {
	ctx, cancel := a.member.report.while(ctx, errTermOver, func(r wire.Report) bool { return sameTerm(r.Record, term) })
	defer cancel()
	_, ordered := a.stores.watch()
	x := &archivist{agent: a}
	connected, connection, disconnect, err := a.connect(ctx, archiveStore)
	if err == nil {
		defer disconnect()
		x, err = a.newArchivist(connection, life, term.Epoch)
	}
	if err != nil {
		x.show(err)
		sleep(ctx, archiveInterval, ordered)
		return
	}
	for connected.Err() == nil {
		order, ordered := a.stores.watch()
		if order.Archive == nil || order.Archive.Life != life {
			return
		}
		// An order without keys is how the server says that the store is no longer this Cluster's to use.
		if problem := order.Archive.Store.Problem; problem != "" {
			err = errors.New(problem)
		} else {
			err = cmp.Or(x.ship(connected, false), x.survey(connected, order.Archive.Backups))
		}
		if connected.Err() == nil {
			x.show(err)
		}
		sleep(connected, archiveInterval, ordered)
	}
}

// closeArchive ships the last of the log of a primary whose engine has stopped.
func (a *agent) closeArchive(ctx context.Context) error {
	last, order := a.tail.Load(), a.lastArchive.Load()
	if last == nil || order == nil || time.Since(last.at) > handoverLimit {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, farewellLimit)
	defer cancel()
	connection, err := backup.Connect(order.Store)
	if err != nil {
		return err
	}
	x, err := a.newArchivist(connection, order.Life, last.Epoch)
	if err != nil {
		return err
	}
	greeting, cancel := context.WithTimeout(ctx, greetingLimit)
	defer cancel()
	if err := x.resume(greeting, last); err != nil {
		return err
	}
	return x.ship(ctx, true)
}

func (x *archivist) survey(ctx context.Context, token string) error {
	if token == x.surveyedFor && time.Since(x.surveyed) < surveyInterval {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, lookLimit)
	defer cancel()
	catalog, err := x.history.Catalog(ctx)
	if err == nil {
		x.backups, x.surveyed, x.surveyedFor = catalog.Backups, time.Now(), token
	}
	return err
}

// show reports nothing that changes while all is well, or while one thing stays wrong.
func (x *archivist) show(err error) {
	state, good := &wire.ArchiveState{Backups: x.surveyedFor}, backup.Good(x.backups)
	if len(good) > 0 {
		state.Last = good[len(good)-1].Ended
	}
	if _, state.HasLog = x.driver.(engine.Archiver); state.HasLog {
		good = x.head.Bases(x.backups)
	}
	if len(good) > 0 {
		state.From = good[0].Ended
	}
	if err != nil {
		state.Reason, state.Problem = string(s3.ReasonOf(err)), s3.Steady(err)
		if !errors.Is(err, errBehind) {
			state.Until = x.head.Until
		}
	}
	if x.member.report.update(func(r *wire.Report) { r.Archive = state }) && err != nil {
		slog.Warn("Cannot keep the archive up", "cause", err)
	}
}
