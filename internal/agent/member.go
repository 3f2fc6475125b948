package agent

import (
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/ballast-db/ballast/internal/failover"
	"github.com/ballast-db/ballast/internal/wire"
)

// problemKind separates the causes that can hold at once, so that one's end does not hide another.
type problemKind int

const (
	engineProblem problemKind = iota
	secretsProblem
	peerProblem
	cloneProblem
	errantProblem
	problemKinds
)

// member is the state that the supervisor and the handlers of orders share.
type member struct {
	report watched[wire.Report]
	// problems and unreached are guarded by report's lock.
	problems  [problemKinds]string
	unreached []*contact
	// primary is the last heartbeat that the member accepted.
	primary watched[wire.Heartbeat]
	// news counts what has been heard from other members that the supervisor should act on at once.
	news watched[int]
	// synced is set while a replica streams through a relay.
	synced atomic.Pointer[synced]

	// deciding orders changes to the record, and is held while the volume is written.
	deciding sync.Mutex
	volume   *volume

	// mu is never held that long, so a slow volume does not make the member deaf.
	mu     sync.Mutex
	opened bool
	vigil  failover.Vigil
}

func newMember(name string, volume *volume, timing failover.Timing) *member {
	m := &member{volume: volume, vigil: failover.Vigil{Timing: timing}}
	// A volume that cannot be read must pass neither for an empty one nor for a voter's.
	m.report.set(wire.Report{Name: name, State: wire.StateWaiting, Record: wire.Record{Data: wire.DataIncomplete}})
	return m
}

func (m *member) record() wire.Record { return m.report.get().Record }

func (m *member) announce() { m.news.update(func(count *int) { *count++ }) }

// show reports a record that is on disk, and in the same step drops what held only under the last.
func (m *member) show(record wire.Record) {
	m.report.update(func(r *wire.Report) {
		if record.Epoch != r.Record.Epoch {
			r.Roster = nil
		}
		if !sameTerm(record, r.Record) {
			r.Tip, r.Streaming, r.PrimaryGone, r.Successor = nil, nil, false, ""
			switch r.State {
			case wire.StatePrimary:
				r.State = wire.StateWaiting
			case wire.StateReplica:
				r.State = wire.StateStandby
			default:
			}
		}
		r.Record = record
		m.listUnreached(r)
	})
}

// during edits the report unless the term is over, and reports whether that changed it.
func (m *member) during(term wire.Record, edit func(*wire.Report)) bool {
	return m.report.update(func(r *wire.Report) {
		if sameTerm(r.Record, term) {
			edit(r)
		}
	})
}

// open lets the record change, and so lets orders in.
func (m *member) open() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.opened = true
	m.setProblem(engineProblem, "")
}

func (m *member) isOpen() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.opened
}

// decide stores the record that decision returns, and only then lets anyone see it. If the decision
// stands, accepted runs under mu, before any other is taken.
func (m *member) decide(decision func(wire.Record) (wire.Record, error), accepted func()) error {
	m.deciding.Lock()
	defer m.deciding.Unlock()
	m.mu.Lock()
	defer m.mu.Unlock()
	record, err := m.consider(decision)
	if err != nil {
		return err
	}
	if !reflect.DeepEqual(record, m.record()) {
		m.mu.Unlock()
		err := m.volume.writeRecord(record)
		m.mu.Lock()
		if err != nil {
			return fmt.Errorf("storing the record: %w", err)
		}
		slog.Info("Stored the record", "data", record.Data, "epoch", record.Epoch, "voters", record.Voters)
		m.show(record)
	}
	if accepted != nil {
		accepted()
	}
	return nil
}

// consider returns what decision makes of the record that is on show. Its caller holds mu.
func (m *member) consider(decision func(wire.Record) (wire.Record, error)) (wire.Record, error) {
	report := m.report.get()
	if !m.opened {
		return report.Record, &wire.RefusedError{Reason: report.Problem}
	}
	record, err := decision(report.Record)
	if err != nil {
		return record, &wire.RefusedError{Reason: err.Error()}
	}
	return record, nil
}

// amend changes the record, unless the member has left the term that it saw in before.
func (m *member) amend(before wire.Record, edit func(*wire.Record)) error {
	over := false
	err := m.decide(func(record wire.Record) (wire.Record, error) {
		if over = !sameTerm(record, before); !over {
			edit(&record)
		}
		return record, nil
	}, nil)
	if over {
		return errTermOver
	}
	return err
}

func (m *member) setData(before wire.Record, data wire.DataState) error {
	return m.amend(before, func(record *wire.Record) { record.Data = data })
}

func (m *member) setState(state wire.State) {
	m.setStateIf(state, func(wire.Record) bool { return true })
}

// setStateDuring is for the states that would be a lie in any other term.
func (m *member) setStateDuring(term wire.Record, state wire.State) {
	m.setStateIf(state, func(record wire.Record) bool { return sameTerm(record, term) })
}

func (m *member) setStateIf(state wire.State, holds func(wire.Record) bool) {
	changed := m.report.update(func(r *wire.Report) {
		if r.State != wire.StateStopping && holds(r.Record) {
			r.State = state
		}
	})
	if changed {
		slog.Info("Changed state", "state", state)
	}
}

// setProblem replaces the problem of that kind. Empty text ends it.
func (m *member) setProblem(kind problemKind, text string) {
	changed := m.report.update(func(r *wire.Report) {
		m.problems[kind] = strings.Join(strings.Fields(text), " ")
		present := slices.DeleteFunc(slices.Clone(m.problems[:]), func(p string) bool { return p == "" })
		r.Problem = strings.Join(present, "; ")
	})
	if changed && text != "" {
		slog.Warn("Has a problem", "problem", text)
	}
}

// ready reports whether the engine takes connections and its data is complete.
func (m *member) ready() bool {
	report := m.report.get()
	serving := []wire.State{wire.StateStandby, wire.StateReplica, wire.StatePrimary, wire.StateServing}
	return report.Record.Data == wire.DataComplete && slices.Contains(serving, report.State)
}
