package mysql

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/engine/process"
	"github.com/ballast-db/ballast/internal/wire"
)

const (
	// lullPatience is how long a dump looks for a moment between two commits, before it makes one.
	lullPatience = 2 * time.Second
	// blockLimit is how long it may keep anybody waiting. A replica that falls behind would hold up an election.
	blockLimit = 10 * time.Second

	patientSession = "SET wait_timeout = 31536000, net_write_timeout = 86400, transaction_isolation = 'REPEATABLE-READ'"
	beginSnapshot  = "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY"
)

// mysqldump writes the definitions, in two parts: triggers and events must not see the rows go in.
var (
	dumpOptions = []string{"--skip-lock-tables", "--set-gtid-purged=OFF", "--column-statistics=0", "--no-tablespaces", "--hex-blob", "--default-character-set=utf8mb4"}
	beforeRows  = []string{"--no-data", "--routines", "--skip-triggers"}
	afterRows   = []string{"--no-data", "--no-create-info", "--no-create-db", "--triggers", "--events"}
)

// Applied implements engine.Dumper.
func (d *Driver) Applied(ctx context.Context, _ engine.Setup) (wire.Position, error) {
	admin, err := d.connect(ctx)
	if err != nil {
		return 0, err
	}
	defer admin.Close()
	executed, err := executedBy(ctx, admin)
	return executed.count(), err
}

func executedBy(ctx context.Context, admin *session) (gtids, error) {
	var text string
	if err := admin.QueryRowContext(ctx, "SELECT @@global.gtid_executed").Scan(&text); err != nil {
		return nil, err
	}
	return parseGTIDs(text)
}

// tool is one of MySQL's clients. Its password is in no argument.
func tool(name, password string, args ...string) process.Command {
	return process.Command{Path: name, Args: append([]string{"--no-defaults"}, args...), Env: append(os.Environ(), "MYSQL_PWD="+password)}
}

func (d *Driver) localTool(name string, args ...string) process.Command {
	return tool(name, d.agentPassword, append([]string{"--socket=" + d.files.Path(socketFile), "--user=" + agentUser}, args...)...)
}

// Dump implements engine.Dumper. It is logical, as MySQL's image has nothing that streams its files.
func (d *Driver) Dump(ctx context.Context, _ engine.Setup, _ int64, to io.Writer) (wire.Position, error) {
	guard, err := d.connect(ctx)
	if err != nil {
		return 0, err
	}
	defer guard.Close()
	reader, err := d.connect(ctx)
	if err != nil {
		return 0, err
	}
	defer reader.Close()
	// A snapshot covers no definition, so none changes until they are all read.
	if _, err := guard.ExecContext(ctx, "SET lock_wait_timeout = 600; LOCK INSTANCE FOR BACKUP"); err != nil {
		return 0, err
	}
	var thread int64
	if err := errors.Join(reader.Run(ctx, patientSession), reader.QueryRowContext(ctx, "SELECT ps_current_thread_id()").Scan(&thread)); err != nil {
		return 0, err
	}
	executed, err := beginAtKnownPlace(ctx, reader)
	if err != nil {
		return 0, err
	}
	rows := &snapshot{session: reader}
	before, after, err := d.readDefinitions(ctx, rows)
	if err := cmp.Or(err, guard.Run(ctx, "UNLOCK INSTANCE")); err != nil {
		return 0, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	var watching sync.WaitGroup
	defer watching.Wait()
	defer cancel(nil)
	watching.Go(func() {
		// The lock goes with the session, even while a write to a store that hangs does not return.
		if cancel(awaitVictim(ctx, guard, thread)); errors.Is(context.Cause(ctx), errInTheWay) {
			_ = guard.Run(context.WithoutCancel(ctx), fmt.Sprintf("SELECT concat('KILL ', processlist_id) AS run FROM performance_schema.threads WHERE thread_id = %d", thread))
		}
	})
	if _, err = fmt.Fprintf(to, "SET @@GLOBAL.GTID_PURGED = %s;\n%s", sqlLiteral(executed.String()), before); err == nil {
		err = rows.writeRows(ctx, to, table.String)
	}
	if err == nil {
		_, err = to.Write(after)
	}
	return executed.count(), cmp.Or(context.Cause(ctx), err)
}

// beginAtKnownPlace starts a snapshot, and returns the transactions that it sees.
func beginAtKnownPlace(ctx context.Context, s *session) (gtids, error) {
	for began := time.Now(); time.Since(began) < lullPatience; time.Sleep(time.Millisecond) {
		var before, underway, after string
		if _, err := s.ExecContext(ctx, "ROLLBACK; SET @before = @@global.gtid_executed; "+beginSnapshot+"; SET @underway = @@global.gtid_owned"); err != nil {
			return nil, err
		}
		if err := s.QueryRowContext(ctx, "SELECT @before, @underway, @@global.gtid_executed").Scan(&before, &underway, &after); err != nil {
			return nil, err
		}
		// A commit shows in a snapshot a moment before it counts as executed.
		if underway == "" && before == after {
			return parseGTIDs(after)
		}
	}
	// The lock would have all that use a slow statement's tables wait until it ends, even after it has given up.
	slow, err := s.column(ctx, "SELECT id FROM information_schema.processlist WHERE command IN ('Query', 'Execute') AND time > 1 AND user NOT IN ('system user', '"+agentUser+"')", "")
	if err != nil || len(slow) > 0 {
		return nil, cmp.Or(err, errors.New("commits never pause, and cannot be paused while a slow statement runs"))
	}
	if _, err := s.ExecContext(ctx, "ROLLBACK; FLUSH TABLES WITH READ LOCK; "+beginSnapshot); err != nil {
		return nil, err
	}
	executed, err := executedBy(ctx, s)
	return executed, cmp.Or(err, s.Run(ctx, "UNLOCK TABLES"))
}

// readDefinitions returns what goes before the rows, and what after. The accounts are part of the latter.
func (d *Driver) readDefinitions(ctx context.Context, rows *snapshot) (before, after []byte, err error) {
	databases, err := rows.column(ctx, "SELECT schema_name FROM information_schema.schemata WHERE schema_name NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema')", "")
	if err := cmp.Or(err, rows.hold(ctx, databases)); err != nil {
		return nil, nil, err
	}
	dump := func(options, databases []string) (text []byte) {
		if err == nil && len(databases) > 0 {
			text, err = readAll(ctx, d.localTool("mysqldump", slices.Concat(dumpOptions, options, []string{"--databases", "--"}, databases)...))
		}
		return text
	}
	before, after = dump(beforeRows, databases), append(dump(afterRows, databases), dump([]string{"--routines", "--events"}, []string{"mysql"})...)
	return before, after, err
}

func readAll(ctx context.Context, command process.Command) ([]byte, error) {
	var text bytes.Buffer
	err := process.Read(ctx, command, func(output io.Reader) error { _, err := text.ReadFrom(output); return err })
	return text.Bytes(), err
}

var errInTheWay = fmt.Errorf("it gave way to a change to a table's definition, which had waited for %s", blockLimit)

const victimsQuery = `
SELECT count(*) FROM performance_schema.metadata_locks theirs JOIN performance_schema.metadata_locks mine USING (object_type, object_schema, object_name)
WHERE theirs.lock_status = 'PENDING' AND mine.owner_thread_id = `

// awaitVictim returns errInTheWay once somebody has waited too long for a table that a thread holds.
func awaitVictim(ctx context.Context, guard *session, thread int64) error {
	for free := time.Now(); time.Since(free) < blockLimit; {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(time.Second):
		}
		var victims int
		if err := guard.QueryRowContext(ctx, fmt.Sprint(victimsQuery, thread)).Scan(&victims); err != nil {
			return err
		}
		if victims == 0 {
			free = time.Now()
		}
	}
	return errInTheWay
}
