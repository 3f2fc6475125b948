package ballast

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ClusterStatus is the internal form of v1alpha1.ClusterStatus.
type ClusterStatus struct {
	ObservedGeneration int64
	Phase              ClusterPhase
	Conditions         []metav1.Condition
	Waits              []Wait
	Replicas           int32
	ReadyReplicas      int32
	Selector           string
	Primary            string
	ClusterVersion     string
	Version            string
	DefinitionRevision string
	Previous           *Pins
	Binding            *corev1.LocalObjectReference
	Accounts           []AccountStatus
	Components         []ComponentStatus
	Backup             *ClusterBackupStatus
	Certificates       []CertificateStatus
	Sites              []string
	FormerSites        []string
}

// Wait is the internal form of v1alpha1.Wait.
type Wait struct {
	Reason  string
	Message string
	Fault   bool
}

// CertificateStatus is the internal form of v1alpha1.CertificateStatus.
type CertificateStatus struct {
	Name                string
	ExpirationTimestamp metav1.Time
}

// AccountStatus is the internal form of v1alpha1.AccountStatus.
type AccountStatus struct {
	Name       string
	SecretName string
}

// Pins is the internal form of v1alpha1.Pins.
type Pins struct {
	ClusterVersion     string
	Version            string
	DefinitionRevision string
}

// ComponentStatus is the internal form of v1alpha1.ComponentStatus.
type ComponentStatus struct {
	Name           string
	Replicas       int32
	ReadyReplicas  int32
	JoinedReplicas int32
	DataID         string
	Epoch          int64
	Primary        string
	Voters         []string
	Config         string
	Members        []ComponentMemberStatus
}

// ComponentMemberStatus is the internal form of v1alpha1.ComponentMemberStatus.
type ComponentMemberStatus struct {
	Name     string
	Version  string
	Config   string
	Capacity *resource.Quantity
}

// ClusterPhase is the internal form of v1alpha1.ClusterPhase.
type ClusterPhase string

// The values are documented in v1alpha1.
const (
	ClusterCreating ClusterPhase = "Creating"
	ClusterRunning  ClusterPhase = "Running"
	ClusterUpdating ClusterPhase = "Updating"
	ClusterDegraded ClusterPhase = "Degraded"
	ClusterStopped  ClusterPhase = "Stopped"
	ClusterPaused   ClusterPhase = "Paused"
	ClusterDeleting ClusterPhase = "Deleting"
)
