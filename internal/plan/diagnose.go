package plan

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/storageclass"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// claimWait explains a claim that can get no volume.
func (p *planner) claimWait(claim *corev1.PersistentVolumeClaim) *Wait {
	if claim == nil || claim.Spec.VolumeName != "" {
		return nil
	}
	var classes []string
	for _, class := range p.ClassesFor(claim) {
		classes = append(classes, class.Name)
	}
	slices.Sort(classes)
	choices := "there is none at all"
	if len(classes) > 0 {
		choices = "those that exist: " + strings.Join(classes, ", ")
	}
	if site := render.SiteOf(claim); site != "" {
		choices = "in Site " + site + " " + choices
	}
	switch class := claim.Spec.StorageClassName; {
	case class == nil && !slices.ContainsFunc(p.ClassesFor(claim), storageclass.IsDefault):
		return fault(v1alpha1.ReasonStorageClassMissing, "claim %s can get no volume, as no StorageClass is the default (%s); make one the default", claim.Name, choices)
	case class != nil && *class != "" && !slices.Contains(classes, *class):
		return fault(v1alpha1.ReasonStorageClassMissing, "claim %s can get no volume, as StorageClass %q does not exist (%s); "+
			"create it, or delete the Cluster and its claims and name another", claim.Name, *class, choices)
	}
	return nil
}

// podWait explains a pod whose containers are not all running or finished.
func (p *planner) podWait(pod *corev1.Pod) *Wait {
	if pod.DeletionTimestamp != nil {
		return progress(v1alpha1.ReasonRestarting, "pod %s is stopping", pod.Name)
	}
	if pod.Spec.NodeName == "" {
		return schedulingWait(pod)
	}
	for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if wait := containerFault(pod, container); wait != nil {
			return wait
		}
	}
	switch failure := p.MountFailures[pod.UID]; {
	case pod.Status.Phase != corev1.PodPending:
		return nil
	case failure == "" || pod.Status.PodIP != "": // A pod gets its address once its volumes are there.
		return progress(v1alpha1.ReasonStarting, "pod %s is starting on node %s; if that lasts, its events say why", pod.Name, pod.Spec.NodeName)
	case strings.Contains(failure, "timed out"): // A busy kubelet, or a slow attach.
		return progress(v1alpha1.ReasonStarting, "pod %s is waiting for its volumes: %s", pod.Name, failure)
	default:
		return fault(v1alpha1.ReasonMountFailing, "pod %s cannot mount its volumes: %s", pod.Name, failure)
	}
}

func schedulingWait(pod *corev1.Pod) *Wait {
	scheduled := conditionOf(pod, corev1.PodScheduled)
	// The scheduler refuses every pod at first when its StorageClass binds volumes at once.
	if scheduled.Status == corev1.ConditionFalse && !strings.Contains(scheduled.Message, "unbound immediate PersistentVolumeClaims") {
		cause, _, _ := strings.Cut(scheduled.Message, " preemption:")
		return fault(v1alpha1.ReasonUnschedulable, "no node can run pod %s: %s", pod.Name, cause)
	}
	return progress(v1alpha1.ReasonStarting, "pod %s is waiting for a node and a volume; if that lasts, its claim's events say why", pod.Name)
}

// containerFault uses its own words where the kubelet's change with each attempt.
func containerFault(pod *corev1.Pod, container corev1.ContainerStatus) *Wait {
	waiting := container.State.Waiting
	if waiting == nil {
		return exitFault(pod, container, container.State.Terminated)
	}
	switch waiting.Reason {
	case "ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName":
		return fault(v1alpha1.ReasonImageUnavailable, "pod %s cannot pull image %s; check the image's name, and that node %s can reach its registry",
			pod.Name, container.Image, pod.Spec.NodeName)
	case "CreateContainerConfigError", "CreateContainerError":
		return fault(v1alpha1.ReasonContainerFailing, "container %s of pod %s cannot be created: %s", container.Name, pod.Name, waiting.Message)
	default:
		return exitFault(pod, container, container.LastTerminationState.Terminated)
	}
}

func exitFault(pod *corev1.Pod, container corev1.ContainerStatus, exit *corev1.ContainerStateTerminated) *Wait {
	if exit == nil || exit.ExitCode == 0 {
		return nil
	}
	// After these the last line of the log is not the cause.
	switch exit.Reason {
	case "OOMKilled":
		wait := fault(v1alpha1.ReasonContainerFailing, "container %s of pod %s ran out of memory", container.Name, pod.Name)
		if container.Name == render.DatabaseContainer { // The spec does not set the resources of any other.
			wait.Message += "; give it more in resources"
		}
		return wait
	case "Unknown", "ContainerStatusUnknown":
		return fault(v1alpha1.ReasonContainerFailing, "container %s of pod %s was lost, as when node %s restarts", container.Name, pod.Name, pod.Spec.NodeName)
	}
	cause := exit.Reason
	if output := strings.TrimSpace(exit.Message); output != "" {
		last, _ := wire.ParseLogLine(output[strings.LastIndexByte(output, '\n')+1:])
		cause = last.Message
	}
	return fault(v1alpha1.ReasonContainerFailing, "container %s of pod %s exited with status %d: %s", container.Name, pod.Name, exit.ExitCode, cause)
}

func conditionOf(pod *corev1.Pod, conditionType corev1.PodConditionType) corev1.PodCondition {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == conditionType {
			return condition
		}
	}
	return corev1.PodCondition{}
}
