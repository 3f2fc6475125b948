package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// BackupPolicy keeps a Cluster restorable.
type BackupPolicy struct {
	StoreReference `json:",inline"`

	// schedule is when Backups are taken, in cron format, such as "0 3 * * *". With or without it, one is
	// taken whenever the store has none that the log goes on from.
	// +optional
	Schedule string `json:"schedule,omitempty"`
	// timeZone is that of the schedule, such as "Europe/Berlin". When it is not set, that is UTC.
	// +optional
	TimeZone string `json:"timeZone,omitempty"`
	// retention is how far back the Cluster can be restored, such as "14d". The unit is w, d, h, min or s. After each backup, what is
	// not needed for that is removed from the store. When it is not set, nothing is ever removed.
	// +optional
	Retention string `json:"retention,omitempty"`
	// drill has each backup in that store restored into scratch space, and the engine started on it.
	// +optional
	Drill bool `json:"drill,omitempty"`
}

// RestoreSource is what a new Cluster is filled with. With neither backup nor time, that is the latest state.
type RestoreSource struct {
	StoreReference `json:",inline"`

	// cluster is the name of the Cluster that was backed up. It need not exist any more.
	// +required
	Cluster string `json:"cluster"`
	// namespace is where that was, if not in this one.
	// +optional
	Namespace string `json:"namespace,omitempty"`
	// backup is the name of a Backup, whose object need not exist any more. No log is replayed on it.
	// +optional
	Backup string `json:"backup,omitempty"`
	// time is the moment to restore to, with its zone, such as "2026-12-01T09:30:00Z". All that was committed by then is restored.
	// It cannot go with backup.
	// +optional
	Time string `json:"time,omitempty"`
	// life picks one of several Clusters that have had that name, as its status.backup.life named it. When it is not set,
	// that is the newest that has the backup, or that existed at the time.
	// +optional
	Life string `json:"life,omitempty"`
}

// ImportSource is a running database that a new Cluster copies.
type ImportSource struct {
	// secretName names a Secret with the keys host, port, username, password and database, as a Cluster's own "<name>-app" has.
	// That database becomes the application's. With the key ca.crt, the server's certificate must be from that authority.
	// Whoever sets it must be allowed to read it.
	// +required
	SecretName string `json:"secretName"`
	// databases are further ones of that server. Each must be in spec.databases, under the same name.
	// +optional
	// +listType=set
	Databases []string `json:"databases,omitempty"`
	// allowPlaintext accepts a server that has no TLS.
	// +optional
	AllowPlaintext bool `json:"allowPlaintext,omitempty"`
}

// ClusterBackupStatus says what a Cluster can be restored to.
type ClusterBackupStatus struct {
	// life names this Cluster's history in the store. An earlier or later Cluster of the same name has another.
	// +required
	Life string `json:"life"`
	// restorableFrom is the earliest moment that can be restored. For an engine whose log is not archived, it is the time of the oldest backup.
	// +optional
	RestorableFrom *metav1.Time `json:"restorableFrom,omitempty"`
	// restorableUntil is the latest. It is not set while the log is being kept up with, and that is less than a minute ago.
	// +optional
	RestorableUntil *metav1.Time `json:"restorableUntil,omitempty"`
	// lastBackupTime is when the newest backup in the store completed, leaving out any that has failed a drill.
	// +optional
	LastBackupTime *metav1.Time `json:"lastBackupTime,omitempty"`
	// lastScheduleTime is when Ballast last made a Backup by itself.
	// +optional
	LastScheduleTime *metav1.Time `json:"lastScheduleTime,omitempty"`
}
