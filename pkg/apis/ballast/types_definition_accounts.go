package ballast

// AccountRules is the internal form of v1alpha1.AccountRules.
type AccountRules struct {
	Scope             AccountScope
	PasswordPolicy    PasswordPolicy
	System            []SystemAccount
	MaxNameLength     int32
	ReservedNames     []string
	ReservedDatabases []string
	Statements        []Statement
}

// AccountScope is the internal form of v1alpha1.AccountScope.
type AccountScope string

// Values of the type above.
const (
	AccountScopePrimary     AccountScope = "Primary"
	AccountScopeEveryMember AccountScope = "EveryMember"
)

// PasswordPolicy is the internal form of v1alpha1.PasswordPolicy.
type PasswordPolicy struct {
	Length          int32
	Symbols         string
	UnusablePattern string
}

// SystemAccount is the internal form of v1alpha1.SystemAccount.
type SystemAccount struct {
	Name          string
	Purpose       AccountPurpose
	FixedPassword bool
}

// AccountPurpose is the internal form of v1alpha1.AccountPurpose.
type AccountPurpose string

// Values of the type above.
const (
	AccountPurposeAdmin       AccountPurpose = "Admin"
	AccountPurposeReplication AccountPurpose = "Replication"
	AccountPurposeMonitoring  AccountPurpose = "Monitoring"
	AccountPurposeBackup      AccountPurpose = "Backup"
)

// Statement is the internal form of v1alpha1.Statement.
type Statement struct {
	Step     string
	Since    Version
	Before   Version
	Template string
}
