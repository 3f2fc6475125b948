package plan

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/statement"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// Access answers requests for a Cluster's credentials.
type Access struct{ p *planner }

// AccessTo needs a snapshot that has the engine.
func AccessTo(snapshot Snapshot) (Access, error) {
	if snapshot.EngineErr != nil {
		return Access{}, snapshot.EngineErr
	}
	blueprint, err := render.NewBlueprint(snapshot.Cluster, snapshot.Engine)
	return Access{&planner{Snapshot: snapshot, blueprint: blueprint}}, err
}

// Rotatable names the accounts whose passwords Ballast generates.
func (a Access) Rotatable() []string { return a.p.blueprint.Rotatable() }

// Rotate returns the Secrets to write for some rotatable accounts, and the passwords that those replace.
// The controller does the rest.
func (a Access) Rotate(accounts []string) (secrets []*corev1.Secret, old render.Passwords, err error) {
	p := a.p
	register, system := p.secret(render.RegisterSecretName).DeepCopy(), p.secret(render.SystemSecretName).DeepCopy()
	old = render.Passwords{}
	for _, name := range accounts {
		secret, key := register, wire.PasswordFileOf(name)
		if purpose := a.purposeOf(name); purpose != "" {
			secret, key = system, render.SystemPasswordKey(purpose)
		}
		if secret == system && p.anySite(Site.isUnknown) {
			return nil, nil, fmt.Errorf("the members in a Site that cannot be reached would not learn the new password of %s; "+
				"name only the other accounts, or wait for the Site", name)
		}
		if old[name] = render.ValueOf(secret, key); old[name] == "" {
			return nil, nil, fmt.Errorf("account %s has not been made yet", name)
		}
		if secret.Data[key] = []byte(p.newPassword()); !slices.Contains(secrets, secret) {
			secrets = append(secrets, secret)
		}
	}
	// A write to the system Secret has the controller change the register, so that one goes first.
	slices.SortFunc(secrets, func(a, b *corev1.Secret) int { return strings.Compare(a.Name, b.Name) })
	return secrets, old, nil
}

func (a Access) purposeOf(name string) v1alpha1.AccountPurpose {
	for _, account := range a.p.blueprint.SystemAccounts() {
		if account.Name == name {
			return account.Purpose
		}
	}
	return ""
}

// HasRotated reports whether each of those accounts' Secrets has another password, and logs in with it.
func (a Access) HasRotated(old render.Passwords) bool {
	p := a.p
	for _, account := range p.blueprint.Accounts() {
		published := render.LoginOf(own[*corev1.Secret](p, account.SecretName)).Password
		if was, rotates := old[account.Name]; rotates && (published == was || published != p.registered(account.Name)) {
			return false
		}
	}
	for _, account := range p.blueprint.SystemAccounts() {
		if was, rotates := old[account.Name]; rotates && (p.registered(account.Name) == was || !isApplied(p.secret(render.RegisterSecretName))) {
			return false
		}
	}
	// A member that is away reads the new ones when it is back.
	digest := p.storedDigest()
	return !slices.ContainsFunc(p.runningMembers(), func(pod *corev1.Pod) bool {
		report := p.Members[pod.Name].Report
		return report != nil && report.Secrets != digest
	})
}

// Databases names those that a login can be for, the application's first.
func (a Access) Databases() []string { return a.p.blueprint.DatabaseNames() }

// LoginOrder is a short-lived login that the primary has yet to make.
type LoginOrder struct {
	Pod    *corev1.Pod
	Order  wire.CreateLogin
	Answer v1alpha1.Login
}

var notInNames = regexp.MustCompile(`[^a-z0-9]+`)

// Login plans a short-lived login to one of Databases.
func (a Access) Login(requester string, role v1alpha1.AccountRole, database string, expires time.Time) (LoginOrder, error) {
	p, main := a.p, a.p.blueprint.Main()
	statements, grant := p.blueprint.Statements(), render.GrantOf(role)
	if statements[statement.CreateLogin] == "" || statements[grant] == "" || p.Engine.Definition.Accounts.Scope == v1alpha1.AccountScopeEveryMember {
		return LoginOrder{}, fmt.Errorf("definition %s offers no short-lived %s login", p.Cluster.Spec.Definition, role)
	}
	taker := p.groupOf(main.Place, main.Names(), main.Leaderless(), main.Counts()).taker()
	if taker == nil {
		return LoginOrder{}, errors.New("the Cluster has no primary that takes writes")
	}
	// The name says in the engine's log who it was, and fits in 32 bytes.
	who := notInNames.ReplaceAllString(strings.ToLower(requester[strings.LastIndexByte(requester, ':')+1:]), "_")
	login := render.Login{
		Username: fmt.Sprintf("ballast_%.12s_%.10s", cmp.Or(who, "user"), strings.ToLower(p.Mint.Password(v1alpha1.PasswordPolicy{}))),
		Password: p.newPassword(), Database: database,
	}
	answer := p.blueprint.Connection(login, render.CertificatesOf(p.secret(render.MemberSecretName)).ServingCA)
	answer.ExpirationTimestamp.Time = expires
	return LoginOrder{Pod: taker.pod, Answer: answer, Order: wire.CreateLogin{
		To: taker.pod.Name, Statements: statements, Username: login.Username, Password: login.Password, Expires: expires, Requester: requester,
		Grant: grant, Database: database, Owner: p.blueprint.Databases()[slices.Index(a.Databases(), database)].Owner,
	}}, nil
}
