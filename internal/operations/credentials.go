package operations

import (
	"cmp"
	"context"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apiserver/pkg/audit"
	"k8s.io/client-go/util/retry"

	"github.com/ballast-db/ballast/internal/mint"
	"github.com/ballast-db/ballast/internal/observe"
	"github.com/ballast-db/ballast/internal/plan"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/suggest"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/pkg/apis/ballast/validation"
)

const (
	defaultLoginLife = time.Hour
	rotationInterval = 100 * time.Millisecond
)

// Login has the primary make a short-lived login.
func (d *Desk) Login(ctx context.Context, request Request, spec ballast.LoginRequest) (*ballast.Login, error) {
	t, err := d.find(request, "login", "", "")
	if err != nil {
		return nil, err
	}
	access, err := t.access(ctx)
	if err != nil {
		return nil, err
	}
	database := cmp.Or(spec.Database, access.Databases()[0])
	if errs := suggest.OneOf(field.NewPath("spec", "login", "database"), database, access.Databases()); errs != nil {
		return nil, apierrors.NewInvalid(ballast.Kind("Credentials"), request.Cluster.Name, errs)
	}
	expires := time.Now().Add(cmp.Or(spec.Duration, &metav1.Duration{Duration: defaultLoginLife}).Duration).Truncate(time.Second)
	login, err := access.Login(request.User, v1alpha1.AccountRole(spec.Role), database, expires)
	if err != nil {
		return nil, t.refuse(err)
	}
	answer := new(ballast.Login(login.Answer))
	if request.DryRun {
		answer.Username, answer.Password, answer.URI = "", "", ""
		return answer, nil
	}
	if err := observe.Send(ctx, d.Observer.Agents, login.Pod, (*wire.Client).CreateLogin, login.Order); err != nil {
		return nil, t.refuse(err)
	}
	audit.AddAuditAnnotation(ctx, "ballast.dev/login", answer.Username)
	// Events with one reason are merged and rationed, so the audit log and the engine are the full record.
	t.announce(corev1.EventTypeNormal, "LoginIssued", "a %s login to database %s, and got %s until %s", spec.Role, database, answer.Username, expires.UTC().Format(time.RFC3339))
	return answer, nil
}

// Rotate stores new passwords, and returns once the accounts' Secrets log in with them.
func (d *Desk) Rotate(ctx context.Context, request Request, spec ballast.RotationRequest) ([]string, error) {
	t, err := d.find(request, "rotation", "", "")
	if err != nil {
		return nil, err
	}
	accounts, err := t.rotatable(ctx, spec.Accounts)
	if err != nil || request.DryRun {
		return accounts, err
	}
	var old render.Passwords
	err = retry.RetryOnConflict(retry.DefaultBackoff, func() (err error) {
		old, err = t.storePasswords(ctx, accounts)
		return err
	})
	if err != nil {
		return nil, t.refuse(err)
	}
	t.announce(corev1.EventTypeNormal, "RotationRequested", "new passwords for %s", strings.Join(accounts, ", "))
	err = wait.PollUntilContextTimeout(ctx, rotationInterval, outcomeTimeout, false, func(ctx context.Context) (bool, error) {
		access, err := t.currentAccess(ctx)
		return err == nil && access.HasRotated(old), nil // What stands in its way now may pass.
	})
	if wait.Interrupted(err) {
		return nil, t.unfinished("")
	}
	return accounts, err
}

// rotatable checks the accounts that are asked for. None means all.
func (t target) rotatable(ctx context.Context, asked []string) ([]string, error) {
	access, err := t.access(ctx)
	if err != nil {
		return nil, err
	}
	if len(asked) == 0 {
		return access.Rotatable(), nil
	}
	if errs := validation.ValidateRotatable(asked, access.Rotatable(), field.NewPath("spec", "rotate", "accounts")); errs != nil {
		return nil, apierrors.NewInvalid(ballast.Kind("Credentials"), t.cluster.Name, errs)
	}
	return asked, nil
}

func (t target) storePasswords(ctx context.Context, accounts []string) (render.Passwords, error) {
	access, err := t.currentAccess(ctx)
	if err != nil {
		return nil, err
	}
	secrets, old, err := access.Rotate(accounts)
	for _, secret := range secrets {
		if _, err := t.desk.Host.CoreV1().Secrets(secret.Namespace).Update(ctx, secret, metav1.UpdateOptions{FieldManager: render.FieldManager}); err != nil {
			return nil, err
		}
	}
	return old, err
}

// access refuses the request if there is none.
func (t target) access(ctx context.Context) (plan.Access, error) {
	access, err := t.currentAccess(ctx)
	if err != nil {
		return access, t.refuse(err)
	}
	return access, nil
}

func (t target) currentAccess(ctx context.Context) (plan.Access, error) {
	snapshot, err := t.desk.snapshot(t.request.Cluster)
	if err != nil {
		return plan.Access{}, err
	}
	snapshot.Mint = mint.At(snapshot.Now)
	snapshot.Engine, snapshot.EngineErr = t.desk.Catalog.Resolve(ctx, plan.WithPins(snapshot.Cluster, snapshot.Children))
	return plan.AccessTo(snapshot)
}
