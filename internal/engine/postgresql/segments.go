package postgresql

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/wire"
)

const (
	walDir = "pg_wal"
	// segmentSize is initdb's default, and so that of every database that Ballast has made.
	segmentSize = 16 << 20
	pageSize    = 8 << 10
)

// segment is the number of a file of the log.
type segment uint64

const segmentsInHalf = 1 << 32 / segmentSize

func segmentAt(position wire.Position) segment { return segment(position / segmentSize) }

func (s segment) start() wire.Position { return wire.Position(s) * segmentSize }

func parseSegment(name string) (s segment, ok bool) {
	if len(name) != 24 {
		return 0, false
	}
	// It has the timeline, the high half of its position, and its number within that half.
	n, err := strconv.ParseUint(name[8:], 16, 64)
	return segment(n>>32*segmentsInHalf + n&0xffffffff), err == nil
}

// file names the segment as it is in the history of a timeline. One that has a fork is whole under the later timeline.
func (s segment) file(timeline int64, history []wire.Tip) string {
	for _, end := range slices.Backward(history) {
		if segmentAt(end.Position) > s {
			timeline = end.Epoch
		}
	}
	return fmt.Sprintf("%08X%08X%08X", timeline, s/segmentsInHalf, s%segmentsInHalf)
}

// OpenLog implements engine.Archiver. It reads what is flushed of a segment that is still being written,
// so no commit waits for one to fill, and an idle server makes no log.
func (*Driver) OpenLog(dir string, epoch int64, from, to wire.Position) (io.ReadCloser, wire.Position, error) {
	history, err := timelines{filepath.Join(dir, walDir)}.read(epoch)
	if err != nil {
		return nil, 0, err
	}
	s := segmentAt(from)
	to = min(to, (s + 1).start())
	part, err := openSegment(filepath.Join(dir, walDir, s.file(epoch, history)), int64(from-s.start()), int64(to-from))
	return part, to, err
}

// segmentPart fails at its end if the server has taken the file for another segment meanwhile.
type segmentPart struct {
	part *io.SectionReader
	file *os.File
}

func openSegment(path string, offset, length int64) (io.ReadCloser, error) {
	file, err := os.Open(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil, engine.ErrLogGone
	} else if err != nil {
		return nil, err
	}
	return segmentPart{io.NewSectionReader(file, offset, length), file}, nil
}

func (p segmentPart) Read(into []byte) (int, error) {
	n, err := p.part.Read(into)
	if err == io.EOF {
		if _, gone := os.Stat(p.file.Name()); errors.Is(gone, os.ErrNotExist) {
			return n, engine.ErrLogGone
		}
	}
	return n, err
}

func (p segmentPart) Close() error { return p.file.Close() }
