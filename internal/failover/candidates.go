package failover

import (
	"cmp"
	"slices"

	"github.com/ballast-db/ballast/internal/wire"
)

// candidates returns the members whose logs are no shorter than those of a fenced majority. Every
// acknowledged write is on a majority, so on one of those, so on each candidate.
func candidates(outlook Outlook, fenced []wire.Report, tips []wire.Tip) []wire.Report {
	return slices.DeleteFunc(fenced, func(candidate wire.Report) bool {
		covered := 0
		for _, tip := range tips {
			if compareTips(tip, *candidate.Tip) <= 0 {
				covered++
			}
		}
		return !outlook.isMajority(covered)
	})
}

// preference orders members that are all safe to promote. The longest log spares the others a rewind,
// and loses the least when commits wait for no replica.
func (e *election) preference(scene Scene, outlook Outlook) func(a, b wire.Report) int {
	last := scene.author(outlook.Voters)
	// A primary that only the server can reach has the longest log, and would win every election.
	neverServed := last.Record.Voters.Version == 1 && !last.Record.Voters.Committed
	// The last primary stays only if nothing was wrong with it.
	mayStay := e.cause == CauseUnclaimed
	// A switchover has weighed the policy already, and may be taking a preferred member out of service.
	isFavoured := func(pod string) bool {
		return e.successor == "" && (pod != last.Name || mayStay) && !slices.Contains(scene.Unsuited, pod)
	}
	return func(a, b wire.Report) int {
		by := func(good func(pod string) bool) int { return compareBools(good(a.Name), good(b.Name)) }
		policy := cmp.Or(
			by(func(pod string) bool { return !slices.Contains(scene.Barred, pod) }),
			by(func(pod string) bool { return slices.Contains(scene.Preferred, pod) && isFavoured(pod) }),
		)
		length := compareTips(*a.Tip, *b.Tip)
		if scene.Async && length != 0 {
			policy = 0 // The longest log leads, and a switchover then loses nothing.
		}
		return cmp.Or(
			by(func(pod string) bool { return !slices.Contains(scene.Stopping, pod) }),
			by(func(pod string) bool { return pod != last.Name || !neverServed }),
			policy,
			length,
			by(func(pod string) bool { return pod == e.successor }),
			by(func(pod string) bool { return !slices.Contains(scene.Unsuited, pod) }),
			by(func(pod string) bool { return (pod == last.Name) == mayStay }),
		)
	}
}

// rank is higher for a pod that the primary policy likes better.
func (s Scene) rank(pod string) int {
	return compareBools(slices.Contains(s.Preferred, pod), slices.Contains(s.Barred, pod))
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	default:
		return -1
	}
}
