package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// handoverRetry is when a switchover is ordered again. One that the primary has dropped shows in no report.
const handoverRetry = 30 * time.Second

// movePrimary switches over when the primary's pod is about to go or may not lead, and reports whether it does.
// That is no disruption by choice, so it does not wait for every member to be healthy.
func (p *planner) movePrimary(g *group) bool {
	if g.primary == nil || !g.isUnsuited(g.primary) && !g.isBarred(g.primary.seat) {
		return false
	}
	subject, name := g.name+" primary", g.primary.pod.Name
	switchover, err := g.switchover("")
	switch {
	case err == nil:
		p.handOver(g, switchover)
	case g.isBarred(g.primary.seat):
		p.wait(subject, p.barredWait(g, err))
	case !g.stays(g.primary):
		p.progress(subject, v1alpha1.ReasonScaling, "%s cannot hand over before it is removed: %v", name, err)
	default:
		return false // With nowhere better to go, it stays until it is evicted.
	}
	return true
}

func (p *planner) handOver(g *group, switchover Switchover) {
	p.do(g.name+" primary", switchover)
	p.progress(g.name+" primary", v1alpha1.ReasonChangingPrimary, "%s is handing over to %s", switchover.Pod.Name, switchover.Order.Successor)
}

func (g *group) isUnsuited(m *member) bool { return slices.Contains(g.scene.Unsuited, m.pod.Name) }

// switchover returns the action that makes target the primary, or why that is unsafe. An empty
// target means the best.
func (g *group) switchover(target string) (Switchover, error) {
	if g.leaderless {
		return Switchover{}, g.errNoPrimary()
	}
	if !g.hasPrimary() {
		return Switchover{}, errors.New("no primary is serving")
	}
	if !g.outlook.Electable {
		return Switchover{}, fmt.Errorf("a majority of the voters must take part, and %s cannot", memberNames(g.outlook.Missing))
	}
	successor, err := g.successor(target)
	if err != nil {
		return Switchover{}, err
	}
	return Switchover{Pod: g.primary.pod, Order: wire.Resign{DataID: g.route.DataID, Epoch: g.route.Epoch, Successor: successor.pod.Name}}, nil
}

// lastHandover is for a group that stops. No election follows, so any member will do to take the log.
func (g *group) lastHandover() (Switchover, error) {
	unbound := *g
	unbound.policies = nil
	return unbound.switchover("")
}

func (g *group) errNoPrimary() error {
	return fmt.Errorf("the members of %s are all alike, and have no primary", g.name)
}

func (g *group) successor(target string) (*member, error) {
	var objections []string
	var fallback *member
	for _, m := range slices.SortedStableFunc(slices.Values(g.members), func(a, b *member) int { return g.comparePolicies(a.seat, b.seat) }) {
		if target != "" && m.pod.Name != target || target == "" && m == g.primary {
			continue
		}
		switch objection := g.objectionTo(m); {
		case objection != "":
			objections = append(objections, m.pod.Name+" "+objection)
		case !m.node.Cordoned:
			return m, nil
		default:
			objections = append(objections, m.pod.Name+" is on a cordoned node")
			if fallback == nil || g.comparePolicies(m.seat, fallback.seat) == 0 {
				fallback = m
			}
		}
	}
	switch {
	case fallback != nil && target == "" && (!g.stays(g.primary) || g.isBarred(g.primary.seat)):
		return fallback, nil
	case len(objections) > 0:
		return nil, errors.New(strings.Join(objections, ", and "))
	case target != "":
		return nil, fmt.Errorf("%s has no pod", target)
	default:
		return nil, errors.New("there is no replica")
	}
}

func (g *group) objectionTo(m *member) string {
	switch {
	case m == g.primary:
		return "is the primary already"
	case g.isBarred(m.seat):
		return "has primaryPolicy Never"
	case !g.stays(m):
		return "is being removed"
	case m.isCondemned:
		return "is being rebuilt"
	case !g.serves(m):
		return "is not streaming from the primary"
	case !g.votes(m):
		return "is not a voter yet"
	default:
		return ""
	}
}

// primaryWait explains a group that has lost its primary.
func (g *group) primaryWait(paused bool) *Wait {
	if g.route.DataID == "" || g.hasPrimary() {
		return nil
	}
	if errant := g.outlook.Errant; len(errant) > 0 {
		return fault(v1alpha1.ReasonNoPrimary, "only %s is sure to hold every acknowledged write, and it has errant transactions; "+
			"bring back the other voters, or have the failover subresource accept the loss", memberNames(errant))
	}
	if g.outlook.Electable {
		if g.outlook.Cause == "" {
			return nil
		}
		if paused && !g.outlook.SelfElecting {
			return fault(v1alpha1.ReasonNoPrimary, "%s, and no other is chosen while the Cluster is paused", g.outlook.Cause)
		}
		return progress(v1alpha1.ReasonChangingPrimary, "a primary is being chosen, because %s", g.outlook.Cause)
	}
	// While pods merely start, their own waits say enough.
	isLost := slices.ContainsFunc(g.members, func(m *member) bool {
		return m.Report != nil && (m.Report.PrimaryGone || m.pod.Name == g.route.Primary && m.Report.Record.Data == wire.DataEmpty)
	})
	switch ready, unready := g.scene.Copies(); {
	case !isLost:
		return nil
	case len(ready)+len(unready) == 0:
		return fault(v1alpha1.ReasonNoPrimary, "no member that can be heard holds the data, and Ballast starts no new database in place of one that existed; "+
			"bring back %s with its volume, or delete the Cluster and its claims to start afresh", g.route.Primary)
	case g.outlook.SelfElecting:
		return fault(v1alpha1.ReasonNoPrimary, "the engine elects no primary until a majority of the voters is back: waiting for %s", g.awaited())
	default:
		return fault(v1alpha1.ReasonNoPrimary, "no member is sure to hold every acknowledged write until a majority of the voters is back: waiting for %s; "+
			"if they will never return, the failover subresource accepts the loss", g.awaited())
	}
}

// awaited names those without whom there is no election.
func (g *group) awaited() string {
	if g.outlook.Epoch < g.route.Epoch {
		return g.route.Primary
	}
	return memberNames(slices.Concat(g.outlook.Missing, g.outlook.Errant))
}

func memberNames(members []wire.Member) string {
	var names []string
	for _, member := range members {
		names = append(names, member.Name)
	}
	slices.Sort(names)
	return strings.Join(names, ", ")
}
