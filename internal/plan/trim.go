package plan

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// TrimPod leaves what a snapshot has of a pod. No pod is ever written back whole.
func TrimPod(pod *corev1.Pod) {
	spec, status := pod.Spec, pod.Status
	pod.Spec = corev1.PodSpec{NodeName: spec.NodeName, InitContainers: trimContainers(spec.InitContainers), Containers: trimContainers(spec.Containers)}
	for i, volume := range spec.Volumes {
		if render.MountedConfig(&corev1.PodSpec{Volumes: spec.Volumes[i : i+1]}) != "" {
			pod.Spec.Volumes = []corev1.Volume{volume}
		}
	}
	pod.Status = corev1.PodStatus{
		Phase: status.Phase, PodIP: status.PodIP, Conditions: slices.Clone(status.Conditions),
		InitContainerStatuses: trimStatuses(status.InitContainerStatuses), ContainerStatuses: trimStatuses(status.ContainerStatuses),
	}
	for i := range pod.Status.InitContainerStatuses {
		pod.Status.InitContainerStatuses[i].Resources = nil
	}
}

func trimContainers(containers []corev1.Container) []corev1.Container {
	for i, c := range containers {
		containers[i] = corev1.Container{Name: c.Name, Resources: c.Resources, Ports: slices.Clone(c.Ports[:min(1, len(c.Ports))])}
	}
	return containers
}

func trimStatuses(statuses []corev1.ContainerStatus) []corev1.ContainerStatus {
	for i, s := range statuses {
		statuses[i] = corev1.ContainerStatus{
			Name: s.Name, Image: s.Image, State: s.State, LastTerminationState: s.LastTerminationState, Resources: s.Resources,
		}
	}
	return statuses
}

// TrimEndpointSlice leaves which pods a Service reaches. A bridge is written back, and so is left whole.
func TrimEndpointSlice(slice *discoveryv1.EndpointSlice) {
	if render.IsBridge(slice) {
		return
	}
	site := render.SiteOf(slice)
	slice.Labels = map[string]string{
		discoveryv1.LabelServiceName: slice.Labels[discoveryv1.LabelServiceName], v1alpha1.LabelCluster: slice.Labels[v1alpha1.LabelCluster],
	}
	if site != "" {
		slice.Labels[v1alpha1.LabelSite] = site
	}
	slice.Annotations, slice.OwnerReferences, slice.Ports = nil, nil, nil
	for i, endpoint := range slice.Endpoints {
		slice.Endpoints[i] = discoveryv1.Endpoint{Conditions: discoveryv1.EndpointConditions{Ready: endpoint.Conditions.Ready}}
		if endpoint.TargetRef != nil {
			slice.Endpoints[i].TargetRef = &corev1.ObjectReference{UID: endpoint.TargetRef.UID}
		}
	}
}
