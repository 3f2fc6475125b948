package plan

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/ballast-db/ballast/internal/mint"
	"github.com/ballast-db/ballast/internal/pki"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// This file models the mounted Secrets and the accounts Job. With the extension "absent", the Job
// fails once it has set the passwords.

var modelAccounts = v1alpha1.AccountRules{
	System: []v1alpha1.SystemAccount{
		{Name: "root", Purpose: v1alpha1.AccountPurposeAdmin}, {Name: "copier", Purpose: v1alpha1.AccountPurposeReplication}, {Name: "watcher", Purpose: v1alpha1.AccountPurposeMonitoring},
	},
	Statements: []v1alpha1.Statement{{Step: "CreateAccount", Template: "create"}},
}

// mounts is what a member's kubelet has given it, and the nudge that it last saw.
type mounts struct {
	wire.MemberSecrets
	nudged string
}

func (w *world) secret(name string) *corev1.Secret { return Find[*corev1.Secret](w.objects, name) }

// mount is all that a kubelet does about Secrets: the model's never updates them unless it is prodded.
func (w *world) mount(v *volume, nudged string) {
	tls, system := w.secretFor(v.Name, "shop-members-tls"), w.secretFor(v.Name, "shop-system")
	if tls != nil && system != nil {
		from := func(secret *corev1.Secret) func(string) string {
			return func(key string) string { return render.ValueOf(secret, key) }
		}
		v.mounts = mounts{MemberSecrets: wire.ReadMemberSecrets(from(tls), from(system)), nudged: nudged}
		v.Secrets = v.Digest()
	}
}

// trustsServer is false while a member has yet to learn of a new authority.
func (w *world) trustsServer(v *volume) bool {
	authority := render.KeyPairOf(w.secret("shop-members-ca"))
	return len(authority.Cert) == 0 || strings.Contains(v.CA, string(authority.Cert)) || authority.IsFrom([]byte(v.CA))
}

func (w *world) runJob(job *batchv1.Job) {
	register := w.secret("shop-members-accounts")
	hasRun := slices.ContainsFunc(All[*corev1.Pod](w.objects), func(pod *corev1.Pod) bool { return metav1.IsControlledBy(pod, job) })
	if hasRun || !w.writable() || register == nil || !strings.HasSuffix(job.Name, render.GenerationOf(register)) {
		return
	}
	order, outcome := render.OrderOf(register), wire.Outcome{}
	before := w.logins
	w.logins = render.Passwords{}
	for i, account := range order.Accounts {
		if w.logins[account.Name] = render.ValueOf(register, wire.PasswordFileOf(account.Name)); w.logins[account.Name] == "" {
			w.logins[account.Name] = before[account.Name]
		} else {
			outcome.Changed = append(outcome.Changed, i)
		}
	}
	var exit corev1.ContainerStateTerminated
	if slices.ContainsFunc(order.Databases, func(d wire.Database) bool { return slices.Contains(d.Extensions, "absent") }) {
		outcome.Problem = "there is no such extension"
		message, err := json.Marshal(outcome)
		require.NoError(w.t, err)
		exit = corev1.ContainerStateTerminated{ExitCode: 1, Message: string(message)}
	}
	// Its sidecar runs on, so the Job itself never finishes.
	w.store(&corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: job.Name, OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(job, batchv1.SchemeGroupVersion.WithKind("Job"))}},
		Status:     corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{{Name: render.AccountsContainer, State: corev1.ContainerState{Terminated: &exit}}}},
	})
}

func (w *world) rotate(accounts ...string) error {
	access, err := AccessTo(w.snapshot())
	require.NoError(w.t, err)
	secrets, _, err := access.Rotate(accounts)
	for _, secret := range secrets {
		w.store(secret)
	}
	return err
}

func (w *world) giveCertificate(kind string) {
	maker := pki.Maker{Now: w.now}
	authority, err := maker.Authority("theirs")
	require.NoError(w.t, err)
	pair, err := maker.Serving(authority, "db.example.com")
	require.NoError(w.t, err)
	if kind == "mismatched" {
		pair.Key = authority.Key
	}
	w.referenced["theirs"] = &corev1.Secret{Data: map[string][]byte{"tls.crt": pair.Cert, "tls.key": pair.Key, "ca.crt": authority.Cert}}
}

type testMint struct {
	mint.Mint
	world *world
}

func (m testMint) Password(v1alpha1.PasswordPolicy) string { return "password" + m.world.next() }

// Passwords and certificates change, Secrets are deleted, years pass, and the controller crashes after any write.
func TestCredentialsAlwaysWork(t *testing.T) {
	t.Parallel()
	edits := []string{
		"accounts: [{name: a, role: readonly}]", "accounts: [{name: b, role: owner, passwordSecretRef: {name: given, key: password}}]", "accounts: null",
		"databases: [{name: d, extensions: [absent]}]", "databases: null", `passwordRotation: {schedule: "@yearly"}`, "tls: {secretName: theirs}", "tls: null",
	}
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(t, 2)
		w.settle()
		published := map[string]string{}
		t.Repeat(map[string]func(*rapid.T){
			"crash": func(t *rapid.T) {
				for _, after := range rapid.SliceOfN(rapid.IntRange(0, 4), 1, 4).Draw(t, "after") {
					w.now = w.now.Add(nudgeInterval)
					w.sync(w.snapshot(), after)
					w.checkCredentials(published)
					w.runHost()
				}
			},
			"edit": func(t *rapid.T) { w.change(rapid.SampledFrom(edits).Draw(t, "edit")) },
			"rotate": func(t *rapid.T) {
				_ = w.rotate(rapid.SampledFrom([]string{"app", "root", "watcher"}).Draw(t, "account")) // It is refused while a Secret is lost.
			},
			"give": func(t *rapid.T) {
				events["give"](w, rapid.SampledFrom([]string{"one", "two", `bad\n`}).Draw(t, "password"))
			},
			"certificate": func(t *rapid.T) { w.giveCertificate(rapid.SampledFrom([]string{"good", "mismatched"}).Draw(t, "kind")) },
			"years pass":  func(*rapid.T) { w.now = w.now.AddDate(4, 0, 0) },
			"lose": func(t *rapid.T) {
				w.remove("Secret shop-" + rapid.SampledFrom([]string{"app", "system", "members-accounts", "members-ca"}).Draw(t, "Secret"))
			},
		})

		events["give"](w, "last")
		w.change("databases: null, tls: null")
		w.now = w.now.Add(time.Minute)
		w.settle()
		require.Equal(t, v1alpha1.ClusterRunning, w.cluster.Status.Phase, w.cluster.Status.Conditions[0].Message)
		require.Len(t, w.cluster.Status.Accounts, 1+len(w.cluster.Spec.Accounts))
		for _, account := range w.cluster.Status.Accounts {
			binding := w.secret(account.SecretName)
			require.Equal(t, w.logins[account.Name], render.LoginOf(binding).Password)
			for _, v := range w.volumes {
				served := pki.KeyPair{Cert: []byte(v.ServingCert), Key: []byte(v.ServingKey)}
				require.NoError(t, served.CheckServing(binding.Data["ca.crt"], w.now))
			}
		}
		require.Empty(t, All[*batchv1.Job](w.objects))
	})
}

// checkCredentials requires that a password logs in when it is published, and that the members trust each other.
func (w *world) checkCredentials(published map[string]string) {
	for _, secret := range All[*corev1.Secret](w.objects) {
		if login := render.LoginOf(secret); render.IsBinding(secret) && login.Password != published[secret.Name] {
			require.Equal(w.t, w.logins[login.Username], login.Password, "Secret %s does not log in", secret.Name)
			published[secret.Name] = login.Password
		}
	}
	stored := render.CertificatesOf(w.secret("shop-members-tls"))
	views := []wire.MemberSecrets{{CA: string(stored.Trust), Cert: string(stored.Identity.Cert), Key: string(stored.Identity.Key)}}
	for v := range maps.Values(w.volumes) {
		views = append(views, v.MemberSecrets)
	}
	for _, one := range views {
		for _, other := range views {
			require.True(w.t, pki.KeyPair{Cert: []byte(one.Cert), Key: []byte(one.Key)}.IsFrom([]byte(other.CA)), "two members could distrust each other")
		}
	}
}
