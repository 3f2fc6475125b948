package mysql

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"regexp"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/engine/process"
	"github.com/ballast-db/ballast/internal/wire"
)

// dumpHeadSize has room for the GTIDs of thousands of epochs.
const dumpHeadSize = 1 << 20

var dumpedGTIDs = regexp.MustCompile(`(?m)^SET @@GLOBAL.GTID_PURGED=(?:/\*.*?\*/ )?'([^']*)';`)

// dumpOptions have a dump hold all that there is, as of one moment.
var dumpOptions = []string{
	"--single-transaction", "--routines", "--events", "--triggers", "--hex-blob", "--no-tablespaces", "--default-character-set=utf8mb4", "--max-allowed-packet=1G",
}

// Applied implements engine.Dumper.
func (d *Driver) Applied(ctx context.Context, _ engine.Setup) (wire.Position, error) {
	admin, err := d.connect(ctx)
	if err != nil {
		return 0, err
	}
	defer admin.Close()
	return executedBy(ctx, admin)
}

func executedBy(ctx context.Context, admin *session) (wire.Position, error) {
	var text string
	if err := admin.QueryRowContext(ctx, "SELECT @@global.gtid_executed").Scan(&text); err != nil {
		return 0, err
	}
	executed, err := parseGTIDs(text)
	return executed.count(), err
}

// tool is one of MySQL's clients. Its password is in no argument.
func tool(name, password string, args ...string) process.Command {
	return process.Command{Path: name, Args: append([]string{"--no-defaults"}, args...), Env: append(os.Environ(), "MYSQL_PWD="+password)}
}

func (d *Driver) localTool(name string, args ...string) process.Command {
	return tool(name, d.agentPassword, append([]string{"--socket=" + d.files.Path(socketFile), "--user=" + agentUser}, args...)...)
}

// Dump implements engine.Dumper. It is logical, as MySQL's image has nothing that streams its files.
func (d *Driver) Dump(ctx context.Context, _ engine.Setup, _ int64, to io.Writer) (end wire.Position, err error) {
	admin, err := d.connect(ctx)
	if err != nil {
		return 0, err
	}
	defer admin.Close()
	// A snapshot does not cover a change to a table's definition, so those wait.
	if _, err := admin.ExecContext(ctx, "SET lock_wait_timeout = 600, wait_timeout = 31536000; LOCK INSTANCE FOR BACKUP"); err != nil {
		return 0, err
	}
	// It begins with a lock that holds commits up, and must not wait long for that behind a slow query.
	command := d.localTool("mysqldump", append([]string{"--all-databases", "--set-gtid-purged=ON", "--init-command=SET lock_wait_timeout = 3, max_execution_time = 0"}, dumpOptions...)...)
	err = process.Read(ctx, command, func(output io.Reader) error {
		dump := bufio.NewReaderSize(output, dumpHeadSize)
		head, _ := dump.Peek(dumpHeadSize) // The copy meets any error again.
		match := dumpedGTIDs.FindSubmatch(head)
		if match == nil {
			return errors.New("mysqldump did not say which transactions it has")
		}
		dumped, parseErr := parseGTIDs(string(match[1]))
		end = dumped.count()
		_, err := io.Copy(to, dump)
		return cmp.Or(parseErr, err)
	})
	if err != nil {
		return 0, err
	}
	return end, admin.PingContext(ctx) // The lock lasts as long as the session.
}
