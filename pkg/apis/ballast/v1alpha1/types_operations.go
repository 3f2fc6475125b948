package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// Switchover is posted to a Cluster's switchover subresource. It moves the primary to a replica and
// loses nothing. The answer comes once the write Service reaches the new primary. It is not stored.
type Switchover struct {
	metav1.TypeMeta `json:",inline"`
	// Standard object metadata. The name, if given, is the Cluster's.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec says where the primary goes.
	// +optional
	Spec SwitchoverSpec `json:"spec,omitzero"`
	// status is the outcome, or on a dry run what it would be.
	// +optional
	Status SwitchoverStatus `json:"status,omitzero"`
}

// SwitchoverSpec says where the primary goes.
type SwitchoverSpec struct {
	// member is the pod to make primary. When it is empty, Ballast picks one.
	// +optional
	Member string `json:"member,omitempty"`
	// component is the one whose primary moves, or a shard such as "shard-0". Defaults to the member's, or else the main component.
	// +optional
	Component string `json:"component,omitempty"`
}

// SwitchoverStatus is the outcome of a switchover.
type SwitchoverStatus struct {
	// from is the pod that was the primary.
	// +optional
	From string `json:"from,omitempty"`
	// to is the pod that is the primary now.
	// +optional
	To string `json:"to,omitempty"`
}

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// Rebuild is posted to a Cluster's rebuild subresource. It deletes one replica's volume and clones the
// primary onto a new one, on another node if need be. The answer comes once the request is recorded,
// and the Cluster's conditions show the progress. It is not stored.
type Rebuild struct {
	metav1.TypeMeta `json:",inline"`
	// Standard object metadata. The name, if given, is the Cluster's.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec names the member.
	// +required
	Spec RebuildSpec `json:"spec"`
	// status says what is deleted.
	// +optional
	Status RebuildStatus `json:"status,omitzero"`
}

// RebuildSpec names the member to rebuild.
type RebuildSpec struct {
	// member is the pod whose volume is replaced.
	// +required
	Member string `json:"member"`
}

// RebuildStatus says what a rebuild deletes.
type RebuildStatus struct {
	// claimName names the PersistentVolumeClaim that is replaced.
	// +optional
	ClaimName string `json:"claimName,omitempty"`
}

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// Failover is posted to a Cluster's failover subresource. It makes a primary although no majority of the
// voters is there. It can lose acknowledged writes, and is for when the others will never return:
// while a majority is there Ballast fails over by itself, and refuses this. It is not stored.
type Failover struct {
	metav1.TypeMeta `json:",inline"`
	// Standard object metadata. The name, if given, is the Cluster's.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec accepts the loss.
	// +optional
	Spec FailoverSpec `json:"spec,omitzero"`
	// status says what may be lost, and the outcome.
	// +optional
	Status FailoverStatus `json:"status,omitzero"`
}

// FailoverSpec accepts the loss of writes.
type FailoverSpec struct {
	// acceptDataLoss must be true, except on a dry run.
	// +optional
	AcceptDataLoss bool `json:"acceptDataLoss,omitempty"`
	// component is the one that needs a primary, or a shard such as "shard-0". Defaults to the main component.
	// +optional
	Component string `json:"component,omitempty"`
}

// FailoverStatus is the outcome of a failover.
type FailoverStatus struct {
	// loss says which writes may be lost.
	// +optional
	Loss string `json:"loss,omitempty"`
	// to is the pod that is the primary now. It is empty on a dry run.
	// +optional
	To string `json:"to,omitempty"`
}

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// Restart is posted to a Cluster's restart subresource. It replaces pods one at a time, the primary's
// last and after a switchover. The answer comes once the request is recorded, and the Cluster's
// conditions show the progress. It is not stored.
type Restart struct {
	metav1.TypeMeta `json:",inline"`
	// Standard object metadata. The name, if given, is the Cluster's.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec says which members restart.
	// +optional
	Spec RestartSpec `json:"spec,omitzero"`
	// status lists them.
	// +optional
	Status RestartStatus `json:"status,omitzero"`
}

// RestartSpec says which members restart. When it names none, all do.
type RestartSpec struct {
	// member is the one pod to restart.
	// +optional
	Member string `json:"member,omitempty"`
	// component is the one whose members restart, or one of its shards.
	// +optional
	Component string `json:"component,omitempty"`
	// now does not wait for the maintenance window. The new pods have any change that was waiting for it.
	// +optional
	Now bool `json:"now,omitempty"`
}

// RestartStatus says which members restart.
type RestartStatus struct {
	// members are the pods that will be replaced.
	// +optional
	// +listType=atomic
	Members []string `json:"members,omitempty"`
	// notBefore is when the maintenance window opens, if they wait for it.
	// +optional
	NotBefore *metav1.Time `json:"notBefore,omitempty"`
}
