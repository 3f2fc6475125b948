package v1alpha1

// AccountRules says how an engine's accounts and databases are made.
type AccountRules struct {
	// scope says where the statements run. When it is not set, that is Primary.
	// +optional
	Scope AccountScope `json:"scope,omitempty"`
	// passwordPolicy describes the passwords that Ballast generates.
	// +optional
	PasswordPolicy PasswordPolicy `json:"passwordPolicy,omitzero"`
	// system lists the accounts that every Cluster has besides the application's. Their passwords are in
	// the Secret "<cluster>-system". The driver makes those for Admin and Replication, which must be listed.
	// +optional
	// +listType=atomic
	System []SystemAccount `json:"system,omitempty"`
	// maxNameLength is the most characters in the name of an account, if the engine takes fewer than 63.
	// +optional
	MaxNameLength int32 `json:"maxNameLength,omitempty"`
	// reservedNames are further names that no account of a Cluster may have. A '*' matches any text.
	// +optional
	// +listType=atomic
	ReservedNames []string `json:"reservedNames,omitempty"`
	// reservedDatabases are the names that no database of a Cluster may have. A '*' matches any text.
	// +optional
	// +listType=atomic
	ReservedDatabases []string `json:"reservedDatabases,omitempty"`
	// statements are what the engine is told. Of those for one step, the last that applies to a
	// Cluster's version is used. A Cluster cannot ask for what needs a step that has none.
	// +optional
	// +listType=atomic
	Statements []Statement `json:"statements,omitempty"`
}

// AccountScope says where accounts are made.
// +enum
type AccountScope string

const (
	// AccountScopePrimary makes them once, for an engine that replicates them.
	AccountScopePrimary AccountScope = "Primary"
	// AccountScopeEveryMember makes them on each member, and again when one gets a new volume.
	AccountScopeEveryMember AccountScope = "EveryMember"
)

// PasswordPolicy describes generated passwords. Each has a capital, a small letter and a digit.
type PasswordPolicy struct {
	// length is the number of characters, from 20 to 128. When it is not set, that is 32.
	// +optional
	Length int32 `json:"length,omitempty"`
	// symbols are further ASCII characters to choose from. Each password has one of them at least.
	// +optional
	Symbols string `json:"symbols,omitempty"`
	// unusablePattern is a regular expression. A password from a user's Secret in which it matches is refused,
	// as the engine would not take it whole.
	// +optional
	UnusablePattern string `json:"unusablePattern,omitempty"`
}

// SystemAccount is an account that running a database takes.
type SystemAccount struct {
	// name is the account's name in the engine.
	// +required
	Name string `json:"name"`
	// purpose decides the account's rights, and its keys in the Secret.
	// +required
	Purpose AccountPurpose `json:"purpose"`
	// fixedPassword says that the engine cannot take a new password for the account, which is so never rotated.
	// +optional
	FixedPassword bool `json:"fixedPassword,omitempty"`
}

// AccountPurpose says what a system account is for.
// +enum
type AccountPurpose string

const (
	// AccountPurposeAdmin runs the statements.
	AccountPurposeAdmin AccountPurpose = "Admin"
	// AccountPurposeReplication is how members log in to each other.
	AccountPurposeReplication AccountPurpose = "Replication"
	// AccountPurposeMonitoring reads statistics. The step GrantMonitoring gives its rights.
	AccountPurposeMonitoring AccountPurpose = "Monitoring"
	// AccountPurposeBackup copies the data. The step GrantBackup gives its rights.
	AccountPurposeBackup AccountPurpose = "Backup"
)

// Statement is what an engine is told in one step of making accounts and databases.
type Statement struct {
	// step is the step's name, such as "CreateAccount".
	// +required
	Step string `json:"step"`
	// since is the first version that the statement applies to.
	// +optional
	Since Version `json:"since,omitempty"`
	// before is the first version that it no longer applies to.
	// +optional
	Before Version `json:"before,omitempty"`
	// template is a Go text/template in the engine's language. All that it is given comes out quoted.
	// +required
	Template string `json:"template"`
}
