package render

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

const hashLength = 10

// StatefulSet runs size members with the given config. It replaces no pod by itself.
func (c Component) StatefulSet(size int, config Config, images Images) *appsv1.StatefulSet {
	template := corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{
			Labels: c.labels(),
			Annotations: map[string]string{
				AnnotationSettings:  hashOf(c.restartSettings(config)),
				AnnotationResources: hashOf(c.Resources),
				AnnotationVersion:   string(c.blueprint.Engine.Version.Spec.Version),
			},
		},
		Spec: c.memberPod(c.SetNames().ConfigMap(config.Files.Generation()), images),
	}
	template.Annotations[AnnotationStartConfig] = config.atStart.Generation()
	if config.Follows != "" {
		template.Annotations[AnnotationFollows] = config.Follows
	}
	addUsersMetadata(&template.ObjectMeta, c.Pod.Labels, c.Pod.Annotations)
	meta := c.ownedMeta(c.SetNames().StatefulSet())
	meta.Annotations[AnnotationClusterVersion] = c.blueprint.Engine.Version.Name
	meta.Annotations[AnnotationRevision] = c.blueprint.Engine.Revision
	meta.Annotations[AnnotationTemplate] = hashOf(template)
	if c.Leaderless() {
		meta.Annotations[annotationLeaderless] = "true"
	}

	var claims []corev1.PersistentVolumeClaim
	if c.HasVolumes() {
		claims = append(claims, *c.claim(dataVolume, c.StorageSize))
		claims[0].Namespace = ""
	}
	return &appsv1.StatefulSet{ObjectMeta: meta, Spec: appsv1.StatefulSetSpec{
		Replicas:             new(int32(size)),
		Selector:             &metav1.LabelSelector{MatchLabels: c.setSelector()},
		ServiceName:          c.Names().PeerService(),
		PodManagementPolicy:  appsv1.ParallelPodManagement,
		UpdateStrategy:       appsv1.StatefulSetUpdateStrategy{Type: appsv1.OnDeleteStatefulSetStrategyType},
		Template:             template,
		VolumeClaimTemplates: claims,
		PersistentVolumeClaimRetentionPolicy: &appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy{
			WhenDeleted: appsv1.RetainPersistentVolumeClaimRetentionPolicyType,
			WhenScaled:  appsv1.RetainPersistentVolumeClaimRetentionPolicyType,
		},
	}}
}

// Claim is a new claim for one member. Ballast makes claims before the StatefulSet can, which would
// otherwise mount any claim of the right name, whoever it belongs to.
func (c Component) Claim(ordinal int, size resource.Quantity) *corev1.PersistentVolumeClaim {
	claim := c.claim(c.SetNames().Claim(ordinal), size)
	claim.Annotations[AnnotationCreatedFor] = string(c.blueprint.Cluster.UID)
	return claim
}

func (c Component) claim(name string, size resource.Quantity) *corev1.PersistentVolumeClaim {
	return &corev1.PersistentVolumeClaim{ObjectMeta: c.lastingMeta(name), Spec: corev1.PersistentVolumeClaimSpec{
		AccessModes:      []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		StorageClassName: c.StorageClassName,
		Resources:        corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: size}},
	}}
}

// restartSettings are what a member is restarted for. They are the user's inputs and not the pod
// template, so that a new release of Ballast, or a new agent image, restarts nothing. A field added
// here must be left out of the JSON while it is unset, for the same reason.
type restartSettings struct {
	Version   v1alpha1.Version     `json:"version"`
	Image     string               `json:"image"`
	Driver    string               `json:"driver"`
	User      int64                `json:"user"`
	Ports     []v1alpha1.Port      `json:"ports"`
	Resources resourceShape        `json:"resources"`
	Config    map[string]string    `json:"config"`
	Follows   string               `json:"follows,omitempty"`
	Failover  []string             `json:"failover,omitempty"`
	Pod       v1alpha1.PodSettings `json:"pod"`
}

func (c Component) restartSettings(config Config) restartSettings {
	pod := c.Pod
	pod.Labels, pod.Annotations = nil, nil
	return restartSettings{
		Version:   c.blueprint.Engine.Version.Spec.Version,
		Image:     c.Image,
		Driver:    c.Definition.Driver,
		User:      c.Definition.RunAsUser,
		Ports:     c.Definition.Ports,
		Resources: c.resourceShape(),
		Config:    config.atStart,
		Follows:   config.Follows,
		Failover:  c.failoverFlags(),
		Pod:       pod,
	}
}

func hashOf[T restartSettings | corev1.ResourceRequirements | corev1.PodTemplateSpec](value T) string {
	encoded, err := json.Marshal(value)
	utilruntime.Must(err) // These types are plain data.
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:])[:hashLength]
}
