package ballast

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// Cluster is the internal form of v1alpha1.Cluster.
type Cluster struct {
	metav1.TypeMeta
	metav1.ObjectMeta

	Spec   ClusterSpec
	Status ClusterStatus
}

// ClusterSpec is the internal form of v1alpha1.ClusterSpec.
type ClusterSpec struct {
	Definition         string
	DefinitionRevision string
	Version            Version
	Topology           string

	ComponentSettings

	Components            []ClusterComponent
	Accounts              []Account
	Databases             []Database
	PasswordRotation      *PasswordRotation
	TLS                   TLS
	NetworkPolicy         *NetworkPolicy
	Durability            Durability
	PrimaryTimeoutSeconds *int32
	DeletionPolicy        DeletionPolicy
	Stopped               bool
	Paused                bool
	MaintenanceWindow     *MaintenanceWindow
	Backup                *BackupPolicy
	Restore               *RestoreSource
	Import                *ImportSource
}

// MaintenanceWindow is the internal form of v1alpha1.MaintenanceWindow.
type MaintenanceWindow struct {
	Schedule string
	Duration metav1.Duration
	TimeZone string
}

// ClusterComponent is the internal form of v1alpha1.ClusterComponent.
type ClusterComponent struct {
	Name   string
	Shards *int32

	ComponentSettings
}

// ComponentSettings is the internal form of v1alpha1.ComponentSettings.
type ComponentSettings struct {
	Replicas   *int32
	NodeSets   []NodeSet
	Storage    Storage
	Resources  corev1.ResourceRequirements
	Parameters map[string]ParameterValue
	Pod        PodSettings
	Services   Services
}

// Storage is the internal form of v1alpha1.Storage.
type Storage struct {
	Size             *resource.Quantity
	MaxSize          *resource.Quantity
	StorageClassName *string
}

// Durability is the internal form of v1alpha1.Durability.
type Durability string

// The values are documented in v1alpha1.
const (
	DurabilityQuorum Durability = "Quorum"
	DurabilityAsync  Durability = "Async"
)

// DeletionPolicy is the internal form of v1alpha1.DeletionPolicy.
type DeletionPolicy string

// The values are documented in v1alpha1.
const (
	DeletionPolicyRetain  DeletionPolicy = "Retain"
	DeletionPolicyDelete  DeletionPolicy = "Delete"
	DeletionPolicyProtect DeletionPolicy = "Protect"
)

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// ClusterList is the internal form of v1alpha1.ClusterList.
type ClusterList struct {
	metav1.TypeMeta
	metav1.ListMeta

	Items []Cluster
}
