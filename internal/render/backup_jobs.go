package render

import (
	"fmt"
	"path"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

const (
	// lostPods is how often the pod of a Backup's Job is replaced. A backup that fails is tried again within its pod.
	lostPods     = 3
	drillSeconds = 24 * 60 * 60
)

// BackupJobName names the Job that takes a Backup.
func BackupJobName(backup *v1alpha1.Backup) string { return jobNameOf(backup, purposeBackup) }

// DrillJobName names the Job that restores it.
func DrillJobName(backup *v1alpha1.Backup) string { return jobNameOf(backup, purposeDrill) }

func jobNameOf(backup *v1alpha1.Backup, purpose string) string {
	return MainNames(backup.Spec.Cluster).jobName(purpose, wire.ConfigFiles{backup.Name: string(backup.UID)}.Generation())
}

// copyResources let a Job that moves data use the cores that its compression can.
func copyResources(mostMemory string) corev1.ResourceRequirements {
	resources := jobResources(mostMemory)
	resources.Limits[corev1.ResourceCPU] = resource.MustParse("2")
	return resources
}

// BackupJob has no keys: the server gives them to its agent, which runs beside no engine.
func (b *Blueprint) BackupJob(backup *v1alpha1.Backup, images Images) *batchv1.Job {
	pod := b.main.reportingPod(images, copyResources("256Mi"), "backup")
	pod.Containers[0].Env = append(pod.Containers[0].Env, corev1.EnvVar{Name: "GOMEMLIMIT", Value: "192MiB"})
	return b.jobOf(backup, purposeBackup, pod)
}

// DrillJob is a member's pod, with a volume that goes when it does.
func (b *Blueprint) DrillJob(backup *v1alpha1.Backup, configMap string, size resource.Quantity, images Images) *batchv1.Job {
	c := b.main
	pod := c.memberPod(configMap, images)
	pod.Affinity, pod.TopologySpreadConstraints = c.basePod().Affinity, nil
	pod.HostAliases = []corev1.HostAlias{{IP: "127.0.0.1", Hostnames: []string{wire.DrillName + "." + wire.DrillDomain}}}
	if c.HasVolumes() {
		pod.Volumes = append(pod.Volumes, corev1.Volume{Name: dataVolume, VolumeSource: corev1.VolumeSource{
			Ephemeral: &corev1.EphemeralVolumeSource{VolumeClaimTemplate: &corev1.PersistentVolumeClaimTemplate{Spec: c.claim("", size).Spec}},
		}})
	}
	container := &pod.Containers[0]
	container.Name, container.ReadinessProbe, container.Ports = JobContainer, nil, nil
	container.Command = []string{path.Join(wire.BinDir, wire.AgentProgram), "drill"}
	container.Args = []string{"--driver=" + c.Definition.Driver, "--name=$(POD_NAME)", fmt.Sprint("--port=", c.clientPort())}
	job := b.jobOf(backup, purposeDrill, pod)
	job.Spec.ActiveDeadlineSeconds = new(int64(drillSeconds))
	return job
}

func (b *Blueprint) jobOf(backup *v1alpha1.Backup, purpose string, pod corev1.PodSpec) *batchv1.Job {
	job := b.main.job(jobNameOf(backup, purpose), purpose, pod)
	job.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(backup, v1alpha1.SchemeGroupVersion.WithKind("Backup"))}
	job.Spec.BackoffLimit, job.Spec.Template.Spec.RestartPolicy = new(int32(lostPods)), corev1.RestartPolicyNever
	return job
}

// ImportJob fills one database of a Cluster that has spec.import.
func (b *Blueprint) ImportJob(data wire.DataID, images Images) *batchv1.Job {
	source, databases := b.Cluster.Spec.Import, b.Databases()
	order := wire.Import{AllowPlaintext: source.AllowPlaintext, Databases: databases[:1:1]}
	for _, database := range databases[1:] {
		if slices.Contains(source.Databases, database.Name) {
			order.Databases = append(order.Databases, database)
		}
	}
	pod := b.main.reportingPod(images, copyResources("1Gi"), "import", "--driver="+b.main.Definition.Driver)
	pod.Volumes = append(pod.Volumes, secretVolume("accounts", RegisterSecretName(b.Cluster.Name)), secretVolume("source", source.SecretName))
	container := &pod.Containers[0]
	container.Env = append(container.Env, jobVariable(order))
	container.VolumeMounts = append(container.VolumeMounts,
		corev1.VolumeMount{Name: "accounts", MountPath: wire.AccountsDir, ReadOnly: true}, corev1.VolumeMount{Name: "source", MountPath: wire.SourceDir, ReadOnly: true})
	b.main.useEngineImage(&pod, images)
	return b.main.job(b.main.Names().jobName(purposeImport, wire.ConfigFiles{string(b.Cluster.UID): string(data)}.Generation()), purposeImport, pod)
}
