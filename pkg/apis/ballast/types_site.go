package ballast

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// Site is the internal form of v1alpha1.Site.
type Site struct {
	metav1.TypeMeta
	metav1.ObjectMeta

	Spec   SiteSpec
	Status SiteStatus
}

// SiteSpec is the internal form of v1alpha1.SiteSpec.
type SiteSpec struct {
	KubeconfigSecretRef *KubeconfigReference
	AllowedNamespaces   []string
	Abandoned           bool
}

// KubeconfigReference is the internal form of v1alpha1.KubeconfigReference.
type KubeconfigReference struct {
	Name string
	Key  string
}

// SiteStatus is the internal form of v1alpha1.SiteStatus.
type SiteStatus struct {
	ObservedGeneration int64
	Conditions         []metav1.Condition
	KubernetesVersion  string
}

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// SiteList is the internal form of v1alpha1.SiteList.
type SiteList struct {
	metav1.TypeMeta
	metav1.ListMeta

	Items []Site
}
