package v1alpha1

import networkingv1 "k8s.io/api/networking/v1"

// Account is a login that Ballast makes and keeps.
type Account struct {
	// name is the account's name in the engine: letters, digits, '_' and '-'. Naming the application's
	// own account, "app" for PostgreSQL, changes that one.
	// +required
	Name string `json:"name"`
	// role is what the account may do in its databases, to tables that are made later too.
	// +required
	Role AccountRole `json:"role"`
	// databases are those that the role applies to, besides any that the account owns. An account that
	// has none of either gets the application's. The first is the one in its Secret.
	// +optional
	// +listType=atomic
	Databases []string `json:"databases,omitempty"`
	// passwordSecretRef names the password, in a Secret of the Cluster's namespace that whoever sets
	// this must be allowed to read. Without it, Ballast generates one.
	// +optional
	PasswordSecretRef *SecretKeyReference `json:"passwordSecretRef,omitempty"`
	// secretName is the Secret that Ballast makes for logging in. When it is not set, that is
	// "<cluster>-<name>" in lower case, with '-' for '_'.
	// +optional
	SecretName string `json:"secretName,omitempty"`
	// sourceRanges are the only addresses that the account may connect from, such as "10.0.0.0/8".
	// Without any it may connect from all. A connection through portforward comes from the member's own address.
	// +optional
	// +listType=atomic
	SourceRanges []string `json:"sourceRanges,omitempty"`
}

// AccountRole says what an account may do in a database.
// +enum
type AccountRole string

const (
	// AccountReadOnly may read every table.
	AccountReadOnly AccountRole = "readonly"
	// AccountReadWrite may also insert, update and delete rows.
	AccountReadWrite AccountRole = "readwrite"
	// AccountOwner may also make, alter and drop tables.
	AccountOwner AccountRole = "owner"
)

// SecretKeyReference names one key of a Secret.
type SecretKeyReference struct {
	// name is the Secret's.
	// +required
	Name string `json:"name"`
	// key is the key in it. Defaults to "password".
	// +optional
	// +default="password"
	Key string `json:"key,omitempty"`
}

// Database is a database that Ballast makes. Removing it from the spec drops nothing.
type Database struct {
	// name is the database's name in the engine: letters, digits, '_' and '-'. Naming the application's
	// own database, "app" for PostgreSQL, adds extensions to that one.
	// +required
	Name string `json:"name"`
	// owner is one of the accounts whose role is owner. When it is not set, that is the application's.
	// +optional
	Owner string `json:"owner,omitempty"`
	// extensions are installed in the database, from the engine's image. Removing one drops nothing.
	// +optional
	// +listType=set
	Extensions []string `json:"extensions,omitempty"`
}

// PasswordRotation replaces generated passwords on a schedule.
type PasswordRotation struct {
	// schedule is when, in cron format, such as "0 4 1 * *".
	// +required
	Schedule string `json:"schedule"`
	// timeZone is that of the schedule, such as "Europe/Berlin". When it is not set, that is UTC.
	// +optional
	TimeZone string `json:"timeZone,omitempty"`
	// accounts are those to rotate. Without any, all are whose passwords Ballast generates, the
	// application's and the system accounts among them.
	// +optional
	// +listType=set
	Accounts []string `json:"accounts,omitempty"`
}

// TLS says how clients' connections are encrypted.
type TLS struct {
	// secretName names a Secret with the certificate to serve, in the keys "tls.crt", "tls.key" and
	// "ca.crt", as cert-manager writes them. Whoever sets this must be allowed to read it. Without it,
	// Ballast issues and renews a certificate for the Cluster's Services.
	// +optional
	SecretName string `json:"secretName,omitempty"`
	// allowPlaintext lets users' accounts connect without TLS too.
	// +optional
	AllowPlaintext bool `json:"allowPlaintext,omitempty"`
}

// NetworkPolicy says who may reach the members, besides each other and Ballast.
type NetworkPolicy struct {
	// from lists the clients that may reach the engine's ports, as a NetworkPolicy does. Without any, none may.
	// +optional
	// +listType=atomic
	From []networkingv1.NetworkPolicyPeer `json:"from,omitempty"`
	// metricsFrom lists who may read the members' metrics, in the same form. Without any, nobody may.
	// +optional
	// +listType=atomic
	MetricsFrom []networkingv1.NetworkPolicyPeer `json:"metricsFrom,omitempty"`
}
