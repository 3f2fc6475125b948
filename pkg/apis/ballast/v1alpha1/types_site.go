package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// +genclient
// +genclient:nonNamespaced
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// Site is another Kubernetes, in which the node sets that name it run. Deleting it deletes nothing there,
// and leaves the Clusters that use it waiting.
type Site struct {
	metav1.TypeMeta `json:",inline"`
	// Standard object metadata.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec says how to reach the site, and who may use it.
	// +required
	Spec SiteSpec `json:"spec"`
	// status says whether it can be reached. Ballast writes it.
	// +optional
	Status SiteStatus `json:"status,omitzero"`
}

// SiteSpec describes a site.
type SiteSpec struct {
	// kubeconfigSecretRef names the kubeconfig whose current context reaches the site. It must use https, verify
	// the server, and hold its credentials itself: one that would run a program or read a file is refused.
	// It is required unless the site is abandoned.
	// +optional
	KubeconfigSecretRef *KubeconfigReference `json:"kubeconfigSecretRef,omitempty"`
	// allowedNamespaces are those whose Clusters may use the site: names, or patterns such as "team-*".
	// Members run there in a namespace of the same name. When it is empty, none may.
	// +optional
	// +listType=set
	AllowedNamespaces []string `json:"allowedNamespaces,omitempty"`
	// abandoned gives up on a site that is gone. Ballast never contacts it and takes it to hold nothing,
	// so no deletion waits for it. Whatever does still run there is left running.
	// +optional
	Abandoned bool `json:"abandoned,omitempty"`
}

// KubeconfigReference names one key of a Secret in Ballast's own namespace.
type KubeconfigReference struct {
	// name is the Secret's.
	// +required
	Name string `json:"name"`
	// key is the key in it. Defaults to "kubeconfig".
	// +optional
	// +default="kubeconfig"
	Key string `json:"key,omitempty"`
}

// SiteStatus says whether a site can be reached.
type SiteStatus struct {
	// observedGeneration is the generation of the spec that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// conditions has Ready, which is true while the site's API server answers Ballast and accepts its credentials.
	// +optional
	// +listType=map
	// +listMapKey=type
	// +patchMergeKey=type
	// +patchStrategy=merge
	Conditions []metav1.Condition `json:"conditions,omitempty" patchStrategy:"merge" patchMergeKey:"type"`
	// kubernetesVersion is the one that the site had when it was last reached, such as "v1.34.1".
	// +optional
	KubernetesVersion string `json:"kubernetesVersion,omitempty"`
}

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// SiteList is a list of Sites.
type SiteList struct {
	metav1.TypeMeta `json:",inline"`
	// Standard list metadata.
	// +optional
	metav1.ListMeta `json:"metadata,omitempty"`

	// items are the Sites.
	Items []Site `json:"items"`
}
