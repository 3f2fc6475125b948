package backup

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/ballast-db/ballast/internal/wire"
)

// Format rises when an older Ballast could no longer restore a backup.
const Format = 1

// maxRecord bounds a manifest or a drill, of which a catalog holds many.
const maxRecord = 8 << 10

// ErrDamaged is in the error for a file that is missing or is not what was written. Trying again will not help.
var ErrDamaged = errors.New("the backup is damaged")

// ErrNewerFormat is in the error for a backup that a later release wrote.
var ErrNewerFormat = errors.New("use a newer Ballast")

// Subject says what a backup is of.
type Subject struct {
	// Name is the Backup's.
	Name string `json:"name"`
	wire.Engine
}

// Manifest describes a whole backup.
type Manifest struct {
	Format int `json:"format"`
	Subject
	Began time.Time `json:"began"`
	Ended time.Time `json:"ended"`
	// End is the place in the log that the backup has reached, if the engine's log can be archived.
	End wire.Tip `json:"end,omitzero"`
	// Size is of what the engine wrote, and StoredSize of the pieces.
	Size       int64 `json:"size"`
	StoredSize int64 `json:"storedSize"`
	// Sums is the SHA-256 of the file SHA256SUMS, which grows with the data and so is not part of the manifest.
	Sums string `json:"sums"`
	// Recipient is the public half of the key, if the pieces are encrypted.
	Recipient string `json:"recipient,omitempty"`
}

// Drill is the result of restoring a backup and starting the engine on it.
type Drill struct {
	Began time.Time `json:"began"`
	Ended time.Time `json:"ended"`
	// Failure is empty if it passed.
	Failure string `json:"failure,omitempty"`
}

func parseManifest(text []byte) (manifest Manifest, err error) {
	if len(text) > maxRecord {
		return Manifest{}, fmt.Errorf("%w: its manifest has more than %d bytes", ErrDamaged, maxRecord)
	}
	// A newer format may give any other field another type.
	var header struct {
		Format int `json:"format"`
	}
	if json.Unmarshal(text, &header) == nil && header.Format > Format {
		return Manifest{}, fmt.Errorf("the backup has format %d, and this release reads up to %d: %w", header.Format, Format, ErrNewerFormat)
	}
	if err := json.Unmarshal(text, &manifest); err != nil {
		return Manifest{}, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	if manifest.Format < 1 || manifest.Ended.IsZero() || manifest.Sums == "" {
		return Manifest{}, fmt.Errorf("%w: its manifest lacks the format, the time or the checksum", ErrDamaged)
	}
	return manifest, nil
}

func put[Record Manifest | Drill | Head](ctx context.Context, h *History, key string, record Record) error {
	text, err := json.MarshalIndent(record, "", "  ")
	if err != nil {
		return err
	}
	return h.bucket.Put(ctx, key, append(text, '\n'))
}

// RecordDrill replaces the result of any earlier one.
func (h *History) RecordDrill(ctx context.Context, backup Backup, drill Drill) error {
	drill.Failure = fmt.Sprintf("%.1000s", drill.Failure)
	return put(ctx, h, h.key(backup.ID, drillFile), drill)
}
