package simulation

import (
	"slices"

	"github.com/ballast-db/ballast/internal/wire"
)

const (
	recoveryLimit = 60 * second
	// quietPeriod is longer than any wait before an election.
	quietPeriod = 8 * second
)

// recover wants a healthy Cluster. Only lost volumes excuse a wait, which Force must then end.
func (w *world) recover() {
	w.calm()
	if w.settle() {
		return
	}
	hasData := func(p *pod) bool { return p.scheduled && p.record.Data == wire.DataComplete }
	switch {
	case w.violation != nil:
	case !w.majorityDestroyed():
		w.fail(errStuck, "a majority survives")
	case slices.ContainsFunc(w.pods, hasData):
		pick(w, w.servers...).force()
		if !w.settle() {
			w.fail(errStuck, "not even by force")
		}
	}
}

// settle reports whether the Cluster became healthy, and stayed so in one epoch while it took writes.
func (w *world) settle() bool {
	var primary *leader
	since, writes := w.now, 0
	return w.runUntil(recoveryLimit, func() bool {
		if l := w.healthyPrimary(); l == nil || l != primary {
			primary, since, writes = l, w.now, len(w.writes)
		}
		return w.now-since >= quietPeriod && len(w.writes) > writes
	})
}

// healthyPrimary returns nil unless the wanted pods, and no others, run as complete voters of one term,
// under a primary that the policy leaves in place.
func (w *world) healthyPrimary() *leader {
	i := slices.IndexFunc(w.pods, func(p *pod) bool { return p.agent != nil && p.leads() })
	if i < 0 {
		return nil
	}
	primary := w.pods[i]
	voters := primary.record.Voters
	if !voters.Committed || len(voters.Members) != w.replicas || len(w.betterThan(primary)) > 0 {
		return nil
	}
	for _, p := range w.pods[:w.replicas] {
		if p.agent == nil || termOf(p.record) != termOf(primary.record) || p.record.Data != wire.DataComplete || !slices.Contains(voters.Members, p.member()) {
			return nil
		}
		if state := p.agent.state(); state != wire.StatePrimary && state != wire.StateReplica {
			return nil
		}
	}
	if slices.ContainsFunc(w.pods[w.replicas:], func(p *pod) bool { return p.scheduled }) {
		return nil
	}
	return primary.agent.leader
}

// majorityDestroyed reports whether wipes have left no majority of the newest list with its data. A
// voter in the middle of a repair has lost its data only if the primary that it copied has too.
func (w *world) majorityDestroyed() bool {
	var newest wire.Voters
	for _, p := range w.pods {
		if v := p.record.Voters; p.scheduled && compareLists(v, newest) > 0 {
			newest = v
		}
	}
	sourceSurvives := slices.ContainsFunc(w.pods, func(p *pod) bool { return p.record.ID == w.primaries[newest.Epoch] })
	intact := 0
	for _, voter := range newest.Members {
		if p := w.podCalled(voter.Name); p.member() == voter && (sourceSurvives || p.record.Data == wire.DataComplete) {
			intact++
		}
	}
	return w.counts[wiped] > 0 && intact <= len(newest.Members)/2
}
