package plan

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/schedule"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// Each password is in two Secrets, the register and the one that people read, so that deleting either
// changes none.

// systemPasswords plans the system Secret.
func (p *planner) systemPasswords() render.Passwords {
	system := p.secret(render.SystemSecretName)
	due, rotated := p.rotation(system)
	if len(due) > 0 && p.anySite(Site.isUnknown) { // The members there would be locked out.
		due, rotated = nil, system.Annotations[render.AnnotationRotated]
	}
	passwords := render.Passwords{}
	for _, account := range p.blueprint.SystemAccounts() {
		passwords[account.Name] = p.generated(slices.Contains(due, account.Name),
			render.ValueOf(system, render.SystemPasswordKey(account.Purpose)), p.registered(account.Name))
	}
	converge(p, stamped(p.blueprint.SystemSecret(passwords), rotated), correctSecret)
	return passwords
}

// usersPasswords leaves out an account whose own Secret has never been usable. It also returns when
// the schedule was last served.
func (p *planner) usersPasswords() (render.Passwords, string) {
	due, rotated := p.rotation(p.secret(render.RegisterSecretName))
	passwords := render.Passwords{}
	for _, account := range p.blueprint.Accounts() {
		kept := []string{p.registered(account.Name)}
		if published := render.LoginOf(own[*corev1.Secret](p, account.SecretName)); published.Username == account.Name {
			kept = append(kept, published.Password)
		}
		if account.PasswordSecretRef == nil {
			passwords[account.Name] = p.generated(slices.Contains(due, account.Name), kept...)
		} else if password := firstUsable(append([]string{p.given(account)}, kept...)); password != "" {
			passwords[account.Name] = password
		}
	}
	return passwords, rotated
}

func (p *planner) registered(account string) string {
	return render.ValueOf(p.secret(render.RegisterSecretName), wire.PasswordFileOf(account))
}

func (p *planner) generated(isDue bool, kept ...string) string {
	if password := firstUsable(kept); password != "" && !isDue {
		return password
	}
	return p.newPassword()
}

func (p *planner) newPassword() string {
	return p.Mint.Password(p.Engine.Definition.Accounts.PasswordPolicy)
}

func firstUsable(passwords []string) string {
	if at := slices.IndexFunc(passwords, func(password string) bool { return wire.CheckPassword(password) == nil }); at >= 0 {
		return passwords[at]
	}
	return ""
}

// given returns the password in the user's Secret, and adds a fault if it is not usable.
func (p *planner) given(account v1alpha1.Account) string {
	ref := account.PasswordSecretRef
	secret, err := p.Referenced[ref.Name], errors.New("there is no such Secret")
	if secret != nil {
		if password, found := secret.Data[ref.Key]; !found {
			err = fmt.Errorf("it has no key %q", ref.Key)
		} else if err = p.checkGiven(string(password)); err != nil {
			err = fmt.Errorf("its key %q %w", ref.Key, err)
		}
	}
	if err != nil {
		p.fault(secretSubject(ref.Name), v1alpha1.ReasonSecretUnusable, "the password of account %s cannot be taken from Secret %s: %v", account.Name, ref.Name, err)
		return ""
	}
	return render.ValueOf(secret, ref.Key)
}

func (p *planner) checkGiven(password string) error {
	unusable := p.Engine.Definition.Accounts.PasswordPolicy.UnusablePattern
	if err := wire.CheckPassword(password); err != nil || unusable == "" {
		return err
	}
	// Validation has refused what does not compile.
	if matches, _ := regexp.MatchString(unusable, password); matches {
		return fmt.Errorf("has a character that %s cannot take in a password, one of %s", p.Cluster.Spec.Definition, unusable)
	}
	return nil
}

// rotation returns the accounts that are due by a Secret's stamp, and the stamp to write with their
// new passwords. Both go in one write, so a crash neither skips a turn nor repeats one.
func (p *planner) rotation(secret *corev1.Secret) (due []string, stamp string) {
	rotation := p.Cluster.Spec.PasswordRotation
	if rotation == nil {
		return nil, ""
	}
	turns, err := schedule.ParseIn(rotation.Schedule, rotation.TimeZone)
	if err != nil {
		p.fault("rotation", v1alpha1.ReasonStepFailed, "passwordRotation cannot be read: %v", err)
		return nil, ""
	}
	p.recheckAt(turns.After(p.Now))
	if secret != nil {
		stamp = secret.Annotations[render.AnnotationRotated]
	}
	last, err := time.Parse(time.RFC3339, stamp)
	if err == nil && turns.After(last).After(p.Now) {
		return nil, stamp
	}
	if err == nil {
		if due = rotation.Accounts; len(due) == 0 {
			due = p.blueprint.Rotatable()
		}
	}
	return due, p.Now.UTC().Format(time.RFC3339)
}

func stamped(secret *corev1.Secret, rotated string) *corev1.Secret {
	if rotated != "" {
		secret.Annotations[render.AnnotationRotated] = rotated
	}
	return secret
}
