package postgresql

import (
	"archive/tar"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/engine/process"
	"github.com/ballast-db/ballast/internal/engine/rundir"
	"github.com/ballast-db/ballast/internal/wire"
)

// noLaterCommit is how a server fails that was to stop at a time, and whose log has no commit after it.
const noLaterCommit = "recovery ended before configured recovery target was reached"

// Restore implements engine.Dumper. It leaves the data on a timeline past all of the backup's.
func (d *Driver) Restore(ctx context.Context, setup engine.Setup, from engine.Recovery) error {
	if err := from.Load(func(dump io.Reader) error { return unpack(setup.Dir, tar.NewReader(dump)) }); err != nil {
		return err
	}
	if err := d.Check(ctx, setup.Dir); err != nil {
		return err
	}
	log := timelines{filepath.Join(setup.Dir, walDir)}
	feed, err := d.feedLog(log, from)
	if err != nil {
		return err
	}
	defer feed.close()
	if from.End.Epoch > from.Start.Epoch {
		if err := log.write(from.End.Epoch, from.History); err != nil {
			return err
		}
	}
	until := from.Until
	if err = d.recover(ctx, setup, from.End.Epoch, until); err != nil && strings.Contains(err.Error(), noLaterCommit) {
		until = time.Time{} // The log is known to reach past that time, so all of it is wanted.
		err = d.recover(ctx, setup, from.End.Epoch, until)
	}
	if failure := feed.close(); failure != nil || err != nil || !until.IsZero() {
		return cmp.Or(failure, err)
	}
	return d.checkReplayed(ctx, setup.Dir, from.End.Position)
}

// checkReplayed is needed because PostgreSQL takes any record that it cannot read for the end of the log.
func (d *Driver) checkReplayed(ctx context.Context, dir string, end wire.Position) error {
	timeline, err := d.Epoch(ctx, dir)
	if err != nil {
		return err
	}
	history, err := timelines{filepath.Join(dir, walDir)}.read(timeline)
	if err != nil || len(history) == 0 {
		return cmp.Or(err, errors.New("the recovery began no timeline"))
	}
	// A log that ends with a page may end within a record. Few are longer than a segment.
	if reached := history[len(history)-1].Position; reached < end && (end%pageSize != 0 || end-reached > segmentSize) {
		return fmt.Errorf("the log is damaged: it ends at %s, and could be replayed only to %s", lsnText(end), lsnText(reached))
	}
	return nil
}

func unpack(dir string, files *tar.Reader) error {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for buffer := make([]byte, wire.DumpBuffer); ; {
		header, err := files.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
		case header.Typeflag == tar.TypeDir:
			err = root.MkdirAll(header.Name, 0o700)
		case header.Typeflag == tar.TypeReg:
			err = unpackFile(root, header.Name, files, buffer)
		default:
			err = fmt.Errorf("%s is neither a file nor a directory", header.Name)
		}
		if err != nil {
			return fmt.Errorf("unpacking the backup: %w", err)
		}
	}
}

func unpackFile(root *os.Root, name string, content io.Reader, buffer []byte) error {
	const flags = os.O_WRONLY | os.O_CREATE | os.O_TRUNC
	file, err := root.OpenFile(name, flags, 0o600)
	if errors.Is(err, os.ErrNotExist) && root.MkdirAll(filepath.Dir(name), 0o700) == nil {
		file, err = root.OpenFile(name, flags, 0o600)
	}
	if err != nil {
		return err
	}
	_, err = io.CopyBuffer(struct{ io.Writer }{file}, content, buffer)
	return errors.Join(err, file.Close())
}

// recover runs a server that nobody can reach until it has replayed the log, and stops it.
func (d *Driver) recover(ctx context.Context, setup engine.Setup, timeline int64, until time.Time) (err error) {
	s := &server{driver: d, launch: engine.Launch{Setup: setup, Writable: true}}
	if s.defaults, err = defaultsFor(setup.Dir); err != nil {
		return err
	}
	err = errors.Join(checkFiles(setup.Config), prepareData(s.launch), d.prepareRunFiles(s.launch), s.writeConfig(liveSettings{}),
		rundir.Replace(filepath.Join(setup.Dir, "recovery.signal"), ""))
	if err != nil {
		return err
	}
	settings := []setting{
		{"listen_addresses", ""}, {"hot_standby", "off"}, {"autovacuum", "off"}, {"max_logical_replication_workers", "0"},
		{"fsync", "off"}, {"wal_keep_size", "0"}, {"wal_recycle", "off"}, // The agent syncs the result.
		{"restore_command", restoreCommand}, {"recovery_target_timeline", strconv.FormatInt(timeline, 10)}, {"recovery_target_action", "promote"},
	}
	if !until.IsZero() {
		settings = append(settings, setting{"recovery_target_time", until.UTC().Format("2006-01-02 15:04:05.000000+00")})
	}
	command := d.programs.command("postgres", s.arguments(settings), func(line string) { s.log.note(line, time.Now()) })
	command.Env = append(command.Env, feedVariable+"="+string(d.files.Dir))
	if s.process, err = process.Start(command); err != nil {
		return err
	}
	defer s.Kill()
	err = engine.Poll(ctx, func() (bool, error) {
		select {
		case <-s.Exited():
			return false, s.Cause()
		default:
			return takesConnections(setup.Dir), nil
		}
	})
	if err != nil {
		return err
	}
	return s.finishRecovery(ctx)
}

func (s *server) finishRecovery(ctx context.Context) error {
	conn, err := s.session(ctx)
	if err != nil {
		return err
	}
	// A copy that subscribed would take changes from its original.
	if _, err := conn.Exec(ctx, "UPDATE pg_subscription SET subenabled = false WHERE subenabled"); err != nil {
		return err
	}
	s.closeSessions()
	s.process.Signal(syscall.SIGINT)
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-s.Exited():
	}
	if !shutDownCleanly(s.launch.Dir) {
		return s.Cause()
	}
	return nil
}
