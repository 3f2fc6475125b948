package agent

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"time"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/failover"
	"github.com/ballast-db/ballast/internal/wire"
)

var (
	errDiverged = verdict{errors.New("the member has writes that the primary lacks")}
	errStranded = verdict{errors.New("the primary no longer has the log that this member needs")}
)

// follower is a member's time as a replica of one primary.
type follower struct {
	*agent
	// term is the record that this time began with.
	term wire.Record
	// tip is where the log ends, while the engine is detached.
	tip *wire.Tip
	// vetted is set once the log is known to be a part of the primary's. Until then the member's
	// positions mean other writes than the primary's do, so it must acknowledge nothing.
	vetted bool
	// fed is set once an engine that was still starting has been pointed at this primary.
	fed bool
	// cloned is set from a clone until the member has caught up.
	cloned  bool
	chase   failover.Chase
	stalled grievance
	// relay is what a Relayed engine streams through.
	relay *relay
	// contact outlasts a relay, as each attempt at a clone has its own.
	contact *contact
}

func (a *agent) follow(ctx context.Context, term wire.Record) {
	f := &follower{agent: a, term: term, contact: a.member.newContact(term, wire.Address{Name: term.Primary.Name})}
	a.persist(ctx, f.attempt)
	a.member.setProblem(cloneProblem, "")
	f.contact.end()
}

func (f *follower) attempt(ctx context.Context) error {
	f.tip, f.chase, f.stalled = nil, failover.Chase{}, f.failoverGrievance()
	defer f.closeRelay()
	if err := f.cloneIfNeeded(ctx); err != nil {
		return err
	}
	if err := f.startEngine(ctx, f.term, false); err != nil {
		return err
	}
	switch err := f.tend(ctx, f.step); {
	case errors.Is(err, errDiverged):
		return f.rewind(ctx)
	case errors.Is(err, errStranded):
		return f.catchUpAnew()
	default:
		return err
	}
}

func (f *follower) step(ctx context.Context) (bool, error) {
	// The member acknowledges nobody until it has heard that its epoch is still being led.
	beat := f.member.primary.get()
	if !f.current(beat) {
		beat = wire.Heartbeat{}
	}
	status, err := f.observe(ctx)
	if err != nil {
		f.member.synced.Store(nil)
		return false, errors.Join(err, f.helpStart(ctx, beat, err))
	}
	if err := f.instance.UseCredentials(ctx, f.secrets.credentials()); err != nil {
		return false, err
	}
	if status.Errant != "" {
		f.closeRelay()
		f.member.setState(wire.StateStandby)
		_, err := f.instance.Detach(ctx)
		return false, err
	}
	if !f.vetted {
		f.member.setState(wire.StateStandby)
		f.member.setProblem(peerProblem, f.stalled.voice(f.complaint(engine.Status{})))
		err := f.vet(ctx, beat)
		return f.vetted, err
	}
	if beat.Serving {
		if err := f.stream(ctx, beat); err != nil {
			return false, err
		}
	}
	f.keepLog(ctx, beat.Archived)
	f.lag.note(beat, status.Progress.Applied, time.Now())
	return false, f.track(beat, status)
}

// helpStart feeds an engine that cannot take connections without more of the log.
func (f *follower) helpStart(ctx context.Context, beat wire.Heartbeat, cause error) error {
	switch {
	case !beat.Serving:
		return nil
	case errors.Is(cause, engine.ErrStranded) && f.fed:
		return errStranded
	case errors.Is(cause, engine.ErrNeedsLog), errors.Is(cause, engine.ErrStarting) && f.vetted:
		f.tip, f.fed = nil, true
		return f.stream(ctx, beat)
	}
	return nil
}

func (f *follower) vet(ctx context.Context, beat wire.Heartbeat) error {
	if f.tip == nil {
		tip, err := f.instance.Detach(ctx)
		if err != nil {
			return err
		}
		f.tip = &tip
	}
	if beat.Serving && !f.replicating.Traits().Resyncs && failover.Diverged(*f.tip, beat) {
		return errDiverged
	}
	f.vetted = beat.Serving && f.tip.Epoch <= beat.Epoch
	return nil
}

// track reports how well the member keeps up.
func (f *follower) track(beat wire.Heartbeat, status engine.Status) error {
	if failover.Stranded(beat, status.Progress) {
		return errStranded
	}
	if f.relay != nil && status.Progress.Streaming {
		f.member.synced.Store(&synced{epoch: f.term.Epoch, position: status.Progress.Synced})
	} else {
		f.member.synced.Store(nil)
	}
	f.member.setProblem(peerProblem, f.stalled.voice(f.complaint(status)))
	if !f.chase.CaughtUp(beat, status.Progress) {
		f.member.setState(wire.StateStandby)
		return nil
	}
	if err := f.member.setData(f.term, wire.DataComplete); err != nil {
		return err
	}
	f.cloned = false
	f.member.setProblem(cloneProblem, "")
	f.member.setStateDuring(f.term, wire.StateReplica)
	return nil
}

func (f *follower) current(beat wire.Heartbeat) bool {
	return beat.DataID == f.term.DataID && beat.Epoch == f.term.Epoch
}

func (f *follower) source(beat wire.Heartbeat) engine.Source {
	return engine.Source{Host: cmp.Or(beat.PrimaryIP, f.config.Engine.Host(beat.Primary.Name)), Start: beat.Log.Start}
}

// stream points the engine at a primary that serves.
func (f *follower) stream(ctx context.Context, beat wire.Heartbeat) (err error) {
	source := f.source(beat)
	if f.vetted {
		source.Epoch = f.term.Epoch
	}
	if source.Relay, err = f.relayTo(source.Host, f.term.ID); err != nil {
		return err
	}
	return f.instance.Follow(ctx, source)
}

// relayTo returns no address if the engine needs no relay.
func (f *follower) relayTo(host string, as wire.MemberID) (_ netip.AddrPort, err error) {
	if !f.replicating.Traits().Relayed {
		return netip.AddrPort{}, nil
	}
	if f.relay == nil || f.relay.host != host {
		f.closeRelay()
		if f.relay, err = f.openRelay(host, f.contactAt(host), wire.Stream{DataID: f.term.DataID, Epoch: f.term.Epoch, From: as}); err != nil {
			return netip.AddrPort{}, err
		}
	}
	return f.relay.address, nil
}

func (f *follower) contactAt(host string) *contact {
	primary := wire.Address{Name: f.term.Primary.Name}
	if checkIP(host) == nil {
		primary.IP = host
	}
	if primary != f.contact.peer {
		f.contact.end()
		f.contact = f.member.newContact(f.term, primary)
	}
	return f.contact
}

func (f *follower) closeRelay() {
	f.member.synced.Store(nil)
	if f.relay != nil {
		f.relay.close()
		f.relay = nil
	}
}

func (f *follower) complaint(status engine.Status) string {
	if status.Progress.Streaming {
		return ""
	}
	complaint := "gets no writes from the primary, " + f.term.Primary.Name
	if f.relay != nil {
		status.StreamError = cmp.Or(*f.relay.trouble.Load(), status.StreamError)
	}
	if status.StreamError != "" {
		complaint += ": " + f.secrets.redact(status.StreamError)
	}
	return complaint
}
