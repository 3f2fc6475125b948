// Package references keeps Ballast from being a confused deputy. It can read every Secret and start
// any pod, so whoever asks it to through a Cluster, a BackupStore or a Site must be allowed to do the same.
package references

import (
	"context"
	"errors"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/initializer"
	"k8s.io/apiserver/pkg/authorization/authorizer"

	"github.com/ballast-db/ballast/internal/admission/plugin"
	"github.com/ballast-db/ballast/pkg/apis/ballast"
)

// Name is the plugin's name.
const Name = "ClusterReferences"

type references struct {
	plugin.Base
	authorizer authorizer.UnconditionalAuthorizer
}

var _ initializer.WantsUnconditionalAuthorizer = &references{}

// New returns the plugin.
func New() admission.Interface {
	return &references{Base: plugin.NewBase(admission.Create, admission.Update)}
}

// SetUnconditionalAuthorizer takes the server's own authorizer, which asks the host.
func (r *references) SetUnconditionalAuthorizer(host authorizer.UnconditionalAuthorizer) {
	r.authorizer = host
}

// ValidateInitialization stops a server that could not ask from starting.
func (r *references) ValidateInitialization() error {
	if r.authorizer == nil {
		return errors.New("the plugin needs an authorizer")
	}
	return r.Base.ValidateInitialization()
}

// Validate answers with one 403 that names each right which the requester lacks.
func (r *references) Validate(ctx context.Context, request admission.Attributes, _ admission.ObjectInterfaces) error {
	var needs []need
	namespace := request.GetNamespace()
	if cluster, old, ok := plugin.Objects[*ballast.Cluster](request); ok {
		needs = needsOf(cluster, old)
	} else if store, old, ok := plugin.Objects[*ballast.BackupStore](request); ok {
		needs = needsOfStore(store, old)
	} else if site, old, ok := plugin.Objects[*ballast.Site](request); ok {
		needs, namespace = needsOfSite(site, old), r.Namespace
	}
	var lacking []string
	asked := sets.New[right]()
	for _, need := range needs {
		if asked.Has(need.right) {
			continue
		}
		asked.Insert(need.right)
		allowed, err := r.allows(ctx, request, namespace, need.right)
		if err != nil {
			return apierrors.NewServiceUnavailable(fmt.Sprintf("cannot tell whether you may %s, which %s needs; try again: %v", need.right, need.path, err))
		}
		if !allowed {
			lacking = append(lacking, fmt.Sprintf("%s needs the right to %s", need.path, need.right))
		}
	}
	if len(lacking) > 0 {
		return admission.NewForbidden(request, fmt.Errorf("user %q lacks rights in the namespace %q: %s",
			request.GetUserInfo().GetName(), namespace, strings.Join(lacking, "; ")))
	}
	return nil
}

func (r *references) allows(ctx context.Context, request admission.Attributes, namespace string, right right) (bool, error) {
	decision, _, err := r.authorizer.Authorize(ctx, authorizer.AttributesRecord{
		User: request.GetUserInfo(), Namespace: namespace, ResourceRequest: true,
		APIVersion: "v1", Verb: right.verb, Resource: right.resource, Name: right.name,
	})
	// One authorizer of several may fail while another allows.
	if decision == authorizer.DecisionAllow {
		return true, nil
	}
	return false, err
}

// String is the right as "kubectl auth can-i" takes it.
func (r right) String() string { return strings.TrimSuffix(r.verb+" "+r.resource+"/"+r.name, "/") }
