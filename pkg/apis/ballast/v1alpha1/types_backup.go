package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// +genclient
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// Backup asks for one full copy of a Cluster's data, and records how that went. Deleting it cancels one
// that is under way, and deletes nothing from the store: only a Cluster's retention does.
type Backup struct {
	metav1.TypeMeta `json:",inline"`
	// Standard object metadata. The name has at most 100 characters.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec says what to copy, and where to. It cannot be changed.
	// +required
	Spec BackupSpec `json:"spec"`
	// status is how far it has got. Ballast writes it.
	// +optional
	Status BackupStatus `json:"status,omitzero"`
}

// BackupSpec describes a backup.
type BackupSpec struct {
	// cluster names a Cluster in this namespace.
	// +required
	Cluster string `json:"cluster"`

	StoreReference `json:",inline"`

	// drill has the backup restored into scratch space once it is complete, and the engine started on it.
	// +optional
	Drill bool `json:"drill,omitempty"`
}

// StoreReference names a BackupStore.
type StoreReference struct {
	// store is the BackupStore's name.
	// +required
	Store string `json:"store"`
	// storeNamespace is where that is, if another namespace shares it with this one.
	// +optional
	StoreNamespace string `json:"storeNamespace,omitempty"`
}

// BackupStatus is how far a backup has got.
type BackupStatus struct {
	// phase is Completed once the store alone is enough to restore it.
	// +optional
	Phase BackupPhase `json:"phase,omitempty"`
	// message says what it waits for, what it is doing, or why it has failed.
	// +optional
	Message string `json:"message,omitempty"`
	// member is the pod that was copied.
	// +optional
	Member string `json:"member,omitempty"`
	// startTime is when the copy began.
	// +optional
	StartTime *metav1.Time `json:"startTime,omitempty"`
	// completionTime is when it completed or failed.
	// +optional
	CompletionTime *metav1.Time `json:"completionTime,omitempty"`
	// duration is how long that took.
	// +optional
	Duration *metav1.Duration `json:"duration,omitempty"`
	// copiedBytes is how much data has been copied so far.
	// +optional
	CopiedBytes int64 `json:"copiedBytes,omitempty"`
	// storedBytes is how much room that takes in the store.
	// +optional
	StoredBytes int64 `json:"storedBytes,omitempty"`
	// location is the backup's folder in the store.
	// +optional
	Location string `json:"location,omitempty"`
	// drill is the result of restoring it, if that was asked for.
	// +optional
	Drill *DrillStatus `json:"drill,omitempty"`
}

// BackupPhase is how far a backup has got.
// +enum
type BackupPhase string

const (
	// BackupPending means that the backup waits for its turn, a primary or a pod.
	BackupPending BackupPhase = "Pending"
	// BackupRunning means that data is being copied.
	BackupRunning BackupPhase = "Running"
	// BackupCompleted means that the backup is whole in the store.
	BackupCompleted BackupPhase = "Completed"
	// BackupFailed means that there is no backup, and will be none.
	BackupFailed BackupPhase = "Failed"
	// BackupExpired means that the Cluster's retention has removed the backup from the store.
	BackupExpired BackupPhase = "Expired"
)

// DrillStatus is the result of restoring a backup and starting the engine on it.
type DrillStatus struct {
	// phase is Passed once the engine has been ready for writes.
	// +required
	Phase DrillPhase `json:"phase"`
	// message says what it is doing, or why it has failed.
	// +optional
	Message string `json:"message,omitempty"`
	// duration is how long the restore and the start took.
	// +optional
	Duration *metav1.Duration `json:"duration,omitempty"`
}

// DrillPhase is how far a drill has got.
// +enum
type DrillPhase string

const (
	// DrillRunning means that the drill is not over.
	DrillRunning DrillPhase = "Running"
	// DrillPassed means that the engine started on the backup.
	DrillPassed DrillPhase = "Passed"
	// DrillFailed means that it did not.
	DrillFailed DrillPhase = "Failed"
)

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// BackupList is a list of Backups.
type BackupList struct {
	metav1.TypeMeta `json:",inline"`
	// Standard list metadata.
	// +optional
	metav1.ListMeta `json:"metadata,omitempty"`

	// items are the Backups.
	Items []Backup `json:"items"`
}
