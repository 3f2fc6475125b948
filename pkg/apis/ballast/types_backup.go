package ballast

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// Backup is the internal form of v1alpha1.Backup.
type Backup struct {
	metav1.TypeMeta
	metav1.ObjectMeta

	Spec   BackupSpec
	Status BackupStatus
}

// BackupSpec is the internal form of v1alpha1.BackupSpec.
type BackupSpec struct {
	Cluster string

	StoreReference

	Drill bool
}

// StoreReference is the internal form of v1alpha1.StoreReference.
type StoreReference struct {
	Store          string
	StoreNamespace string
}

// BackupStatus is the internal form of v1alpha1.BackupStatus.
type BackupStatus struct {
	Phase          BackupPhase
	Message        string
	Member         string
	StartTime      *metav1.Time
	CompletionTime *metav1.Time
	Duration       *metav1.Duration
	CopiedBytes    int64
	StoredBytes    int64
	Location       string
	Drill          *DrillStatus
}

// BackupPhase is the internal form of v1alpha1.BackupPhase.
type BackupPhase string

// The values are documented in v1alpha1.
const (
	BackupPending   BackupPhase = "Pending"
	BackupRunning   BackupPhase = "Running"
	BackupCompleted BackupPhase = "Completed"
	BackupFailed    BackupPhase = "Failed"
	BackupExpired   BackupPhase = "Expired"
)

// DrillStatus is the internal form of v1alpha1.DrillStatus.
type DrillStatus struct {
	Phase    DrillPhase
	Message  string
	Duration *metav1.Duration
}

// DrillPhase is the internal form of v1alpha1.DrillPhase.
type DrillPhase string

// The values are documented in v1alpha1.
const (
	DrillRunning DrillPhase = "Running"
	DrillPassed  DrillPhase = "Passed"
	DrillFailed  DrillPhase = "Failed"
)

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// BackupList is the internal form of v1alpha1.BackupList.
type BackupList struct {
	metav1.TypeMeta
	metav1.ListMeta

	Items []Backup
}
