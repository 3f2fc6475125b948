package validation

import (
	"slices"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	utilvalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ballast-db/ballast/pkg/apis/ballast"
)

// ValidateSite checks a new Site. Its name becomes the value of a label.
func ValidateSite(site *ballast.Site) field.ErrorList {
	errs := apivalidation.ValidateObjectMeta(&site.ObjectMeta, false, apivalidation.NameIsDNSLabel, field.NewPath("metadata"))
	return append(errs, validateSiteSpec(&site.Spec)...)
}

// ValidateSiteUpdate checks a change to a Site.
func ValidateSiteUpdate(updated, old *ballast.Site) field.ErrorList {
	errs := apivalidation.ValidateObjectMetaUpdate(&updated.ObjectMeta, &old.ObjectMeta, field.NewPath("metadata"))
	return append(errs, Introduced(validateSiteSpec(&updated.Spec), validateSiteSpec(&old.Spec))...)
}

// ValidateSiteStatusUpdate checks a write to a Site's status subresource.
func ValidateSiteStatusUpdate(updated, old *ballast.Site) field.ErrorList {
	path := field.NewPath("status")
	return slices.Concat(
		apivalidation.ValidateObjectMetaUpdate(&updated.ObjectMeta, &old.ObjectMeta, field.NewPath("metadata")),
		apivalidation.ValidateNonnegativeField(updated.Status.ObservedGeneration, path.Child("observedGeneration")),
		metavalidation.ValidateConditions(updated.Status.Conditions, path.Child("conditions")),
	)
}

func validateSiteSpec(spec *ballast.SiteSpec) field.ErrorList {
	path := field.NewPath("spec")
	errs := validateAtMost(len(spec.AllowedNamespaces), MaxSharedNamespaces, path.Child("allowedNamespaces"))
	if errs == nil {
		errs = validateNamespacePatterns(spec.AllowedNamespaces, path.Child("allowedNamespaces"))
	}
	switch ref, path := spec.KubeconfigSecretRef, path.Child("kubeconfigSecretRef"); {
	case ref != nil:
		errs = slices.Concat(errs,
			validateName(ref.Name, utilvalidation.IsDNS1123Subdomain, path.Child("name")),
			validateName(ref.Key, utilvalidation.IsConfigMapKey, path.Child("key")),
		)
	case !spec.Abandoned:
		errs = append(errs, field.Required(path, "name the Secret with the site's kubeconfig, unless the site is abandoned"))
	}
	return errs
}
