package cluster

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/apiserver/pkg/util/dryrun"
	"k8s.io/client-go/tools/cache"

	"github.com/ballast-db/ballast/internal/operations"
	"github.com/ballast-db/ballast/pkg/apis/ballast"
	"github.com/ballast-db/ballast/pkg/apis/ballast/validation"
)

// Operations serves the subresources that act on a Cluster's members and store nothing.
type Operations struct{ Switchover, Rebuild, Failover, Restart, Credentials rest.Storage }

// NewOperations returns subresources that hand their requests to desk.
func NewOperations(desk *operations.Desk) Operations {
	return Operations{
		Switchover: operation[*ballast.Switchover]{
			empty: func() *ballast.Switchover { return &ballast.Switchover{} },
			run: func(ctx context.Context, request operations.Request, body *ballast.Switchover) (err error) {
				body.Status, err = desk.Switchover(ctx, request, body.Spec)
				return err
			},
		},
		Rebuild: operation[*ballast.Rebuild]{
			empty: func() *ballast.Rebuild { return &ballast.Rebuild{} },
			run: func(ctx context.Context, request operations.Request, body *ballast.Rebuild) (err error) {
				if body.Spec.Member == "" {
					return apierrors.NewInvalid(ballast.Kind("Rebuild"), body.Name,
						field.ErrorList{field.Required(field.NewPath("spec", "member"), "the pod to rebuild")})
				}
				body.Status, err = desk.Rebuild(ctx, request, body.Spec)
				return err
			},
		},
		Restart: operation[*ballast.Restart]{
			empty: func() *ballast.Restart { return &ballast.Restart{} },
			run: func(ctx context.Context, request operations.Request, body *ballast.Restart) (err error) {
				body.Status, err = desk.Restart(ctx, request, body.Spec)
				return err
			},
		},
		Credentials: operation[*ballast.Credentials]{
			empty: func() *ballast.Credentials { return &ballast.Credentials{} },
			run: func(ctx context.Context, request operations.Request, body *ballast.Credentials) (err error) {
				if errs := validation.ValidateCredentials(body); errs != nil {
					return apierrors.NewInvalid(ballast.Kind("Credentials"), body.Name, errs)
				}
				if body.Status = (ballast.CredentialsStatus{}); body.Spec.Login != nil {
					body.Status.Login, err = desk.Login(ctx, request, *body.Spec.Login)
				} else {
					body.Status.Rotated, err = desk.Rotate(ctx, request, *body.Spec.Rotate)
				}
				return err
			},
		},
		Failover: operation[*ballast.Failover]{
			empty: func() *ballast.Failover { return &ballast.Failover{} },
			run: func(ctx context.Context, request operations.Request, body *ballast.Failover) (err error) {
				body.Status, err = desk.Failover(ctx, request, body.Spec)
				return err
			},
		},
	}
}

type body interface {
	runtime.Object
	metav1.Object
}

// operation is a subresource that takes a POST, and answers with the same body and its status.
type operation[Body body] struct {
	empty func() Body
	run   func(context.Context, operations.Request, Body) error
}

var _ rest.NamedCreater = operation[*ballast.Switchover]{}

func (o operation[Body]) New() runtime.Object { return o.empty() }

func (operation[Body]) Destroy() {}

func (o operation[Body]) Create(ctx context.Context, name string, object runtime.Object, admit rest.ValidateObjectFunc, options *metav1.CreateOptions) (runtime.Object, error) {
	posted := object.(Body)
	if given := posted.GetName(); given != "" && given != name {
		return nil, apierrors.NewBadRequest(fmt.Sprintf("metadata.name is %q, but the request is for Cluster %q", given, name))
	}
	posted.SetName(name)
	posted.SetManagedFields(nil)
	if err := admit(ctx, posted.DeepCopyObject()); err != nil {
		return nil, err
	}
	asked := operations.Request{Cluster: cache.NewObjectName(request.NamespaceValue(ctx), name), DryRun: dryrun.IsDryRun(options.DryRun)}
	if user, ok := request.UserFrom(ctx); ok {
		asked.User = user.GetName()
	}
	return posted, o.run(ctx, asked, posted)
}
