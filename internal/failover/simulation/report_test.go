package simulation

import (
	"fmt"

	"github.com/ballast-db/ballast/internal/wire"
)

// summary changes whenever the report does.
type summary struct {
	revision  int
	state     wire.State
	gone      bool
	successor string
	tip       *wire.Tip
}

func (s summary) String() string {
	text := string(s.state)
	if s.gone {
		text += ", primary gone " + s.successor
	}
	if s.tip != nil {
		text += fmt.Sprint(", tip ", *s.tip)
	}
	return text
}

func (a *agent) summary() summary {
	s := summary{revision: a.revision, state: a.state(), tip: a.tip}
	switch {
	case !a.leads():
		s.gone, s.successor = a.beat.Resigned || a.clock >= a.suspectAt, a.beat.Successor
	case a.current():
		s.gone, s.successor = a.leader.hasResigned(), a.leader.successor()
	}
	return s
}

func (a *agent) state() wire.State {
	switch {
	case a.exitAt != 0:
		return wire.StateStopping
	case a.follower != nil && a.follower.repair != nil:
		return wire.StateCloning
	case len(a.log) == 0:
		return wire.StateWaiting
	case !a.engineUp():
		return wire.StateStarting
	case a.leader != nil && a.leader.serving:
		return wire.StatePrimary
	case a.leader != nil:
		return wire.StateWaiting
	case a.follower != nil && a.follower.caughtUp:
		return wire.StateReplica
	default:
		return wire.StateStandby
	}
}

func (a *agent) report() wire.Report {
	s := a.summary()
	return wire.Report{Name: a.name, Record: a.record, State: s.state, Roster: a.roster, PrimaryGone: s.gone, Successor: s.successor, Tip: s.tip}
}

// publish sends each server the report, on a stream of its own.
func (a *agent) publish() {
	s := a.summary()
	if s == a.published && a.clock-a.publishedAt < probeInterval {
		return
	}
	if s.state != a.published.state || s.gone != a.published.gone || s.tip != a.published.tip {
		a.note(a.name, reported, s)
	}
	a.published, a.publishedAt = s, a.clock
	report, serial := new(a.report()), a.unique()
	for _, server := range a.servers {
		a.send(&server.host, func() { server.hear(a.index, serial, report) })
	}
}
