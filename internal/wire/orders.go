package wire

import (
	"time"

	"github.com/ballast-db/ballast/internal/statement"
)

// An order is answered once it is recorded, not once it is carried out, with the member's Report.
// A refusal is status 409 with the reason as text. Repeating an order changes nothing.

// Order is any message that an agent takes.
type Order interface {
	Found | Roster | Fence | Promote | Resign | Reload | Restart | CreateLogin | Stores | Heartbeat
}

// Address says where a member is.
type Address struct {
	// Name is the member's pod.
	Name string `json:"name"`
	// IP saves a wait for DNS. When it is empty or does not answer, the name is looked up.
	IP string `json:"ip,omitempty"`
}

// Found orders an empty member to start a new database, as its only voter and the primary of epoch 1.
type Found struct {
	// ID is the volume that the server saw empty. Any other refuses.
	ID MemberID `json:"id"`
}

// Roster tells the primary which pods should be its members, itself included. The primary has them
// follow it, and changes the voters one at a time until they are the roster.
type Roster struct {
	DataID  DataID    `json:"dataID"`
	Epoch   int64     `json:"epoch"`
	Members []Address `json:"members"`
}

// Fence asks a member to grant an epoch, and so to stop acknowledging the primaries of all before it.
type Fence struct {
	DataID DataID `json:"dataID"`
	Epoch  int64  `json:"epoch"`
	// Coordinator is random, and lasts only as long as its holder's memory of who it has promoted.
	Coordinator string `json:"coordinator"`
}

// Promote makes a fenced member the primary of the epoch that it granted.
type Promote struct {
	Fence
	ID     MemberID `json:"id"`
	Voters []Member `json:"voters"`
	// Addresses let the new primary reach the others at once. They are not a roster.
	Addresses []Address `json:"addresses,omitempty"`
}

// Resign asks a primary to stop cleanly, hand its log to the replicas, and say that it is gone. If no
// fence follows, it takes up its epoch again.
type Resign struct {
	DataID    DataID `json:"dataID"`
	Epoch     int64  `json:"epoch"`
	Successor string `json:"successor"`
}

// Reload asks a member to run other config files without a restart. It takes all of them or none, and
// its report says which. Those that it takes last as long as its pod.
type Reload struct {
	// To is the pod that the order is meant for.
	To    string      `json:"to"`
	Files ConfigFiles `json:"files"`
}

// Restart asks a member whose report has Config.RestartDue to restart its engine. A primary stays one.
type Restart struct {
	// To is the pod that the order is meant for.
	To string `json:"to"`
}

// CreateLogin has a primary make a short-lived account. Unlike other orders, it is answered once it is
// carried out, and cannot be repeated.
type CreateLogin struct {
	// To is the pod that the order is meant for.
	To         string        `json:"to"`
	Statements statement.Set `json:"statements"`

	Username  string    `json:"username"`
	Password  string    `json:"password"`
	Expires   time.Time `json:"expires"`
	Requester string    `json:"requester"`
	// Grant gives its rights in Database, which is Owner's.
	Grant    statement.Step `json:"grant"`
	Database string         `json:"database"`
	Owner    string         `json:"owner"`
}

// Heartbeat is what a primary keeps telling the other members. One that accepts it follows that
// primary, and has stored the voters by the time that it answers.
type Heartbeat struct {
	// To is the pod that the heartbeat is meant for.
	To        string `json:"to"`
	Owner     Owner  `json:"owner"`
	DataID    DataID `json:"dataID"`
	Epoch     int64  `json:"epoch"`
	Primary   Member `json:"primary"`
	PrimaryIP string `json:"primaryIP,omitempty"`
	Voters    Voters `json:"voters"`
	// Serving is true when the primary's engine can be cloned and streamed from.
	Serving bool `json:"serving,omitempty"`
	// History says where each earlier epoch ends in the primary's log. It is set while Serving is, and
	// may leave out the oldest.
	History []Tip `json:"history,omitempty"`
	// Resigned and Successor repeat the primary's report, for a server that cannot hear it.
	Resigned  bool   `json:"resigned,omitempty"`
	Successor string `json:"successor,omitempty"`
	// Log is what a serving primary's log held a moment ago. Both of its ends only move forward.
	Log LogRange `json:"log,omitzero"`
	// Archived is how much of the log is in a store. Every member keeps the rest, as it may be the one to ship it.
	Archived Position `json:"archived,omitempty"`
	// Prods changes when the primary has paused commits until it hears how much the members have synced.
	Prods int `json:"prods,omitempty"`

	// Invitation and Dismissed come from the leader of an engine that elects for itself. Dismissed is a
	// member whose data has no seat in the group, and that is to start over.
	Invitation Invitation `json:"invitation,omitzero"`
	Dismissed  MemberID   `json:"dismissed,omitempty"`
}

// Invitation lets an empty volume start its engine, which has been given a seat.
type Invitation struct {
	ID MemberID `json:"id"`
	// Seats names the pods of the group, that one included.
	Seats []string `json:"seats"`
}
