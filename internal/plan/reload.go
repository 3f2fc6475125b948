package plan

import (
	"slices"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// reload has running engines take the goal's config files, one at a time. It disturbs no client, so
// it needs neither calm nor the maintenance window. The first refusal halts it.
func (p *planner) reload(g *group, members []*member) {
	if at := slices.IndexFunc(g.members, (*member).refuses); at >= 0 {
		m := g.members[at]
		p.fault("member "+m.pod.Name, v1alpha1.ReasonConfigRefused, "%s refuses the new parameters, and runs on as it was: %s; correct or revert them",
			m.pod.Name, m.config().Refusal.Cause)
		return
	}
	sent := false
	for _, m := range members {
		goal := m.goal
		// Reloading what a member runs ends an old refusal, so that those files get a new try if they come back.
		if config := m.config(); m.Report == nil || config.Generation == goal.generation && config.Refusal.Generation == "" {
			continue
		}
		// A standby that does not stream may be waiting for this very change.
		if m.Report.State == wire.StateStandby || !sent && g.serves(m) {
			p.do(SubjectOf(m.pod), Reload{Pod: m.pod, Order: wire.Reload{To: m.pod.Name, Files: goal.files}}, SubjectOf(goal.set))
			sent = sent || g.serves(m)
		}
		p.progress("member "+m.pod.Name, v1alpha1.ReasonReloading, "%s has yet to take config %s", m.pod.Name, goal.generation)
	}
}

// refuses reports whether the member's engine would not start with the goal's config files either.
// The word of a pod with other settings, such as an older image, does not count.
func (m *member) refuses() bool {
	goal, refusal := m.goal, m.config().Refusal
	return refusal.Generation == goal.generation && !refusal.NeedsRestart && goal.sharesWith(m.pod, render.AnnotationSettings)
}
