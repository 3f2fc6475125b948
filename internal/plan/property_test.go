package plan

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// changes are edits that can work.
var changes = []string{
	"resources: {requests: {cpu: 2}}", "resources: {requests: {cpu: 1}}", "resources: {requests: {cpu: 100m}}", "resources: {requests: {memory: 1Gi}}",
	"parameters: {reloaded: 1}", "parameters: {extension: 1}", "parameters: {connections: 9}", "parameters: {connections: 1}", "parameters: null",
	"pod: {labels: {team: a}}", "pod: {nodeSelector: {disk: fast}}", "pod: null", "services: {write: {type: NodePort}}",
	"accounts: [{name: a, role: readonly}]", "networkPolicy: {}", "storage: {size: 2Gi}", "stopped: true", "stopped: false",
}

// TestMain makes the property tests seeded and short. The command line is read later, and can change both.
func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "30")); err != nil {
		panic(err)
	}
	m.Run()
}

// The controller crashes after any write, plans from old snapshots, and has the spec changed and its
// children deleted under it. The Cluster still ends up ready, with the database that it began with.
func TestAnyInterruptionEndsInTheSameState(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		replicas := rapid.Int32Range(1, 5)
		w := newWorld(t, replicas.Draw(t, "replicas"))
		old := w.snapshot()
		var dataID wire.DataID
		claims := map[string]bool{}

		t.Repeat(map[string]func(*rapid.T){
			"sync":          func(*rapid.T) { w.sync(w.snapshot(), -1) },
			"crash":         func(t *rapid.T) { w.sync(w.snapshot(), rapid.IntRange(0, 12).Draw(t, "after")) },
			"take snapshot": func(*rapid.T) { old = w.snapshot() },
			"sync from old": func(*rapid.T) { w.sync(old, -1) },
			"time passes": func(t *rapid.T) {
				for range rapid.IntRange(1, 4).Draw(t, "rounds") {
					w.sync(w.snapshot(), -1)
					w.runHost()
					w.runAgents()
				}
			},
			"host":   func(*rapid.T) { w.runHost() },
			"agents": func(*rapid.T) { w.runAgents() },
			"scale":  func(t *rapid.T) { w.scale(replicas.Draw(t, "replicas")) },
			"change": func(t *rapid.T) { w.change(rapid.SampledFrom(changes).Draw(t, "change")) },
			"pause":  func(t *rapid.T) { w.change(fmt.Sprint("paused: ", rapid.Bool().Draw(t, "paused"))) },
			"cordon": func(t *rapid.T) {
				w.nodes = map[string]Node{rapid.SampledFrom([]string{"shop-0", "shop-1", "shop-2"}).Draw(t, "node"): {Cordoned: true}}
			},
			"apply again": func(t *rapid.T) { w.apply(replicas.Draw(t, "replicas")) },
			"lose child": func(t *rapid.T) {
				w.remove(rapid.SampledFrom([]string{"StatefulSet shop", "Service shop", "Secret shop-app", "Pod shop-0", "Pod shop-1"}).Draw(t, "child"))
			},
			"": func(t *rapid.T) {
				for _, v := range w.volumes {
					if dataID == "" {
						dataID = v.Record.DataID
					}
					require.Contains(t, []wire.DataID{"", dataID}, v.Record.DataID, "a second database was founded")
				}
				now := map[string]bool{}
				for _, claim := range All[*corev1.PersistentVolumeClaim](w.objects) {
					now[claim.Name] = true
				}
				require.Subset(t, slices.Collect(maps.Keys(now)), slices.Collect(maps.Keys(claims)), "a claim was deleted")
				claims = now
			},
		})

		w.change("stopped: false, paused: false")
		w.settle()
		status := w.cluster.Status
		require.Equal(t, v1alpha1.ClusterRunning, status.Phase, status.Conditions[0].Message)
		require.Len(t, status.Components[0].Voters, int(*w.cluster.Spec.Replicas))
		require.Equal(t, *w.cluster.Spec.Replicas, status.Replicas)
		require.Empty(t, Make(w.snapshot()).Steps)
	})
}

// One edit is carried out twice: once undisturbed, and once by a controller that keeps crashing. Half
// of the time an edit that cannot work comes first, and is reverted at some point.
func TestAChangeEndsTheSameWhereverTheControllerStops(t *testing.T) {
	t.Parallel()
	bad := []string{"resources: {requests: {cpu: 1k}}", "parameters: {buffers: bad}", "parameters: {reloaded: bad}"}
	rapid.Check(t, func(t *rapid.T) {
		change := rapid.SampledFrom(changes).Draw(t, "change")
		undisturbed, w := newWorld(t, 3), newWorld(t, 3)
		undisturbed.settle()
		undisturbed.change(change)
		undisturbed.settle()

		w.settle()
		stumble := func() {
			for _, after := range rapid.SliceOfN(rapid.IntRange(0, 3), 0, 25).Draw(t, "crashes") {
				w.sync(w.snapshot(), after)
				w.runHost()
				w.runAgents()
				if !w.cluster.Spec.Stopped {
					require.GreaterOrEqual(t, w.serving(), 2, "more than one member is out")
				}
			}
		}
		if good := w.cluster.Spec; rapid.Bool().Draw(t, "bad edit first") {
			w.change(rapid.SampledFrom(bad).Draw(t, "bad edit"))
			stumble()
			w.edit(func(c *v1alpha1.Cluster) { c.Spec = good })
		}
		w.change(change)
		stumble()
		w.settle()

		require.Equal(t, undisturbed.endState(), w.endState())
		require.LessOrEqual(t, w.cluster.Status.Components[0].Epoch, int64(2), "there was more than one switchover")
	})
}

func (w *world) serving() (count int) {
	for name := range w.volumes {
		if v := w.running(name); v != nil && v.Problem == "" {
			count++
		}
	}
	return count
}

// endState describes all that an edit is meant to decide.
func (w *world) endState() []string {
	state := []string{string(w.cluster.Status.Phase)}
	for _, object := range w.objects {
		switch object := object.(type) {
		case *corev1.Pod:
			v := w.volumes[object.Name]
			state = append(state, fmt.Sprint(object.Name, object.Annotations, object.Labels["team"], object.Spec.NodeSelector,
				object.Status.ContainerStatuses[0].Resources.Requests.Cpu(), v.files, v.connections))
		case *corev1.PersistentVolumeClaim:
			state = append(state, fmt.Sprint(object.Name, object.Status.Capacity.Storage()))
		case *corev1.Service:
			state = append(state, fmt.Sprint(object.Name, object.Spec.Type))
		}
	}
	slices.Sort(state)
	return state
}
