package render

import (
	"fmt"
	"path"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/ballast-db/ballast/internal/failover"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// shutdownSeconds lets an engine finish its last checkpoint; one that cannot recovers at its next
// start. It is no longer, as Kubernetes waits half of it before it finishes deleting a namespace.
const shutdownSeconds = 60

func (c Component) memberPod(configMap string, images Images) corev1.PodSpec {
	cluster := c.blueprint.Cluster.Name
	pod := c.basePod()
	pod.TerminationGracePeriodSeconds = new(int64(shutdownSeconds))
	pod.Affinity, pod.TopologySpreadConstraints = c.affinity(), c.spreadConstraints()
	pod.InitContainers = []corev1.Container{c.installContainer(images, c.installResources())}
	pod.Containers = []corev1.Container{c.databaseContainer(images)}
	pod.Volumes = []corev1.Volume{
		scratchVolume("bin", corev1.StorageMediumDefault),
		scratchVolume("run", corev1.StorageMediumMemory), // It holds copies of credentials.
		scratchVolume("tmp", corev1.StorageMediumDefault),
		// A runtime's own /dev/shm has 64 MiB, too little for parallel queries.
		scratchVolume("shm", corev1.StorageMediumMemory),
		secretVolume("tls", MemberSecretName(cluster)),
		secretVolume("system", SystemSecretName(cluster)),
		configMapVolume(configVolume, configMap),
	}
	if !c.HasVolumes() {
		pod.Volumes = append(pod.Volumes, scratchVolume(dataVolume, corev1.StorageMediumDefault))
	}
	volumes, mounts := c.usersMounts()
	pod.Volumes = append(pod.Volumes, volumes...)
	pod.Containers[0].VolumeMounts = append(pod.Containers[0].VolumeMounts, mounts...)
	return pod
}

// installContainer copies the agent to where a container of the engine's image can run it.
func (c Component) installContainer(images Images, resources corev1.ResourceRequirements) corev1.Container {
	return corev1.Container{
		Name:                     InstallContainer,
		Image:                    images.Agent,
		Args:                     []string{"install", wire.BinDir},
		Env:                      []corev1.EnvVar{c.blueprint.clusterVariable()},
		Resources:                resources,
		SecurityContext:          restrictedContainer(),
		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
		VolumeMounts:             []corev1.VolumeMount{{Name: "bin", MountPath: wire.BinDir}},
	}
}

// databaseContainer has no liveness probe: a long recovery or clone must never be cut short, and
// the agent restarts a dead engine itself.
func (c Component) databaseContainer(images Images) corev1.Container {
	container := corev1.Container{
		Name:    DatabaseContainer,
		Image:   images.mirrored(c.Image),
		Command: []string{path.Join(wire.BinDir, wire.AgentProgram), "run"},
		Args: []string{
			"--driver=" + c.Definition.Driver,
			"--namespace=" + c.blueprint.Cluster.Namespace,
			"--cluster=" + c.blueprint.Cluster.Name,
			"--component=" + c.Group(),
			"--name=$(POD_NAME)",
			"--ip=$(POD_IP)",
			"--peer-domain=" + c.Names().PeerService(),
			fmt.Sprintf("--port=%d", c.clientPort()),
		},
		Env:                      []corev1.EnvVar{podField("POD_NAME", "metadata.name"), podField("POD_IP", "status.podIP"), c.blueprint.clusterVariable()},
		Resources:                c.Resources,
		SecurityContext:          restrictedContainer(),
		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
		ReadinessProbe: &corev1.Probe{
			ProbeHandler:  corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: wire.PathReady, Port: intstr.FromInt32(wire.ProbePort)}},
			PeriodSeconds: 1, TimeoutSeconds: 3, SuccessThreshold: 1, FailureThreshold: 3,
		},
		VolumeMounts: []corev1.VolumeMount{
			{Name: dataVolume, MountPath: wire.VolumeDir},
			{Name: "bin", MountPath: wire.BinDir, ReadOnly: true},
			{Name: "bin", MountPath: "/etc/passwd", SubPath: wire.PasswdFile, ReadOnly: true},
			{Name: "run", MountPath: wire.RunDir},
			{Name: "tmp", MountPath: "/tmp"},
			{Name: "shm", MountPath: "/dev/shm"},
			{Name: "tls", MountPath: wire.TLSDir, ReadOnly: true},
			{Name: "system", MountPath: wire.SystemDir, ReadOnly: true},
			{Name: configVolume, MountPath: wire.ConfigDir, ReadOnly: true},
		},
	}
	container.Env = append(container.Env, c.Pod.Env...)
	container.Args = append(container.Args, c.failoverFlags()...)
	if c.blueprint.Cluster.Spec.Restore != nil {
		container.Args = append(container.Args, "--restore")
	}
	for _, port := range c.Definition.Ports {
		container.Ports = append(container.Ports, corev1.ContainerPort{Name: port.Name, ContainerPort: port.Port})
	}
	container.Ports = append(container.Ports,
		corev1.ContainerPort{Name: wire.AgentProgram, ContainerPort: wire.AgentPort}, corev1.ContainerPort{Name: wire.MetricsPortName, ContainerPort: wire.ProbePort})
	return container
}

// failoverFlags leaves out the agent's defaults.
func (c Component) failoverFlags() []string {
	var flags []string
	spec := c.blueprint.Cluster.Spec
	if spec.Durability == v1alpha1.DurabilityAsync {
		flags = append(flags, "--durability="+string(spec.Durability))
	}
	if seconds := spec.PrimaryTimeoutSeconds; seconds != nil && time.Duration(*seconds)*time.Second != failover.DefaultPrimaryTimeout {
		flags = append(flags, fmt.Sprintf("--primary-timeout=%ds", *seconds))
	}
	return flags
}

func podField(name, fieldPath string) corev1.EnvVar {
	return corev1.EnvVar{Name: name, ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: fieldPath}}}
}
