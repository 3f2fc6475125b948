package plan

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"sigs.k8s.io/yaml"

	"github.com/ballast-db/ballast/internal/mint"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// world is a model of Kubernetes and the agents around one Cluster. This file is its API server and
// the controller; host_test.go and agents_test.go have the rest.
type world struct {
	t       require.TestingT
	cluster *v1alpha1.Cluster
	engine  render.Engine
	images  render.Images
	objects []Object
	// volumes are by the name of their pod, and outlive it.
	volumes map[string]*volume
	// down has the pods whose agents neither answer nor act.
	down map[string]bool
	// nodes are by the name of their one pod.
	nodes map[string]Node
	// referenced has the user's Secrets, and logins the passwords that the engine takes.
	referenced map[string]*corev1.Secret
	logins     render.Passwords
	serial     int
	now        time.Time
	// classIsFixed has the StorageClass refuse expansion, and hostIsOld has the host refuse resizes.
	classIsFixed, hostIsOld bool
	// refusesPods has the host create no pod, and growthFails has every expansion end in an error.
	refusesPods, growthFails bool
	jobs                     modelJobs
	// brief has the log leave out all but what starts, stops and deletes members, and Jobs.
	brief bool
	// siteState is a key of siteStates, and siteOfPod says where each pod was last started.
	siteState string
	siteOfPod map[string]string
}

func newWorld(t require.TestingT, replicas int32) *world {
	w := &world{t: t, images: render.Images{Agent: "agent:1"}, volumes: map[string]*volume{}, down: map[string]bool{}, nodes: map[string]Node{}}
	w.referenced, w.siteOfPod = map[string]*corev1.Secret{}, map[string]string{}
	w.now = time.Date(2030, time.January, 7, 12, 0, 0, 0, time.UTC)
	w.engine = render.Engine{
		Revision: "r1",
		Version:  versionOf("1.0"),
		Definition: &v1alpha1.ClusterDefinitionSpec{
			Binding: v1alpha1.BindingDefinition{Type: "engine", Database: "app", Username: "app"}, Accounts: modelAccounts,
			Topologies: []v1alpha1.Topology{{Name: "plain", MainComponent: "db", Components: []v1alpha1.TopologyComponent{{Name: "db"}}}},
			Components: []v1alpha1.ComponentDefinition{{
				Name: "db", Ports: []v1alpha1.Port{{Name: "sql", Port: 5000}}, DefaultStorageSize: resource.MustParse("1Gi"),
				ConfigFiles: []v1alpha1.ConfigFile{{Name: "conf", Template: "{{range .Component.Parameters}}{{.Name}}={{.Value}} {{end}}{{range .LimitedAccounts}}{{.Name}} {{end}}"}},
				ParameterSchema: &v1alpha1.ParameterSchema{
					MemoryDefaults: []v1alpha1.MemoryDefault{{Name: "buffers", Percent: 25}},
					Parameters: []v1alpha1.ParameterDefinition{
						{Name: "reloaded", Change: v1alpha1.ParameterChangeReload},
						{Name: "buffers", Change: v1alpha1.ParameterChangeRestart},
						{Name: "connections", Change: v1alpha1.ParameterChangeRestart},
					},
				},
			}},
		},
	}
	w.apply(replicas)
	return w
}

func versionOf(release string) *v1alpha1.ClusterVersion {
	return &v1alpha1.ClusterVersion{ObjectMeta: metav1.ObjectMeta{Name: "engine-" + release}, Spec: v1alpha1.ClusterVersionSpec{
		Version: v1alpha1.Version(release), Images: []v1alpha1.ComponentImage{{Component: "db", Image: "engine:" + release}},
	}}
}

// apply makes a new Cluster named shop.
func (w *world) apply(replicas int32) {
	w.cluster = &v1alpha1.Cluster{
		ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "shop", UID: types.UID(w.next()), Generation: 1, ResourceVersion: w.next()},
		Spec: v1alpha1.ClusterSpec{Definition: "engine", Topology: "plain", ComponentSettings: v1alpha1.ComponentSettings{
			Replicas: &replicas, Storage: v1alpha1.Storage{StorageClassName: new("standard")},
			Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("1")}},
		}},
	}
}

func (w *world) edit(change func(*v1alpha1.Cluster)) {
	w.cluster = w.cluster.DeepCopy()
	change(w.cluster)
	w.cluster.Generation++
	w.cluster.ResourceVersion = w.next()
}

func (w *world) scale(replicas int32) {
	w.edit(func(c *v1alpha1.Cluster) { c.Spec.Replicas = &replicas })
}

// change applies a merge patch, in YAML's flow style, to the spec.
func (w *world) change(patch string) {
	w.edit(func(c *v1alpha1.Cluster) {
		spec, err := json.Marshal(c.Spec)
		require.NoError(w.t, err)
		change, err := yaml.YAMLToJSON([]byte("{" + patch + "}"))
		require.NoError(w.t, err)
		c.Spec = v1alpha1.ClusterSpec{}
		patchInto(w.t, spec, change, &c.Spec)
	})
}

func patchInto[T any](t require.TestingT, original, patch []byte, into *T) {
	patched, err := strategicpatch.StrategicMergePatch(original, patch, into)
	require.NoError(t, err)
	require.NoError(t, yaml.UnmarshalStrict(patched, into))
}

// patchPod reports whether the patch was for the pod's current version.
func (w *world) patchPod(name string, patch func() ([]byte, error)) bool {
	live := Find[*corev1.Pod](w.objects, name)
	if live == nil {
		return false
	}
	original, err := json.Marshal(live)
	require.NoError(w.t, err)
	body, err := patch()
	require.NoError(w.t, err)
	var patched corev1.Pod
	patchInto(w.t, original, body, &patched)
	return patched.ResourceVersion == live.ResourceVersion && done(func() { w.store(&patched) })
}

func (w *world) next() string {
	w.serial++
	return strconv.Itoa(w.serial)
}

func (w *world) indexOf(object Object) int {
	return slices.IndexFunc(w.objects, func(o Object) bool { return SubjectOf(o) == SubjectOf(object) })
}

// store creates or replaces an object. Stored objects are never changed in place, so old snapshots stay old.
func (w *world) store(object Object) {
	object.SetResourceVersion(w.next())
	if index := w.indexOf(object); index >= 0 {
		object.SetGeneration(object.GetGeneration() + 1)
		w.objects[index] = object
		return
	}
	object.SetUID(types.UID(w.next()))
	w.objects = append(w.objects, object)
}

func (w *world) remove(subject string) {
	w.objects = slices.DeleteFunc(w.objects, func(o Object) bool { return SubjectOf(o) == subject })
}

// cached trims as the observer does, so that no decision can rest on what that drops.
func (w *world) cached() []Object {
	objects := slices.Clone(w.objects)
	for i, object := range objects {
		switch object := object.(type) {
		case *corev1.Pod:
			objects[i] = object.DeepCopy()
			TrimPod(objects[i].(*corev1.Pod))
		case *discoveryv1.EndpointSlice:
			objects[i] = object.DeepCopy()
			TrimEndpointSlice(objects[i].(*discoveryv1.EndpointSlice))
		}
	}
	return objects
}

func (w *world) snapshot() Snapshot {
	return w.withSite(Snapshot{
		Cluster: w.cluster, Engine: w.engine, Children: w.cached(), Members: w.reports(), Mint: testMint{mint.At(w.now), w},
		Installation: Installation{Images: w.images, ClusterDomain: "cluster.local"}, Referenced: maps.Clone(w.referenced),
		Nodes: maps.Clone(w.nodes), Now: w.now,
		StorageClasses: []*storagev1.StorageClass{{ObjectMeta: metav1.ObjectMeta{
			Name: "standard", Annotations: map[string]string{"storageclass.kubernetes.io/is-default-class": "true"},
		}, AllowVolumeExpansion: new(!w.classIsFixed)}},
	})
}

// sync acts as the controller does, but crashes before write number crashAt. It returns what it did.
func (w *world) sync(snapshot Snapshot, crashAt int) []string {
	plan := Make(snapshot)
	var done []string
	unmet := map[string]bool{}
	overtaken := false
	for _, step := range plan.Steps {
		switch {
		case step.Action == nil || slices.ContainsFunc(step.Needs, func(need string) bool { return unmet[need] }):
			unmet[step.Subject] = true
		case len(done) == crashAt:
			return done
		case w.take(step.Action):
			done = append(done, step.Action.String())
		default:
			unmet[step.Subject], overtaken = true, true
		}
	}
	status := plan.Status(nil, metav1.Unix(1, 0))
	if len(done) != crashAt && !overtaken && snapshot.Cluster == w.cluster && !equality.Semantic.DeepEqual(status, w.cluster.Status) {
		w.cluster = w.cluster.DeepCopy()
		w.cluster.Status, w.cluster.ResourceVersion = status, w.next()
		done = append(done, fmt.Sprintf("status: %s, %s: %s", status.Phase, status.Conditions[0].Reason, status.Conditions[0].Message))
		if warning := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionLowDiskSpace); warning != nil {
			done[len(done)-1] += " [" + warning.Message + "]"
		}
	}
	return done
}

// take reports whether the action's precondition held.
func (w *world) take(action Action) bool {
	isCurrent := func(object Object) bool {
		index := w.indexOf(object)
		return index >= 0 && w.objects[index].GetResourceVersion() == object.GetResourceVersion()
	}
	switch action := action.(type) {
	case Create:
		return w.indexOf(action.Object) < 0 && done(func() { w.store(action.Object) })
	case Update:
		return isCurrent(action.Object) && done(func() { w.store(action.Object) })
	case Delete:
		return isCurrent(action.Object) && done(func() { w.delete(action) })
	case Mark:
		return w.patchPod(action.Pod.Name, action.Patch)
	case Resize:
		if w.hostIsOld {
			return w.take(action.IfRefused)
		}
		return w.patchPod(action.Pod.Name, action.Patch)
	case DeleteData:
		w.objects = slices.DeleteFunc(w.objects, func(o Object) bool { return render.IsData(o, w.cluster) })
		return true
	case Release:
		w.edit(func(c *v1alpha1.Cluster) { c.Finalizers = nil })
		return true
	default:
		return w.order(action)
	}
}

// delete leaves a claim to runHost, and a pod on a lost node stopping unless it is forced.
func (w *world) delete(action Delete) {
	_, isClaim := action.Object.(*corev1.PersistentVolumeClaim)
	if !isClaim && (action.Force || !w.nodes[action.Object.GetName()].Lost) {
		w.remove(SubjectOf(action.Object))
		return
	}
	object := action.Object.DeepCopyObject().(Object)
	object.SetDeletionTimestamp(new(metav1.Unix(3, 0)))
	w.store(object)
}

func done(do func()) bool {
	do()
	return true
}

// settle runs the controller and the world in turn until neither has anything to do, and returns
// what the controller did.
func (w *world) settle() []string {
	var log []string
	for range 200 {
		before := w.snapshot()
		did := w.sync(before, -1)
		if w.brief {
			log = append(log, w.abridge(before, did)...)
		} else {
			log = append(log, did...)
		}
		if len(did) > 0 {
			w.now = w.now.Add(nudgeInterval)
		}
		if hostMoved, agentsMoved := w.runHost(), w.runAgents(); len(did) == 0 && !hostMoved && !agentsMoved {
			if ready := w.cluster.Status.Conditions; w.brief {
				log = append(log, fmt.Sprintf("status: %s, %s: %s", w.cluster.Status.Phase, ready[0].Reason, ready[0].Message))
			}
			return log
		}
	}
	require.FailNow(w.t, "the world does not settle", "%v", log[len(log)-min(len(log), 10):])
	return nil
}
