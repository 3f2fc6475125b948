package wire

import "time"

// ReportInterval is about the longest that a stream of reports stays silent.
const ReportInterval = 14 * time.Second

// State says what a member is doing.
type State string

const (
	// StateWaiting is a member whose engine is not running, and that needs an order or a primary.
	StateWaiting State = "Waiting"
	// StateInitializing is a member that is founding the database.
	StateInitializing State = "Initializing"
	// StateCloning is a member that is copying the primary.
	StateCloning State = "Cloning"
	// StateStarting is a member whose engine does not take connections yet.
	StateStarting State = "Starting"
	// StateStandby is a member that serves reads but gets no writes from a primary.
	StateStandby State = "Standby"
	// StateReplica is a member that serves reads, streams from the primary and has caught up.
	StateReplica State = "Replica"
	// StatePrimary is a member that takes writes.
	StatePrimary State = "Primary"
	// StateServing is a member that takes connections, in a group that has no primary.
	StateServing State = "Serving"
	// StateStopping is a member that is shutting down.
	StateStopping State = "Stopping"
)

// Report is a member's account of itself.
type Report struct {
	// Name is the member's pod. Addresses get reused, so callers check it.
	Name   string `json:"name"`
	Record Record `json:"record"`
	State  State  `json:"state"`
	// Problem says, for people, why the member is not getting on. It is empty while all is well.
	Problem string `json:"problem,omitempty"`
	// Progress says for people how far a Job or a restore has got, and Copied how many bytes a backup has.
	Progress string `json:"progress,omitempty"`
	Copied   int64  `json:"copied,omitempty"`
	// Stores is the Digest of the last such order.
	Stores string `json:"stores,omitempty"`
	// Archive comes from a primary that has an order for one, once it has looked at the store.
	Archive *ArchiveState `json:"archive,omitempty"`
	// Config says which config files the member runs.
	Config ConfigState `json:"config,omitzero"`
	// Secrets is the Digest of the MemberSecrets that the member uses.
	Secrets string `json:"secrets,omitempty"`
	// Space is that of the member's volume. It is zero until it has been measured.
	Space Space `json:"space,omitzero"`
	// LagSeconds, only in the stream of reports, is how long a replica has known of a write that it has not applied.
	// No decision rests on it.
	LagSeconds *int64 `json:"lagSeconds,omitempty"`

	// Roster is the last one that this member accepted in this epoch, since its agent started.
	Roster []Address `json:"roster,omitempty"`
	// Streaming, from a primary, names the pods that answer it and stream from it, in order of name.
	Streaming []string `json:"streaming,omitempty"`
	// Unreached names, in order, the pods whose agents this member has kept failing to connect to, for a timeout,
	// no route or a name that does not resolve. A pod leaves the list as soon as the member learns of a new address.
	Unreached []string `json:"unreached,omitempty"`

	// PrimaryGone is the member's word that its epoch needs a new primary. From the primary it is a
	// resignation. From any other member it means that the primary has resigned or fallen silent.
	PrimaryGone bool `json:"primaryGone,omitempty"`
	// Successor is the pod that a primary resigned in favour of.
	Successor string `json:"successor,omitempty"`
	// Tip is set while the member is fenced at Record.Epoch, from when it can acknowledge no more
	// writes and knows where its log ends. A member with incomplete data has none.
	Tip *Tip `json:"tip,omitempty"`
	// Errant is set when the member has writes that no primary made. Its Tip leaves them out, and it is never promoted.
	Errant bool `json:"errant,omitempty"`
	// Synced, only in the answer to a heartbeat, is how much of that primary's log a member that streams has on disk.
	Synced *Position `json:"synced,omitempty"`
	// SelfElecting is set when the engine elects its own primary. Such a member takes no Fence.
	SelfElecting bool `json:"selfElecting,omitempty"`
}

// Space describes a file system, in bytes.
type Space struct {
	// Size counts what is used and what the engine could still use.
	Size int64 `json:"size"`
	// Free is brought up to date only when it has moved by a hundredth of Size, or Full changes.
	Free int64 `json:"free"`
	// Full is set when too little is free for the engine to go on.
	Full bool `json:"full,omitempty"`
}

// Tip is a place in a log: a position, and the epoch whose primary wrote it.
type Tip struct {
	Epoch    int64    `json:"epoch"`
	Position Position `json:"position"`
}

// Leads reports whether the member is the primary of the epoch that it holds.
func (r Report) Leads() bool {
	return r.Record.Epoch > 0 && r.Record.Primary.ID == r.Record.ID
}
