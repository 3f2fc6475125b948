package ballast

import networkingv1 "k8s.io/api/networking/v1"

// Account is the internal form of v1alpha1.Account.
type Account struct {
	Name              string
	Role              AccountRole
	Databases         []string
	PasswordSecretRef *SecretKeyReference
	SecretName        string
	SourceRanges      []string
}

// AccountRole is the internal form of v1alpha1.AccountRole.
type AccountRole string

// The values are documented in v1alpha1.
const (
	AccountReadOnly  AccountRole = "readonly"
	AccountReadWrite AccountRole = "readwrite"
	AccountOwner     AccountRole = "owner"
)

// SecretKeyReference is the internal form of v1alpha1.SecretKeyReference.
type SecretKeyReference struct {
	Name string
	Key  string
}

// Database is the internal form of v1alpha1.Database.
type Database struct {
	Name       string
	Owner      string
	Extensions []string
}

// PasswordRotation is the internal form of v1alpha1.PasswordRotation.
type PasswordRotation struct {
	Schedule string
	TimeZone string
	Accounts []string
}

// TLS is the internal form of v1alpha1.TLS.
type TLS struct {
	SecretName     string
	AllowPlaintext bool
}

// NetworkPolicy is the internal form of v1alpha1.NetworkPolicy.
type NetworkPolicy struct {
	From        []networkingv1.NetworkPolicyPeer
	MetricsFrom []networkingv1.NetworkPolicyPeer
}
