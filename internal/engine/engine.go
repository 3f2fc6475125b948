// Package engine is what the agent asks of a database engine. Its subpackages are the drivers, and what they share.
package engine

import (
	"context"
	"time"

	"github.com/ballast-db/ballast/internal/wire"
)

// Driver knows one engine. Each is also Replicating, Electing or Leaderless.
//
// Errors end up in a status condition: their text holds no password, and is the same for the same cause.
type Driver interface {
	Dialect
	// Administer opens a session on the running engine, with every right. Any goroutine may call it.
	Administer(ctx context.Context, credentials Credentials) (Session, error)
	// Measure asks the running engine how busy it is. Any goroutine may call it.
	Measure(ctx context.Context, credentials Credentials) (Load, error)
	// Check returns why this engine cannot run the data in dir. It changes nothing.
	Check(ctx context.Context, dir string) error
}

// Setup is what every program of an engine is run with.
type Setup struct {
	// Dir is the data directory. The agent owns its life: it has a driver fill a path that does not
	// exist yet, and syncs the result and moves it into place itself.
	Dir         string
	Credentials Credentials
	Config      wire.ConfigFiles
}

// Run is one run of an engine. One goroutine uses it.
type Run interface {
	// UseCredentials serves the certificate, and sets the system passwords where this member can.
	// It costs nothing when they are those of the last call that succeeded.
	UseCredentials(ctx context.Context, credentials Credentials) error
	// Reload has the engine run other config files, all of them or none. A *ConfigError is its last word on them.
	Reload(ctx context.Context, files wire.ConfigFiles) error
	// Exited is closed when the engine has gone, and Cause then says why.
	Exited() <-chan struct{}
	Cause() error
	// Stop shuts the engine down, hands all of its log to the replicas that keep up, and frees what
	// the Run holds. If ctx ends first, it is Kill.
	Stop(ctx context.Context)
	// Kill is Stop at once. It waits for no replica, and acknowledges no commit that is waiting.
	Kill()
}

// pollInterval is short because commits are often paused meanwhile.
const pollInterval = 5 * time.Millisecond

// Poll asks until the answer is yes, or an error.
func Poll(ctx context.Context, done func() (bool, error)) error {
	for {
		if ok, err := done(); ok || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pollInterval):
		}
	}
}
