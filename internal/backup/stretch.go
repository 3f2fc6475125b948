package backup

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ballast-db/ballast/internal/wire"
)

const (
	// partSize bounds the memory of an archiver. One transaction can be any size.
	partSize = 4 << 20
	// putLimit has a store that hangs show as one that fails.
	putLimit = 45 * time.Second

	// Only a stretch's last part, which is written last, has one of these.
	plainSuffix, encryptedSuffix = ".zst", ".age"
	fineStamp                    = "20060102T150405.000000Z"
)

// Stretch is a part of the log of one epoch.
type Stretch struct {
	Epoch    int64
	From, To wire.Position
	// Until, if known, is a time by which nothing past To was committed.
	Until time.Time

	// name is that of its files, up to the number of the part.
	name        string
	parts       int
	isEncrypted bool
}

// A name begins with the end, so that a listing can skip all that a backup has no need of.
var stretchName = regexp.MustCompile(`^(([0-9a-f]{16})_([0-9a-f]{16})_(\d{1,18})_([0-9TZ.]+)_[a-z2-7]+)\.(\d{6})(\.zst|\.age)?$`)

func parseStretch(file string) (s Stretch, isLast, isOurs bool) {
	match := stretchName.FindStringSubmatch(file)
	if match == nil {
		return s, false, false
	}
	// The pattern admits no number that is too large.
	to, _ := strconv.ParseUint(match[2], 16, 64)
	from, _ := strconv.ParseUint(match[3], 16, 64)
	epoch, _ := strconv.ParseInt(match[4], 10, 64)
	part, _ := strconv.Atoi(match[6])
	until, err := time.Parse(fineStamp, match[5])
	s = Stretch{Epoch: epoch, From: wire.Position(from), To: wire.Position(to), Until: until, name: match[1], parts: part + 1, isEncrypted: match[7] == encryptedSuffix}
	return s, match[7] != "", err == nil && from < to
}

func (h *History) partKey(s Stretch, part int) string {
	key := fmt.Sprintf("%s/%s.%06d", h.log, s.name, part)
	switch {
	case part != s.parts-1:
		return key
	case s.isEncrypted:
		return key + encryptedSuffix
	default:
		return key + plainSuffix
	}
}

// SaveStretch never overwrites another, as two primaries may ship the same part of the log.
func (h *History) SaveStretch(ctx context.Context, s Stretch, keys Keys, body io.Reader) error {
	s.name = fmt.Sprintf("%016x_%016x_%d_%s_%s", s.To, s.From, s.Epoch, s.Until.UTC().Format(fineStamp), strings.ToLower(rand.Text()[:8]))
	s.isEncrypted = len(keys) > 0
	parts := &partWriter{put: func(part int, content []byte) error {
		ctx, cancel := context.WithTimeout(ctx, putLimit)
		defer cancel()
		return h.bucket.Put(ctx, h.partKey(s, part), content)
	}}
	if _, err := encode(parts, keys, forLog, func(plain io.Writer) error { _, err := io.Copy(plain, body); return err }); err != nil {
		return err
	}
	s.parts = parts.count + 1
	return parts.put(parts.count, parts.held.Bytes())
}

// partWriter holds the last part back.
type partWriter struct {
	put   func(part int, content []byte) error
	held  bytes.Buffer
	count int
}

func (w *partWriter) Write(data []byte) (int, error) {
	if w.held.Len() >= partSize {
		if err := w.put(w.count, w.held.Bytes()); err != nil {
			return 0, err
		}
		w.held.Reset()
		w.count++
	}
	return w.held.Write(data)
}

// stretchesAfter lists the whole ones that end past a position, in the order of their ends.
func (h *History) stretchesAfter(ctx context.Context, position wire.Position) (stretches []Stretch, err error) {
	files, err := h.bucket.ObjectsAfter(ctx, h.log, fmt.Sprintf("%016x", position))
	for _, file := range files {
		if s, isLast, isOurs := parseStretch(path.Base(file.Key)); isOurs && isLast && s.To > position {
			stretches = append(stretches, s)
		}
	}
	slices.SortStableFunc(stretches, func(a, b Stretch) int { return cmp.Compare(a.To, b.To) })
	return stretches, err
}

// chain returns the stretches that lead from a position to the head, or to the first that is past a time.
// Each ends with its epoch at the latest.
func (h Head) chain(stretches []Stretch, from wire.Position, until time.Time) (chain []Stretch, err error) {
	for from < h.Position {
		epoch := h.EpochAfter(from)
		for len(stretches) > 0 && stretches[0].To <= from {
			stretches = stretches[1:]
		}
		at := slices.IndexFunc(stretches, func(s Stretch) bool { return s.Epoch == epoch.Epoch && s.From <= from })
		if at < 0 {
			return chain, errGap
		}
		next := stretches[at]
		// A primary that has been deposed does not know what was committed since.
		if next.To >= epoch.Position {
			next.To, next.Until = epoch.Position, time.Time{}
		}
		if chain, from = append(chain, next), next.To; !until.IsZero() && !next.Until.Before(until) {
			break
		}
	}
	return chain, nil
}

var errGap = errors.New("the log has a gap")
