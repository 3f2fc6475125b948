package postgresql

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/wire"
)

// gatherInterval is how often a dump takes in the segments that have been filled since.
const gatherInterval = 2 * time.Second

const appliedQuery = `SELECT (CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn() ELSE pg_current_wal_flush_lsn() END - '0/0')::bigint`

// consistentQuery is past every page that has been written. On a standby those can be one record ahead of the replay.
const consistentQuery = `SELECT greatest((` + appliedQuery + `), ((pg_control_recovery()).min_recovery_end_lsn - '0/0')::bigint)`

// Applied implements engine.Dumper.
func (d *Driver) Applied(ctx context.Context, _ engine.Setup) (applied wire.Position, err error) {
	conn, err := d.connect(ctx, "local")
	if err != nil {
		return 0, err
	}
	defer hangUp(conn)
	err = conn.QueryRow(ctx, appliedQuery).Scan(&applied)
	return applied, err
}

// Dump implements engine.Dumper. It writes a base backup, with the log that it needs put in between the files.
// The server would send that only at the end, by when a busy one has dropped the first of it.
func (d *Driver) Dump(ctx context.Context, setup engine.Setup, epoch int64, to io.Writer) (wire.Position, error) {
	conn, err := d.connect(ctx, "local")
	if err != nil {
		return 0, err
	}
	defer hangUp(conn)
	out := &dump{Writer: tar.NewWriter(to), conn: conn, dir: setup.Dir, epoch: epoch, buffer: make([]byte, wire.DumpBuffer)}
	if out.history, err = (timelines{filepath.Join(setup.Dir, walDir)}).read(epoch); err != nil {
		return 0, err
	}
	files, stop, err := d.startBaseBackup(ctx)
	if err != nil {
		return 0, err
	}
	defer stop()
	if err := out.copyFiles(ctx, files); err != nil {
		return 0, err
	}
	return out.finish(ctx)
}

type dump struct {
	*tar.Writer
	conn    *pgx.Conn
	dir     string
	epoch   int64
	history []wire.Tip
	buffer  []byte
	// next is the first segment that it needs and lacks.
	next segment
}

func (d *dump) copyFiles(ctx context.Context, from *baseBackup) error {
	for files, gathered := tar.NewReader(from), (time.Time{}); ; {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			_, err = io.Copy(io.Discard, from) // The server's verdict comes last.
			return err
		} else if err != nil {
			return err
		}
		if header.Name != standbySignal {
			err = d.add(header, files)
		}
		if d.next = max(d.next, segmentAt(from.start)); err == nil && time.Since(gathered) > gatherInterval {
			_, err = d.gather(ctx)
			gathered = time.Now()
		}
		if err != nil {
			return err
		}
	}
}

func (d *dump) add(header *tar.Header, content io.Reader) error {
	if err := d.WriteHeader(header); err != nil {
		return err
	}
	_, err := io.CopyBuffer(d.Writer, struct{ io.Reader }{content}, d.buffer)
	return err
}

// gather adds the segments that are full, and returns where the log ends.
func (d *dump) gather(ctx context.Context) (end wire.Position, err error) {
	if err := d.conn.QueryRow(ctx, consistentQuery).Scan(&end); err != nil {
		return 0, err
	}
	for ; d.next < segmentAt(end) && err == nil; d.next++ {
		err = d.addSegment(d.next, segmentSize)
	}
	return end, err
}

// addSegment leaves out what is past the length, which may never be acknowledged.
func (d *dump) addSegment(s segment, length int64) error {
	name := path.Join(walDir, s.file(d.epoch, d.history))
	part, err := openSegment(filepath.Join(d.dir, name), 0, length)
	if err == nil {
		defer part.Close()
		err = d.add(&tar.Header{Name: name, Mode: 0o600, Size: segmentSize, ModTime: time.Now()}, io.MultiReader(part, io.LimitReader(zeros{}, segmentSize-length)))
	}
	if errors.Is(err, engine.ErrLogGone) {
		return fmt.Errorf("the member dropped %s before the backup had it: raise wal_keep_size", name)
	}
	return err
}

func (d *dump) finish(ctx context.Context) (wire.Position, error) {
	if d.next == 0 {
		return 0, errors.New("the server sent no backup")
	}
	end, err := d.gather(ctx)
	if length := int64(end - d.next.start()); err == nil && length > 0 {
		err = d.addSegment(d.next, length)
	}
	if text := historyText(d.history); err == nil && text != "" {
		err = d.add(&tar.Header{Name: timelines{walDir}.path(d.epoch), Mode: 0o600, Size: int64(len(text)), ModTime: time.Now()}, strings.NewReader(text))
	}
	if err != nil {
		return 0, err
	}
	return end, d.Close()
}

type zeros struct{}

func (zeros) Read(into []byte) (int, error) {
	clear(into)
	return len(into), nil
}
