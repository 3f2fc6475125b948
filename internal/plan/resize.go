package plan

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// A pod's AnnotationResources has one of these while its resources are not the template's.
const (
	// resizing is recorded first, so that a revert never finds the old hash on a pod that has changed.
	resizing = "resizing"
	// unresizable is followed by the hash that Kubernetes refused.
	unresizable = "refused-"
)

// resize changes pods' resources in place, one at a time. Like a reload it disturbs no client. It
// halts while a member that could not be resized is finding out whether any node fits it.
func (p *planner) resize(g *group, members []*member) {
	halted := g.missesPods() || g.doubts() || slices.ContainsFunc(g.members, func(m *member) bool {
		return !m.node.Lost && !canResize(m.pod, m.goal)
	})
	for _, m := range members {
		goal := m.goal
		if goal.sharesWith(m.pod, render.AnnotationResources) {
			continue
		}
		if !halted && m.pod.Status.Phase == corev1.PodRunning {
			if action := nextResizeStep(m.pod, goal); action != nil {
				p.do(SubjectOf(m.pod), action, SubjectOf(goal.set))
			}
			halted = true
		}
		p.progress("member "+m.pod.Name, v1alpha1.ReasonResizing, "%s has yet to get the new resources", m.pod.Name)
	}
}

func nextResizeStep(pod *corev1.Pod, goal goal) Action {
	const key = render.AnnotationResources
	hash, wanted := goal.set.Spec.Template.Annotations[key], engineResources(&goal.set.Spec.Template.Spec)
	switch {
	case pod.Annotations[key] != resizing:
		return annotate(pod, key, resizing, "begin to resize "+pod.Name)
	case !covers(engineResources(&pod.Spec), wanted):
		return Resize{Pod: pod, Resources: wanted, IfRefused: annotate(pod, key, unresizable+hash, "note that "+pod.Name+" cannot be resized")}
	case covers(grantedResources(pod), wanted):
		return annotate(pod, key, hash, "note that "+pod.Name+" is resized")
	default:
		return nil // It is the kubelet's turn.
	}
}

// canResize reports whether a pod has the goal's resources, or may yet get them as it runs.
func canResize(pod *corev1.Pod, goal goal) bool {
	const key = render.AnnotationResources
	wanted, granted := engineResources(&goal.set.Spec.Template.Spec), grantedResources(pod)
	switch {
	case goal.sharesWith(pod, key), covers(granted, wanted):
		return true
	case pod.Annotations[key] == unresizable+goal.set.Spec.Template.Annotations[key]:
		return false
	case covers(engineResources(&pod.Spec), wanted):
		return !nodeRefusesResize(pod)
	case !wanted.Limits.Memory().IsZero() && wanted.Limits.Memory().Cmp(*granted.Limits.Memory()) < 0:
		return false // An engine gives no memory back.
	}
	// A pod takes up no less than its init container, which cannot be resized. And a limit that starves
	// the engine is found out by starting one member with it.
	install := container(pod.Spec.InitContainers, render.InstallContainer).Resources.Requests
	for _, list := range []corev1.ResourceList{wanted.Requests, wanted.Limits} {
		for name, amount := range list {
			if amount.Cmp(install[name]) < 0 {
				return false
			}
		}
	}
	return true
}

func nodeRefusesResize(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		refusal := c.Type == corev1.PodResizePending || c.Type == corev1.PodResizeInProgress && c.Reason == corev1.PodReasonError
		return refusal && (c.ObservedGeneration == 0 || c.ObservedGeneration == pod.Generation)
	})
}

// covers ignores what admission added, such as a LimitRange's defaults.
func covers(have, wanted corev1.ResourceRequirements) bool {
	agrees := func(have, wanted corev1.ResourceList) bool {
		return !slices.ContainsFunc([]corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory}, func(name corev1.ResourceName) bool {
			want, asked := wanted[name]
			got := have[name]
			return asked && got.MilliValue() != want.MilliValue()
		})
	}
	return agrees(have.Requests, wanted.Requests) && agrees(have.Limits, wanted.Limits)
}

func engineResources(pod *corev1.PodSpec) corev1.ResourceRequirements {
	return container(pod.Containers, render.DatabaseContainer).Resources
}

// grantedResources are those that the kubelet says the engine has. One too old to resize does not say.
func grantedResources(pod *corev1.Pod) corev1.ResourceRequirements {
	for _, status := range pod.Status.ContainerStatuses {
		if status.Name == render.DatabaseContainer && status.Resources != nil {
			return *status.Resources
		}
	}
	return engineResources(&pod.Spec)
}

func container(containers []corev1.Container, name string) corev1.Container {
	if at := slices.IndexFunc(containers, func(c corev1.Container) bool { return c.Name == name }); at >= 0 {
		return containers[at]
	}
	return corev1.Container{}
}
