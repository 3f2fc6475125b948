package plan

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// returnDelay is how long a Cluster must have been free of faults before the primary returns to a preferred
// member. Without it, a site that comes and goes would cost a failover each time.
const returnDelay = 30 * time.Second

// applyPolicy tells the scene and the route what the node sets' primary policies mean for them.
func (p *planner) applyPolicy(g *group) {
	if g.leaderless {
		return
	}
	g.policies = map[string]v1alpha1.PrimaryPolicy{}
	for _, set := range p.settingsOf(g.place, g.names).NodeSets {
		g.policies[set.Name] = set.PrimaryPolicy
	}
	g.scene.Async = p.Cluster.Spec.Durability == v1alpha1.DurabilityAsync
	for _, m := range g.members {
		if g.isPreferred(m.seat) {
			g.scene.Preferred = append(g.scene.Preferred, m.pod.Name)
		} else if g.isBarred(m.seat) {
			g.scene.Barred = append(g.scene.Barred, m.pod.Name)
		}
	}
	if g.route.DataID == "" {
		g.founder, g.route.Primary = g.route.Primary, ""
	}
	seat, ok := g.names.SeatOf(g.route.Primary)
	g.route.Closed = ok && g.isBarred(seat) && !p.wasOpened(g)
}

// wasOpened reports whether writes go to this epoch's primary already. One that an edit bars keeps them
// until it hands over, as its successor may have hours of copying to do.
func (p *planner) wasOpened(g *group) bool {
	service := own[*corev1.Service](p, g.names.WriteService())
	return service != nil && render.RouteOf(service) == render.Route{DataID: g.route.DataID, Epoch: g.route.Epoch, Primary: g.route.Primary}
}

func (g *group) isPreferred(seat render.Seat) bool {
	return g.policies[seat.NodeSet] == v1alpha1.PrimaryPreferred
}

func (g *group) isBarred(seat render.Seat) bool {
	return g.policies[seat.NodeSet] == v1alpha1.PrimaryNever
}

// comparePolicies puts the better seat for a primary first.
func (g *group) comparePolicies(a, b render.Seat) int {
	rank := func(seat render.Seat) int {
		switch {
		case g.isPreferred(seat):
			return 0
		case g.isBarred(seat):
			return 2
		default:
			return 1
		}
	}
	return cmp.Compare(rank(a), rank(b))
}

// founderSeat keeps to the recorded founder for as long as that runs, since an order may be on its way to it.
func (g *group) founderSeat() (render.Seat, bool) {
	if seat, ok := g.names.SeatOf(g.founder); ok && g.size.Has(seat) {
		return seat, true
	}
	seats := g.wanted.Seats()
	if len(seats) == 0 {
		return render.Seat{}, false
	}
	return slices.MinFunc(seats, g.comparePolicies), true
}

// barredWait explains a primary that may not be one, and cannot hand over. That is no fault while a successor is on its way.
func (p *planner) barredWait(g *group, cause error) *Wait {
	name := g.primary.pod.Name
	if !g.route.Closed {
		return progress(v1alpha1.ReasonChangingPrimary, "%s has primaryPolicy Never, and takes writes until it can hand over: %v", name, cause)
	}
	allowed := slices.DeleteFunc(g.wanted.Seats(), g.isBarred)
	if slices.ContainsFunc(allowed, func(seat render.Seat) bool {
		wait := p.memberWait(g, seat)
		return wait == nil || !wait.Fault && !p.shouldServe(g, seat)
	}) {
		return progress(v1alpha1.ReasonChangingPrimary, "%s has primaryPolicy Never, so writes wait until it can hand over: %v", name, cause)
	}
	return fault(v1alpha1.ReasonNoPrimary, "%s leads, and gets no writes as its primaryPolicy is Never; "+
		"bring back a member that may be the primary, or change that policy", name)
}

// fitPreferred returns a preferred member that leads or could, or nil.
func (g *group) fitPreferred() *member {
	for _, m := range g.members {
		if g.isPreferred(m.seat) && !g.isUnsuited(m) && (m == g.primary || g.objectionTo(m) == "") {
			return m
		}
	}
	return nil
}

// askedSwitchover is switchover for a user, who is refused what the plan would undo.
func (g *group) askedSwitchover(target string) (Switchover, error) {
	switchover, err := g.switchover(target)
	if err != nil {
		return switchover, err
	}
	successor := switchover.Order.Successor
	if fit := g.fitPreferred(); fit != nil && !slices.Contains(g.scene.Preferred, successor) {
		return Switchover{}, fmt.Errorf("the primary would move straight back from %s to %s, whose primaryPolicy is Preferred; change the policy instead",
			successor, fit.pod.Name)
	}
	return switchover, nil
}

// rollAndReturn lets a rolling change finish before the primary returns to a preferred member, or the two
// would pass it back and forth. A change that waits for the maintenance window has not begun.
func (p *planner) rollAndReturn(g *part, calm bool) {
	before := len(p.plan.Steps)
	p.roll(g, calm)
	isRolling := slices.ContainsFunc(p.plan.Steps[before:], func(step Step) bool { return step.Wait == nil || step.Wait.Reason != v1alpha1.ReasonAwaitingWindow })
	if calm && !isRolling && g.held == nil {
		p.returnPrimary(g.group)
	}
}

func (p *planner) returnPrimary(g *group) {
	fit := g.fitPreferred()
	if fit == nil || g.isPreferred(g.primary.seat) {
		return
	}
	switchover, err := g.switchover(fit.pod.Name)
	if err != nil {
		return
	}
	due := p.Now.Add(returnDelay)
	if degraded := meta.FindStatusCondition(p.Cluster.Status.Conditions, v1alpha1.ConditionDegraded); degraded != nil && degraded.Status == metav1.ConditionFalse {
		due = degraded.LastTransitionTime.Add(returnDelay)
	}
	if p.Now.Before(due) {
		p.recheckAt(due)
		p.progress(g.name+" primary", v1alpha1.ReasonChangingPrimary, "the primary moves to %s, which is preferred, once the Cluster has had no fault for %s", fit.pod.Name, returnDelay)
		return
	}
	p.handOver(g, switchover)
}
