package failover

import (
	"cmp"
	"slices"
	"time"

	"github.com/ballast-db/ballast/internal/wire"
)

const (
	// forcedLeap keeps a forced epoch clear of those that the members who are lost may have begun.
	forcedLeap = 16
	// forcedPatience is how long a forced election waits for a member that may have the longest log.
	forcedPatience = 15 * time.Second
	// forcedLimit ends a forced election: the loss was accepted for the members that could be heard then.
	forcedLimit = 2 * forcedPatience
)

// advanceForced fences every member to learn its tip, and then the chosen one alone at a later epoch.
// The others so learn that epoch only with its voters. If they held it with the old voters, they and
// the members that return could elect a successor without the forced primary's writes.
func (e *election) advanceForced(scene Scene, now time.Time) Decision {
	if e.promotion == nil {
		fencing := e.chooseForced(scene, now)
		if e.promotion == nil {
			return Decision{Fence: e.fence, Fencing: fencing, Busy: true}
		}
	}
	decision := Decision{Fence: e.fence, Busy: true}
	switch report := scene.Reports[e.chosen]; {
	case !e.isGrantedBy(report):
		decision.Fencing = []string{e.chosen}
	case report.Tip != nil:
		decision.Promote, decision.Promoting = e.promotion, e.chosen
	}
	return decision
}

// chooseForced takes the longest log, and returns the pods that are yet to be fenced.
func (e *election) chooseForced(scene Scene, now time.Time) (fencing []string) {
	var fenced []wire.Report
	stragglers := false
	for _, report := range scene.members() {
		switch granted := e.isGrantedBy(report); {
		case report.Errant:
		case granted && report.Tip != nil:
			fenced = append(fenced, report)
		case granted:
			stragglers = true
		case canVote(report):
			stragglers, fencing = true, append(fencing, report.Name)
		}
	}
	if len(fenced) > 0 && (!stragglers || now.Sub(e.movedAt) >= forcedPatience) {
		best := slices.MaxFunc(fenced, func(a, b wire.Report) int {
			return cmp.Or(compareTips(*a.Tip, *b.Tip), cmp.Compare(scene.rank(a.Name), scene.rank(b.Name)))
		})
		e.fence.Epoch += forcedLeap
		e.chosen = best.Name
		e.promotion = &wire.Promote{Fence: e.fence, ID: best.Record.ID, Voters: []wire.Member{{ID: best.Record.ID, Name: best.Name}}}
	}
	return fencing
}
