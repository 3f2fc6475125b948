package simulation

import (
	"slices"

	"github.com/ballast-db/ballast/internal/failover"
	"github.com/ballast-db/ballast/internal/wire"
)

// reconcile moves the Cluster towards its wanted size. Every server does, so rosters can be stale.
func (s *server) reconcile() {
	for _, p := range s.pods[:s.replicas] {
		p.scheduled = true
	}
	primary, found := s.primary()
	if !found || primary.PrimaryGone {
		for _, voter := range failover.Assess(s.scene()).Voters {
			s.podCalled(voter.Name).scheduled = true
		}
		return
	}
	roster := wire.Roster{DataID: s.dataID, Epoch: primary.Record.Epoch}
	for i, p := range s.pods {
		votes := slices.ContainsFunc(primary.Record.Voters.Members, func(voter wire.Member) bool { return voter.Name == p.name })
		switch {
		case i < s.replicas || p.name == primary.Name:
			roster.Members = append(roster.Members, wire.Address{Name: p.name})
		case votes:
			p.scheduled = true
		case p.scheduled && primary.Record.Voters.Committed:
			s.note(p.name, stopped)
			p.scheduled = false
			p.crash(0)
		}
	}
	if !slices.Equal(roster.Members, primary.Roster) {
		s.podCalled(primary.Name).order(&s.host, func(a *agent) { a.acceptRoster(roster) })
	}
	if successors := s.betterThan(s.podCalled(primary.Name)); len(successors) > 0 && s.clock >= s.nextResignAt {
		s.switchOver(pick(s.world, successors...))
	}
}

// primary returns the report of the member that writes are routed to.
func (s *server) primary() (wire.Report, bool) {
	for _, p := range s.pods {
		if report := s.reports[p.name]; report.Leads() && report.Record.Epoch == s.routed {
			return report, true
		}
	}
	return wire.Report{}, false
}

func (s *server) switchOver(successor *pod) {
	primary, found := s.primary()
	order := wire.Resign{DataID: s.dataID, Epoch: primary.Record.Epoch, Successor: successor.name}
	if !found || s.reports[successor.name].State != wire.StateReplica || failover.CheckResign(primary.Record, order) != nil {
		return
	}
	s.note(s.name, switchedOver, "to", successor.name)
	s.nextResignAt = s.clock + failover.ResignationLife
	s.podCalled(primary.Name).order(&s.host, func(a *agent) { a.acceptResign(order) })
}
