package agent

import (
	"errors"
	"log/slog"
	"reflect"
	"time"

	"github.com/ballast-db/ballast/internal/failover"
	"github.com/ballast-db/ballast/internal/wire"
)

// acceptHeartbeat answers in time however slow the volume is, or a change of voters would cost the primary its
// lease. The answer shows only what is stored.
func (a *agent) acceptHeartbeat(beat wire.Heartbeat) error {
	follow := func(record wire.Record) (wire.Record, error) {
		if err := checkIP(beat.PrimaryIP); err != nil {
			return record, err
		}
		return failover.Follow(record, a.config.Engine.Name, beat)
	}
	follows, isStored, err := a.member.overhear(beat, follow)
	if err != nil || isStored {
		return err
	}
	if a.storingBeat.TryLock() {
		stored := make(chan error, 1)
		go func() {
			err := a.member.decide(follow, func() {
				if !follows {
					a.member.takeBeat(beat)
				}
			})
			if a.storingBeat.Unlock(); err != nil && !errors.As(err, new(*wire.RefusedError)) {
				slog.Warn("Cannot follow the primary", "cause", err) // Its request may have been answered by now.
			}
			stored <- err
		}()
		select {
		case err := <-stored:
			return err
		case <-time.After(a.config.Timing.HeartbeatInterval()):
		}
	}
	if !follows {
		return &wire.RefusedError{Reason: wire.StillStoring}
	}
	return nil
}

// overhear takes as much of a heartbeat as needs no write. It reports whether the member follows that primary
// already, and whether the record has all that the heartbeat says.
func (m *member) overhear(beat wire.Heartbeat, follow func(wire.Record) (wire.Record, error)) (follows, isStored bool, _ error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	next, err := m.consider(follow)
	if err != nil {
		return false, false, err
	}
	if follows = sameTerm(next, m.record()); follows {
		m.takeBeat(beat)
	} else {
		m.vigil.Heard(time.Now())
	}
	return follows, reflect.DeepEqual(next, m.record()), nil
}

// takeBeat is for a heartbeat of the term that is on show. Its caller holds mu.
func (m *member) takeBeat(beat wire.Heartbeat) {
	last := m.primary.get()
	m.primary.set(beat)
	if beat.PrimaryIP != last.PrimaryIP {
		m.report.update(m.listUnreached)
	}
	m.heard(beat.Resigned, beat.Successor)
	if beat.Serving != last.Serving || beat.Epoch != last.Epoch || beat.PrimaryIP != last.PrimaryIP || beat.Prods != last.Prods || beat.Dismissed != last.Dismissed {
		m.announce()
	}
}
