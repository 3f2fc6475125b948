package mysql

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"os"
	"regexp"
	"slices"
	"strconv"

	gomysql "github.com/go-sql-driver/mysql"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/pki"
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
	from := order.From
	config, options, err := reach(from)
	if err != nil {
		return err
	}
	reader, err := open(ctx, config)
	if err != nil {
		return fmt.Errorf("reading the source: %w", err)
	}
	defer reader.Close()
	rows := &snapshot{session: reader}
	if err := cmp.Or(reader.Run(ctx, patientSession, beginSnapshot), rows.hold(ctx, []string{from.Database})); err != nil {
		return err
	}
	definitions := func(to io.Writer, part []string) error {
		text, err := readAll(ctx, tool("mysqldump", from.Password, slices.Concat(options, dumpOptions, part, []string{"--", from.Database})...))
		if err == nil {
			_, err = to.Write(adapt(text))
		}
		return err
	}
	client := tool("mysql", order.Owner.Password, append(remote(order.To.Host, order.To.Port, order.Owner.Username), "--ssl-mode=REQUIRED", "--database="+order.Owner.Database)...)
	return load(ctx, client, func(to io.Writer) error {
		err := definitions(to, beforeRows)
		if err == nil {
			err = rows.writeRows(ctx, to, func(t table) string { return sqlName(t.name) })
		}
		if err == nil {
			err = definitions(to, afterRows)
		}
		return err
	})
}

// reach says how to log in to a source, for a session and for a tool.
func reach(from engine.Origin) (config *gomysql.Config, options []string, err error) {
	config, options = sessionConfig("tcp", net.JoinHostPort(from.Host, strconv.Itoa(from.Port)), from.Login), remote(from.Host, from.Port, from.Username)
	config.TLS, config.Timeout = &tls.Config{InsecureSkipVerify: true}, 2*loginTimeout
	if from.CAFile == "" && from.AllowPlaintext {
		config.AllowFallbackToPlaintext = true
		return config, append(options, "--ssl-mode=PREFERRED", "--get-server-public-key"), nil
	} else if from.CAFile == "" {
		return config, append(options, "--ssl-mode=REQUIRED"), nil
	}
	authority, err := os.ReadFile(from.CAFile)
	if err == nil {
		config.TLS, err = pki.IssuedBy(authority)
	}
	return config, append(options, "--ssl-mode=VERIFY_CA", "--ssl-ca="+from.CAFile), err
}

func remote(host string, port int, user string) []string {
	return []string{"--protocol=TCP", "--host=" + host, fmt.Sprint("--port=", port), "--user=" + user}
}

var (
	// definer is how mysqldump begins a view, a trigger, an event or a routine.
	definer = regexp.MustCompile("(?m)^((?:/\\*!\\d+ )?(?:CREATE(?:\\*/ /\\*!\\d+)? )?)DEFINER=`(?:[^`]|``)*`@`(?:[^`]|``)*`")
	// alterDatabase is how it gives one of those the collation that the source's database once had.
	alterDatabase = regexp.MustCompile("(?m)^ALTER DATABASE `(?:[^`]|``)*`( CHARACTER SET )")
)

// adapt leaves out the names of the source's accounts and database, so that all is the owner's.
func adapt(definitions []byte) []byte {
	return alterDatabase.ReplaceAll(definer.ReplaceAll(definitions, []byte("$1")), []byte("ALTER DATABASE$1"))
}
