package plan

import (
	"slices"

	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// networkWait explains a member that does not serve because it and the primary, which Ballast both hears, cannot connect.
func (g *group) networkWait(m *member) *Wait {
	if g.primary == nil || m == g.primary || g.serves(m) || !g.stays(m) {
		return nil
	}
	for _, pair := range [][2]*member{{g.primary, m}, {m, g.primary}} {
		if from, to := pair[0], pair[1]; g.failsToReach(from, to) {
			return fault(v1alpha1.ReasonNetworkFailing, "%s cannot reach %s at %s on port %d; give their pods a route to each other, "+
				"and let that port and the engine's through every firewall and NetworkPolicy between them",
				from.pod.Name, to.pod.Name, to.pod.Status.PodIP, wire.AgentPort)
		}
	}
	return nil
}

// failsToReach believes a member only if it calls the address that the other has now.
func (g *group) failsToReach(from, to *member) bool {
	switch {
	case !slices.Contains(from.Report.Unreached, to.pod.Name), slices.Contains(g.scene.Stopping, to.pod.Name):
		return false
	case from.Report.Leads():
		return slices.Contains(from.Report.Roster, wire.Address{Name: to.pod.Name, IP: to.pod.Status.PodIP})
	default:
		// A replica learns the address from the primary's heartbeats.
		return g.hasPrimary() && from.Report.Record.Epoch == g.route.Epoch && !from.Report.PrimaryGone
	}
}
