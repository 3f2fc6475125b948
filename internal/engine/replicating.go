package engine

import (
	"context"
	"io"
	"net/netip"

	"github.com/ballast-db/ballast/internal/failover"
	"github.com/ballast-db/ballast/internal/wire"
)

// Replicating is the Driver of an engine whose primary Ballast elects.
type Replicating interface {
	Driver
	Traits() Traits
	// Initialize makes a new database.
	Initialize(ctx context.Context, setup Setup) error
	// Clone copies the primary, in a way that counts for no quorum.
	Clone(ctx context.Context, setup Setup, from Source) error
	// Start runs the engine, and returns without waiting for it to take connections.
	Start(ctx context.Context, launch Launch) (Instance, error)
}

// Traits are the ways in which engines replicate differently.
type Traits struct {
	// Relayed has the agents carry replication, over their own mutual TLS and only within one epoch.
	// The Instance is then a Feeder, and each replica says for itself how much it has synced.
	Relayed bool
	// Resyncs is set when a replica that has writes which its primary lacks drops them by itself.
	Resyncs bool
}

// Rewinder is a Replicating driver that can spare a member that has diverged a new clone.
type Rewinder interface {
	// Rewind undoes the writes that the primary lacks. The engine was flushed and stopped. After an
	// error the agent gives the directory up and clones.
	Rewind(ctx context.Context, setup Setup, from Source) error
}

// Resumer is a Replicating driver whose engine must start writable to continue its epoch.
type Resumer interface {
	// Epoch returns the epoch in which a Writable launch would continue the log in dir.
	Epoch(ctx context.Context, dir string) (int64, error)
}

// Launch says how to start an engine.
type Launch struct {
	Setup
	// ID is the name under which the engine acknowledges a primary's writes.
	ID wire.MemberID
	// Writable, which only a Resumer gets, continues the log in Epoch, and admits no application until
	// Enforce. Otherwise the engine is read-only, and follows nobody until Follow.
	Writable bool
	Epoch    int64
}

// Instance is one run of a Replicating engine.
type Instance interface {
	Run
	// Observe reads the engine's status, and undoes changes to the settings that the driver owns.
	Observe(ctx context.Context) (Status, error)
	// Follow has a read-only engine stream from a primary.
	Follow(ctx context.Context, from Source) error
	// Detach has a read-only engine follow nobody. It returns once the engine can acknowledge nothing
	// more and has applied all of its log, with where that ends. It ends the readers that are in the way.
	Detach(ctx context.Context) (wire.Tip, error)
	// Promote ends every session of a read-only engine, marks the start of the epoch in its log unless
	// it has that mark, and leaves it as a Writable launch would. A Resumer may answer ErrRestart.
	Promote(ctx context.Context, epoch int64) error
	// Writable reports whether the engine was launched so, or a promotion may have made it so.
	Writable() bool
	// Flush does, while the engine still serves, the work that would make Stop slow.
	Flush(ctx context.Context) error
	// Hold returns once commits wait without end, with a position past all that were acknowledged.
	Hold(ctx context.Context) (wire.Position, error)
	// Enforce follows Hold. It returns once commits, waiting ones too, are judged by the rule.
	Enforce(ctx context.Context, rule failover.CommitRule) error
}

// Feeder is the Instance of a Relayed engine.
type Feeder interface {
	// Feed connects another member to a writable engine, until either hangs up. The member is empty for
	// a clone. Any goroutine may call it.
	Feed(ctx context.Context, stream io.ReadWriteCloser, member wire.MemberID) error
}

// Status is what an engine says of itself.
type Status struct {
	// Log, History and Flushed come from a writable engine. History says where each earlier epoch ends,
	// oldest first. Flushed has the members that stream from it, unless it is Relayed.
	Log     wire.LogRange
	History []wire.Tip
	Flushed map[wire.MemberID]wire.Position
	// Settled, from a writable Archiver, is past every commit that has been acknowledged. No crash changes the log before it.
	Settled wire.Position

	// Progress comes from a read-only engine. StreamError says why it is not streaming, if known.
	Progress    failover.Progress
	StreamError string
	// Errant names the writes of a read-only engine that no primary made. No position counts them.
	Errant string

	Pending
}

// Pending is what a running engine has been given and has not taken.
type Pending struct {
	// Withheld names the settings that the engine runs with other values than it was given, as when a primary forces it to.
	// RestartDue is set when a restart would bring some of them nearer.
	Withheld   []string
	RestartDue bool
}

// Source is a primary to copy from.
type Source struct {
	// Host is an IP address or a DNS name.
	Host string
	// Relay, for a Relayed engine, is a port on loopback that leads to the primary's Feed.
	Relay netip.AddrPort
	// Epoch is the only one in which a replica's acknowledgements count. With zero, they never do.
	Epoch int64
	// Start is where the primary's log begins.
	Start wire.Position
}

// Splice copies each way until one end hangs up, and then closes both.
func Splice(a, b io.ReadWriteCloser) {
	pour := func(to, from io.ReadWriteCloser) {
		_, _ = io.Copy(to, from) // An error is a way to hang up.
		a.Close()
		b.Close()
	}
	go pour(a, b)
	pour(b, a)
}
