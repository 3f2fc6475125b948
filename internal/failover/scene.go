package failover

import (
	"slices"
	"strings"

	"github.com/ballast-db/ballast/internal/wire"
)

// Scene is what a coordinator knows of one replication group. Any report may be out of date.
type Scene struct {
	DataID wire.DataID
	// Routed is the highest epoch that writes have ever been sent to.
	Routed int64
	// Reports has, by pod, the latest from each member that can be heard.
	Reports map[string]wire.Report
	// Stopping names the pods that are being deleted. They are promoted only when no other can be.
	Stopping []string
	// Unsuited names the pods that should not lead for long, such as those on a cordoned node.
	Unsuited []string
	// Preferred names the pods that should lead if they can. Barred names those that get no writes, and
	// so lead only to pass on a log that no other member is sure to have.
	Preferred, Barred []string
	// Async is set when commits wait for no replica, so that any log but the longest may lack some.
	Async bool
}

// members returns the reports of those that belong to the database, in order of name.
func (s Scene) members() []wire.Report {
	reports := make([]wire.Report, 0, len(s.Reports))
	for _, report := range s.Reports {
		if s.includes(report) {
			reports = append(reports, report)
		}
	}
	slices.SortFunc(reports, func(a, b wire.Report) int { return strings.Compare(a.Name, b.Name) })
	return reports
}

func (s Scene) includes(report wire.Report) bool {
	return s.DataID != "" && report.Record.DataID == s.DataID
}

// reportOf returns what that very volume said, if anything. A pod's name is no identity: it may have a new one.
func (s Scene) reportOf(member wire.Member) wire.Report {
	if report := s.Reports[member.Name]; report.Record.ID == member.ID && s.includes(report) {
		return report
	}
	return wire.Report{}
}

// author returns the report of the primary that wrote the voters, which is the first of them.
func (s Scene) author(voters []wire.Member) wire.Report {
	if len(voters) == 0 {
		return wire.Report{}
	}
	return s.reportOf(voters[0])
}

// witness returns the report that speaks for a voter's log, given the newest voters.
//
// A voter in the middle of a clone or a rewind cannot say what it has acknowledged. But it has followed
// nobody later than the author of the newest list, so the author's log holds all of that. Were such
// a voter left out, a fence could stop the only primary that can complete it, and no election would end.
func (s Scene) witness(voter wire.Report, newest []wire.Member) wire.Report {
	if voter.Record.Data == wire.DataIncomplete {
		return s.author(newest)
	}
	return voter
}

// Copies sorts the members with complete data: those that could be elected now, and the rest.
func (s Scene) Copies() (ready, unready []wire.Report) {
	for _, report := range s.members() {
		if canVote(report) {
			ready = append(ready, report)
		} else if report.Record.Data == wire.DataComplete {
			unready = append(unready, report)
		}
	}
	return ready, unready
}

// canVote reports whether a fence would soon get a tip from the member. A primary's engine is
// started again for the purpose.
func canVote(report wire.Report) bool {
	return report.Record.Data == wire.DataComplete && (servesReads(report) || report.Leads() || report.Tip != nil)
}

func servesReads(report wire.Report) bool {
	return report.State == wire.StateStandby || report.State == wire.StateReplica
}
