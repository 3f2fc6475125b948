package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// +genclient
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// BackupStore is a place for backups and archived logs. Deleting it deletes none of them.
type BackupStore struct {
	metav1.TypeMeta `json:",inline"`
	// Standard object metadata.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec says where the store is, and who may use it.
	// +required
	Spec BackupStoreSpec `json:"spec"`
	// status says whether it works. Ballast writes it.
	// +optional
	Status BackupStoreStatus `json:"status,omitzero"`
}

// BackupStoreSpec describes a store.
type BackupStoreSpec struct {
	// s3 is a bucket of Amazon S3, or of a store that is compatible with it.
	// +required
	S3 S3Bucket `json:"s3"`
	// encryptionSecretName has all data encrypted before it leaves its pod. It names a Secret in the namespace of
	// each Cluster that uses the store, whose key "key" has what age-keygen writes. The first key there encrypts,
	// and any decrypts. Keep a copy elsewhere: nothing can be restored without it.
	// +optional
	EncryptionSecretName string `json:"encryptionSecretName,omitempty"`
	// sharing offers the store to other namespaces. Their pods get temporary keys that reach only their own backups.
	// +optional
	Sharing *StoreSharing `json:"sharing,omitempty"`
}

// S3Bucket says where a bucket is, and how to get in.
type S3Bucket struct {
	// endpoint is the store's URL, with no path, such as "https://s3.eu-central-1.amazonaws.com".
	// +required
	Endpoint string `json:"endpoint"`
	// bucket is the name of a bucket that exists.
	// +required
	Bucket string `json:"bucket"`
	// prefix is the folder of the bucket that holds everything. When it is not set, that is the whole bucket.
	// +optional
	Prefix string `json:"prefix,omitempty"`
	// region is the bucket's. When it is not set, the store is asked.
	// +optional
	Region string `json:"region,omitempty"`
	// credentialsSecretName names a Secret with the keys AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and
	// optionally AWS_SESSION_TOKEN. When it
	// is not set, each Cluster's pods use the identity of their ServiceAccount.
	// +optional
	CredentialsSecretName string `json:"credentialsSecretName,omitempty"`
	// caCertificate, in PEM, is the authority to verify the store with, in place of the public ones.
	// +optional
	CACertificate string `json:"caCertificate,omitempty"`
}

// StoreSharing says which other namespaces may use a store.
type StoreSharing struct {
	// allowedNamespaces are names, or patterns such as "team-*".
	// +required
	// +listType=set
	AllowedNamespaces []string `json:"allowedNamespaces"`
	// reads let some of them restore the backups of another.
	// +optional
	// +listType=atomic
	Reads []StoreRead `json:"reads,omitempty"`
	// roleARN is the role that the temporary keys are made from. Amazon needs one.
	// +optional
	RoleARN string `json:"roleARN,omitempty"`
	// stsEndpoint is the URL that makes the temporary keys. When it is not set, that is the store's own, or Amazon's for the region.
	// +optional
	STSEndpoint string `json:"stsEndpoint,omitempty"`
}

// StoreRead lets one namespace read the backups of another.
type StoreRead struct {
	// readerNamespace is the one that may read.
	// +required
	ReaderNamespace string `json:"readerNamespace"`
	// sourceNamespace is the one whose backups it may read.
	// +required
	SourceNamespace string `json:"sourceNamespace"`
}

// BackupStoreStatus says whether a store works.
type BackupStoreStatus struct {
	// observedGeneration is the generation of the spec that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// conditions has Ready, which is true when an object could be written, read, listed and deleted within the last minute.
	// +optional
	// +listType=map
	// +listMapKey=type
	// +patchMergeKey=type
	// +patchStrategy=merge
	Conditions []metav1.Condition `json:"conditions,omitempty" patchStrategy:"merge" patchMergeKey:"type"`
}

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// BackupStoreList is a list of BackupStores.
type BackupStoreList struct {
	metav1.TypeMeta `json:",inline"`
	// Standard list metadata.
	// +optional
	metav1.ListMeta `json:"metadata,omitempty"`

	// items are the BackupStores.
	Items []BackupStore `json:"items"`
}
