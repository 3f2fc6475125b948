package plan

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

const accountsSubject = "accounts"

// accounts goes in three steps: the register records what is wanted, passwords included; a Job makes
// the engine agree with it; and only then does each account's Secret say so.
func (p *planner) accounts(g *group, parts []*part, c credentials) {
	if !p.blueprint.HasAccounts() {
		return
	}
	live := p.secret(render.RegisterSecretName)
	wanted := p.register(g, parts, c, live)
	isCurrent := live != nil && wanted != nil && render.GenerationOf(live) == render.GenerationOf(wanted)

	var done wire.Outcome
	switch {
	case isCurrent && isApplied(live):
		done = allDone(live)
		p.removeAccountsJobs("")
	case isCurrent && !p.Cluster.Spec.Stopped:
		var isOver bool
		if done, isOver = p.runAccountsJob(g, live); isOver {
			metav1.SetMetaDataAnnotation(&wanted.ObjectMeta, render.AnnotationApplied, render.GenerationOf(live))
		}
	default:
		p.removeAccountsJobs("")
		if wanted != nil && !p.Cluster.Spec.Stopped {
			p.progress(accountsSubject, v1alpha1.ReasonAccountsPending, "the accounts are being recorded in Secret %s", wanted.Name)
		}
	}
	p.runImport(g, wanted, isCurrent && isApplied(live))
	if wanted != nil {
		converge(p, wanted, correctRegister, secretSubject(render.SystemSecretName(p.Cluster.Name)), secretSubject(render.MemberSecretName(p.Cluster.Name)))
	}
	if p.isImporting(g) {
		return
	}
	p.bindings(render.OrderOf(live).Accounts, done, c.certificates.ServingCA)
	if isCurrent {
		p.removeBindings()
	}
}

func isApplied(register *corev1.Secret) bool {
	return register != nil && register.Annotations[render.AnnotationApplied] == render.GenerationOf(register)
}

func allDone(register *corev1.Secret) (done wire.Outcome) {
	for i := range render.OrderOf(register).Accounts {
		done.Working = append(done.Working, i)
	}
	return done
}

// register returns nil while there is nothing to record.
func (p *planner) register(g *group, parts []*part, c credentials, live *corev1.Secret) *corev1.Secret {
	passwords, rotated := p.usersPasswords()
	if g.route.DataID == "" && (!g.leaderless || len(g.sets) == 0) {
		if !p.Cluster.Spec.Stopped {
			p.progress(accountsSubject, v1alpha1.ReasonAccountsPending, "the accounts are made once the database has started")
		}
		return nil
	}
	order, before := p.blueprint.AccountsOrder(), render.OrderOf(live)
	for _, account := range p.blueprint.Accounts() {
		isNew := p.registered(account.Name) == "" && own[*corev1.Secret](p, account.SecretName) == nil
		if isNew && len(account.SourceRanges) > 0 && !p.hasConfig(g) {
			p.progress(accountsSubject, v1alpha1.ReasonAccountsPending, "account %s is made once every member has the config that limits its addresses", account.Name)
			delete(passwords, account.Name)
			order.Accounts = slices.DeleteFunc(order.Accounts, func(ordered wire.Account) bool { return ordered.Name == account.Name })
		}
	}
	order.Databases = slices.DeleteFunc(order.Databases, func(database wire.Database) bool { return passwords[database.Owner] == "" })
	if p.isImporting(g) {
		order = render.BeforeImport(order)
	}
	maps.Copy(passwords, c.system)
	order.For, order.Certificate, order.Serial = p.dataOf(g, parts), string(c.certificates.Serving.Cert), before.Serial
	wanted := p.blueprint.RegisterSecret(order, passwords)
	// With a serial no generation comes twice, so a finished Job is never taken for a later change's.
	if live == nil || render.GenerationOf(wanted) != render.GenerationOf(live) {
		order.Serial++
		wanted = p.blueprint.RegisterSecret(order, passwords)
	}
	return stamped(wanted, rotated)
}

// dataOf changes whenever the engine may have lost what a Job did.
func (p *planner) dataOf(g *group, parts []*part) string {
	data := string(p.Cluster.UID)
	for _, part := range parts {
		// Members with no primary may keep their accounts in any other component.
		if part.group == g || g.leaderless && part.place.Shard == "" {
			if data += " " + string(part.route.DataID); p.Cluster.Spec.Durability == v1alpha1.DurabilityAsync {
				data += fmt.Sprint(" ", part.route.Epoch)
			}
		}
	}
	if p.Engine.Definition.Accounts.Scope == v1alpha1.AccountScopeEveryMember {
		for _, seat := range g.wanted.Seats() {
			if claim := p.claimAt(g, seat); claim != nil {
				data += " " + string(claim.UID)
			}
		}
	}
	return data
}

// hasConfig reports whether no member runs other config files than the spec gives.
func (p *planner) hasConfig(g *group) bool {
	return !slices.ContainsFunc(g.members, func(m *member) bool {
		config, err := p.blueprint.Main().In(m.seat.NodeSet).ConfigAfter(p.configMapsOf(g, m.seat.NodeSet))
		generation := config.Files.Generation()
		if err != nil {
			return true
		}
		if m.Report == nil {
			return render.MountedConfig(&m.pod.Spec) != g.names.In(m.seat.NodeSet).ConfigMap(generation) && !m.node.Lost
		}
		return m.config().Generation != generation
	})
}

// bindings publishes an account once it is known to log in. A Secret that exists follows its password
// even if that is not known, as the old one has stopped working.
func (p *planner) bindings(ordered []wire.Account, done wire.Outcome, caCert []byte) {
	status := &p.plan.status
	status.Accounts = nil
	for _, account := range p.blueprint.Accounts() {
		login := render.LoginOf(own[*corev1.Secret](p, account.SecretName))
		at := slices.IndexFunc(ordered, func(made wire.Account) bool { return made.Name == account.Name && len(made.Databases) > 0 })
		switch password := p.registered(account.Name); {
		case password == "":
		case slices.Contains(done.Working, at):
			login = render.Login{Username: account.Name, Password: password, Database: ordered[at].Databases[0]}
		case slices.Contains(done.Changed, at):
			login.Password = password
		}
		if login.Username == account.Name {
			status.Accounts = append(status.Accounts, v1alpha1.AccountStatus{Name: account.Name, SecretName: account.SecretName})
			converge(p, p.blueprint.BindingSecret(account.SecretName, login, caCert), correctSecret, secretSubject(render.MemberSecretName(p.Cluster.Name)))
		}
	}
}

// removeBindings deletes the Secrets of accounts that have left the spec, or that have one of another name by now.
func (p *planner) removeBindings() {
	accounts := p.blueprint.Accounts()
	for _, secret := range All[*corev1.Secret](p.Children) {
		isWanted := slices.ContainsFunc(accounts, func(account v1alpha1.Account) bool {
			return account.SecretName == secret.Name || account.Name == render.LoginOf(secret).Username && own[*corev1.Secret](p, account.SecretName) == nil
		})
		if !isWanted && render.IsBinding(secret) && render.IsData(secret, p.Cluster) && secret.DeletionTimestamp == nil {
			p.do(SubjectOf(secret), Delete{Object: secret})
		}
	}
}
