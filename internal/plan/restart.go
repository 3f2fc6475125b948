package plan

import (
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// replace gives members new pods. Those that serve go one at a time, or in waves, only while all is calm, and in
// the maintenance window. A repair waits for neither.
func (p *planner) replace(g *part, members []*member, calm bool) {
	repairing := false
	var first *member
	for _, m := range members {
		request := m.pod.Annotations[render.AnnotationRestart]
		what := "restart with the new settings"
		if request != "" && g.isAt(m) {
			what = "restart, as was asked"
		}
		isRepair := p.mayRepair(g.group, m, repairing)
		repairing = repairing || isRepair
		if !isRepair && request != render.RestartNow && p.awaitsWindow(m, what) {
			continue
		}
		// A pod deleted before the StatefulSet's controller has seen the change comes back as it was.
		if calm && !isRepair {
			first = m
		}
		if m.goal.isKnownTo(g.sets[m.seat.NodeSet]) && (isRepair || g.isInWaveOf(first, m)) {
			var action Action = Delete{Object: m.pod}
			if switchover, err := g.switchover(""); err == nil && m == g.primary {
				action = switchover // It restarts as a replica.
			}
			p.do(SubjectOf(m.pod), action, SubjectOf(m.goal.set), subjectIn(render.SiteOf(m.pod), "ConfigMap "+m.goal.configMap()))
		}
		calm = false
		p.progress("member "+m.pod.Name, v1alpha1.ReasonRestarting, "%s has yet to %s", m.pod.Name, what)
	}
}

// isInWaveOf reports whether a member restarts when first, which may be nil, does.
func (g *part) isInWaveOf(first, m *member) bool {
	if rules := g.built.Rules; first != nil && rules.RestartInWaves {
		seats := g.size.Seats()
		return (slices.Index(seats, first.seat)-slices.Index(seats, m.seat))%int(rules.MultipleOf) == 0
	}
	return m == first
}

// restartEngines finishes a change that an engine could not take while it followed another primary.
func (p *planner) restartEngines(members []*member, calm bool) {
	for _, m := range members {
		if !m.config().RestartDue {
			continue
		}
		what := "restart its engine to take " + strings.Join(m.config().Withheld, ", ")
		if p.awaitsWindow(m, what) {
			continue
		}
		if calm {
			p.do(SubjectOf(m.pod), RestartEngine{Pod: m.pod})
		}
		calm = false
		p.progress("member "+m.pod.Name, v1alpha1.ReasonRestarting, "%s has yet to %s", m.pod.Name, what)
	}
	for _, m := range slices.Backward(members) {
		switch withheld := strings.Join(m.config().Withheld, ", "); {
		case withheld == "" || m.config().RestartDue:
		case m.Report.Leads():
			p.progress("member "+m.pod.Name, v1alpha1.ReasonRestarting, "%s has more in use than the new %s allows; finish that work, or raise the setting", m.pod.Name, withheld)
		default:
			p.progress("member "+m.pod.Name, v1alpha1.ReasonRestarting, "%s cannot take %s before its primary has", m.pod.Name, withheld)
		}
	}
}

// awaitsWindow adds a wait if the maintenance window is closed, and reports whether it is.
func (p *planner) awaitsWindow(m *member, what string) bool {
	opens := p.windowOpens()
	if !opens.IsZero() {
		p.recheckAt(opens)
		p.progress("member "+m.pod.Name, v1alpha1.ReasonAwaitingWindow, "%s will %s once the maintenance window opens, at %s", m.pod.Name, what, opens.Format(time.RFC3339))
	}
	return !opens.IsZero()
}

func (g *group) needsNewPod(m *member) bool {
	goal, set, refusal := m.goal, g.sets[m.seat.NodeSet], m.config().Refusal
	switch {
	case !goal.sharesWith(m.pod, render.AnnotationSettings), m.pod.Annotations[render.AnnotationRestart] != "":
		return true
	case m.pod.Status.Phase == corev1.PodPending:
		// Any change at all, such as a corrected agent image, may be what a pod that never started lacks.
		return set.Status.UpdateRevision != "" && m.pod.Labels[appsv1.ControllerRevisionHashLabelKey] != set.Status.UpdateRevision
	case g.isBroken(m):
		return !g.isAt(m) // It may never get as far as taking the change in place.
	default:
		return refusal.Generation == goal.generation && refusal.NeedsRestart || !canResize(m.pod, goal)
	}
}

// isAt reports whether a member has all that the goal asks, as far as is known.
func (g *group) isAt(m *member) bool {
	goal := m.goal
	return goal.sharesWith(m.pod, render.AnnotationSettings) && goal.sharesWith(m.pod, render.AnnotationResources) &&
		(m.Report == nil || m.config().Generation == goal.generation)
}
