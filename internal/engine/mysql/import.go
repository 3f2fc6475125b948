package mysql

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/engine/process"
)

// markerDatabase exists while the last database that was made is not whole. MySQL cannot rename one.
const markerDatabase = "ballast_import"

// Import implements engine.Importer.
func (c Client) Import(ctx context.Context, order engine.Import) error {
	database, owner := order.Owner.Database, sqlLiteral(order.Owner.Username)+"@'%'"
	admin, err := c.Dial(ctx, order.To, order.Admin)
	if err != nil {
		return err
	}
	defer admin.Close()
	existing, err := admin.List(ctx, "SHOW DATABASES")
	if err != nil {
		return err
	}
	if slices.Contains(existing, database) {
		unfinished, err := admin.List(ctx, "SELECT table_name FROM information_schema.tables WHERE table_schema = '"+markerDatabase+"'")
		if err != nil || !slices.Contains(unfinished, database) {
			return err
		}
	}
	err = admin.Run(ctx, "SET wait_timeout = 31536000, lock_wait_timeout = 60", "CREATE DATABASE IF NOT EXISTS "+markerDatabase,
		"CREATE TABLE IF NOT EXISTS "+markerDatabase+"."+sqlName(database)+" (id int PRIMARY KEY)",
		"DROP DATABASE IF EXISTS "+sqlName(database), "CREATE DATABASE "+sqlName(database), "GRANT ALL ON "+sqlName(database)+".* TO "+owner)
	if err != nil {
		return err
	}
	if err := copyDatabase(ctx, order); err != nil {
		return err
	}
	return admin.Run(ctx, "DROP DATABASE "+markerDatabase)
}

func copyDatabase(ctx context.Context, order engine.Import) error {
	from, tls := order.From, []string{"--ssl-mode=REQUIRED"}
	if from.CAFile != "" {
		tls = []string{"--ssl-mode=VERIFY_CA", "--ssl-ca=" + from.CAFile}
	} else if from.AllowPlaintext {
		tls = []string{"--ssl-mode=PREFERRED", "--get-server-public-key"}
	}
	dump := tool("mysqldump", from.Password, slices.Concat(remote(from.Host, from.Port, from.Username), tls, dumpOptions,
		[]string{"--set-gtid-purged=OFF", "--column-statistics=0", "--", from.Database})...)
	client := tool("mysql", order.Owner.Password, append(remote(order.To.Host, order.To.Port, order.Owner.Username), "--ssl-mode=REQUIRED", "--database="+order.Owner.Database)...)
	return process.Read(ctx, dump, func(output io.Reader) error {
		edited, editing := io.Pipe()
		defer edited.Close()
		go func() { editing.CloseWithError(adapt(editing, output)) }()
		return load(ctx, client, edited)
	})
}

func remote(host string, port int, user string) []string {
	return []string{"--protocol=TCP", "--host=" + host, fmt.Sprint("--port=", port), "--user=" + user}
}

var (
	// definer is how mysqldump begins a view, a trigger, an event or a routine. No row begins a line.
	definer = regexp.MustCompile("^((?:/\\*!\\d+ )?(?:CREATE(?:\\*/ /\\*!\\d+)? )?)DEFINER=`(?:[^`]|``)*`@`(?:[^`]|``)*`")
	// alterDatabase is how it gives one of those the collation that the source's database once had.
	alterDatabase = regexp.MustCompile("^ALTER DATABASE `(?:[^`]|``)*`( CHARACTER SET )")
)

// adapt leaves out the names of the source's accounts and database, so that all is the owner's.
func adapt(to io.Writer, dump io.Reader) error {
	lines := bufio.NewReaderSize(dump, 64<<10)
	for isStart := true; ; {
		line, err := lines.ReadSlice('\n')
		if isStart {
			line = alterDatabase.ReplaceAll(definer.ReplaceAll(line, []byte("$1")), []byte("ALTER DATABASE$1"))
		}
		if _, err := to.Write(line); err != nil {
			return err
		}
		if isStart = err == nil; err == io.EOF {
			return nil
		} else if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
}
