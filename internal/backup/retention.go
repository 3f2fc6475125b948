package backup

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ballast-db/ballast/internal/backup/s3"
	"github.com/ballast-db/ballast/internal/wire"
)

// abandonedAfter is how long an unfinished backup has gone without a write when it is removed.
const abandonedAfter = 24 * time.Hour

func byEnd(a, b Backup) int { return cmp.Or(a.Ended.Compare(b.Ended), cmp.Compare(a.ID, b.ID)) }

func (b Backup) isGood() bool   { return b.Drill == nil || b.Drill.Failure == "" }
func (b Backup) isProven() bool { return b.Drill != nil && b.isGood() }

// Expired returns the backups that are not needed to restore to any moment since a time. However old they are,
// it spares the last good one before that time, from which the log is replayed, the last that passed a drill, and the last of all.
func Expired(backups []Backup, since time.Time) (expired []Backup) {
	var hasBase, hasProven bool
	for age, backup := range slices.SortedFunc(slices.Values(backups), func(a, b Backup) int { return byEnd(b, a) }) {
		isOld := !backup.Ended.After(since)
		isBase, isLastProven := isOld && backup.isGood() && !hasBase, backup.isProven() && !hasProven
		hasBase, hasProven = hasBase || isBase, hasProven || isLastProven
		if isOld && !isBase && !isLastProven && age > 0 {
			expired = append(expired, backup)
		}
	}
	slices.Reverse(expired)
	return expired
}

// Prune removes the backups that have expired, the log that only they needed, and what abandoned ones left.
// It returns the backups that stay. It can be cut off and run again.
func (h *History) Prune(ctx context.Context, now time.Time, retention time.Duration) (kept []Backup, err error) {
	catalog, err := h.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	head, err := h.Head(ctx)
	if err != nil {
		return nil, err
	}
	// A backup of writes that a forced failover gave up is no base for the log, so it takes no other's place.
	var onLine, offLine []Backup
	for _, backup := range catalog.Backups {
		if head.hasGivenUp(backup.End) {
			offLine = append(offLine, backup)
		} else {
			onLine = append(onLine, backup)
		}
	}
	since := now.Add(-retention)
	expired := Expired(onLine, since)
	for _, backup := range offLine {
		if !backup.Ended.After(since) && slices.ContainsFunc(onLine, func(later Backup) bool { return later.isGood() && byEnd(later, backup) > 0 }) {
			expired = append(expired, backup)
		}
	}
	kept = catalog.Backups
	for _, backup := range expired {
		if err := h.Remove(ctx, backup); err != nil {
			return nil, err
		}
		kept = slices.DeleteFunc(kept, func(other Backup) bool { return other.ID == backup.ID })
	}
	// Nobody knows how much of the log an unreadable backup needs.
	if len(kept) > 0 && len(catalog.Unreadable) == 0 {
		err = h.pruneLog(ctx, slices.MinFunc(kept, func(a, b Backup) int { return cmp.Compare(a.End.Position, b.End.Position) }).End.Position)
	}
	return kept, errors.Join(err, h.removeAbandoned(ctx, catalog, now))
}

func (h *History) pruneLog(ctx context.Context, needed wire.Position) error {
	files, err := h.bucket.Objects(ctx, h.log)
	if err != nil {
		return err
	}
	return h.deleteAll(ctx, slices.DeleteFunc(files, func(file s3.Object) bool {
		stretch, _, isOurs := parseStretch(path.Base(file.Key))
		return !isOurs || stretch.To > needed
	}))
}

func (h *History) removeAbandoned(ctx context.Context, catalog Catalog, now time.Time) error {
	for _, id := range catalog.Unfinished {
		files, err := h.bucket.Objects(ctx, h.backups+"/"+id)
		if err == nil && !slices.ContainsFunc(files, func(file s3.Object) bool { return now.Sub(file.Modified) < abandonedAfter }) {
			err = h.deleteAll(ctx, files)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Remove deletes a backup, whatever its age.
func (h *History) Remove(ctx context.Context, backup Backup) error {
	id, err := join(backup.ID)
	if err != nil {
		return err
	}
	if err := h.bucket.Delete(ctx, h.key(id, manifestFile)); err != nil {
		return err
	}
	files, err := h.bucket.Objects(ctx, h.backups+"/"+id)
	if err != nil {
		return err
	}
	return h.deleteAll(ctx, files)
}

func (h *History) deleteAll(ctx context.Context, files []s3.Object) error {
	deletions, ctx := errgroup.WithContext(ctx)
	deletions.SetLimit(smallCalls)
	for _, file := range files {
		deletions.Go(func() error { return h.bucket.Delete(ctx, file.Key) })
	}
	return deletions.Wait()
}
