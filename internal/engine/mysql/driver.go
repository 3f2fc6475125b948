// Package mysql is the driver for MySQL 8.4 and later. docs/engines.md has the reasons for its ways.
package mysql

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync/atomic"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/engine/process"
	"github.com/ballast-db/ballast/internal/engine/rundir"
)

// The system accounts. Each member makes them for itself, outside the log.
const (
	adminUser       = "root"
	replicationUser = "ballast_replication"
	agentUser       = "ballast_agent"
)

// Driver implements engine.Replicating.
type Driver struct {
	dialect
	options engine.Options
	files   rundir.Dir
	// agentPassword is given to each server as it starts, so the agent gets in whatever has become of the others.
	agentPassword string
	// purged is what a primary last said, and cursor where the last stretch of its log ended.
	purged atomic.Pointer[gtids]
	cursor atomic.Pointer[logCursor]
}

// New implements agent.DriverFactory.
func New(_ context.Context, options engine.Options) (engine.Driver, error) {
	files, err := rundir.New(options, "mysql")
	return &Driver{options: options, files: files, agentPassword: rand.Text()}, err
}

// Traits implements engine.Replicating. MySQL counts any replica's acknowledgement, so they pass through the agent.
func (*Driver) Traits() engine.Traits { return engine.Traits{Relayed: true} }

// Check implements engine.Driver.
func (*Driver) Check(_ context.Context, dir string) error {
	if _, err := os.Stat(filepath.Join(dir, "mysql.ibd")); err != nil {
		return fmt.Errorf("the data directory is not MySQL's: %w", err)
	}
	return nil
}

// Initialize implements engine.Replicating. The account that this leaves with no password is dropped as the server starts.
func (d *Driver) Initialize(ctx context.Context, setup engine.Setup) error {
	args, err := d.arguments(setup, slices.Concat(unsynced, []string{"--initialize-insecure"}))
	if err != nil {
		return err
	}
	program, err := process.StartDaemon(process.Command{Path: "mysqld", Args: args}, complaintIn)
	if err != nil {
		return err
	}
	defer program.Kill()
	return program.Await(ctx)
}

var errorLine = regexp.MustCompile(`\[ERROR\] \[MY-\d+\] \[(?:Server|InnoDB)\] (.*)|^(mysqld: .*)`)

func complaintIn(line string) string {
	if match := errorLine.FindStringSubmatch(line); match != nil {
		return match[1] + match[2]
	}
	return ""
}
