package postgresql

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/jackc/pgx/v5"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/engine/process"
)

// stagingDatabase gets its real name once it is whole.
const stagingDatabase = "ballast_import"

type extension struct{ Name, Schema string }

// Import implements engine.Importer.
func (c Client) Import(ctx context.Context, order engine.Import) error {
	programs, err := findPrograms(ctx)
	if err != nil {
		return err
	}
	admin, err := c.Dial(ctx, order.To, order.Admin)
	if err != nil {
		return err
	}
	defer admin.Close()
	if existing, err := admin.List(ctx, "SELECT datname FROM pg_database"); err != nil || slices.Contains(existing, order.Owner.Database) {
		return err
	}
	extensions, err := extensionsOf(ctx, order.From)
	if err != nil {
		return fmt.Errorf("reading the source: %w", err)
	}
	for _, statement := range []string{
		"SET lock_timeout = 0", "DROP DATABASE IF EXISTS " + stagingDatabase + " WITH (FORCE)",
		"CREATE DATABASE " + stagingDatabase + " TEMPLATE template0 OWNER " + sqlName(order.Owner.Username), "REVOKE ALL ON DATABASE " + stagingDatabase + " FROM PUBLIC",
	} {
		if err := admin.Run(ctx, statement); err != nil {
			return err
		}
	}
	if err := c.runInStaging(ctx, order.To, order.Admin, installing(extensions, order.Owner.Username)); err != nil {
		return fmt.Errorf("installing the source's extensions, which this version's image must have: %w", err)
	}
	if err := programs.copyDatabase(ctx, order); err != nil {
		return err
	}
	if err := c.runInStaging(ctx, order.To, order.Owner, []string{"RESET search_path", "ANALYZE"}); err != nil {
		return err
	}
	return admin.Run(ctx, "ALTER DATABASE "+stagingDatabase+" RENAME TO "+sqlName(order.Owner.Database))
}

func (c Client) runInStaging(ctx context.Context, to engine.Endpoint, as engine.Login, statements []string) error {
	as.Database = stagingDatabase
	session, err := c.Dial(ctx, to, as)
	if err != nil {
		return err
	}
	defer session.Close()
	return session.Run(ctx, statements...)
}

// installing is for a superuser, who runs nothing else in the database. Extensions are in the order in which they were made,
// so each comes after those that it needs.
func installing(extensions []extension, owner string) (statements []string) {
	for _, e := range extensions {
		if !strings.HasPrefix(e.Schema, "pg_") {
			statements = append(statements, "CREATE SCHEMA IF NOT EXISTS "+sqlName(e.Schema)+" AUTHORIZATION "+sqlName(owner))
		}
		statements = append(statements, "CREATE EXTENSION IF NOT EXISTS "+sqlName(e.Name)+" SCHEMA "+sqlName(e.Schema)+" CASCADE")
	}
	return statements
}

// originConninfo holds no password.
func originConninfo(from engine.Origin) string {
	tls := []setting{{"sslmode", "require"}}
	if from.CAFile != "" {
		tls = []setting{{"sslmode", "verify-ca"}, {"sslrootcert", from.CAFile}}
	} else if from.AllowPlaintext {
		tls = []setting{{"sslmode", "prefer"}}
	}
	return conninfo(append(tls, []setting{
		{"host", from.Host}, {"port", strconv.Itoa(from.Port)}, {"user", from.Username}, {"dbname", from.Database}, {"connect_timeout", "10"}, {"application_name", "ballast-import"},
	}...))
}

func extensionsOf(ctx context.Context, from engine.Origin) ([]extension, error) {
	config, err := pgx.ParseConfig(originConninfo(from))
	if err != nil {
		return nil, err
	}
	config.Password = saslPrep(from.Password)
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	defer hangUp(conn)
	rows, _ := conn.Query(ctx, // The rows carry the error.
		"SELECT extname, nspname FROM pg_catalog.pg_extension e JOIN pg_catalog.pg_namespace n ON n.oid = extnamespace ORDER BY e.oid")
	return pgx.CollectRows(rows, pgx.RowToStructByPos[extension])
}

var (
	restoreError = regexp.MustCompile(`^pg_restore: error: (.*)`)
	// The schemas that extensions are in have been made.
	schemaExists = regexp.MustCompile(`^could not execute query: ERROR:  schema ".*" already exists$`)
)

// copyDatabase uses no psql, which would run the commands for itself that a source put in its dump.
func (p programs) copyDatabase(ctx context.Context, order engine.Import) error {
	dump := p.command("pg_dump", []string{
		"--dbname=" + originConninfo(order.From), "--no-password", "--format=custom", "--compress=0",
		"--extension=plpgsql", // It is built in, so this leaves all of them out.
		"--no-privileges", "--no-publications", "--no-subscriptions", "--no-security-labels",
	}, nil)
	dump.Env = append(dump.Env, "PGPASSWORD="+order.From.Password)

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var hasIgnored atomic.Bool
	load := p.command("pg_restore", []string{"--no-password", "--no-owner", "--no-tablespaces", "--dbname=" + conninfo([]setting{
		{"host", order.To.Host}, {"port", strconv.Itoa(order.To.Port)}, {"user", order.Owner.Username}, {"dbname", stagingDatabase},
		{"sslmode", "require"}, {"channel_binding", "require"}, {"connect_timeout", "5"}, {"tcp_user_timeout", "60000"},
	})}, func(line string) {
		if match := restoreError.FindStringSubmatch(line); match != nil && !schemaExists.MatchString(match[1]) {
			cancel(errors.New("loading the dump: " + match[1]))
		} else if strings.HasPrefix(line, "pg_restore: warning: errors ignored on restore") {
			hasIgnored.Store(true)
		}
	})
	load.Env = append(load.Env, "PGPASSWORD="+order.Owner.Password)
	var dumped error
	loaded := process.Write(ctx, load, func(to io.Writer) error {
		dumped = process.Read(ctx, dump, func(from io.Reader) error { _, err := io.Copy(to, from); return err })
		return dumped
	})
	// It says that at its very end, and then exits as if it had failed.
	if hasIgnored.Load() && (dumped == nil || errors.Is(dumped, syscall.EPIPE)) {
		return context.Cause(ctx)
	}
	return loaded
}
