package mysql

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/engine/process"
)

// A primary gives one clone at a time.
const (
	donorBusy     = "Donor Error: 3634"
	donorInterval = 500 * time.Millisecond
)

// Clone implements engine.Replicating. Only a running server can receive a clone, so it starts a scratch one.
func (d *Driver) Clone(ctx context.Context, setup engine.Setup, from engine.Source) error {
	// Both are of the files that the clone replaces.
	d.purged.Store(nil)
	d.cursor.Store(nil)
	parent, err := os.MkdirTemp("", "mysql-clone")
	if err != nil {
		return err
	}
	defer os.RemoveAll(parent)
	scratch := setup
	scratch.Dir = filepath.Join(parent, "data")
	if err := d.Initialize(ctx, scratch); err != nil {
		return err
	}
	// The clone plugin keeps its progress in the performance schema.
	receiver, err := d.launch(scratch, slices.Concat(unsynced, d.serving(), []string{replicationPlugins, "--performance-schema=ON", "--skip-networking"}))
	if err != nil {
		return err
	}
	defer receiver.Kill()
	admin, err := d.awaitSession(ctx, receiver)
	if err != nil {
		return err
	}
	defer admin.Close()
	clone := fmt.Sprintf("SET GLOBAL clone_valid_donor_list = %s; CLONE INSTANCE FROM %s@%s:%d IDENTIFIED BY %s DATA DIRECTORY = %s",
		sqlLiteral(from.Relay.String()), replicationUser, sqlLiteral(from.Relay.Addr().String()), from.Relay.Port(),
		sqlLiteral(setup.Credentials.ReplicationPassword), sqlLiteral(setup.Dir))
	for ctx.Err() == nil {
		if _, err = admin.ExecContext(ctx, clone); err == nil {
			return nil
		}
		if !strings.Contains(err.Error(), donorBusy) || os.RemoveAll(setup.Dir) != nil {
			return fmt.Errorf("cloning the primary: %w", err)
		}
		time.Sleep(donorInterval)
	}
	return context.Cause(ctx)
}

func (d *Driver) awaitSession(ctx context.Context, daemon *process.Daemon) (opened *session, err error) {
	err = daemon.Poll(ctx, func() (bool, error) {
		opened, err = d.connect(ctx)
		if answer := answerIn(err); answer != nil {
			return false, answer
		}
		return err == nil, nil
	})
	return opened, err
}
