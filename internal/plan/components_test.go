package plan

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/ballast-db/ballast/artifacts/definitions"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// modelJobs is what a definition's Jobs do. They succeed unless report has something to say.
type modelJobs struct {
	report wire.Report
	// registered has the groups that may have been given data.
	registered map[string]bool
}

func (w *world) runLifecycleJob(job *batchv1.Job) {
	pod := Find[*corev1.Pod](w.objects, job.Name)
	if w.jobs.registered == nil {
		w.jobs.registered = map[string]bool{}
	}
	switch group := render.PlaceOf(job).Group(); {
	case pod == nil:
		w.jobs.registered[group] = w.jobs.registered[group] || strings.Contains(job.Name, "-init-")
		w.store(&corev1.Pod{ObjectMeta: metav1.ObjectMeta{
			Name: job.Name, Labels: job.Labels, OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(job, batchv1.SchemeGroupVersion.WithKind("Job"))},
		}})
	case job.Status.Succeeded == 0 && w.jobs.report.Progress+w.jobs.report.Problem == "":
		w.jobs.registered[group] = w.jobs.registered[group] && !strings.Contains(job.Name, "-drain-")
		job = job.DeepCopy()
		job.Status.Succeeded = 1
		w.store(job)
	}
}

// ship starts over with a shipped definition. argument is its name, a topology, and fields of the spec.
func (w *world) ship(argument string) {
	shipped, err := definitions.Load()
	require.NoError(w.t, err)
	words := append(strings.SplitN(argument, " ", 3), "")
	w.engine.Definition, w.brief = &shipped.Definitions[words[0]].Spec, true
	w.engine.Version = versionOf(string(w.engine.Definition.DefaultVersion.Version))
	for _, component := range w.engine.Definition.Components {
		w.engine.Version.Spec.Images = append(w.engine.Version.Spec.Images, v1alpha1.ComponentImage{Component: component.Name, Image: component.Name})
	}
	w.cluster.Spec = v1alpha1.ClusterSpec{Definition: words[0], Topology: words[1], ComponentSettings: v1alpha1.ComponentSettings{Replicas: new(int32(2))}}
	w.change(words[2])
}

// applyAgain deletes the Cluster, which retains its data, and makes another with the same spec.
func (w *world) applyAgain() {
	spec := w.cluster.Spec
	w.apply(1)
	w.cluster.Spec = spec
}

// giveJobs has the model's own engine need a Job at each moment of a member's life.
func (w *world) giveJobs() {
	placed := &w.engine.Definition.Topologies[0].Components[0]
	for _, when := range []v1alpha1.JobTrigger{v1alpha1.JobAfterFirstStart, v1alpha1.JobAfterScaleOut, v1alpha1.JobBeforeScaleIn} {
		placed.Jobs = append(placed.Jobs, v1alpha1.LifecycleJob{When: when, Steps: []v1alpha1.JobStep{{Command: []string{"work"}}}})
	}
}

// abridge makes one line of what a sync did to members, volumes and Jobs, as all of that happens at once.
func (w *world) abridge(before Snapshot, did []string) []string {
	var kept []string
	for _, action := range did {
		words := strings.Fields(action)
		switch verb := words[0] + " " + words[1]; verb {
		case "create StatefulSet", "update StatefulSet":
			was, is := Find[*appsv1.StatefulSet](before.Children, words[2]), Find[*appsv1.StatefulSet](w.objects, words[2])
			if was == nil || *was.Spec.Replicas != *is.Spec.Replicas {
				kept = append(kept, fmt.Sprintf("run %d of %s", *is.Spec.Replicas, is.Name))
			}
		case "delete Pod", "delete StatefulSet", "delete PersistentVolumeClaim", "create Job", "switch over":
			kept = append(kept, action)
		}
	}
	if len(kept) == 0 {
		return nil
	}
	return []string{strings.Join(kept, "; ")}
}

// interruptions are what any Cluster must outlast. A stale plan is of the Cluster that there is.
func (w *world) interruptions() (actions map[string]func(*rapid.T), refresh func()) {
	old := w.snapshot()
	refresh = func() { old = w.snapshot() }
	return map[string]func(*rapid.T){
		"take snapshot": func(*rapid.T) { refresh() },
		"sync from old": func(*rapid.T) { w.sync(old, -1) },
		"stumble": func(t *rapid.T) {
			for _, after := range rapid.SliceOfN(rapid.IntRange(-1, 4), 1, 8).Draw(t, "crashes") {
				w.sync(w.snapshot(), after)
				w.runHost()
				w.runAgents()
			}
		},
	}, refresh
}

func TestAShardThatMayHoldDataIsNeverDeleted(t *testing.T) {
	t.Parallel()
	template := newWorld(t, 1)
	template.ship("mongodb sharded replicas: 1, components: [{name: config, replicas: 1}, {name: shard, replicas: 1, shards: 2}]")
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(t, 1)
		w.engine, w.cluster.Spec = template.engine, template.cluster.Spec
		w.settle()
		actions, refresh := w.interruptions()
		actions["shards"] = func(t *rapid.T) {
			w.change(fmt.Sprintf("components: [{name: shard, shards: %d}]", rapid.IntRange(1, 3).Draw(t, "shards")))
		}
		actions["apply again"] = func(*rapid.T) { w.applyAgain(); refresh() }
		actions["lose the record"] = func(*rapid.T) { w.remove("Service shop-shard-1-members"); refresh() }
		actions[""] = func(t *rapid.T) {
			for group, holdsData := range w.jobs.registered {
				claim := Find[*corev1.PersistentVolumeClaim](w.objects, "data-shop-"+group+"-0")
				require.False(t, holdsData && (claim == nil || claim.DeletionTimestamp != nil), "%s was deleted undrained", group)
			}
		}
		t.Repeat(actions)

		w.settle()
		require.Equal(t, v1alpha1.ClusterRunning, w.cluster.Status.Phase, w.cluster.Status.Conditions[0].Message)
		shards := int(*w.cluster.Spec.Components[1].Shards)
		require.Len(t, All[*corev1.PersistentVolumeClaim](w.objects), 1+shards)
		for shard := range 3 {
			require.Equal(t, shard < shards, w.jobs.registered[fmt.Sprint("shard-", shard)], "shard %d", shard)
		}
	})
}

func TestMembersMoveBetweenNodeSetsUnderAnyInterruption(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(t, 3)
		if rapid.Bool().Draw(t, "jobs") {
			w.giveJobs()
		}
		w.settle()
		dataID := w.cluster.Status.Components[0].DataID
		actions, _ := w.interruptions()
		actions["move"] = func(t *rapid.T) {
			east := rapid.Int32Range(0, 3).Draw(t, "east")
			sets := []v1alpha1.NodeSet{{Name: "east", Replicas: &east}, {Name: "west", Replicas: new(rapid.Int32Range(0, 3-east).Draw(t, "west"))}}
			w.edit(func(c *v1alpha1.Cluster) { c.Spec.NodeSets = sets[:rapid.IntRange(0, 2).Draw(t, "sets")] })
		}
		t.Repeat(actions)

		w.settle()
		status := w.cluster.Status
		require.Equal(t, v1alpha1.ClusterRunning, status.Phase, status.Conditions[0].Message)
		require.Equal(t, dataID, status.Components[0].DataID)
		counts := render.CountsOf(3, w.cluster.Spec.NodeSets)
		require.Len(t, All[*appsv1.StatefulSet](w.objects), len(counts.NodeSets()))
		require.Len(t, status.Components[0].Voters, 3)
		require.False(t, slices.ContainsFunc(counts.Seats(), func(seat render.Seat) bool {
			return !slices.Contains(status.Components[0].Voters, render.MainNames("shop").PodAt(seat))
		}))
	})
}
