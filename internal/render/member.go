package render

import (
	"github.com/google/uuid"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

var memberLabels = []string{
	labelManagedBy, labelName, labelInstance, labelPurpose, v1alpha1.LabelCluster, v1alpha1.LabelComponent, v1alpha1.LabelShard, v1alpha1.LabelNodeSet,
}

// MemberMeta is the metadata of a Member. It lasts as long as origin, which is its claim if it has one.
func MemberMeta(cluster *v1alpha1.Cluster, set *appsv1.StatefulSet, origin metav1.Object, name string) metav1.ObjectMeta {
	own := ownLabels(set.Spec.Template.Labels)
	if site := SiteOf(set); site != "" {
		own[v1alpha1.LabelSite] = site
	}
	return metav1.ObjectMeta{
		Name: name, Namespace: cluster.Namespace, Labels: own, CreationTimestamp: origin.GetCreationTimestamp(),
		UID:             types.UID(uuid.NewSHA1(uuid.Nil, []byte(string(origin.GetUID())+name)).String()),
		OwnerReferences: []metav1.OwnerReference{{APIVersion: v1alpha1.SchemeGroupVersion.String(), Kind: "Cluster", Name: cluster.Name, UID: cluster.UID, Controller: new(true)}},
	}
}

// ClientPortOf reads back the port that a member's engine takes clients on.
func ClientPortOf(pod *corev1.PodSpec) int32 {
	for _, container := range pod.Containers {
		if container.Name == DatabaseContainer && len(container.Ports) > 0 {
			return container.Ports[0].ContainerPort
		}
	}
	return 0
}
