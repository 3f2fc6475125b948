package postgresql

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/engine/rundir"
	"github.com/ballast-db/ballast/internal/wire"
)

// A recovering server asks for each segment through one named pipe, and is told through another whether it is there.
// So the log is fetched as fast as it is replayed, and need not fit on the volume.
const (
	feedVariable   = "BALLAST_FEED"
	restoreCommand = `echo %f >"$BALLAST_FEED/ask" && read status <"$BALLAST_FEED/answer" && exit $status`
	// recoveryFile is where the server wants a segment.
	recoveryFile = "RECOVERYXLOG"

	// With any other status than these, the server takes the file for one that is not archived.
	fed, absent, failed = 0, 1, 200
)

type feed struct {
	dir         string
	ask, answer *os.File
	// log has the bytes from the start of the next segment on. It has none if nothing follows the backup.
	log     *io.PipeReader
	next    segment
	running sync.WaitGroup
	// The first is from reading the log, and the second from writing it.
	failures [2]error
}

func (d *Driver) feedLog(wal timelines, from engine.Recovery) (_ *feed, err error) {
	f := &feed{dir: wal.dir, next: segmentAt(from.Start.Position)}
	history, err := wal.read(from.Start.Epoch)
	if err != nil {
		return nil, err
	}
	if f.ask, err = namedPipe(d.files.Path("ask")); err != nil {
		return nil, err
	}
	if f.answer, err = namedPipe(d.files.Path("answer")); err != nil {
		return nil, errors.Join(err, f.ask.Close())
	}
	var poured *io.PipeWriter
	f.log, poured = io.Pipe()
	first := filepath.Join(wal.dir, f.next.file(from.Start.Epoch, history))
	f.running.Go(func() {
		err := pour(poured, first, from)
		if poured.CloseWithError(err); !errors.Is(err, io.ErrClosedPipe) {
			f.failures[0] = err
		}
	})
	f.running.Go(f.serve)
	return f, nil
}

// namedPipe opens both ends, so that neither side ever waits for the other to.
func namedPipe(path string) (*os.File, error) {
	if err := errors.Join(rundir.Remove(path), syscall.Mkfifo(path, 0o600)); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_RDWR, 0)
}

// pour writes the part of the first segment that the backup has, and then the rest of the log.
func pour(to io.Writer, first string, from engine.Recovery) error {
	at := from.Start.Position
	if length := int64(at % segmentSize); length > 0 && from.End.Position > at {
		part, err := openSegment(first, 0, length)
		if err != nil {
			return fmt.Errorf("the backup lacks %s: %w", filepath.Base(first), err)
		}
		// The server replaces the file only once it has been given all of this.
		_, err = io.Copy(to, part)
		if part.Close(); err != nil {
			return err
		}
	}
	for stretch, err := range from.Log {
		if err == nil {
			err = pourStretch(to, stretch, at)
		}
		if at = stretch.To; err != nil {
			return err
		}
	}
	return nil
}

func pourStretch(to io.Writer, stretch engine.Stretch, at wire.Position) error {
	_, err := io.CopyN(io.Discard, stretch.Body, int64(at-stretch.From))
	if err == nil {
		_, err = io.CopyN(to, stretch.Body, int64(stretch.To-at))
	}
	if errors.Is(err, io.EOF) {
		return fmt.Errorf("the log is damaged: a file of it ends before %s", lsnText(stretch.To))
	} else if err == nil {
		_, err = io.Copy(io.Discard, stretch.Body)
	}
	return err
}

func (f *feed) serve() {
	for names := bufio.NewScanner(f.ask); names.Scan(); {
		status := absent
		// What it asks for a second time, it has kept.
		if s, ok := parseSegment(names.Text()); ok && s == f.next {
			status = f.fill()
		}
		_, _ = fmt.Fprintln(f.answer, status) // It fails only once it is closed.
	}
}

func (f *feed) fill() (status int) {
	path := filepath.Join(f.dir, recoveryFile)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	var length int64
	if err == nil {
		if length, err = io.CopyN(file, f.log, segmentSize); errors.Is(err, io.EOF) {
			err = nil
		}
		err = errors.Join(err, file.Truncate(segmentSize), file.Close())
	}
	if err == nil && length == 0 {
		status, err = absent, os.Remove(path)
	}
	if f.next++; err != nil {
		if !errors.Is(err, io.ErrClosedPipe) {
			f.failures[1] = err
		}
		return failed
	}
	return status
}

// close returns why the server could not be fed. It can be called again.
func (f *feed) close() error {
	f.ask.Close()
	f.answer.Close()
	f.log.Close()
	f.running.Wait()
	return cmp.Or(f.failures[:]...)
}
