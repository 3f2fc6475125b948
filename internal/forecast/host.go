package forecast

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/ballast-db/ballast/internal/plan"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/storageclass"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// modelNode is where every new pod finds room.
const modelNode = "a node"

// runHost is one round of Kubernetes' own controllers.
func (m *model) runHost() {
	for _, child := range slices.Clone(m.Children) {
		if render.IsOwnedByEarlier(child, m.Cluster) {
			m.remove(child)
		}
	}
	for _, pod := range all[*corev1.Pod](m) {
		if pod.DeletionTimestamp != nil && !m.NodeOf(pod).Lost {
			m.remove(pod)
		}
	}
	for _, claim := range all[*corev1.PersistentVolumeClaim](m) {
		m.provision(claim)
	}
	for _, set := range all[*appsv1.StatefulSet](m) {
		if render.IsOwnedBy(set, m.Cluster) {
			m.runStatefulSet(set)
		}
	}
	for _, job := range all[*batchv1.Job](m) {
		if job.DeletionTimestamp != nil {
			m.remove(job)
		} else if job.Status.Succeeded == 0 && !plan.IsJobFailing(m.Snapshot, job) {
			job = job.DeepCopy()
			job.Status.Succeeded = 1
			m.store(job)
		}
	}
	m.publishEndpoints()
}

func (m *model) provision(claim *corev1.PersistentVolumeClaim) {
	classes := m.ClassesFor(claim)
	class := slices.IndexFunc(classes, func(class *storagev1.StorageClass) bool {
		return ptr.Deref(claim.Spec.StorageClassName, "") == class.Name || claim.Spec.StorageClassName == nil && storageclass.IsDefault(class)
	})
	switch isNew := claim.Spec.VolumeName == ""; {
	case claim.DeletionTimestamp != nil:
		if !slices.ContainsFunc(all[*corev1.Pod](m), func(pod *corev1.Pod) bool { return render.ClaimOfPod(pod.Name) == claim.Name }) {
			m.remove(claim)
		}
	case isNew && class < 0 && ptr.Deref(claim.Spec.StorageClassName, "default") != "":
	case isNew || claim.Spec.Resources.Requests.Storage().Cmp(*claim.Status.Capacity.Storage()) > 0:
		claim = claim.DeepCopy()
		if claim.Spec.VolumeName = claim.Name; class >= 0 {
			claim.Spec.StorageClassName = &classes[class].Name
		}
		claim.Status = corev1.PersistentVolumeClaimStatus{Phase: corev1.ClaimBound, Capacity: claim.Spec.Resources.Requests}
		m.store(claim)
		m.makeRoom(claim)
	}
}

func (m *model) runStatefulSet(set *appsv1.StatefulSet) {
	if set.Status.ObservedGeneration != set.Generation || set.Status.UpdateRevision == "" {
		set = set.DeepCopy()
		set.Status.ObservedGeneration, set.Status.UpdateRevision = set.Generation, set.Annotations[render.AnnotationTemplate]
		m.store(set)
	}
	names := render.GroupNames(set.Name)
	for _, pod := range slices.Backward(all[*corev1.Pod](m)) {
		if ordinal, isOwn := names.PodOrdinal(pod.Name); isOwn && ordinal >= int(*set.Spec.Replicas) && !m.NodeOf(pod).Lost {
			m.noteStop(pod)
			m.remove(pod)
		}
	}
	for ordinal := range int(*set.Spec.Replicas) {
		claim := find[*corev1.PersistentVolumeClaim](m, names.Claim(ordinal))
		canMount := len(set.Spec.VolumeClaimTemplates) == 0 || claim != nil && claim.Spec.VolumeName != "" && claim.DeletionTimestamp == nil
		if canMount && find[*corev1.Pod](m, names.Pod(ordinal)) == nil {
			m.startPod(set, names.Pod(ordinal))
		}
	}
}

func (m *model) noteStop(pod *corev1.Pod) {
	m.ran.Delete(pod.Name)
	if find[*corev1.PersistentVolumeClaim](m, render.ClaimOfPod(pod.Name)) == nil {
		m.note(v1alpha1.PlanStop, pod.Name, "stop %s", pod.Name)
	} else {
		m.note(v1alpha1.PlanStop, pod.Name, "stop %s, which leaves its volume", pod.Name)
	}
}

func (m *model) startPod(set *appsv1.StatefulSet, name string) {
	template := set.Spec.Template.DeepCopy()
	pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec, Status: corev1.PodStatus{
		Phase: corev1.PodRunning, PodIP: name, Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}},
	}}
	pod.Name, pod.Spec.NodeName = name, modelNode
	pod.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(set, appsv1.SchemeGroupVersion.WithKind("StatefulSet"))}
	pod.Labels[appsv1.StatefulSetPodNameLabel], pod.Labels[appsv1.ControllerRevisionHashLabelKey] = name, set.Status.UpdateRevision
	m.store(pod)
	withheld := m.withheldAtStart(pod)
	m.boot(pod)
	m.agents[name].isNew, m.agents[name].config.Withheld = true, withheld
	if !m.ran.Has(name) {
		m.ran.Insert(name)
		m.note(v1alpha1.PlanStart, name, "start %s", name)
	}
}

func (m *model) publishEndpoints() {
	m.Children = slices.DeleteFunc(m.Children, func(child plan.Object) bool {
		slice, isSlice := child.(*discoveryv1.EndpointSlice)
		return isSlice && !render.IsBridge(slice)
	})
	pods := all[*corev1.Pod](m)
	for _, service := range all[*corev1.Service](m) {
		slice := &discoveryv1.EndpointSlice{ObjectMeta: metav1.ObjectMeta{Name: service.Name, Labels: map[string]string{discoveryv1.LabelServiceName: service.Name}}}
		selector := labels.SelectorFromValidatedSet(service.Spec.Selector)
		for _, pod := range pods {
			if selector.Matches(labels.Set(pod.Labels)) && render.SiteOf(pod) == "" {
				slice.Endpoints = append(slice.Endpoints, discoveryv1.Endpoint{TargetRef: &corev1.ObjectReference{UID: pod.UID}})
			}
		}
		m.Children = append(m.Children, slice)
	}
}
