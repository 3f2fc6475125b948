package render

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/ballast-db/ballast/internal/wire"
)

// ServiceAccount is the identity of the Cluster's pods. They get no token for it.
func (b *Blueprint) ServiceAccount() *corev1.ServiceAccount {
	return &corev1.ServiceAccount{
		ObjectMeta:                   b.main.ownedMeta(ServiceAccountName(b.Cluster.Name)),
		AutomountServiceAccountToken: new(false),
	}
}

// basePod is what members and Jobs share.
func (c Component) basePod() corev1.PodSpec {
	pod := corev1.PodSpec{
		ServiceAccountName:           cmp.Or(c.Pod.ServiceAccountName, ServiceAccountName(c.blueprint.Cluster.Name)),
		AutomountServiceAccountToken: new(false),
		EnableServiceLinks:           new(false),
		SecurityContext:              c.securityContext(),
		NodeSelector:                 c.Pod.NodeSelector,
		Tolerations:                  c.Pod.Tolerations,
		PriorityClassName:            c.Pod.PriorityClassName,
		ImagePullSecrets:             c.Pod.ImagePullSecrets,
	}
	if affinity := c.Pod.Affinity; affinity != nil && affinity.NodeAffinity != nil {
		pod.Affinity = &corev1.Affinity{NodeAffinity: affinity.NodeAffinity}
	}
	return pod
}

// securityContext meets the restricted pod security profile, unless the user's says otherwise.
func (c Component) securityContext() *corev1.PodSecurityContext {
	given, none := c.Pod.SecurityContext, &corev1.PodSecurityContext{}
	context := cmp.Or(given, none).DeepCopy()
	if platformAssignsIDs := given != nil && equality.Semantic.DeepEqual(given, none); !platformAssignsIDs {
		id := new(c.Definition.RunAsUser)
		context.RunAsUser, context.RunAsGroup, context.FSGroup = cmp.Or(context.RunAsUser, id), cmp.Or(context.RunAsGroup, id), cmp.Or(context.FSGroup, id)
	}
	context.RunAsNonRoot = cmp.Or(context.RunAsNonRoot, new(true))
	context.FSGroupChangePolicy = cmp.Or(context.FSGroupChangePolicy, new(corev1.FSGroupChangeOnRootMismatch))
	context.SeccompProfile = cmp.Or(context.SeccompProfile, &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault})
	return context
}

func restrictedContainer() *corev1.SecurityContext {
	return &corev1.SecurityContext{
		AllowPrivilegeEscalation: new(false),
		ReadOnlyRootFilesystem:   new(true),
		Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
	}
}

func scratchVolume(name string, medium corev1.StorageMedium) corev1.Volume {
	return corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{Medium: medium}}}
}

func secretVolume(name, secret string) corev1.Volume {
	return corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{
		Secret: &corev1.SecretVolumeSource{SecretName: secret, DefaultMode: new(int32(0o440))},
	}}
}

func configMapVolume(name, configMap string) corev1.Volume {
	return corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{
		ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: configMap}},
	}}
}

func (b *Blueprint) clusterVariable() corev1.EnvVar {
	return corev1.EnvVar{Name: wire.ClusterVariable, Value: b.Cluster.Namespace + "/" + b.Cluster.Name}
}
