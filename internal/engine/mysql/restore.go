package mysql

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/engine/process"
	"github.com/ballast-db/ballast/internal/wire"
)

// batchSize is how much of the log is on the volume at a time.
const batchSize = 64 << 20

// restoring is for a server that nobody can reach, and whose files the agent syncs.
var restoring = []string{
	"--skip-networking", "--skip-log-bin", "--gtid-mode=ON", "--enforce-gtid-consistency=ON", "--server-id=1", "--relay-log=relay", "--skip-replica-start=ON",
	"--event-scheduler=OFF", "--max-allowed-packet=1G", "--log-bin-trust-function-creators=ON", "--sql-require-primary-key=OFF",
	"--innodb-flush-method=nosync", "--innodb-flush-log-at-trx-commit=0", "--innodb-doublewrite=OFF", "--sync-relay-log=0",
}

// Restore implements engine.Dumper. It leaves the data with no GTIDs, as a new database has.
func (d *Driver) Restore(ctx context.Context, setup engine.Setup, from engine.Recovery) error {
	if err := d.Initialize(ctx, setup); err != nil {
		return err
	}
	scratch, err := d.launch(setup, append(d.serving(), restoring...))
	if err != nil {
		return err
	}
	defer scratch.Kill()
	// The dump replaces every account, so no later session could log in.
	admin, err := d.awaitSession(ctx, scratch)
	if err != nil {
		return err
	}
	defer admin.Close()
	if _, err := admin.ExecContext(ctx, "SET wait_timeout = 31536000, lock_wait_timeout = 600"); err != nil {
		return err
	}
	if err := from.Load(func(dump io.Reader) error {
		return load(ctx, d.localTool("mysql"), func(to io.Writer) error { _, err := io.Copy(to, dump); return err })
	}); err != nil {
		return err
	}
	if _, err := admin.ExecContext(ctx, "FLUSH PRIVILEGES"); err != nil {
		return err
	}
	if err := (&replay{admin: admin, dir: setup.Dir, position: from.Start.Position, until: from.Until}).all(ctx, from); err != nil {
		return err
	}
	if _, err := admin.ExecContext(ctx, "RESET BINARY LOGS AND GTIDS; SHUTDOWN"); err != nil {
		return err
	}
	return scratch.Await(ctx)
}

// load has the client take none of the commands for itself that a dump may hold.
func load(ctx context.Context, client process.Command, write func(io.Writer) error) error {
	client.Args = append(client.Args, "--binary-mode", "--local-infile=OFF", "--skip-reconnect", "--default-character-set=utf8mb4", "--max-allowed-packet=1G")
	return process.Write(ctx, client, write)
}

// replay gives the server the log as relay logs, for its own applier. MySQL's image has no mysqlbinlog.
type replay struct {
	admin *session
	dir   string
	until time.Time
	// position counts what has been applied, and what is in the batch.
	position wire.Position
	file     *os.File
	batch    *bufio.Writer
	size     int64
}

const relayFile, relayIndex = "relay-restore.000001", "relay-restore.index"

func (r *replay) all(ctx context.Context, from engine.Recovery) error {
	defer func() { r.file.Close() }()
	if loaded, err := executedBy(ctx, r.admin); err != nil || loaded.count() != r.position {
		return cmp.Or(err, fmt.Errorf("the backup is damaged: it has %d transactions, and its manifest says %d", loaded.count(), r.position))
	}
	for stretch, err := range from.Log {
		var isOver bool
		if err == nil {
			isOver, err = r.add(stretch)
		}
		if err == nil && r.size >= batchSize {
			err = r.apply(ctx)
		}
		if err != nil {
			return err
		}
		if isOver {
			break
		}
	}
	return r.apply(ctx)
}

// add reports whether it has come to a transaction that is not wanted.
func (r *replay) add(stretch engine.Stretch) (isOver bool, err error) {
	body := bufio.NewReader(stretch.Body)
	head, previous, err := readHead(body)
	if err != nil {
		return false, err
	}
	if r.batch == nil {
		if r.file, err = os.Create(filepath.Join(r.dir, relayFile)); err != nil {
			return false, err
		}
		r.batch, head = bufio.NewWriter(r.file), slices.Concat([]byte(binlogMagic), head, previous)
	}
	_, _ = r.batch.Write(head) // Flush repeats any error.
	for at := stretch.From; at < stretch.To && !isOver; at++ {
		first, err := peekEvent(body)
		if errors.Is(err, io.EOF) || err == nil && !first.beginsTransaction() {
			return false, fmt.Errorf("the log is damaged: a file of it lacks transaction %d", at+1)
		} else if err != nil {
			return false, err
		}
		var length int64
		switch isOver = at >= r.position && !r.until.IsZero() && first.at.After(r.until); {
		case at < r.position:
			_, err = copyTransaction(io.Discard, body)
		case !isOver:
			length, err = copyTransaction(r.batch, body)
			r.position, r.size = r.position+1, r.size+length
		}
		if err != nil {
			return false, err
		}
	}
	_, err = io.Copy(io.Discard, body)
	return isOver, err
}

const applierQuery = `
SELECT coalesce((SELECT max(service_state) FROM performance_schema.replication_applier_status), 'OFF'),
       concat(coalesce((SELECT max(last_error_message) FROM performance_schema.replication_applier_status_by_worker), ''), ' ',
              coalesce((SELECT max(last_error_message) FROM performance_schema.replication_applier_status_by_coordinator), ''))`

func (r *replay) apply(ctx context.Context) error {
	if r.batch == nil {
		return nil
	}
	// A channel reads its index as it is made.
	if err := errors.Join(r.batch.Flush(), r.file.Close(), os.WriteFile(filepath.Join(r.dir, relayIndex), []byte("./"+relayFile+"\n"), 0o600)); err != nil {
		return err
	}
	r.batch, r.size = nil, 0
	_, err := r.admin.ExecContext(ctx, "CHANGE REPLICATION SOURCE TO SOURCE_HOST = 'nowhere.invalid', RELAY_LOG_FILE = './"+relayFile+"', RELAY_LOG_POS = 4, "+
		"REQUIRE_TABLE_PRIMARY_KEY_CHECK = OFF FOR CHANNEL 'restore'; START REPLICA SQL_THREAD FOR CHANNEL 'restore'")
	if err != nil {
		return err
	}
	err = engine.Poll(ctx, func() (bool, error) {
		var state, complaint string
		if err := r.admin.QueryRowContext(ctx, applierQuery).Scan(&state, &complaint); err != nil || state == "OFF" {
			return false, cmp.Or(err, errors.New("replaying the log: "+steady(complaint)))
		}
		executed, err := executedBy(ctx, r.admin)
		return executed.count() >= r.position, err
	})
	if err == nil {
		_, err = r.admin.ExecContext(ctx, "STOP REPLICA FOR CHANNEL 'restore'; RESET REPLICA ALL FOR CHANNEL 'restore'")
	}
	return err
}
