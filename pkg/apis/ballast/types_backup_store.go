package ballast

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// BackupStore is the internal form of v1alpha1.BackupStore.
type BackupStore struct {
	metav1.TypeMeta
	metav1.ObjectMeta

	Spec   BackupStoreSpec
	Status BackupStoreStatus
}

// BackupStoreSpec is the internal form of v1alpha1.BackupStoreSpec.
type BackupStoreSpec struct {
	S3                   S3Bucket
	EncryptionSecretName string
	Sharing              *StoreSharing
}

// S3Bucket is the internal form of v1alpha1.S3Bucket.
type S3Bucket struct {
	Endpoint              string
	Bucket                string
	Prefix                string
	Region                string
	CredentialsSecretName string
	CACertificate         string
}

// StoreSharing is the internal form of v1alpha1.StoreSharing.
type StoreSharing struct {
	AllowedNamespaces []string
	Reads             []StoreRead
	RoleARN           string
	STSEndpoint       string
}

// StoreRead is the internal form of v1alpha1.StoreRead.
type StoreRead struct {
	ReaderNamespace string
	SourceNamespace string
}

// BackupStoreStatus is the internal form of v1alpha1.BackupStoreStatus.
type BackupStoreStatus struct {
	ObservedGeneration int64
	Conditions         []metav1.Condition
}

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// BackupStoreList is the internal form of v1alpha1.BackupStoreList.
type BackupStoreList struct {
	metav1.TypeMeta
	metav1.ListMeta

	Items []BackupStore
}
