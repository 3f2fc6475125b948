package plan

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/wire"
)

// tooMuchCPU is a request that no node of the model meets.
const tooMuchCPU = "1k"

// runHost does one round of Kubernetes' controllers, and reports whether anything changed.
func (w *world) runHost() bool {
	before := w.serial
	w.collectGarbage()
	for _, set := range All[*appsv1.StatefulSet](w.objects) {
		w.runStatefulSet(set)
	}
	for _, pod := range All[*corev1.Pod](w.objects) {
		w.runKubelet(pod)
	}
	for _, claim := range All[*corev1.PersistentVolumeClaim](w.objects) {
		if pod := strings.TrimPrefix(claim.Name, "data-"); claim.DeletionTimestamp != nil && Find[*corev1.Pod](w.objects, pod) == nil {
			w.wipe(pod)
			w.next()
			continue
		}
		w.growVolume(claim)
	}
	for _, job := range All[*batchv1.Job](w.objects) {
		if render.IsLifecycle(job) {
			w.runLifecycleJob(job)
		} else {
			w.runJob(job)
		}
	}
	for _, service := range All[*corev1.Service](w.objects) {
		w.publishEndpoints(service)
	}
	return w.serial != before
}

func (w *world) collectGarbage() {
	for _, object := range slices.Clone(w.objects) {
		owner := metav1.GetControllerOf(object)
		if owner != nil && owner.UID != w.cluster.UID && !slices.ContainsFunc(w.objects, func(o Object) bool { return o.GetUID() == owner.UID }) {
			w.remove(SubjectOf(object))
			w.next()
		}
	}
}

func (w *world) runStatefulSet(set *appsv1.StatefulSet) {
	revision := set.Annotations[render.AnnotationTemplate]
	if set.Status.ObservedGeneration != set.Generation || set.Status.UpdateRevision != revision {
		set = set.DeepCopy()
		set.Status.ObservedGeneration, set.Status.UpdateRevision = set.Generation+1, revision
		w.store(set)
	}
	names := render.GroupNames(set.Name)
	for _, pod := range All[*corev1.Pod](w.objects) {
		if ordinal, isMember := names.PodOrdinal(pod.Name); isMember && ordinal >= int(*set.Spec.Replicas) && pod.DeletionTimestamp == nil {
			w.delete(Delete{Object: pod})
			w.next()
		}
	}
	for ordinal := range int(*set.Spec.Replicas) {
		claim := Find[*corev1.PersistentVolumeClaim](w.objects, names.Claim(ordinal))
		if claim != nil && claim.DeletionTimestamp != nil && Find[*corev1.Pod](w.objects, names.Pod(ordinal)) == nil {
			w.wipe(names.Pod(ordinal))
			claim = nil
		}
		if claim == nil && len(set.Spec.VolumeClaimTemplates) > 0 {
			claim = set.Spec.VolumeClaimTemplates[0].DeepCopy()
			claim.Name = names.Claim(ordinal)
		}
		if claim != nil && claim.Spec.VolumeName == "" {
			claim = claim.DeepCopy()
			claim.Spec.VolumeName = "volume" + w.next()
			claim.Status = corev1.PersistentVolumeClaimStatus{Phase: corev1.ClaimBound, Capacity: claim.Spec.Resources.Requests}
			w.store(claim)
		}
		if Find[*corev1.Pod](w.objects, names.Pod(ordinal)) == nil && !w.refusesPods {
			w.startPod(set, names.Pod(ordinal))
		}
	}
}

func (w *world) startPod(set *appsv1.StatefulSet, name string) {
	template := set.Spec.Template.DeepCopy()
	pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	pod.Name, w.siteOfPod[name] = name, render.SiteOf(pod)
	pod.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(set, appsv1.SchemeGroupVersion.WithKind("StatefulSet"))}
	maps.Copy(pod.Labels, map[string]string{appsv1.StatefulSetPodNameLabel: name, appsv1.ControllerRevisionHashLabelKey: set.Status.UpdateRevision})
	configMap := Find[*corev1.ConfigMap](w.objects, render.MountedConfig(&pod.Spec))
	switch {
	case pod.Spec.Containers[0].Resources.Requests.Cpu().String() == tooMuchCPU:
		pod.Status = corev1.PodStatus{Phase: corev1.PodPending, Conditions: []corev1.PodCondition{
			{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Message: "Insufficient cpu."},
		}}
	case configMap == nil:
		return // It would stay pending until the ConfigMap came, or it was replaced.
	default:
		pod.Spec.NodeName = name
		pod.Status = corev1.PodStatus{
			Phase: corev1.PodRunning, PodIP: "ip" + w.next(),
			ContainerStatuses: []corev1.ContainerStatus{{Name: render.DatabaseContainer, Resources: pod.Spec.Containers[0].Resources.DeepCopy()}},
		}
		if w.boot(name, set, configMap.Data) {
			pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
		}
	}
	w.store(pod)
}

// runKubelet grants a pod the resources of its spec, if they fit.
func (w *world) runKubelet(pod *corev1.Pod) {
	if pod.Status.Phase != corev1.PodRunning {
		return
	}
	if v, nudged := w.running(pod.Name), pod.Annotations[render.AnnotationNudged]; v != nil && v.nudged != nudged {
		w.mount(v, nudged)
		w.next()
	}
	after := pod.DeepCopy()
	after.Status.Conditions = slices.DeleteFunc(after.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.PodResizePending })
	if wanted := &after.Spec.Containers[0].Resources; wanted.Requests.Cpu().String() == tooMuchCPU {
		after.Status.Conditions = append(after.Status.Conditions, corev1.PodCondition{Type: corev1.PodResizePending, Reason: corev1.PodReasonInfeasible})
	} else {
		after.Status.ContainerStatuses[0].Resources = wanted.DeepCopy()
	}
	if !equality.Semantic.DeepEqual(pod, after) {
		w.store(after)
	}
}

func (w *world) growVolume(claim *corev1.PersistentVolumeClaim) {
	request := claim.Spec.Resources.Requests.Storage()
	if !isSmallerThan(claim, *request) {
		return
	}
	require.False(w.t, w.classIsFixed, "a claim of a class that cannot grow asks for more")
	claim = claim.DeepCopy()
	if w.growthFails {
		if claim.Status.Conditions == nil {
			claim.Status.Conditions = []corev1.PersistentVolumeClaimCondition{{Type: corev1.PersistentVolumeClaimControllerResizeError, Message: "too large"}}
			w.store(claim)
		}
		return
	}
	claim.Status.Capacity = claim.Spec.Resources.Requests
	w.store(claim)
	if v := w.volumes[strings.TrimPrefix(claim.Name, "data-")]; v != nil && v.Space.Size > 0 {
		v.Space = wire.Space{Size: request.Value(), Free: v.Space.Free + request.Value() - v.Space.Size}
	}
}

func (w *world) publishEndpoints(service *corev1.Service) {
	slice := &discoveryv1.EndpointSlice{ObjectMeta: metav1.ObjectMeta{
		Name: service.Name, Labels: map[string]string{discoveryv1.LabelServiceName: service.Name},
	}}
	for _, pod := range All[*corev1.Pod](w.objects) {
		if labels.SelectorFromSet(service.Spec.Selector).Matches(labels.Set(pod.Labels)) && pod.Status.PodIP != "" && render.SiteOf(pod) == "" {
			slice.Endpoints = append(slice.Endpoints, discoveryv1.Endpoint{TargetRef: &corev1.ObjectReference{UID: pod.UID}})
		}
	}
	if old := Find[*discoveryv1.EndpointSlice](w.objects, slice.Name); old == nil || !reflect.DeepEqual(old.Endpoints, slice.Endpoints) {
		w.store(slice)
	}
}
