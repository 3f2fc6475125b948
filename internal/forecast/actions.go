package forecast

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/ballast-db/ballast/internal/plan"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// take carries an action out in the model, and reports whether it could.
func (m *model) take(action plan.Action) bool {
	switch action := action.(type) {
	case plan.Create:
		m.noteCreation(action.Object)
		m.store(action.Object)
	case plan.Update:
		m.noteUpdate(action.Object)
		action.Object.SetGeneration(action.Object.GetGeneration() + 1)
		m.store(action.Object)
	case plan.Delete:
		m.delete(action)
	case plan.Mark:
		if !equality.Semantic.DeepEqual(render.UsersMetadata(action.Pod), render.UsersMetadata(action.Marked)) {
			m.note(v1alpha1.PlanUpdate, action.Pod.Name, "%s", action)
		}
		return m.editPod(action.Pod, func(pod *corev1.Pod) { pod.Labels, pod.Annotations = action.Marked.Labels, action.Marked.Annotations })
	case plan.Resize:
		m.note(v1alpha1.PlanResize, action.Pod.Name, "%s", action)
		return m.editPod(action.Pod, func(pod *corev1.Pod) { grant(pod, action.Resources) })
	default:
		return m.order(action)
	}
	return true
}

func (m *model) noteCreation(object plan.Object) {
	switch object := object.(type) {
	case *batchv1.Job:
		if render.IsAccounts(object) {
			m.note(v1alpha1.PlanRunJob, "", "run a Job that makes the accounts and databases")
		} else { // The end of its name is not known before the real one is made.
			m.note(v1alpha1.PlanRunJob, "", "run Job %s*", object.Name[:strings.LastIndexByte(object.Name, '-')+1])
		}
	case *corev1.PersistentVolumeClaim:
		m.note(v1alpha1.PlanCreate, "", "create %s of %s", plan.SubjectOf(object), object.Spec.Resources.Requests.Storage())
	default:
		m.note(v1alpha1.PlanCreate, "", "create %s", plan.SubjectOf(object))
	}
}

// noteUpdate leaves out what only records another step, and what has just been created.
func (m *model) noteUpdate(object plan.Object) {
	if strings.HasPrefix(string(object.GetUID()), modelUID) {
		return
	}
	switch object := object.(type) {
	case *corev1.PersistentVolumeClaim:
		if size := object.Spec.Resources.Requests.Storage(); size.Cmp(*object.Status.Capacity.Storage()) > 0 {
			m.note(v1alpha1.PlanUpdate, "", "grow %s to %s", plan.SubjectOf(object), size)
			return
		}
	case *corev1.Service:
		if render.RouteOf(object) != render.RouteOf(m.Children[m.indexOf(object)].(*corev1.Service)) {
			return
		}
	case *discoveryv1.EndpointSlice:
		return
	}
	m.note(v1alpha1.PlanUpdate, "", "update %s", plan.SubjectOf(object))
}

func (m *model) delete(action plan.Delete) {
	switch object := action.Object.(type) {
	case *corev1.Pod:
		m.deletePod(object, action.Force)
		return
	case *corev1.PersistentVolumeClaim:
		m.note(v1alpha1.PlanDelete, "", "%s", action)
		m.result.Deletions = append(m.result.Deletions, "the volume of "+plan.SubjectOf(object))
		object = object.DeepCopy()
		object.DeletionTimestamp = new(metav1.NewTime(m.Now))
		m.store(object)
		return
	case *corev1.Secret:
		m.note(v1alpha1.PlanDelete, "", "%s", action)
		account := render.LoginOf(object).Username
		if !render.IsCopy(object) && !slices.ContainsFunc(m.Cluster.Spec.Accounts, func(kept v1alpha1.Account) bool { return kept.Name == account }) {
			m.result.Deletions = append(m.result.Deletions, fmt.Sprintf("the login of account %s in %s", account, plan.SubjectOf(object)))
		}
	case *batchv1.Job, *corev1.ConfigMap: // They have served their purpose.
	default:
		m.note(v1alpha1.PlanDelete, "", "%s", action)
	}
	m.remove(action.Object)
}

func (m *model) deletePod(pod *corev1.Pod, force bool) {
	if render.IsMember(pod) && pod.DeletionTimestamp == nil {
		m.note(v1alpha1.PlanRestart, pod.Name, "restart %s", pod.Name)
	}
	if !force && m.NodeOf(pod).Lost {
		m.editPod(pod, func(pod *corev1.Pod) { pod.DeletionTimestamp = new(metav1.NewTime(m.Now)) })
	} else {
		m.remove(pod)
	}
}

// editPod fails, as the host would, if the pod has changed since the plan saw it.
func (m *model) editPod(seen *corev1.Pod, edit func(*corev1.Pod)) bool {
	if find[*corev1.Pod](m, seen.Name) != seen {
		return false
	}
	pod := seen.DeepCopy()
	edit(pod)
	m.store(pod)
	return true
}

func grant(pod *corev1.Pod, resources corev1.ResourceRequirements) {
	for i := range pod.Spec.Containers {
		if container := &pod.Spec.Containers[i]; container.Name == render.DatabaseContainer {
			container.Resources = resources
		}
	}
	pod.Status.ContainerStatuses = nil // A kubelet that says nothing has granted what the spec asks.
}

// modelUID begins the UID of an object that exists only in the model.
const modelUID = "model-"

func (m *model) store(object plan.Object) {
	if m.serial++; object.GetUID() == "" {
		object.SetUID(types.UID(modelUID + strconv.Itoa(m.serial)))
	}
	if at := m.indexOf(object); at >= 0 {
		m.Children[at] = object
	} else {
		m.Children = append(m.Children, object)
	}
}

func (m *model) remove(object plan.Object) {
	if at := m.indexOf(object); at >= 0 {
		m.serial++
		m.Children = slices.Delete(m.Children, at, at+1)
	}
	if _, isPod := object.(*corev1.Pod); isPod {
		delete(m.agents, object.GetName())
		delete(m.Members, object.GetName())
	}
	for _, pod := range all[*corev1.Pod](m) {
		if metav1.IsControlledBy(pod, object) {
			if _, isSet := object.(*appsv1.StatefulSet); isSet {
				m.ran.Delete(pod.Name)
				m.note(v1alpha1.PlanStop, pod.Name, "stop %s", pod.Name)
			}
			m.remove(pod)
		}
	}
}

func (m *model) indexOf(object plan.Object) int {
	return slices.IndexFunc(m.Children, func(child plan.Object) bool {
		return child.GetName() == object.GetName() && plan.SubjectOf(child) == plan.SubjectOf(object)
	})
}

func find[T plan.Object](m *model, name string) T { return plan.Find[T](m.Children, name) }

func all[T plan.Object](m *model) []T { return plan.All[T](m.Children) }
