// Package imports is the Job that fills a new Cluster from a database that runs elsewhere.
package imports

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/wire"
)

// Job describes one import.
type Job struct {
	wire.Import
	Importer               engine.Importer
	SourceDir, AccountsDir string
}

// Attempt copies the databases that are not there yet. It reads the Secrets anew, so a corrected one is all that it takes.
func (j Job) Attempt(ctx context.Context, credentials engine.Credentials) (progress string, err error) {
	register, err := wire.ReadMount(j.AccountsDir)
	if err != nil {
		return "", err
	}
	var accounts wire.Accounts
	if err := json.Unmarshal([]byte(register[wire.AccountsFile]), &accounts); err != nil {
		return "", fmt.Errorf("reading %s: %w", wire.AccountsFile, err)
	}
	from, err := j.origin(accounts.Port)
	if err != nil {
		return "", err
	}
	for i, database := range j.Databases {
		if i > 0 {
			from.Database = database.Name
		}
		slog.Info("Imports", "host", from.Host, "database", from.Database, "into", database.Name)
		err := j.Importer.Import(ctx, engine.Import{
			From: from, To: engine.Endpoint{Host: accounts.Hosts[0], Port: accounts.Port, Certificate: accounts.Certificate},
			Admin: engine.Login{Username: accounts.Admin, Password: credentials.AdminPassword},
			Owner: engine.Login{Username: database.Owner, Password: register[wire.PasswordFileOf(database.Owner)], Database: database.Name},
		})
		if err != nil {
			return "", fmt.Errorf("database %q: %w", from.Database, err)
		}
	}
	return "", nil
}

// origin takes the keys of a Service Binding, and CloudNativePG's name for one of them.
func (j Job) origin(usualPort int) (from engine.Origin, err error) {
	secret, err := wire.ReadMount(j.SourceDir)
	if err != nil {
		return from, err
	}
	// A Secret made from a file ends with a newline.
	value := func(key string) string { return strings.TrimRight(secret[key], "\r\n") }
	from = engine.Origin{
		Host: strings.TrimSpace(value("host")), AllowPlaintext: j.AllowPlaintext,
		Login: engine.Login{Username: value("username"), Password: value("password"), Database: cmp.Or(value("database"), value("dbname"))},
	}
	if from.Host == "" || from.Username == "" || from.Password == "" || from.Database == "" {
		return from, errors.New("the source's Secret must have the keys host, username, password and database")
	}
	port, err := strconv.ParseUint(cmp.Or(strings.TrimSpace(value("port")), strconv.Itoa(usualPort)), 10, 16)
	if from.Port = int(port); err != nil {
		return from, fmt.Errorf("the port in the source's Secret, %q, is no number of a port", value("port"))
	}
	if value(wire.CAFile) != "" {
		from.CAFile = filepath.Join(j.SourceDir, wire.CAFile)
	}
	return from, nil
}
