package render

import (
	"encoding/json"
	"math"
	"path"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ballast-db/ballast/internal/wire"
)

// jobShutdownSeconds is short because the Job can be cut off anywhere, and a sidecar may ignore the signal.
const jobShutdownSeconds = 2

// AccountsJob makes the engine agree with one generation of the register.
func (b *Blueprint) AccountsJob(generation string, images Images) *batchv1.Job {
	return b.main.job(b.main.Names().jobName(purposeAccounts, generation), purposeAccounts, b.accountsPod(generation, images))
}

// job is tried until it succeeds.
func (c Component) job(name, purpose string, pod corev1.PodSpec) *batchv1.Job {
	meta := c.ownedMeta(name)
	meta.Labels[labelPurpose] = purpose
	pod.RestartPolicy = corev1.RestartPolicyOnFailure
	pod.TerminationGracePeriodSeconds = new(int64(jobShutdownSeconds))
	template := corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: meta.Labels}, Spec: pod}
	addUsersMetadata(&template.ObjectMeta, c.Pod.Labels, c.Pod.Annotations)
	template.Annotations[AnnotationTemplate] = hashOf(template)
	return &batchv1.Job{ObjectMeta: meta, Spec: batchv1.JobSpec{BackoffLimit: new(int32(math.MaxInt32)), Template: template}}
}

// jobResources has limits because a namespace with a compute quota admits no pod that lacks them.
func jobResources(mostMemory string) corev1.ResourceRequirements {
	return corev1.ResourceRequirements{
		Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("50m"), corev1.ResourceMemory: resource.MustParse("32Mi")},
		Limits:   corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("500m"), corev1.ResourceMemory: resource.MustParse(mostMemory)},
	}
}

func (b *Blueprint) accountsPod(generation string, images Images) corev1.PodSpec {
	pod := b.main.basePod()
	pod.Volumes = []corev1.Volume{secretVolume("accounts", RegisterSecretName(b.Cluster.Name))}
	pod.Containers = []corev1.Container{{
		Name:                     AccountsContainer,
		Image:                    images.Agent,
		Args:                     []string{"accounts", "--driver=" + b.main.Definition.Driver, "--generation=" + generation},
		Env:                      []corev1.EnvVar{b.clusterVariable()},
		Resources:                jobResources("128Mi"),
		SecurityContext:          restrictedContainer(),
		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
		VolumeMounts:             []corev1.VolumeMount{{Name: "accounts", MountPath: wire.AccountsDir, ReadOnly: true}},
	}}
	if b.main.Definition.Exec != nil {
		b.main.useEngineImage(&pod, images)
	}
	return pod
}

// reportingPod runs a command of the agent that reports as a member does.
func (c Component) reportingPod(images Images, resources corev1.ResourceRequirements, args ...string) corev1.PodSpec {
	cluster, pod := c.blueprint.Cluster.Name, c.basePod()
	pod.Volumes = []corev1.Volume{secretVolume("tls", MemberSecretName(cluster)), secretVolume("system", SystemSecretName(cluster))}
	pod.Containers = []corev1.Container{{
		Name:                     JobContainer,
		Image:                    images.Agent,
		Args:                     append(args, "--name=$(POD_NAME)"),
		Env:                      []corev1.EnvVar{podField("POD_NAME", "metadata.name"), c.blueprint.clusterVariable()},
		Resources:                resources,
		SecurityContext:          restrictedContainer(),
		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
		VolumeMounts:             []corev1.VolumeMount{{Name: "tls", MountPath: wire.TLSDir, ReadOnly: true}, {Name: "system", MountPath: wire.SystemDir, ReadOnly: true}},
	}}
	return pod
}

func jobVariable[Order wire.Job | wire.Import](order Order) corev1.EnvVar {
	encoded, _ := json.Marshal(order) // It has only text and numbers.
	// Kubernetes expands $(NAME) in a value, and takes $$ for a dollar.
	return corev1.EnvVar{Name: wire.JobVariable, Value: strings.ReplaceAll(string(encoded), "$", "$$")}
}

// useEngineImage has a Job's agent run beside the engine's programs.
func (c Component) useEngineImage(pod *corev1.PodSpec, images Images) {
	container := &pod.Containers[0]
	pod.InitContainers = []corev1.Container{c.installContainer(images, container.Resources)}
	pod.Volumes = append(pod.Volumes, scratchVolume("bin", corev1.StorageMediumDefault), scratchVolume("tmp", corev1.StorageMediumDefault))
	container.Image, container.Command = images.mirrored(c.Image), []string{path.Join(wire.BinDir, wire.AgentProgram)}
	container.VolumeMounts = append(container.VolumeMounts,
		corev1.VolumeMount{Name: "bin", MountPath: wire.BinDir, ReadOnly: true}, corev1.VolumeMount{Name: "tmp", MountPath: "/tmp"})
}
