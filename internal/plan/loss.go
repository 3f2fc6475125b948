package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ballast-db/ballast/internal/failover"
)

// Loss says what a forced failover may lose, or why there should be none.
func (g Group) Loss() (string, error) {
	if g.group.leaderless {
		return "", g.group.errNoPrimary()
	}
	if g.group.outlook.SelfElecting {
		return "", errors.New("this engine elects its own primary, and Ballast forces none on it; bring back a majority of its members")
	}
	if g.group.outlook.Electable && len(g.group.outlook.Errant) == 0 {
		return "", errors.New("a majority of the voters is there, so Ballast chooses a primary by itself and loses nothing; to move the primary, switch over")
	}
	ready, unready := g.group.scene.Copies()
	for _, report := range unready {
		if report.Problem == "" {
			return "", fmt.Errorf("%s is starting, and may hold more than the others; wait for it", report.Name)
		}
	}
	var candidates []string
	for _, report := range ready {
		// The trouble may be Ballast's own, with a primary that serves on unheard.
		if g.group.primary == nil && !report.PrimaryGone && !report.Leads() && !failover.Fenced(report.Record) {
			return "", fmt.Errorf("%s has not lost its primary, %s, which may still be serving", report.Name, report.Record.Primary.Name)
		}
		if !report.Errant {
			candidates = append(candidates, report.Name)
		}
	}
	if len(candidates) == 0 {
		return "", errors.New("no member that can be heard has a working copy of the data")
	}
	if !slices.ContainsFunc(candidates, func(pod string) bool { return !slices.Contains(g.group.scene.Barred, pod) }) {
		return "", fmt.Errorf("only %s could lead, and primaryPolicy Never would keep writes from it; change that policy first", strings.Join(candidates, " or "))
	}
	return fmt.Sprintf("the most advanced of %s becomes the primary and the only voter. Every acknowledged write that is only on %s is lost, "+
		"and is erased there if they return", strings.Join(candidates, ", "), g.group.awaited()), nil
}
