package backup

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/ballast-db/ballast/internal/backup/s3"
)

// smallCalls is how many manifests are read, or objects deleted, at a time.
const smallCalls = 8

// Backup is one that was finished.
type Backup struct {
	// ID names its folder.
	ID string
	Manifest
	// Drill is nil if there has been none.
	Drill *Drill
}

// Catalog is the folders of a History.
type Catalog struct {
	// Backups are in the order in which they ended.
	Backups []Backup
	// Unfinished are the folders with no manifest: those being written or removed, and those that were cut off.
	Unfinished []string
	// Unreadable has the error for each folder whose manifest is damaged or newer. None of them is ever removed.
	Unreadable map[string]error
}

// Catalog reads every manifest. One bad manifest hides no other backup, but a store that fails gives no catalog.
func (h *History) Catalog(ctx context.Context) (Catalog, error) {
	ids, err := h.bucket.Folders(ctx, h.backups)
	if err != nil {
		return Catalog{}, err
	}
	catalog := Catalog{Unreadable: map[string]error{}}
	var lock sync.Mutex
	readers, ctx := errgroup.WithContext(ctx)
	readers.SetLimit(smallCalls)
	for _, id := range slices.DeleteFunc(ids, func(id string) bool { return !folderName.MatchString(id) }) {
		readers.Go(func() error {
			backup, err := h.describe(ctx, id)
			lock.Lock()
			defer lock.Unlock()
			switch {
			case err == nil:
				catalog.Backups = append(catalog.Backups, backup)
			case s3.ReasonOf(err) == s3.NotFound:
				catalog.Unfinished = append(catalog.Unfinished, id)
			case errors.Is(err, ErrDamaged), errors.Is(err, ErrNewerFormat):
				catalog.Unreadable[id] = err
			default:
				return err
			}
			return nil
		})
	}
	if err := readers.Wait(); err != nil {
		return Catalog{}, err
	}
	slices.Sort(catalog.Unfinished)
	slices.SortFunc(catalog.Backups, byEnd)
	return catalog, nil
}

func (h *History) describe(ctx context.Context, id string) (Backup, error) {
	text, err := h.bucket.Get(ctx, h.key(id, manifestFile), nil)
	if err != nil {
		return Backup{}, err
	}
	backup := Backup{ID: id}
	if backup.Manifest, err = parseManifest(text); err != nil {
		return Backup{}, fmt.Errorf("%s: %w", h.bucket.URL(h.key(id, manifestFile)), err)
	}
	text, err = h.bucket.Get(ctx, h.key(id, drillFile), nil)
	if s3.ReasonOf(err) == s3.NotFound {
		return backup, nil
	} else if err != nil {
		return Backup{}, err
	}
	backup.Drill = &Drill{}
	if len(text) > maxRecord || json.Unmarshal(text, backup.Drill) != nil || backup.Drill.Ended.IsZero() {
		backup.Drill = nil // The backup itself may be sound.
	}
	return backup, nil
}
