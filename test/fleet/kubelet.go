package fleet

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"

	"github.com/ballast-db/ballast/internal/reconcile"
	"github.com/ballast-db/ballast/internal/render"
)

const kubeletWorkers = 8

// kubelet has a member's pod run at once, and a Job's succeed.
type kubelet struct {
	host      kubernetes.Interface
	pods      corelisters.PodLister
	agents    *agents
	addresses atomic.Uint32
}

func startKubelet(ctx context.Context, t testing.TB, host kubernetes.Interface, agents *agents) {
	factory := informers.NewSharedInformerFactoryWithOptions(host, 0,
		informers.WithTweakListOptions(func(options *metav1.ListOptions) { options.FieldSelector = "spec.nodeName=" + Node }))
	k := &kubelet{host: host, pods: factory.Core().V1().Pods().Lister(), agents: agents}
	queue := reconcile.NewQueue("kubelet", "pod", k.sync)
	_, err := factory.Core().V1().Pods().Informer().AddEventHandler(reconcile.OnChange(func(pod *corev1.Pod) { queue.Add(cache.MetaObjectToName(pod)) }))
	require.NoError(t, err)
	factory.Start(ctx.Done())
	go queue.Run(ctx, kubeletWorkers)

	ready := `{"status": {"conditions": [{"type": "Ready", "status": "True"}]}}`
	_, err = host.CoreV1().Nodes().PatchStatus(ctx, Node, []byte(ready))
	require.NoError(t, err)
	go wait.UntilWithContext(ctx, k.renewLease, 5*time.Second)
}

func (k *kubelet) renewLease(ctx context.Context) {
	patch := fmt.Appendf(nil, `{"spec": {"renewTime": %q}}`, time.Now().UTC().Format(metav1.RFC3339Micro))
	// The next turn makes up for one that fails.
	_, _ = k.host.CoordinationV1().Leases(corev1.NamespaceNodeLease).Patch(ctx, Node, types.MergePatchType, patch, metav1.PatchOptions{})
}

func (k *kubelet) sync(ctx context.Context, name cache.ObjectName) error {
	pods := k.host.CoreV1().Pods(name.Namespace)
	pod, err := k.pods.Pods(name.Namespace).Get(name.Name)
	switch {
	case err != nil:
		k.agents.stop(name)
	case pod.DeletionTimestamp != nil && *pod.DeletionGracePeriodSeconds > 0:
		err = pods.Delete(ctx, pod.Name, metav1.DeleteOptions{GracePeriodSeconds: new(int64(0)), Preconditions: &metav1.Preconditions{UID: &pod.UID}})
	case pod.Status.Phase == corev1.PodPending:
		pod = pod.DeepCopy()
		k.run(pod)
		_, err = pods.UpdateStatus(ctx, pod, metav1.UpdateOptions{})
	}
	if apierrors.IsNotFound(err) || apierrors.IsConflict(err) {
		return nil // The pod's next event follows.
	}
	return err
}

// run fills in as much of the status as a kubelet does, as that counts towards Ballast's memory.
func (k *kubelet) run(pod *corev1.Pod) {
	now, status := metav1.Now(), &pod.Status
	ended := corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Reason: "Completed", StartedAt: now, FinishedAt: now}}
	status.StartTime, status.InitContainerStatuses = &now, statusesOf(pod, pod.Spec.InitContainers, ended)
	if !render.IsMember(pod) {
		status.Phase, status.ContainerStatuses = corev1.PodSucceeded, statusesOf(pod, pod.Spec.Containers, ended)
		return
	}
	number := k.addresses.Add(1)
	status.Phase, status.PodIP = corev1.PodRunning, k.agents.start(pod, fmt.Sprintf("10.245.%d.%d", number/250%250, 1+number%250))
	status.ContainerStatuses = statusesOf(pod, pod.Spec.Containers, corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: now}})
	for _, condition := range []corev1.PodConditionType{corev1.PodReadyToStartContainers, corev1.PodInitialized, corev1.PodReady, corev1.ContainersReady, corev1.PodScheduled} {
		status.Conditions = append(status.Conditions, corev1.PodCondition{Type: condition, Status: corev1.ConditionTrue, LastTransitionTime: now})
	}
}

func statusesOf(pod *corev1.Pod, containers []corev1.Container, state corev1.ContainerState) (statuses []corev1.ContainerStatus) {
	for _, container := range containers {
		status := corev1.ContainerStatus{
			Name: container.Name, Image: container.Image, ImageID: container.Image, ContainerID: "simulated://" + string(pod.UID),
			State: state, Ready: true, Resources: &container.Resources, AllocatedResources: container.Resources.Requests,
		}
		for _, mount := range container.VolumeMounts {
			status.VolumeMounts = append(status.VolumeMounts, corev1.VolumeMountStatus{Name: mount.Name, MountPath: mount.MountPath})
		}
		statuses = append(statuses, status)
	}
	return statuses
}
