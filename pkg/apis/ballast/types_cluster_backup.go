package ballast

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// BackupPolicy is the internal form of v1alpha1.BackupPolicy.
type BackupPolicy struct {
	StoreReference

	Schedule  string
	TimeZone  string
	Retention string
	Drill     bool
}

// RestoreSource is the internal form of v1alpha1.RestoreSource.
type RestoreSource struct {
	StoreReference

	Cluster   string
	Namespace string
	Backup    string
	Time      string
	Life      string
}

// ImportSource is the internal form of v1alpha1.ImportSource.
type ImportSource struct {
	SecretName     string
	Databases      []string
	AllowPlaintext bool
}

// ClusterBackupStatus is the internal form of v1alpha1.ClusterBackupStatus.
type ClusterBackupStatus struct {
	Life             string
	RestorableFrom   *metav1.Time
	RestorableUntil  *metav1.Time
	LastBackupTime   *metav1.Time
	LastScheduleTime *metav1.Time
}
