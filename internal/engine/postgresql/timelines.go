package postgresql

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ballast-db/ballast/internal/engine/rundir"
	"github.com/ballast-db/ballast/internal/wire"
)

// Each epoch's timeline has the epoch's number. A promotion takes the first number that has no
// history file, and a standby asks its primary for every file up to the primary's own, so the epochs
// that were skipped get a placeholder. It names no parent, so no running standby takes it for its future.
const placeholder = "# This epoch is no part of this server's history.\n"

// timelines is the history files in a pg_wal directory.
type timelines struct{ dir string }

func (s *server) timelines() timelines { return timelines{filepath.Join(s.launch.Dir, walDir)} }

func (t timelines) path(timeline int64) string {
	return filepath.Join(t.dir, fmt.Sprintf("%08X.history", timeline))
}

// read returns where each ancestor of the timeline ends. The first timeline and placeholders have none.
func (t timelines) read(timeline int64) ([]wire.Tip, error) {
	if timeline <= 1 {
		return nil, nil
	}
	content, err := os.ReadFile(t.path(timeline))
	var ends []wire.Tip
	for line := range strings.Lines(string(content)) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		var parent int64
		var high, low wire.Position
		if _, err := fmt.Sscanf(line, "%d %X/%X", &parent, &high, &low); err != nil {
			return nil, fmt.Errorf("the history of timeline %d is damaged: %w", timeline, err)
		}
		ends = append(ends, wire.Tip{Epoch: parent, Position: high<<32 | low})
	}
	return ends, err
}

// publish gives every earlier timeline a file that agrees with the history of this one, and returns
// that history. Every writable start repeats it, so it syncs nothing.
func (t timelines) publish(timeline int64) ([]wire.Tip, error) {
	history, err := t.read(timeline)
	for earlier := int64(2); earlier < timeline && err == nil; earlier++ {
		// A clone comes without the files of its ancestors.
		depth := slices.IndexFunc(history, func(end wire.Tip) bool { return end.Epoch == earlier })
		err = t.write(earlier, history[:max(depth, 0)])
	}
	return history, err
}

// skip makes the next promotion from one timeline begin the other.
func (t timelines) skip(from, to int64) (err error) {
	for skipped := from + 1; skipped < to && err == nil; skipped++ {
		err = t.write(skipped, nil)
	}
	return err
}

func (t timelines) write(timeline int64, history []wire.Tip) error {
	if present, err := t.read(timeline); err == nil && slices.Equal(present, history) {
		return nil
	}
	return rundir.Replace(t.path(timeline), cmp.Or(historyText(history), placeholder))
}

func historyText(history []wire.Tip) (text string) {
	for _, end := range history {
		text += fmt.Sprintf("%d\t%s\tpromotion\n", end.Epoch, lsnText(end.Position))
	}
	return text
}

func parseLSN(text string) (wire.Position, error) {
	var high, low wire.Position
	_, err := fmt.Sscanf(text, "%X/%X", &high, &low)
	return high<<32 | low, err
}

func lsnText(position wire.Position) string {
	return fmt.Sprintf("%X/%X", position>>32, uint32(position))
}

// dropAbove removes the files of later timelines, and reports whether any was more than a placeholder.
func (t timelines) dropAbove(timeline int64) (genuine bool, err error) {
	files, _, err := t.list()
	for _, later := range slices.Backward(files) {
		if later > timeline {
			history, _ := t.read(later)
			genuine = genuine || len(history) > 0
			err = errors.Join(err, os.Remove(t.path(later)))
		}
	}
	return genuine, err
}

// dropUnreached removes the newest files while they are for timelines that hold none of the log. A
// standby aims for the newest, and does not start if its log does not lead there.
func (t timelines) dropUnreached() error {
	files, reached, err := t.list()
	for _, timeline := range slices.Backward(files) {
		if history, readErr := t.read(timeline); readErr != nil || timeline <= reached && len(history) > 0 {
			return errors.Join(err, readErr)
		}
		err = errors.Join(err, os.Remove(t.path(timeline)))
	}
	return err
}

// list returns the timelines that have a history file, in order, and the newest that has a segment.
func (t timelines) list() (files []int64, reached int64, err error) {
	entries, err := os.ReadDir(t.dir)
	for _, entry := range entries {
		name := entry.Name()
		switch timeline, err := strconv.ParseInt(name[:min(8, len(name))], 16, 64); {
		case err != nil || len(name) < 8:
		case name[8:] == ".history":
			files = append(files, timeline)
		case len(name) == 24:
			reached = max(reached, timeline)
		}
	}
	return files, reached, err
}
