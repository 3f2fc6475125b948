package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ballast-db/ballast/internal/release"
	"github.com/ballast-db/ballast/internal/statement"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

var (
	roleGrants = map[v1alpha1.AccountRole]statement.Step{
		v1alpha1.AccountReadOnly: statement.GrantReadOnly, v1alpha1.AccountReadWrite: statement.GrantReadWrite, v1alpha1.AccountOwner: statement.GrantOwner,
	}
	purposeGrants = map[v1alpha1.AccountPurpose]statement.Step{
		v1alpha1.AccountPurposeMonitoring: statement.GrantMonitoring, v1alpha1.AccountPurposeBackup: statement.GrantBackup,
	}
)

// GrantOf returns the step that gives a role.
func GrantOf(role v1alpha1.AccountRole) statement.Step { return roleGrants[role] }

// SystemGrantOf returns the step that gives a system account its rights. Those that the driver makes have none.
func SystemGrantOf(purpose v1alpha1.AccountPurpose) statement.Step { return purposeGrants[purpose] }

// StatementsOf returns the statements that apply to a release of the engine.
func StatementsOf(rules v1alpha1.AccountRules, version v1alpha1.Version) statement.Set {
	set := statement.Set{}
	for _, s := range rules.Statements {
		if release.Within(version, s.Since, s.Before) {
			set[statement.Step(s.Step)] = s.Template
		}
	}
	return set
}

// Statements returns those of the Cluster's version.
func (b *Blueprint) Statements() statement.Set {
	return StatementsOf(b.Engine.Definition.Accounts, b.Engine.Version.Spec.Version)
}

// HasAccounts is false for an engine whose definition makes none.
func (b *Blueprint) HasAccounts() bool { return len(b.Engine.Definition.Accounts.Statements) > 0 }

// SystemAccounts always has the two that the driver makes.
func (b *Blueprint) SystemAccounts() []v1alpha1.SystemAccount {
	if listed := b.Engine.Definition.Accounts.System; len(listed) > 0 {
		return listed
	}
	accounts := DriverAccounts(b.main.Definition.Driver)
	for i := range accounts {
		accounts[i].Name = cmp.Or(accounts[i].Name, strings.ToLower(string(accounts[i].Purpose)))
	}
	return accounts
}

func (b *Blueprint) admin() string {
	for _, account := range b.SystemAccounts() {
		if account.Purpose == v1alpha1.AccountPurposeAdmin {
			return account.Name
		}
	}
	return ""
}

// DriverAccounts are the two that a driver makes. Those that a definition is to name have no names.
func DriverAccounts(name string) []v1alpha1.SystemAccount {
	driver := wire.DriverNamed(name)
	return []v1alpha1.SystemAccount{
		{Name: driver.Admin, Purpose: v1alpha1.AccountPurposeAdmin},
		{Name: driver.Replication, Purpose: v1alpha1.AccountPurposeReplication, FixedPassword: driver.FixedReplication},
	}
}

// Databases returns the application's database and then the spec's, each with its owner. An engine with no
// databases has one with no name.
func (b *Blueprint) Databases() []wire.Database {
	binding := b.Engine.Definition.Binding
	databases := []wire.Database{{Name: binding.Database, Owner: binding.Username}}
	for _, database := range b.Cluster.Spec.Databases {
		if database.Name == binding.Database {
			databases[0].Extensions = database.Extensions
		} else {
			databases = append(databases, wire.Database{Name: database.Name, Owner: cmp.Or(database.Owner, binding.Username), Extensions: database.Extensions})
		}
	}
	return databases
}

// DatabaseNames names the Databases, in their order.
func (b *Blueprint) DatabaseNames() (names []string) {
	for _, database := range b.Databases() {
		names = append(names, database.Name)
	}
	return names
}

// Accounts returns the application's account and then the spec's, each with its Secret and all its databases.
func (b *Blueprint) Accounts() []v1alpha1.Account {
	if !b.HasAccounts() {
		return nil
	}
	binding := b.Engine.Definition.Binding
	accounts := []v1alpha1.Account{{Name: binding.Username, Role: v1alpha1.AccountOwner}}
	for _, account := range b.Cluster.Spec.Accounts {
		if account.Name == binding.Username {
			accounts[0] = account
		} else {
			accounts = append(accounts, account)
		}
	}
	accounts[0].SecretName = AppSecretName(b.Cluster.Name)
	databases := b.Databases()
	for i := range accounts {
		account := &accounts[i]
		account.SecretName = cmp.Or(account.SecretName, b.Cluster.Name+"-"+strings.ReplaceAll(strings.ToLower(account.Name), "_", "-"))
		account.Databases = slices.Clone(account.Databases)
		for _, database := range databases {
			if database.Owner == account.Name && !slices.Contains(account.Databases, database.Name) {
				account.Databases = append(account.Databases, database.Name)
			}
		}
		if len(account.Databases) == 0 {
			account.Databases = []string{binding.Database}
		}
	}
	return accounts
}

// Rotatable names the accounts whose passwords Ballast generates, and the engine can change.
func (b *Blueprint) Rotatable() (names []string) {
	for _, account := range b.Accounts() {
		if account.PasswordSecretRef == nil {
			names = append(names, account.Name)
		}
	}
	for _, account := range b.SystemAccounts() {
		if !account.FixedPassword {
			names = append(names, account.Name)
		}
	}
	return names
}

// AccountsOrder is what the accounts Job is to do, but for which data and which certificate.
func (b *Blueprint) AccountsOrder() wire.Accounts {
	names := b.main.Names()
	order := wire.Accounts{
		Hosts: []string{names.WriteService()}, Port: int(b.main.clientPort()), Statements: b.Statements(), Script: b.main.script(), Databases: b.Databases(),
		Admin: b.admin(),
	}
	if b.Engine.Definition.Accounts.Scope == v1alpha1.AccountScopeEveryMember {
		order.Hosts = nil
		for _, seat := range b.main.Counts().Seats() {
			order.Hosts = append(order.Hosts, names.PodAt(seat)+"."+names.PeerService())
		}
	}
	for _, account := range b.Accounts() {
		order.Accounts = append(order.Accounts, wire.Account{
			Name: account.Name, Grant: GrantOf(account.Role), Databases: account.Databases, Limited: len(account.SourceRanges) > 0,
		})
	}
	for _, account := range b.SystemAccounts() {
		if grant := SystemGrantOf(account.Purpose); grant != "" {
			order.Accounts = append(order.Accounts, wire.Account{Name: account.Name, Grant: grant})
		}
	}
	return order
}

// ReferencedSecrets names the user's Secrets that a Cluster takes passwords and a certificate from, or mounts.
func ReferencedSecrets(cluster *v1alpha1.Cluster) (names []string) {
	for _, account := range cluster.Spec.Accounts {
		if account.PasswordSecretRef != nil {
			names = append(names, account.PasswordSecretRef.Name)
		}
	}
	if name := cluster.Spec.TLS.SecretName; name != "" {
		names = append(names, name)
	}
	if source := cluster.Spec.Import; source != nil && cluster.Status.Accounts == nil {
		names = append(names, source.SecretName)
	}
	for _, settings := range allSettings(cluster) {
		names = append(names, MountedSecrets(settings.Pod)...)
	}
	return append(names, LoansTo(cluster, WantedSites(cluster)...).Secrets...)
}

// MountedSecrets names the user's Secrets that a component's members mount.
func MountedSecrets(pod v1alpha1.PodSettings) (names []string) {
	for _, mount := range pod.Mounts {
		if mount.SecretName != "" {
			names = append(names, mount.SecretName)
		}
	}
	return names
}
