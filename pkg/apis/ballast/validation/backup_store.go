package validation

import (
	"regexp"
	"slices"
	"strings"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/sets"
	utilvalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ballast-db/ballast/internal/backup/s3/address"
	"github.com/ballast-db/ballast/internal/pki"
	"github.com/ballast-db/ballast/pkg/apis/ballast"
)

// Limits of a BackupStore. Amazon takes a policy of 2,048 characters, in which each readable folder comes twice.
const (
	MaxSharedNamespaces = 1000
	MaxStoreReads       = 100
	MaxStoreText        = 256
	MaxCACertificate    = 64 << 10
)

var (
	isRegion           = matches(regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`), `must be the name of a region, such as "eu-central-1"`)
	isNamespacePattern = matches(regexp.MustCompile(`^[a-z0-9*-]{1,63}$`), `must be the name of a namespace, in which * stands for any text`)
	isARN              = matches(regexp.MustCompile(`^arn:[!-~]{1,252}$`), `must be an ARN, such as "arn:aws:iam::123456789012:role/backups"`)
)

// ValidateBackupStore checks a new BackupStore.
func ValidateBackupStore(store *ballast.BackupStore) field.ErrorList {
	errs := apivalidation.ValidateObjectMeta(&store.ObjectMeta, true, apivalidation.NameIsDNSSubdomain, field.NewPath("metadata"))
	return append(errs, validateStoreSpec(&store.Spec)...)
}

// ValidateBackupStoreUpdate checks a change to a BackupStore.
func ValidateBackupStoreUpdate(updated, old *ballast.BackupStore) field.ErrorList {
	errs := apivalidation.ValidateObjectMetaUpdate(&updated.ObjectMeta, &old.ObjectMeta, field.NewPath("metadata"))
	return append(errs, Introduced(validateStoreSpec(&updated.Spec), validateStoreSpec(&old.Spec))...)
}

// ValidateBackupStoreStatusUpdate checks a write to a BackupStore's status subresource.
func ValidateBackupStoreStatusUpdate(updated, old *ballast.BackupStore) field.ErrorList {
	path := field.NewPath("status")
	return slices.Concat(
		apivalidation.ValidateObjectMetaUpdate(&updated.ObjectMeta, &old.ObjectMeta, field.NewPath("metadata")),
		apivalidation.ValidateNonnegativeField(updated.Status.ObservedGeneration, path.Child("observedGeneration")),
		metavalidation.ValidateConditions(updated.Status.Conditions, path.Child("conditions")),
	)
}

func validateStoreSpec(spec *ballast.BackupStoreSpec) field.ErrorList {
	path := field.NewPath("spec")
	return slices.Concat(
		validateBucket(spec.S3, path.Child("s3")),
		validateOptional(spec.EncryptionSecretName, utilvalidation.IsDNS1123Subdomain, path.Child("encryptionSecretName")),
		validateSharing(spec.Sharing, path.Child("sharing")),
	)
}

func validateBucket(bucket ballast.S3Bucket, path *field.Path) field.ErrorList {
	errs := slices.Concat(
		validateEndpoint(bucket.Endpoint, path.Child("endpoint")),
		validateName(bucket.Bucket, address.IsBucket, path.Child("bucket")),
		validateOptional(bucket.Region, isRegion, path.Child("region")),
		validateOptional(bucket.CredentialsSecretName, utilvalidation.IsDNS1123Subdomain, path.Child("credentialsSecretName")),
	)
	if len(bucket.Prefix) > MaxStoreText {
		errs = append(errs, field.TooLong(path.Child("prefix"), "", MaxStoreText))
	} else if _, err := address.ParsePrefix(bucket.Prefix); err != nil {
		errs = append(errs, field.Invalid(path.Child("prefix"), field.OmitValueType{}, err.Error()))
	}
	switch ca, path := bucket.CACertificate, path.Child("caCertificate"); {
	case ca == "":
	case len(ca) > MaxCACertificate:
		errs = append(errs, field.TooLong(path, "", MaxCACertificate))
	case strings.HasPrefix(strings.TrimSpace(bucket.Endpoint), "http://"):
		errs = append(errs, field.Forbidden(path, "needs an endpoint that begins with https://"))
	default:
		if _, err := pki.Pool([]byte(ca)); err != nil {
			errs = append(errs, field.Invalid(path, field.OmitValueType{}, `must be in PEM, from "-----BEGIN CERTIFICATE-----" on, and not in base64`))
		}
	}
	return errs
}

// validateEndpoint never quotes the text, which may hold a password.
func validateEndpoint(text string, path *field.Path) field.ErrorList {
	if len(text) > MaxStoreText {
		return field.ErrorList{field.TooLong(path, "", MaxStoreText)}
	}
	if _, err := address.ParseEndpoint(text); err != nil {
		return field.ErrorList{field.Invalid(path, field.OmitValueType{}, err.Error())}
	}
	return nil
}

func validateSharing(sharing *ballast.StoreSharing, path *field.Path) field.ErrorList {
	if sharing == nil {
		return nil
	}
	errs := append(validateCount(len(sharing.AllowedNamespaces), MaxSharedNamespaces, path.Child("allowedNamespaces")), validateAtMost(len(sharing.Reads), MaxStoreReads, path.Child("reads"))...)
	if len(errs) > 0 {
		return errs
	}
	errs = validateNamespacePatterns(sharing.AllowedNamespaces, path.Child("allowedNamespaces"))
	for i, read := range sharing.Reads {
		path := path.Child("reads").Index(i)
		errs = slices.Concat(errs, validateLabel(read.ReaderNamespace, path.Child("readerNamespace")), validateLabel(read.SourceNamespace, path.Child("sourceNamespace")))
	}
	if sharing.STSEndpoint != "" {
		errs = append(errs, validateEndpoint(sharing.STSEndpoint, path.Child("stsEndpoint"))...)
	}
	return append(errs, validateOptional(sharing.RoleARN, isARN, path.Child("roleARN"))...)
}

func validateNamespacePatterns(patterns []string, path *field.Path) (errs field.ErrorList) {
	seen := sets.New[string]()
	for i, pattern := range patterns {
		errs = slices.Concat(errs, validateName(pattern, isNamespacePattern, path.Index(i)), validateUnique(pattern, seen, path.Index(i)))
	}
	return errs
}
