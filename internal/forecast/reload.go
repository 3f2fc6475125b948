package forecast

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/ballast-db/ballast/internal/engine/settings"
	"github.com/ballast-db/ballast/internal/plan"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/script"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

func (m *model) reload(a *agent, action plan.Reload) {
	switch generation := action.Order.Files.Generation(); {
	case generation == a.config.Generation:
		a.config.Refusal = wire.ConfigRefusal{}
	case m.needsRestart(a, action):
		a.config.Refusal = wire.ConfigRefusal{Generation: generation, NeedsRestart: true}
	default:
		m.note(v1alpha1.PlanReload, action.Pod.Name, "%s", action)
		a.running, a.config.Generation, a.config.Refusal = action.Order.Files, generation, wire.ConfigRefusal{}
	}
}

// needsRestart foresees the refusals that follow from the driver. The engine may have more.
func (m *model) needsRestart(a *agent, action plan.Reload) bool {
	dropsFrom := func(files wire.ConfigFiles) bool {
		before, _ := settings.Read(files) // Files that cannot be read drop nothing.
		after, _ := settings.Read(action.Order.Files)
		_, dropped := after.For(action.Pod.Name).Since(before.For(action.Pod.Name))
		return len(dropped) > 0
	}
	commands, isExec := action.Order.Files[wire.ScriptFile]
	if !isExec {
		return m.driverOf(action.Pod).KeepsSettings && dropsFrom(a.started)
	}
	parsed, _ := script.Parse(commands) // Admission has checked it.
	return len(parsed.Of(script.Reload)) == 0 || dropsFrom(a.running)
}

func (m *model) driverOf(pod *corev1.Pod) wire.Driver {
	definition := m.Engine.Definition
	return wire.DriverNamed(definition.Component(definition.Topology(m.Cluster.Spec.Topology).Component(render.PlaceOf(pod).Component).Used()).Driver)
}

// withheldAtStart names the capacities that the change lowers. A replica that restarts keeps its primary's.
func (m *model) withheldAtStart(pod *corev1.Pod) (names []string) {
	place := render.PlaceOf(pod)
	g := m.groups[place.Group()]
	if m.stored == nil || m.EngineErr != nil || g == nil || g.Primary == pod.Name || !slices.ContainsFunc(slices.Collect(maps.Values(m.agents)), (*agent).hasOldCapacities) {
		return nil
	}
	isMain := m.Engine.Definition.Topology(m.Cluster.Spec.Topology).MainComponent == place.Component
	for name, fallback := range m.driverOf(pod).Capacities {
		valueIn := func(cluster *v1alpha1.Cluster) int64 {
			for given, value := range render.SettingsOf(&cluster.Spec, place.Component, isMain).Parameters {
				if number, err := strconv.ParseInt(strings.TrimSpace(string(value)), 0, 64); err == nil && strings.EqualFold(given, name) {
					return number
				}
			}
			return fallback
		}
		if valueIn(m.Cluster) < valueIn(m.stored) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func (a *agent) hasOldCapacities() bool { return !a.isNew || len(a.config.Withheld) > 0 }
