package failover

import (
	"slices"
	"time"

	"github.com/ballast-db/ballast/internal/wire"
)

const (
	// takeoverDelay is how long an election may stand still before a coordinator begins another.
	takeoverDelay = 3 * time.Second
	// maxDoublings lets that grow past the VolumeLimit.
	maxDoublings = 3
)

// Coordinator elects primaries for one replication group. Any number may run at once, and any may
// die at any point: epochs make rivals safe, and Delay only makes them rare.
type Coordinator struct {
	// Name must be new for each Coordinator. Its memory of who it promoted is all that keeps it from
	// promoting two members in one epoch.
	Name string
	// Delay is how much later than the first coordinator this one acts.
	Delay time.Duration

	election *election
	// lastEpoch is the highest that this Coordinator has asked for.
	lastEpoch int64
	// calmEpoch is the highest that there was when this Coordinator last saw no need for a primary.
	calmEpoch int64
	// suspicion is the need for a primary that has been seen since suspectedAt.
	suspicion   suspicion
	suspectedAt time.Time
}

type suspicion struct {
	epoch int64
	cause Cause
}

// Decision is what a coordinator wants sent. It repeats an order until a report shows it taken.
type Decision struct {
	// Fence goes to the pods in Fencing.
	Fence   wire.Fence
	Fencing []string
	// Promote, if set, goes to the pod called Promoting.
	Promote   *wire.Promote
	Promoting string
	// Elected is set once, when a member has taken this coordinator's Promote.
	Elected *Result
	// Busy is true when Next should be called again soon, even if the Scene stays the same.
	Busy bool
}

// Result is the outcome of an election.
type Result struct {
	Primary string
	Epoch   int64
	Cause   Cause
}

// Next decides what to do.
func (c *Coordinator) Next(scene Scene, now time.Time) Decision {
	outlook := Assess(scene)
	if outlook.SelfElecting {
		return Decision{}
	}
	if c.election == nil && outlook.Cause == "" || c.calmEpoch == 0 {
		c.calmEpoch = max(c.calmEpoch, c.lastEpoch, outlook.Epoch)
	}
	if e := c.election; e != nil {
		if report := scene.Reports[e.chosen]; report.Leads() && report.Record.Epoch == e.fence.Epoch {
			c.election = nil
			return Decision{Elected: &Result{Primary: e.chosen, Epoch: e.fence.Epoch, Cause: e.cause}, Busy: true}
		}
		if !e.isLost(scene, outlook, c.patience(outlook)+c.Delay, now) {
			return c.advance(scene, outlook, now)
		}
		c.election = nil
	}
	if !c.isDue(scene, outlook, now) {
		return Decision{Busy: outlook.Cause != "" && outlook.Electable}
	}
	c.begin(scene, outlook, outlook.Cause, now)
	return c.advance(scene, outlook, now)
}

// patience doubles with each election in a row that fails. Members whose volumes take longer than a
// fixed time to store an epoch would never see one through.
func (c *Coordinator) patience(outlook Outlook) time.Duration {
	failed := max(c.lastEpoch, outlook.Epoch) - c.calmEpoch - 1
	return takeoverDelay << min(max(failed, 0), maxDoublings)
}

func (c *Coordinator) advance(scene Scene, outlook Outlook, now time.Time) Decision {
	if c.election.cause != CauseForced {
		return c.election.advance(scene, outlook, now)
	}
	decision := c.election.advanceForced(scene, now)
	c.lastEpoch = decision.Fence.Epoch
	return decision
}

// Force begins an election among the members that can be heard, however few. Its primary is the only
// voter at first, and may lack acknowledged writes. It lapses if it has none after half a minute.
func (c *Coordinator) Force(scene Scene, now time.Time) {
	c.begin(scene, Assess(scene), CauseForced, now)
}

func (c *Coordinator) begin(scene Scene, outlook Outlook, cause Cause, now time.Time) {
	c.lastEpoch = max(c.lastEpoch, outlook.Epoch, scene.Routed) + 1
	c.suspicion = suspicion{}
	c.election = &election{
		fence: wire.Fence{DataID: scene.DataID, Epoch: c.lastEpoch, Coordinator: c.Name},
		cause: cause, successor: outlook.Successor, movedAt: now,
	}
}

// isDue reports whether to begin an election. None begins that could not finish, as a fence stops a
// primary that may be fine.
func (c *Coordinator) isDue(scene Scene, outlook Outlook, now time.Time) bool {
	seen := suspicion{epoch: outlook.Epoch, cause: outlook.Cause}
	if outlook.Cause == "" || !outlook.Electable || outlook.Cause == CauseUnclaimed && isDraining(scene, outlook) {
		c.suspicion = suspicion{}
		return false
	}
	if seen != c.suspicion {
		c.suspicion, c.suspectedAt = seen, now
	}
	delay := c.Delay
	if outlook.Cause == CauseUnclaimed {
		delay += c.patience(outlook)
	}
	return now.Sub(c.suspectedAt) >= delay
}

// isDraining reports whether a rival's election has fenced all that it can, and waits for their tips.
// A new one would do no better.
func isDraining(scene Scene, outlook Outlook) bool {
	tips := 0
	for _, voter := range outlook.Voters {
		report := scene.reportOf(voter)
		switch {
		case slices.Contains(outlook.Missing, voter):
		case report.Record.Epoch < outlook.Epoch:
			return false
		case scene.witness(report, outlook.Voters).Tip != nil:
			tips++
		}
	}
	return !outlook.isMajority(tips)
}
