package engine

import (
	"context"

	"github.com/ballast-db/ballast/internal/failover"
	"github.com/ballast-db/ballast/internal/wire"
)

// Electing is the Driver of an engine that elects its own primary. Ballast changes its membership, one
// seat at a time, and follows its roles.
type Electing interface {
	Driver
	// Prepare makes the data directory of a member that is about to found the group, or to join it.
	Prepare(ctx context.Context, setup Setup) error
	// Start runs the engine, and returns without waiting for it to take connections.
	Start(ctx context.Context, setup Setup, entry Entry) (Peer, error)
}

// Entry says how a member with a new data directory gets into the group. It is zero for any other.
type Entry struct {
	// Founding starts a group of one.
	Founding bool
	// Seats names the pods of the group that has admitted this one, which is among them.
	Seats []string
}

// Peer is one run of an Electing engine. All but Look are asked of a leader only.
type Peer interface {
	Run
	Look(ctx context.Context) (Standing, error)
	// Admit gives a pod a seat with no vote.
	Admit(ctx context.Context, pod string) error
	// Enfranchise gives a pod's seat a vote.
	Enfranchise(ctx context.Context, pod string) error
	// Expel takes a pod's seat away.
	Expel(ctx context.Context, pod string) error
	// HandOver has a voter take over as the leader.
	HandOver(ctx context.Context, pod string) error
}

// Standing is what a Peer says of itself.
type Standing struct {
	// Leads is set while it takes writes, and Follows while it keeps up with a leader.
	Leads, Follows bool
	// Term rises with each election, and is the epoch.
	Term int64
	// Applied is how much of the log its readers see, if the engine tells. It compares between members.
	Applied wire.Position
	// Seats come from a leader. Changing is set until a majority has them.
	Seats    []failover.Seat
	Changing bool

	Pending
}
