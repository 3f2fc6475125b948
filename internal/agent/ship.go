package agent

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/ballast-db/ballast/internal/backup"
	"github.com/ballast-db/ballast/internal/engine"
)

var errBehind = errors.New("the log is written faster than the store takes it")

// ship brings the archive up to the tail. What an earlier primary left unshipped comes first.
func (x *archivist) ship(ctx context.Context, isLast bool) error {
	archiver, can := x.driver.(engine.Archiver)
	end := x.tail.Load()
	if !can || end == nil || end.Epoch != x.epoch {
		return nil
	}
	if err := x.resume(ctx, end); err != nil {
		return err
	}
	head, err := x.catchUp(ctx, archiver, end)
	if err != nil {
		return err
	}
	if head.Until, head.Closed = end.at.UTC().Truncate(time.Microsecond), isLast; head.Until.Equal(x.head.Until) && !isLast {
		return nil // The engine has not been seen since.
	}
	if err := x.save(ctx, head); err != nil || time.Since(end.at) < backup.MaxLag {
		return err
	}
	return errBehind
}

// catchUp saves its progress as it goes, and returns the head to save at the end.
func (x *archivist) catchUp(ctx context.Context, archiver engine.Archiver, end *tail) (backup.Head, error) {
	head := x.head
	for head.Position < end.Position {
		next, err := x.shipOne(ctx, archiver, head, end)
		if errors.Is(err, engine.ErrLogGone) {
			slog.Warn("The archive has a gap, and only a later backup restores to a moment after it", "from", head.Position, "to", end.Position)
			next.Since, next.Position = end.Position, end.Position
		} else if err != nil {
			if head.Position > x.head.Position {
				err = errors.Join(err, x.save(ctx, head))
			}
			return head, err
		}
		if head = next; time.Since(x.saved) > archiveInterval && head.Position < end.Position {
			if err := x.save(ctx, head); err != nil {
				return head, err
			}
			if time.Since(end.at) > backup.MaxLag {
				x.show(errBehind)
			}
		}
	}
	return head, nil
}

func (x *archivist) resume(ctx context.Context, end *tail) error {
	if x.head.Epoch != 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, lookLimit)
	defer cancel()
	stored, err := x.history.Head(ctx)
	if err != nil {
		return err
	}
	if stored.Epoch > x.epoch {
		return errDeposed
	}
	x.head, x.saved = stored.Continue(x.epoch, end.history, end.Position), time.Now()
	return nil
}

func (x *archivist) shipOne(ctx context.Context, archiver engine.Archiver, head backup.Head, end *tail) (backup.Head, error) {
	epoch := head.EpochAfter(head.Position)
	body, to, err := archiver.OpenLog(x.volume.dataDir(), x.epoch, head.Position, min(epoch.Position, end.Position))
	if err != nil {
		return head, err
	}
	defer body.Close()
	stretch := backup.Stretch{Epoch: epoch.Epoch, From: head.Position, To: to}
	if to == end.Position {
		stretch.Until = end.at
	}
	if err := x.history.SaveStretch(ctx, stretch, x.keys, body); err != nil {
		return head, err
	}
	head.Position = to
	return head, nil
}

func (x *archivist) save(ctx context.Context, head backup.Head) error {
	ctx, cancel := context.WithTimeout(ctx, lookLimit)
	defer cancel()
	head.Saved = time.Now().UTC()
	err := x.history.SaveHead(ctx, head)
	if err == nil {
		x.head, x.saved = head, time.Now()
		x.archived.Store(uint64(head.Position))
	}
	return err
}
