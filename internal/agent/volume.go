package agent

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"github.com/ballast-db/ballast/internal/engine/rundir"
	"github.com/ballast-db/ballast/internal/wire"
)

// Directories of a volume. The data directory only ever appears or disappears whole, by a rename.
const (
	dataName      = "data"
	buildingName  = "data.new"
	discardedName = "data.old"
)

const syncWidth = 32

type volume struct {
	dir string
	// root stays open, and locked, for as long as the agent runs.
	root *os.File
}

func (v *volume) path(name string) string { return filepath.Join(v.dir, name) }

func (v *volume) dataDir() string { return v.path(dataName) }

// lock keeps out a second agent, such as that of a pod that was deleted by force and still runs.
func (v *volume) lock() error {
	if v.root != nil {
		return nil
	}
	root, err := os.Open(v.dir)
	if err != nil {
		return err
	}
	// Any other error is from a file system that cannot lock a directory, which is no reason to stay down.
	if err := unix.Flock(int(root.Fd()), unix.LOCK_EX|unix.LOCK_NB); errors.Is(err, unix.EWOULDBLOCK) {
		root.Close()
		return errors.New("another agent is using the volume")
	}
	v.root = root
	return nil
}

func (v *volume) hasData() (bool, error) {
	_, err := os.Lstat(v.dataDir())
	if errors.Is(err, os.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

var errDataMissing = errors.New("the volume's data directory is gone: put it back, or replace the volume")

// hasDataOf is hasData, but fails for data that the record calls complete and that is gone, so that nobody makes it anew.
func (v *volume) hasDataOf(record wire.Record) (bool, error) {
	present, err := v.hasData()
	if err == nil && !present && record.Data == wire.DataComplete {
		return false, errDataMissing
	}
	return present, err
}

// checkEmpty returns an error if the volume has a data directory that no record accounts for.
func (v *volume) checkEmpty() error {
	present, err := v.hasData()
	if present {
		return fmt.Errorf("the volume has a data directory but no record of whose it is: restore %s, or replace the volume", recordName)
	}
	return err
}

// build has fill make a data directory, and moves it into place once it is on disk.
func (v *volume) build(fill func(dir string) error) error {
	if err := v.removeLeftovers(); err != nil {
		return err
	}
	return v.complete(fill)
}

// rework has change alter the data directory. It is out of place meanwhile, so that after a failure
// or a crash there is none to start.
func (v *volume) rework(change func(dir string) error) error {
	if err := v.removeLeftovers(); err != nil {
		return err
	}
	if err := v.rename(dataName, buildingName); err != nil {
		return err
	}
	return v.complete(change)
}

func (v *volume) complete(fill func(dir string) error) error {
	if err := fill(v.path(buildingName)); err != nil {
		return err
	}
	if err := syncTree(v.path(buildingName)); err != nil {
		return fmt.Errorf("syncing the volume: %w", err)
	}
	return v.rename(buildingName, dataName)
}

// syncTree does not use syncfs, which on a volume that is a directory of the node's flushes all that its
// neighbours have written. Files that are synced together share the journal's commits.
func syncTree(root string) error {
	var syncing errgroup.Group
	syncing.SetLimit(syncWidth)
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && (entry.IsDir() || entry.Type().IsRegular()) {
			syncing.Go(func() error { return rundir.Sync(path) })
		}
		return err
	})
	return errors.Join(err, syncing.Wait())
}

// discard gives up the data directory. The next build frees its space.
func (v *volume) discard() error {
	if err := v.removeLeftovers(); err != nil {
		return err
	}
	return v.rename(dataName, discardedName)
}

func (v *volume) removeLeftovers() error {
	return errors.Join(os.RemoveAll(v.path(buildingName)), os.RemoveAll(v.path(discardedName)))
}

func (v *volume) rename(from, to string) error {
	if err := os.Rename(v.path(from), v.path(to)); err != nil {
		return err
	}
	return v.root.Sync()
}
