package render

import (
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// MaxStatefulSetName is the longest name that works for a StatefulSet: Kubernetes adds 11 characters
// to it in a label of each pod. Every other name here fits when this one does.
const MaxStatefulSetName = 52

// Names of containers.
const (
	// DatabaseContainer runs the agent and the engine in a member's pod.
	DatabaseContainer = "database"
	// InstallContainer copies the agent in.
	InstallContainer = "install-agent"
	// AccountsContainer is the container of the accounts Job.
	AccountsContainer = "accounts"
	// JobContainer is the container of any other Job.
	JobContainer = "job"
)

const (
	dataVolume   = "data"
	configVolume = "config"
)

// AppSecretName is the Secret that applications log in with.
func AppSecretName(cluster string) string { return cluster + "-app" }

// SystemSecretName is the Secret with the passwords of Ballast's own accounts.
func SystemSecretName(cluster string) string { return cluster + "-system" }

// AuthoritySecretName is the Secret with the Cluster's certificate authority. No pod mounts it.
func AuthoritySecretName(cluster string) string { return cluster + "-members-ca" }

// MemberSecretName is the Secret with the members' certificate.
func MemberSecretName(cluster string) string { return cluster + "-members-tls" }

// RegisterSecretName is the Secret that the accounts Job works from.
func RegisterSecretName(cluster string) string { return cluster + "-members-accounts" }

// FixedSecretNames lists the Secrets that every Cluster has.
func FixedSecretNames(cluster string) []string {
	return []string{AppSecretName(cluster), SystemSecretName(cluster), AuthoritySecretName(cluster), MemberSecretName(cluster), RegisterSecretName(cluster)}
}

// IsBinding reports whether a Secret is an account's. A copy under another name is not.
func IsBinding(secret metav1.Object) bool {
	return secret.GetAnnotations()[annotationBinding] == secret.GetName()
}

// NetworkPolicyName is the Cluster's NetworkPolicy.
func NetworkPolicyName(cluster string) string { return cluster + "-members" }

// IsData reports whether object is one of the claims or Secrets that the Delete policy deletes. It
// goes by name as well as by label, since a user's copy of one has its labels.
func IsData(object metav1.Object, cluster *v1alpha1.Cluster) bool {
	if !IsMarkedFor(object, cluster) || metav1.GetControllerOf(object) != nil {
		return false
	}
	switch object.(type) {
	case *corev1.Secret:
		return slices.Contains(FixedSecretNames(cluster.Name), object.GetName()) || IsBinding(object)
	case *corev1.PersistentVolumeClaim:
		place := PlaceOf(object)
		_, isMain := MainNames(cluster.Name).In(place.NodeSet).ClaimOrdinal(object.GetName())
		_, isOther := ComponentNames(cluster.Name, place.Group()).In(place.NodeSet).ClaimOrdinal(object.GetName())
		return isMain || isOther
	default:
		return false
	}
}

// ServiceAccountName is the ServiceAccount of the Cluster's pods. It has no rights.
func ServiceAccountName(cluster string) string { return cluster + "-members" }

// GroupNames are the names of one group's objects. Those of its StatefulSets, pods, claims and ConfigMaps are In a node set.
type GroupNames string

// MainNames returns the names of a Cluster's main component.
func MainNames(cluster string) GroupNames { return GroupNames(cluster) }

// ComponentNames returns the names of any other group.
func ComponentNames(cluster, group string) GroupNames {
	return GroupNames(cluster + "-" + group)
}

// Names returns the names of the group's objects.
func (c Component) Names() GroupNames {
	if c.Main {
		return MainNames(c.blueprint.Cluster.Name)
	}
	return ComponentNames(c.blueprint.Cluster.Name, c.Group())
}

// SetNames returns the names of the node set's objects.
func (c Component) SetNames() GroupNames { return c.Names().In(c.NodeSet) }

// GroupNamesOf returns the names of the group that a StatefulSet is in.
func GroupNamesOf(set *appsv1.StatefulSet) GroupNames {
	return GroupNames(strings.TrimSuffix(set.Spec.ServiceName, GroupNames("").PeerService()))
}

// In returns the names of a node set's objects.
func (n GroupNames) In(nodeSet string) GroupNames {
	if nodeSet == "" {
		return n
	}
	return n + "-" + GroupNames(nodeSet)
}

// PodAt names the pod of a seat.
func (n GroupNames) PodAt(seat Seat) string { return n.In(seat.NodeSet).Pod(seat.Ordinal) }

// ClaimAt names its claim.
func (n GroupNames) ClaimAt(seat Seat) string { return n.In(seat.NodeSet).Claim(seat.Ordinal) }

// SeatOf is the inverse of PodAt, for a pod that is known to be the group's.
func (n GroupNames) SeatOf(pod string) (seat Seat, ok bool) {
	if rest := strings.TrimPrefix(pod, string(n)+"-"); strings.Contains(rest, "-") {
		seat.NodeSet = rest[:strings.LastIndexByte(rest, '-')]
	}
	seat.Ordinal, ok = n.In(seat.NodeSet).PodOrdinal(pod)
	return seat, ok
}

// StatefulSet names the StatefulSet.
func (n GroupNames) StatefulSet() string { return string(n) }

// WriteService names the Service that reaches the primary.
func (n GroupNames) WriteService() string { return string(n) }

// ReadService names the Service that reaches the replicas.
func (n GroupNames) ReadService() string { return string(n) + "-read" }

// PeerService names the headless Service that gives each member its DNS name.
func (n GroupNames) PeerService() string { return string(n) + "-members" }

// Services names all three Services.
func (n GroupNames) Services() []string {
	return []string{n.WriteService(), n.ReadService(), n.PeerService()}
}

// ConfigMap names the ConfigMap of one generation of config files.
func (n GroupNames) ConfigMap(generation string) string { return string(n) + "-config-" + generation }

// DisruptionBudget names the PodDisruptionBudget.
func (n GroupNames) DisruptionBudget() string { return string(n) + "-members" }

// Pod names a member's pod.
func (n GroupNames) Pod(ordinal int) string { return string(n) + "-" + strconv.Itoa(ordinal) }

// Claim names a member's PersistentVolumeClaim.
func (n GroupNames) Claim(ordinal int) string { return ClaimOfPod(n.Pod(ordinal)) }

// ClaimOfPod is Claim by the name of the member's pod.
func ClaimOfPod(pod string) string { return dataVolume + "-" + pod }

// PodOrdinal is the inverse of Pod.
func (n GroupNames) PodOrdinal(pod string) (int, bool) {
	ordinal, err := strconv.ParseUint(strings.TrimPrefix(pod, string(n)+"-"), 10, 8)
	return int(ordinal), err == nil && pod == n.Pod(int(ordinal))
}

// ClaimOrdinal is the inverse of Claim.
func (n GroupNames) ClaimOrdinal(claim string) (int, bool) {
	pod, isData := strings.CutPrefix(claim, dataVolume+"-")
	ordinal, isPod := n.PodOrdinal(pod)
	return ordinal, isData && isPod
}

// jobName fits in the label that Kubernetes copies it to. The fingerprint keeps the names of two
// groups apart when they are cut.
func (n GroupNames) jobName(purpose, fingerprint string) string {
	const maxLabelValue = 63
	suffix := "-" + purpose + "-" + fingerprint
	return string(n[:min(len(n), maxLabelValue-len(suffix))]) + suffix
}
