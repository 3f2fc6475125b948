package mysql

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/wire"
)

// stretchSize is where a stretch ends, with the transaction that passes it.
const stretchSize = 16 << 20

// logCursor is a place between two transactions of a file.
type logCursor struct {
	path     string
	offset   int64
	position wire.Position
}

// logFile is an open file of the binary log.
type logFile struct {
	*os.File
	// head is all before its first transaction. With any of those after it, it makes a binary log.
	head []byte
	logCursor
}

// OpenLog implements engine.Archiver. A stretch is a binary log that has just those transactions.
func (d *Driver) OpenLog(dir string, _ int64, from, to wire.Position) (io.ReadCloser, wire.Position, error) {
	file, err := d.findLog(dir, from)
	if err != nil {
		return nil, 0, err
	}
	// It saves reading the file from its start each time.
	if last := d.cursor.Load(); last != nil && last.path == file.path && last.position <= from {
		file.logCursor = *last
	}
	err = file.advance(from, math.MaxInt64)
	start := file.logCursor
	if err == nil {
		err = file.advance(to, start.offset+stretchSize)
	}
	if err == nil && (start.position != from || file.position == from) {
		err = fmt.Errorf("%s ends before transaction %d", filepath.Base(file.path), from+1)
	}
	if err != nil {
		return nil, 0, errors.Join(err, file.Close())
	}
	d.cursor.Store(new(file.logCursor))
	return struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(file.head), io.NewSectionReader(file, start.offset, file.offset-start.offset)), file}, file.position, nil
}

// findLog opens the last file that begins at or before a position.
func (d *Driver) findLog(dir string, position wire.Position) (*logFile, error) {
	index, err := os.ReadFile(filepath.Join(dir, "binlog.index"))
	purged := d.purged.Load()
	if err != nil || purged == nil {
		return nil, cmp.Or(err, engine.ErrStarting)
	}
	for _, name := range slices.Backward(strings.Fields(string(index))) {
		file, err := openLogFile(filepath.Join(dir, filepath.Base(name)), *purged)
		switch {
		case errors.Is(err, os.ErrNotExist):
			return nil, engine.ErrLogGone
		case err != nil:
			return nil, fmt.Errorf("reading %s: %w", filepath.Base(name), err)
		case file.position <= position:
			return file, nil
		}
		file.Close()
	}
	return nil, engine.ErrLogGone
}

// openLogFile needs the GTIDs that were purged at any time, as a file does not count those that came with a clone.
func openLogFile(path string, purged gtids) (_ *logFile, err error) {
	opened, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	format, previous, err := readHead(bufio.NewReader(opened))
	var before gtids
	if err == nil {
		before, err = parsePrevious(previous[eventHeaderSize:])
	}
	if err != nil {
		return nil, errors.Join(err, opened.Close())
	}
	head := slices.Concat([]byte(binlogMagic), format, previous)
	return &logFile{File: opened, head: head, logCursor: logCursor{path, int64(len(head)), before.with(purged).count()}}, nil
}

// readHead returns the two events with which a binary log begins.
func readHead(from *bufio.Reader) (format, previous []byte, err error) {
	magic := make([]byte, len(binlogMagic))
	if _, err := io.ReadFull(from, magic); err != nil || string(magic) != binlogMagic {
		return nil, nil, cmp.Or(err, errBadEvent)
	}
	if format, err = readEvent(from, formatEvent); err == nil {
		previous, err = readEvent(from, previousEvent)
	}
	return format, previous, err
}

func readEvent(from *bufio.Reader, kind byte) ([]byte, error) {
	e, err := peekEvent(from)
	if err != nil || e.kind != kind || e.size > maxPreviousSize {
		return nil, cmp.Or(err, errBadEvent)
	}
	content := make([]byte, e.size)
	_, err = io.ReadFull(from, content)
	return content, err
}

// advance passes whole transactions, until it reaches a position or an offset, or the file ends.
func (f *logFile) advance(to wire.Position, limit int64) error {
	info, err := f.Stat()
	if err != nil {
		return err
	}
	reader := bufio.NewReader(io.NewSectionReader(f, f.offset, info.Size()-f.offset))
	for f.position < to && f.offset < limit {
		first, err := peekEvent(reader)
		if errors.Is(err, io.EOF) || err == nil && (!first.beginsTransaction() || f.offset+first.length > info.Size()) {
			return nil
		} else if err != nil {
			return err
		}
		length, err := copyTransaction(io.Discard, reader)
		if err != nil {
			return err
		}
		f.offset, f.position = f.offset+length, f.position+1
	}
	return nil
}

// copyTransaction copies the event that comes next, and those that belong with it.
func copyTransaction(to io.Writer, from *bufio.Reader) (length int64, err error) {
	for {
		e, err := peekEvent(from)
		if length > 0 && (errors.Is(err, io.EOF) || err == nil && e.isBetween()) {
			return length, nil
		} else if err != nil {
			return length, err
		}
		if _, err := io.CopyN(to, from, e.size); errors.Is(err, io.EOF) {
			return length, errBadEvent
		} else if err != nil {
			return length, err
		}
		length += e.size
	}
}
