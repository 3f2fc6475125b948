package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// +genclient
// +genclient:onlyVerbs=get,list,watch
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// Member is one member of a Cluster, as it is now. It is worked out from what its agent reports, is
// never stored, and cannot be written.
type Member struct {
	metav1.TypeMeta `json:",inline"`
	// Standard object metadata. The name is that of the member's pod, and the labels are those that Ballast
	// gives it. A member whose volume is replaced gets a new UID.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec says whose member it is.
	// +required
	Spec MemberSpec `json:"spec"`
	// status says how it is doing.
	// +required
	Status MemberStatus `json:"status"`
}

// MemberSpec says whose member it is.
type MemberSpec struct {
	// cluster is the name of its Cluster.
	// +required
	Cluster string `json:"cluster"`
	// component is the name of its component, or of its shard, such as "shard-0".
	// +required
	Component string `json:"component"`
	// site names the Site that it runs in. It is empty for a member that runs beside its Cluster.
	// +optional
	Site string `json:"site,omitempty"`
	// port is the one that its engine takes clients on.
	// +required
	Port int32 `json:"port"`
}

// MemberStatus says how a member is doing.
type MemberStatus struct {
	// role is "primary" or "replica". It is empty while the member does not serve, and in a component that has no primary.
	// +optional
	Role string `json:"role,omitempty"`
	// health sums the member up in one word.
	// +required
	Health MemberHealth `json:"health"`
	// message says why it is not Healthy.
	// +optional
	Message string `json:"message,omitempty"`
	// voter is true when its copy counts towards a majority.
	// +optional
	Voter bool `json:"voter,omitempty"`
	// lagSeconds is how long a replica has known of a write that its readers cannot see yet. It is not set
	// on a primary, or while the replica hears from none.
	// +optional
	LagSeconds *int64 `json:"lagSeconds,omitempty"`
	// nodeName is the node that its pod is on.
	// +optional
	NodeName string `json:"nodeName,omitempty"`
	// podUID changes when the member gets a new pod. It is empty while it has none.
	// +optional
	PodUID types.UID `json:"podUID,omitempty"`
	// version is the release of the engine that the pod was made for.
	// +optional
	Version string `json:"version,omitempty"`
	// disk is the use of its volume's file system.
	// +optional
	Disk *DiskUsage `json:"disk,omitempty"`
}

// DiskUsage says how full a file system is.
type DiskUsage struct {
	// usedBytes is brought up to date when it has moved by a hundredth of the size.
	// +required
	UsedBytes int64 `json:"usedBytes"`
	// sizeBytes counts what is used and what the engine could still use.
	// +required
	SizeBytes int64 `json:"sizeBytes"`
}

// MemberHealth sums a member up.
// +enum
type MemberHealth string

const (
	// MemberHealthy means that the member does its part.
	MemberHealthy MemberHealth = "Healthy"
	// MemberStarting means that it is on its way there, with nothing known to be wrong.
	MemberStarting MemberHealth = "Starting"
	// MemberStopping means that it is shutting down.
	MemberStopping MemberHealth = "Stopping"
	// MemberFailing means that a known fault keeps it from doing its part.
	MemberFailing MemberHealth = "Failing"
	// MemberUnreachable means that its node or its agent has fallen silent.
	MemberUnreachable MemberHealth = "Unreachable"
)

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// MemberList is a list of Members.
type MemberList struct {
	metav1.TypeMeta `json:",inline"`
	// Standard list metadata.
	// +optional
	metav1.ListMeta `json:"metadata,omitempty"`

	// items are the Members.
	Items []Member `json:"items"`
}
