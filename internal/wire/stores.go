package wire

import (
	"encoding/json"
	"time"
)

// Stores tells an agent all that it has to do with backups. It has keys, so an agent keeps it in memory alone.
type Stores struct {
	// To is the pod that the order is meant for.
	To string `json:"to"`
	// Archive is for members, Restore for a founder or a drill, and Backup for a Backup's Job.
	Archive *Archive `json:"archive,omitempty"`
	Restore *Restore `json:"restore,omitempty"`
	Backup  *Backup  `json:"backup,omitempty"`
}

// Digest tells the server whether an agent has the order.
func (s Stores) Digest() string {
	encoded, _ := json.Marshal(s) // It has only text, numbers and times.
	return ConfigFiles{"": string(encoded)}.Generation()
}

// Store is a way into a BackupStore.
type Store struct {
	// Problem says why there is none. The other fields are then empty.
	Problem  string `json:"problem,omitempty"`
	Endpoint string `json:"endpoint"`
	Region   string `json:"region,omitempty"`
	Bucket   string `json:"bucket"`
	Prefix   string `json:"prefix,omitempty"`
	CA       string `json:"ca,omitempty"`
	// Keys are zero where the pod has an identity of its own.
	Keys StoreKeys `json:"keys,omitzero"`
	// EncryptionKeys is what age-keygen writes.
	EncryptionKeys string `json:"encryptionKeys,omitempty"`
}

// StoreKeys are credentials for S3.
type StoreKeys struct {
	ID           string `json:"id"`
	Secret       string `json:"secret"`
	SessionToken string `json:"sessionToken,omitempty"`
}

// Life is a Cluster from its creation to its deletion. A later one of the same name has its own.
type Life struct {
	Namespace string `json:"namespace"`
	Cluster   string `json:"cluster"`
	ID        string `json:"id"`
}

// LifeID sorts lives by age.
func LifeID(created time.Time, uid string) string {
	return created.UTC().Format("20060102T150405Z") + "_" + uid
}

// Engine says what data is of, and so what can run it.
type Engine struct {
	Definition string `json:"definition"`
	Version    string `json:"version"`
	// Major is the part of Version that a restore cannot change.
	Major string `json:"major"`
}

// Archive has a primary ship its log, if its driver can, and report what can be restored.
type Archive struct {
	Store Store `json:"store"`
	Life  Life  `json:"life"`
	// Backups changes when a backup or a drill has ended.
	Backups string `json:"backups"`
}

// Restore says what a new database is filled with.
type Restore struct {
	Store Store `json:"store"`
	// From has no ID unless just one life will do. Into is the ID of the life that is being filled.
	From   Life   `json:"from"`
	Into   string `json:"into,omitempty"`
	Engine Engine `json:"engine"`
	// Backup is the name of a Backup, or of its folder. With neither it nor Time, the latest state is wanted.
	Backup string    `json:"backup,omitempty"`
	Time   time.Time `json:"time,omitzero"`
	// Asked is when. The latest state of a Cluster that still archives has all that was committed by then.
	Asked time.Time `json:"asked,omitzero"`
}

// Backup has a Job copy a member into a store.
type Backup struct {
	Store  Store  `json:"store"`
	Life   Life   `json:"life"`
	Name   string `json:"name"`
	Engine Engine `json:"engine"`
	DataID DataID `json:"dataID"`
	// Sources are the members that serve, in the order to try. The last is the primary.
	Sources []Address `json:"sources"`
	// Retention is zero if nothing is to be removed afterwards.
	Retention time.Duration `json:"retention,omitempty"`
}

// ArchiveState is a primary's account of what its store holds.
type ArchiveState struct {
	// Backups is that of the Archive as of which the rest is known.
	Backups string `json:"backups"`
	// From is the end of the oldest backup that counts. For an engine with a log, that is the oldest from which the
	// log is unbroken. Last is the end of the newest. Both are zero if there is none.
	From time.Time `json:"from,omitzero"`
	Last time.Time `json:"last,omitzero"`
	// HasLog is set if any moment since From can be restored.
	HasLog bool `json:"hasLog,omitempty"`
	// Problem says why the log is not kept up with, and Reason is that in a word. Until is then how far it reaches.
	Reason  string    `json:"reason,omitempty"`
	Problem string    `json:"problem,omitempty"`
	Until   time.Time `json:"until,omitzero"`
}

// BackupOutcome is the termination message of a Backup's Job, or of its drill's.
type BackupOutcome struct {
	// Failure is empty if all went well.
	Failure string    `json:"failure,omitempty"`
	Began   time.Time `json:"began"`
	Ended   time.Time `json:"ended"`

	// Location is the backup's folder, and Member who was copied.
	Location   string `json:"location,omitempty"`
	Member     string `json:"member,omitempty"`
	Size       int64  `json:"size,omitempty"`
	StoredSize int64  `json:"storedSize,omitempty"`
	// The retention has removed the backups that ended by ExpiredBy, except for those in the folders Spared.
	ExpiredBy time.Time `json:"expiredBy,omitzero"`
	Spared    []string  `json:"spared,omitempty"`
	// Warning says why it has not.
	Warning string `json:"warning,omitempty"`
}
