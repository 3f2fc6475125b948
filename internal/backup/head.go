package backup

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ballast-db/ballast/internal/backup/s3"
	"github.com/ballast-db/ballast/internal/wire"
)

// Head says how far the archived log reaches. Each epoch's primary writes its own, and the highest counts,
// so one that has been deposed and does not know it misleads nobody.
type Head struct {
	Format int   `json:"format"`
	Epoch  int64 `json:"epoch"`
	// History has the end of each earlier epoch. What was archived past such an end was never acknowledged, or was given up.
	History []wire.Tip `json:"history,omitempty"`
	// The log is unbroken from Since to Position, which is past all that was committed by Until.
	Since    wire.Position `json:"since"`
	Position wire.Position `json:"position"`
	Until    time.Time     `json:"until,omitzero"`
	// Saved is when this was written. Under a backlog that is long after Until.
	Saved time.Time `json:"saved"`
	// Closed is set by a primary that has shut down.
	Closed bool `json:"closed,omitempty"`
}

// MaxLag is how far behind an archive that works can be.
const MaxLag = time.Minute

const endless = wire.Position(math.MaxUint64)

var headName = regexp.MustCompile(`^\d{20}\.json$`)

// Head is zero if no log has been archived.
func (h *History) Head(ctx context.Context) (head Head, err error) {
	files, err := h.bucket.Objects(ctx, h.heads)
	files = slices.DeleteFunc(files, func(file s3.Object) bool { return !headName.MatchString(path.Base(file.Key)) })
	if err != nil || len(files) == 0 {
		return head, err
	}
	key := slices.MaxFunc(files, func(a, b s3.Object) int { return strings.Compare(a.Key, b.Key) }).Key
	text, err := h.bucket.Get(ctx, key, nil)
	if err != nil {
		return head, err
	}
	switch err := json.Unmarshal(text, &head); {
	case head.Format > Format:
		return Head{}, fmt.Errorf("%s has format %d, and this release reads up to %d: %w", h.bucket.URL(key), head.Format, Format, ErrNewerFormat)
	case err != nil || head.Format < 1 || head.Epoch < 1:
		return Head{}, fmt.Errorf("%w: %s cannot be read; delete it, and the one before it counts", ErrDamaged, h.bucket.URL(key))
	}
	return head, nil
}

// SaveHead comes after the log that it speaks of.
func (h *History) SaveHead(ctx context.Context, head Head) error {
	head.Format = Format
	return put(ctx, h, fmt.Sprintf("%s/%020d.json", h.heads, head.Epoch), head)
}

func (h Head) epochs() []wire.Tip {
	return append(slices.Clip(h.History), wire.Tip{Epoch: h.Epoch, Position: endless})
}

// EpochAfter returns the epoch that goes on from a position, and its end.
func (h Head) EpochAfter(position wire.Position) wire.Tip {
	epochs := h.epochs()
	return epochs[slices.IndexFunc(epochs, func(end wire.Tip) bool { return end.Position > position || end.Position == endless })]
}

// leadsThrough reports whether the log's history has that place.
func (h Head) leadsThrough(tip wire.Tip) bool {
	return slices.ContainsFunc(h.epochs(), func(end wire.Tip) bool { return end.Epoch == tip.Epoch && tip.Position <= end.Position })
}

func (h Head) hasGivenUp(tip wire.Tip) bool { return tip.Epoch < h.Epoch && !h.leadsThrough(tip) }

// Continue returns the Head from which the primary of an epoch goes on. With none before it, the log begins at its end.
func (h Head) Continue(epoch int64, history []wire.Tip, end wire.Position) Head {
	next := Head{Epoch: epoch, History: history, Since: end, Position: end}
	if h.Epoch == 0 {
		return next
	}
	// The two logs are one until they disagree about an epoch.
	var shared wire.Position
	theirs, ours := h.epochs(), next.epochs()
	for i := 0; i < min(len(theirs), len(ours)) && theirs[i].Epoch == ours[i].Epoch; i++ {
		if shared = min(theirs[i].Position, ours[i].Position); theirs[i] != ours[i] {
			break
		}
	}
	next.Position = min(h.Position, shared)
	if next.Since = min(h.Since, next.Position); h.Position <= shared {
		next.Until = h.Until
	}
	return next
}

// isKeptUp reports whether more of the log can be expected within moments.
func (h Head) isKeptUp(now time.Time) bool { return !h.Closed && now.Sub(h.Saved) < MaxLag }

// Bases returns the backups from which the log is unbroken to its head, the oldest first.
func (h Head) Bases(backups []Backup) []Backup {
	return slices.DeleteFunc(Good(backups), func(b Backup) bool { return !h.leadsThrough(b.End) || b.End.Position < h.Since })
}

// Good leaves out the backups that have failed a drill.
func Good(backups []Backup) []Backup {
	return slices.DeleteFunc(slices.Clone(backups), func(b Backup) bool { return !b.isGood() })
}
