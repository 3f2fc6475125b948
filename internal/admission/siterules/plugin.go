// Package siterules checks the kubeconfig that a Site names.
package siterules

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/admission"

	"github.com/ballast-db/ballast/internal/admission/plugin"
	"github.com/ballast-db/ballast/internal/site"
	"github.com/ballast-db/ballast/pkg/apis/ballast"
)

// Name is the plugin's name.
const Name = "SiteRules"

const readTimeout = 5 * time.Second

var referencePath = field.NewPath("spec", "kubeconfigSecretRef")

// rules is no plugin.Rules, which looks ahead: nothing may be said of a Secret before it is known that the requester may read it.
type rules struct{ plugin.Base }

// New returns the plugin.
func New() admission.Interface { return &rules{plugin.NewBase(admission.Create, admission.Update)} }

// Validate only tells early. The Secret can change at any time, so it is checked again whenever it is used.
func (r *rules) Validate(ctx context.Context, request admission.Attributes, _ admission.ObjectInterfaces) error {
	object, old, ok := plugin.Objects[*ballast.Site](request)
	if !ok || object.Spec.Abandoned || object.Spec.KubeconfigSecretRef == nil || old != nil && equality.Semantic.DeepEqual(object.Spec, old.Spec) {
		return nil
	}
	findings := r.check(ctx, object.Spec.KubeconfigSecretRef)
	return findings.Answer(ctx, request.GetKind().GroupKind(), object.Name)
}

func (r *rules) check(ctx context.Context, ref *ballast.KubeconfigReference) (findings plugin.Findings) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	switch secret, err := r.Host.CoreV1().Secrets(r.Namespace).Get(ctx, ref.Name, metav1.GetOptions{}); {
	case apierrors.IsNotFound(err):
		findings.Warn(referencePath.Child("name"), "there is no Secret %s in namespace %s, so the Site cannot be reached until there is", ref.Name, r.Namespace)
	case err != nil:
		findings.Warn(referencePath, "was not checked, as Kubernetes could not be asked: %v", err)
	case len(secret.Data[ref.Key]) == 0:
		findings.Warn(referencePath.Child("key"), "Secret %s has nothing under %q, so the Site cannot be reached until it has", ref.Name, ref.Key)
	default:
		if err := site.CheckKubeconfig(secret.Data[ref.Key]); err != nil {
			findings.Refuse(field.Invalid(referencePath.Child("name"), ref.Name, fmt.Sprintf("the kubeconfig in this Secret is refused: %v", err)))
		}
	}
	return findings
}
