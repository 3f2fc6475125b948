package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ballast-db/ballast/internal/backup/s3"
	"github.com/ballast-db/ballast/internal/wire"
)

// ErrNotYet is the answer for a moment that the log of a running Cluster is about to reach.
var ErrNotYet = errors.New("the archived log has yet to reach that moment")

// Refusal says why what is asked for is not in the store.
type Refusal struct {
	// Field is the part of a Cluster's restore to change, or "version".
	Field   string
	Message string
}

func (r *Refusal) Error() string { return r.Message }

func refuse(field, format string, args ...any) error {
	return &Refusal{Field: field, Message: fmt.Sprintf(format, args...)}
}

// Choice is a backup, and the log to replay on it.
type Choice struct {
	*History
	Backup    Backup
	Head      Head
	Stretches []Stretch
}

// Choose finds what a restore needs, and that none of the log is missing.
func Choose(ctx context.Context, bucket *s3.Bucket, order wire.Restore, now time.Time) (Choice, error) {
	if order.Time.After(now) {
		return Choice{}, refuse("time", "that is in the future: it is now %s", showTime(now))
	}
	found, err := findLife(ctx, bucket, order)
	if err != nil {
		return Choice{}, err
	}
	var choice Choice
	if order.Backup != "" {
		choice.Backup, _ = found.named(order.Backup)
	} else if choice, err = found.choose(ctx, order, now); err != nil && !errors.Is(err, ErrNotYet) {
		return Choice{}, err
	}
	choice.History = found.History
	return choice, cmp.Or(checkEngine(choice.Backup, order.Engine), err)
}

func checkEngine(backup Backup, engine wire.Engine) error {
	switch {
	case backup.Definition != engine.Definition:
		return refuse("cluster", "the backup is of %s, and this Cluster is %s", backup.Definition, engine.Definition)
	case backup.Major != engine.Major:
		return refuse("version", "the backup is of version %s, and this Cluster has %s; set the version to %q", backup.Version, engine.Version, backup.Major)
	}
	return nil
}

// life is one that has a backup.
type life struct {
	*History
	backups []Backup
}

func (l life) named(name string) (Backup, bool) {
	for _, backup := range slices.Backward(l.backups) {
		if backup.Name == name || backup.ID == name {
			return backup, true
		}
	}
	return Backup{}, false
}

// findLife takes the newest that has the backup, or that had begun by the time.
func findLife(ctx context.Context, bucket *s3.Bucket, order wire.Restore) (life, error) {
	lives, err := Lives(ctx, bucket, order.From.Namespace, order.From.Cluster)
	if err != nil {
		return life{}, err
	}
	var passed life
	for _, id := range slices.Backward(lives) {
		if id.ID == order.Into || order.From.ID != "" && id.ID != order.From.ID {
			continue
		}
		found, err := readLife(ctx, bucket, id, order)
		if err != nil {
			return life{}, err
		}
		if len(found.backups) == 0 {
			continue
		}
		_, hasNamed := found.named(order.Backup)
		if passed = found; hasNamed || order.Backup == "" && (order.Time.IsZero() || id.ID < wire.LifeID(order.Time.Add(time.Second), "")) {
			return found, nil
		}
	}
	whose := fmt.Sprintf("Cluster %s of namespace %s", order.From.Cluster, order.From.Namespace)
	switch {
	case passed.History != nil && order.Backup == "":
		return passed, nil // Its window says more than that there is none.
	case passed.History != nil:
		return life{}, refuse("backup", "%s has no backup of that name in %s; one that it has is %s", whose, bucket.URL(""), passed.backups[len(passed.backups)-1].Name)
	case order.From.ID != "" && len(lives) > 0:
		return life{}, refuse("life", "that life of %s has no backup in %s; its latest life is %s", whose, bucket.URL(""), lives[len(lives)-1].ID)
	default:
		return life{}, refuse("cluster", "%s has no backup in %s; if it was in another namespace, name that too", whose, bucket.URL(""))
	}
}

// readLife fails where a backup that cannot be read may be the one that is wanted, as an older one must not pass for it.
func readLife(ctx context.Context, bucket *s3.Bucket, id Life, order wire.Restore) (life, error) {
	history, err := Open(bucket, id)
	if err != nil {
		return life{}, err
	}
	catalog, err := history.Catalog(ctx)
	for _, folder := range slices.Sorted(maps.Keys(catalog.Unreadable)) {
		isLast := !slices.ContainsFunc(catalog.Backups, func(b Backup) bool { return b.ID > folder })
		if order.Backup == "" && isLast && (order.Time.IsZero() || len(catalog.Backups) == 0) || order.Backup == folder || order.Backup != "" && strings.Contains(folder, "_"+order.Backup+"_") {
			return life{}, catalog.Unreadable[folder]
		}
	}
	return life{history, catalog.Backups}, err
}

func (l life) choose(ctx context.Context, order wire.Restore, now time.Time) (choice Choice, err error) {
	good := Good(l.backups)
	if len(good) == 0 {
		return choice, refuse("backup", "every backup has failed its drill; name one, such as %s, to try it all the same", l.backups[len(l.backups)-1].Name)
	}
	head, err := l.Head(ctx)
	if err != nil {
		return choice, err
	}
	newest, until := good[len(good)-1], order.Time
	if until.IsZero() && !head.isKeptUp(now) && (newest.End.Epoch > head.Epoch || head.Epoch == 0 || head.leadsThrough(newest.End) && newest.End.Position >= head.Position) {
		return Choice{Backup: newest}, nil
	}
	bases := slices.DeleteFunc(good, func(b Backup) bool { return !head.leadsThrough(b.End) || !until.IsZero() && b.Ended.After(until) })
	if len(bases) == 0 || until.After(head.Until) && !head.isKeptUp(now) {
		return choice, refuse("time", "that moment cannot be restored; %s", l.window(head))
	}
	choice = Choice{Backup: bases[len(bases)-1], Head: head}
	if cmp.Or(until, order.Asked).After(head.Until) && head.isKeptUp(now) {
		return choice, ErrNotYet
	}
	stretches, err := l.stretchesAfter(ctx, choice.Backup.End.Position)
	if err != nil {
		return choice, err
	}
	if choice.Stretches, err = head.chain(stretches, choice.Backup.End.Position, until); err != nil {
		reach := choice.Backup.Ended
		for _, s := range choice.Stretches {
			reach = slices.MaxFunc([]time.Time{reach, s.Until}, time.Time.Compare)
		}
		return choice, refuse("time", "%v: after backup %s, a part of it is missing from %s; name that backup, or a time from %s to %s",
			err, choice.Backup.Name, l.bucket.URL(l.log), showTime(choice.Backup.Ended), showTime(reach))
	}
	return choice, nil
}

func (l life) window(head Head) string {
	newest := l.backups[len(l.backups)-1]
	if bases := head.Bases(l.backups); len(bases) > 0 && !head.Until.Before(bases[0].Ended) {
		return fmt.Sprintf("the window is from %s to %s", showTime(bases[0].Ended), showTime(head.Until))
	}
	return fmt.Sprintf("no log is archived after a backup, so name a backup, such as %s of %s, or leave both out for the latest", newest.Name, showTime(newest.Ended))
}

// showTime is exact, so that what a message gives can be asked for.
func showTime(t time.Time) string { return t.UTC().Format(time.RFC3339Nano) }
