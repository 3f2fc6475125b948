package ballast

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// Switchover is the internal form of v1alpha1.Switchover.
type Switchover struct {
	metav1.TypeMeta
	metav1.ObjectMeta

	Spec   SwitchoverSpec
	Status SwitchoverStatus
}

// SwitchoverSpec is the internal form of v1alpha1.SwitchoverSpec.
type SwitchoverSpec struct {
	Member    string
	Component string
}

// SwitchoverStatus is the internal form of v1alpha1.SwitchoverStatus.
type SwitchoverStatus struct {
	From string
	To   string
}

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// Rebuild is the internal form of v1alpha1.Rebuild.
type Rebuild struct {
	metav1.TypeMeta
	metav1.ObjectMeta

	Spec   RebuildSpec
	Status RebuildStatus
}

// RebuildSpec is the internal form of v1alpha1.RebuildSpec.
type RebuildSpec struct {
	Member string
}

// RebuildStatus is the internal form of v1alpha1.RebuildStatus.
type RebuildStatus struct {
	ClaimName string
}

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// Failover is the internal form of v1alpha1.Failover.
type Failover struct {
	metav1.TypeMeta
	metav1.ObjectMeta

	Spec   FailoverSpec
	Status FailoverStatus
}

// FailoverSpec is the internal form of v1alpha1.FailoverSpec.
type FailoverSpec struct {
	AcceptDataLoss bool
	Component      string
}

// FailoverStatus is the internal form of v1alpha1.FailoverStatus.
type FailoverStatus struct {
	Loss string
	To   string
}

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// Restart is the internal form of v1alpha1.Restart.
type Restart struct {
	metav1.TypeMeta
	metav1.ObjectMeta

	Spec   RestartSpec
	Status RestartStatus
}

// RestartSpec is the internal form of v1alpha1.RestartSpec.
type RestartSpec struct {
	Member    string
	Component string
	Now       bool
}

// RestartStatus is the internal form of v1alpha1.RestartStatus.
type RestartStatus struct {
	Members   []string
	NotBefore *metav1.Time
}
