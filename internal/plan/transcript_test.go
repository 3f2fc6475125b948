package plan

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

var rewrite = flag.Bool("rewrite", false, "write the transcripts anew; review them as a diff")

var jobFingerprint = regexp.MustCompile(`(accounts|init|scale-out|scale-in|drain)-[0-9a-f]{10}`)

// TestTranscripts plays the files in testdata. A line that starts with ">" is an event, or several
// separated by ";". The lines below it are all that the controller then does. After ">>" they are
// left out.
func TestTranscripts(t *testing.T) {
	files, err := filepath.Glob("testdata/*.txt")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			want, err := os.ReadFile(file)
			require.NoError(t, err)
			got := play(t, string(want))
			if *rewrite {
				require.NoError(t, os.WriteFile(file, []byte(got), 0o644))
				return
			}
			require.Equal(t, string(want), got)
		})
	}
}

func play(t *testing.T, transcript string) string {
	w := newWorld(t, 3)
	var played strings.Builder
	for line := range strings.Lines(transcript) {
		if strings.HasPrefix(line, "  ") {
			continue
		}
		played.WriteString(line)
		if !strings.HasPrefix(line, ">") {
			continue
		}
		for event := range strings.SplitSeq(strings.TrimLeft(line, ">"), ";") {
			verb, argument, _ := strings.Cut(strings.TrimSpace(event), " ")
			require.Contains(t, events, verb)
			events[verb](w, argument)
		}
		for _, did := range w.settle() {
			if !strings.HasPrefix(line, ">>") {
				played.WriteString("  " + jobFingerprint.ReplaceAllString(did, "$1-*") + "\n")
			}
		}
	}
	return played.String()
}

func number(t require.TestingT, text string) int64 {
	parsed, err := strconv.ParseInt(text, 10, 64)
	require.NoError(t, err)
	return parsed
}

var events = map[string]func(w *world, argument string){
	"apply":       func(w *world, replicas string) { w.apply(int32(replicas[0] - '0')) },
	"scale":       func(w *world, replicas string) { w.scale(int32(replicas[0] - '0')) },
	"change":      (*world).change,
	"ship":        (*world).ship,
	"brief":       func(w *world, _ string) { w.brief = true },
	"apply-again": func(w *world, _ string) { w.applyAgain() },
	"give-jobs":   func(w *world, _ string) { w.giveJobs() },
	"jobs-wait":   func(w *world, progress string) { w.jobs.report = wire.Report{Progress: progress} },
	"jobs-fail":   func(w *world, problem string) { w.jobs.report = wire.Report{Problem: problem} },
	"jobs-work":   func(w *world, _ string) { w.jobs.report = wire.Report{} },
	"site":        func(w *world, state string) { w.siteState = state },
	"version":     func(w *world, release string) { w.engine.Version = versionOf(release) },
	"fixed-class": func(w *world, _ string) { w.classIsFixed = true },
	"old-host":    func(w *world, _ string) { w.hostIsOld = true },
	"hours-pass":  func(w *world, hours string) { w.now = w.now.Add(time.Duration(number(w.t, hours)) * time.Hour) },
	"sync-times": func(w *world, times string) {
		for range number(w.t, times) {
			w.sync(w.snapshot(), -1)
			w.runHost()
			w.runAgents()
		}
	},
	"fill": func(w *world, argument string) {
		pod, percent, _ := strings.Cut(argument, " ")
		size := Find[*corev1.PersistentVolumeClaim](w.objects, "data-"+pod).Status.Capacity.Storage().Value()
		free := size * (100 - number(w.t, percent)) / 100
		w.volumes[pod].Space = wire.Space{Size: size, Free: free, Full: free == 0}
	},
	"restart": func(w *world, argument string) {
		pod, now := strings.CutSuffix(argument, "now")
		for _, request := range Survey(w.snapshot())[0].Restart(strings.TrimSpace(pod), now) {
			require.True(w.t, w.take(request))
		}
	},
	"rewrite-images": func(w *world, _ string) {
		for _, pod := range All[*corev1.Pod](w.objects) {
			pod = pod.DeepCopy()
			pod.Spec.Containers[0].Image = "mirror/" + pod.Spec.Containers[0].Image
			w.store(pod)
		}
	},
	"days-pass":   func(w *world, days string) { w.now = w.now.AddDate(0, 0, int(number(w.t, days))) },
	"rotate":      func(w *world, accounts string) { require.NoError(w.t, w.rotate(strings.Fields(accounts)...)) },
	"certificate": (*world).giveCertificate,
	"give": func(w *world, password string) {
		w.referenced["given"] = &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{ResourceVersion: w.next()}, Data: map[string][]byte{"password": []byte(strings.ReplaceAll(password, `\n`, "\n"))},
		}
	},
	"stalls": func(w *world, pod string) {
		w.volumes[pod].State, w.volumes[pod].Problem = wire.StateStandby, "gets no writes from the primary"
	},
	"recovers":     func(w *world, pod string) { w.volumes[pod].Problem = "" },
	"refuse-pods":  func(w *world, refuse string) { w.refusesPods = refuse != "no" },
	"growth-fails": func(w *world, _ string) { w.growthFails = true },
	"remove":       (*world).remove,
	"remove-claims": func(w *world, groups string) {
		for _, claim := range All[*corev1.PersistentVolumeClaim](w.objects) {
			if slices.Contains(strings.Fields(groups), render.PlaceOf(claim).Group()) {
				w.wipe(strings.TrimPrefix(claim.Name, "data-"))
			}
		}
	},
	"wipe":           (*world).wipe,
	"down":           func(w *world, pod string) { w.down[pod] = true },
	"up":             func(w *world, pod string) { w.down[pod] = false },
	"elect":          (*world).elect,
	"cordon":         func(w *world, pod string) { w.nodes[pod] = Node{Cordoned: true} },
	"lose-node":      func(w *world, pod string) { w.nodes[pod], w.down[pod] = Node{Lost: true}, true },
	"misses-primary": func(w *world, pod string) { w.volumes[pod].State, w.volumes[pod].PrimaryGone = wire.StateStandby, true },
	"rebuild": func(w *world, pod string) {
		claim, err := Survey(w.snapshot())[0].Rebuild(pod)
		require.NoError(w.t, err)
		w.store(claim)
	},
	"cannot-reach": func(w *world, pods string) {
		names := strings.Fields(pods)
		w.volumes[names[0]].Unreached = names[1:]
	},
	"reaches-all": func(w *world, pod string) { w.volumes[pod].Unreached = nil },
	"uncordon":    func(w *world, pod string) { delete(w.nodes, pod) },
	"writes-go-to": func(w *world, pod string) {
		require.Equal(w.t, strings.TrimPrefix(pod, "nobody"), Find[*corev1.Service](w.objects, "shop").Spec.Selector["statefulset.kubernetes.io/pod-name"])
	},
	"starting": func(w *world, pod string) { w.volumes[pod].State = wire.StateStarting },
	"unready": func(w *world, name string) {
		pod := Find[*corev1.Pod](w.objects, name).DeepCopy()
		pod.Status.Conditions = nil
		w.store(pod)
	},
	"definition": func(w *world, name string) { w.edit(func(c *v1alpha1.Cluster) { c.Spec.Definition = name }) },
	"like-postgresql": func(w *world, _ string) {
		component := &w.engine.Definition.Components[0]
		component.Driver = "postgresql"
		component.ParameterSchema.Parameters = append(component.ParameterSchema.Parameters, v1alpha1.ParameterDefinition{Name: "max_connections", Change: v1alpha1.ParameterChangeRestart})
	},
	"agent-image": func(w *world, image string) { w.images.Agent = image },
	"lose-status": func(w *world, _ string) { w.edit(func(c *v1alpha1.Cluster) { c.Status = v1alpha1.ClusterStatus{} }) },
	"foreign-secret": func(w *world, name string) {
		w.store(&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name}})
	},
	"foreign-claim": func(w *world, name string) {
		w.store(&corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: name}})
	},
	"route-from-later-epoch": func(w *world, pod string) {
		blueprint, err := render.NewBlueprint(w.cluster, w.engine)
		require.NoError(w.t, err)
		service := Find[*corev1.Service](w.objects, "shop").DeepCopy()
		route := render.RouteOf(service)
		route.Epoch, route.Primary = route.Epoch+1, pod
		service.Annotations = blueprint.Main().WriteService(route).Annotations
		w.store(service)
	},
	"orphan": func(w *world, _ string) {
		for _, object := range slices.Clone(w.objects) {
			if metav1.IsControlledBy(object, w.cluster) {
				object = object.DeepCopyObject().(Object)
				object.SetOwnerReferences(nil)
				w.store(object)
			}
		}
	},
	"delete": func(w *world, policy string) {
		w.edit(func(c *v1alpha1.Cluster) {
			c.DeletionTimestamp, c.Spec.DeletionPolicy = new(metav1.Unix(2, 0)), v1alpha1.DeletionPolicy(policy)
			c.Finalizers = []string{v1alpha1.FinalizerDeleteData}
		})
	},
}
