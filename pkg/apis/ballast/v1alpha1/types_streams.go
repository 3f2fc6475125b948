package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// +k8s:conversion-gen:explicit-from=net/url.Values
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// ClusterLogOptions is the query of a Cluster's log subresource, which gives the log of one member's engine and agent.
type ClusterLogOptions struct {
	metav1.TypeMeta `json:",inline"`

	// member is the pod whose log is read. Defaults to the component's primary.
	// +optional
	Member string `json:"member,omitempty"`
	// component is a component, or a shard such as "shard-0". Defaults to the main component.
	// +optional
	Component string `json:"component,omitempty"`
	// follow goes on sending lines as they are written.
	// +optional
	Follow bool `json:"follow,omitempty"`
	// previous reads the log of the container's last run.
	// +optional
	Previous bool `json:"previous,omitempty"`
	// sinceSeconds leaves out the lines that are older than this.
	// +optional
	SinceSeconds *int64 `json:"sinceSeconds,omitempty"`
	// sinceTime leaves out the lines from before this time.
	// +optional
	SinceTime *metav1.Time `json:"sinceTime,omitempty"`
	// tailLines leaves out all but this many lines at the end.
	// +optional
	TailLines *int64 `json:"tailLines,omitempty"`
	// limitBytes ends the answer after this many bytes.
	// +optional
	LimitBytes *int64 `json:"limitBytes,omitempty"`
}

// +k8s:conversion-gen:explicit-from=net/url.Values
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// ClusterPortForwardOptions is the query of a Cluster's portforward subresource. That speaks the protocol of
// a pod's, and reaches only the port that the engine takes clients on.
type ClusterPortForwardOptions struct {
	metav1.TypeMeta `json:",inline"`

	// member is the pod of the main component to reach. By default each connection goes to the primary of that moment.
	// +optional
	Member string `json:"member,omitempty"`
}
