package plan

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// goal is what the members of one node set are being brought to.
type goal struct {
	set        *appsv1.StatefulSet
	files      wire.ConfigFiles
	serial     int
	generation string
}

func newGoal(set *appsv1.StatefulSet, files wire.ConfigFiles, serial int) goal {
	return goal{set: set, files: files, serial: serial, generation: files.Generation()}
}

func (goal goal) annotation(key string) string { return goal.set.Spec.Template.Annotations[key] }

func (goal goal) configMap() string { return render.MountedConfig(&goal.set.Spec.Template.Spec) }

// sharesWith reports whether a pod has the same value as the template for one of Ballast's annotations.
func (goal goal) sharesWith(pod *corev1.Pod, annotation string) bool {
	return pod.Annotations[annotation] == goal.annotation(annotation)
}

// isKnownTo reports whether a pod that a StatefulSet makes from now on has the goal's template.
func (goal goal) isKnownTo(set *appsv1.StatefulSet) bool {
	return set != nil && set.Status.ObservedGeneration == set.Generation &&
		set.Annotations[render.AnnotationTemplate] == goal.set.Annotations[render.AnnotationTemplate]
}

// setGoals needs those of the part's predecessors.
func (p *planner) setGoals(g *part) error {
	for _, nodeSet := range append(g.size.NodeSets(), slices.Collect(maps.Keys(g.sets))...) {
		if _, isSet := g.goals[nodeSet]; isSet {
			continue
		}
		built := g.built.In(nodeSet)
		config, err := built.ConfigAfter(p.configMapsOf(g.group, nodeSet))
		if err != nil {
			return err
		}
		config.Follows = g.followed()
		g.goals[nodeSet] = p.temper(g, nodeSet, newGoal(built.StatefulSet(0, config, p.Images), config.Files, config.Serial))
	}
	for _, m := range g.members {
		m.goal = g.goals[m.seat.NodeSet]
	}
	return nil
}

// temper returns the goal that the spec gives, unless the node set is to keep the template that it has.
func (p *planner) temper(g *part, nodeSet string, next goal) goal {
	const key = render.AnnotationTemplate
	live := g.sets[nodeSet]
	if live == nil || live.Annotations[key] == next.set.Annotations[key] || p.Cluster.Spec.Stopped || !g.isStarted() {
		return next
	}
	configMap := own[*corev1.ConfigMap](p, render.MountedConfig(&live.Spec.Template.Spec))
	if configMap == nil {
		return next
	}
	underway := newGoal(next.set.DeepCopy(), configMap.Data, render.SerialOf(configMap))
	underway.set.Spec.Template, underway.set.Annotations[key] = live.Spec.Template, live.Annotations[key]
	if g.wanted[nodeSet] == 0 && !slices.ContainsFunc(g.members, func(m *member) bool { return m.seat.NodeSet == nodeSet && p.isFailing(m) }) {
		return underway // Its members are leaving.
	}
	wait := cmp.Or(p.turnWait(g), p.followersWait(g, underway, next))
	if wait == nil && underway.generation != next.generation && p.mustFinish(g.group, nodeSet, underway.generation, next.generation) {
		wait = progress(v1alpha1.ReasonReloading, "config %s waits until every member runs config %s", next.generation, underway.generation)
	}
	if wait == nil {
		return next
	}
	g.held = wait
	return underway
}

// isMoving is false when a change that is under way cannot be expected to finish soon.
func (p *planner) isMoving() bool {
	return p.Cluster.Status.Phase != v1alpha1.ClusterDegraded && p.windowOpens().IsZero()
}

// mustFinish holds a generation back only for one that has proved to work and is moving. A revert,
// or a correction of a change that has stalled, always gets through.
func (p *planner) mustFinish(g *group, nodeSet, underway, next string) bool {
	if !p.HasHeardFromAll() {
		return true
	}
	serving, running := 0, 0
	for _, m := range g.members {
		switch runs := m.config().Generation; {
		case m.seat.NodeSet != nodeSet || !g.running().Has(m.seat):
		case runs == next:
			return false
		case runs == underway:
			if running++; g.serves(m) {
				serving++
			}
		}
	}
	return p.isMoving() && serving > 0 && running < g.running()[nodeSet]
}

func (p *planner) configMapsOf(g *group, nodeSet string) []*corev1.ConfigMap {
	return slices.DeleteFunc(ofGroup[*corev1.ConfigMap](p, g.place), func(configMap *corev1.ConfigMap) bool {
		return render.PlaceOf(configMap).NodeSet != nodeSet || !strings.HasPrefix(configMap.Name, g.names.In(nodeSet).ConfigMap(""))
	})
}

// removeOldConfigs deletes the ConfigMaps that no pod has, and none can get. Should a pod that the
// snapshot lacks need one, it stays pending, and is replaced.
func (p *planner) removeOldConfigs(g *part) {
	for _, configMap := range ofGroup[*corev1.ConfigMap](p, g.place) {
		nodeSet := render.PlaceOf(configMap).NodeSet
		goal, hasGoal := g.goals[nodeSet]
		isNeeded := hasGoal && (!goal.isKnownTo(g.sets[nodeSet]) || goal.configMap() == configMap.Name) ||
			slices.ContainsFunc(g.members, func(m *member) bool { return render.MountedConfig(&m.pod.Spec) == configMap.Name })
		if !isNeeded && strings.HasPrefix(configMap.Name, g.names.In(nodeSet).ConfigMap("")) {
			p.remove(configMap)
		}
	}
}
