package validation

import (
	"fmt"
	"net/netip"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	utilvalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ballast-db/ballast/internal/suggest"
	"github.com/ballast-db/ballast/pkg/apis/ballast"
)

var (
	accountRoles = []ballast.AccountRole{ballast.AccountReadOnly, ballast.AccountReadWrite, ballast.AccountOwner}
	isEngineName = matches(regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_-]{0,62}$`), "must be at most 63 letters, digits, '_' and '-', and not start with '-'")
)

// validateAccess checks who may connect, and to what. Admission checks it against the definition.
func validateAccess(spec *ballast.ClusterSpec, path *field.Path) field.ErrorList {
	errs := slices.Concat(
		validateAccounts(spec.Accounts, path.Child("accounts")),
		validateDatabases(spec.Databases, path.Child("databases")),
		validateRotation(spec.PasswordRotation, path.Child("passwordRotation")),
	)
	if name := spec.TLS.SecretName; name != "" {
		errs = append(errs, validateName(name, utilvalidation.IsDNS1123Subdomain, path.Child("tls", "secretName"))...)
	}
	if policy := spec.NetworkPolicy; policy != nil {
		errs = append(errs, validateAtMost(len(policy.From), MaxPeers, path.Child("networkPolicy", "from"))...)
		errs = append(errs, validateAtMost(len(policy.MetricsFrom), MaxPeers, path.Child("networkPolicy", "metricsFrom"))...)
	}
	return errs
}

func validateAccounts(accounts []ballast.Account, path *field.Path) field.ErrorList {
	if errs := validateAtMost(len(accounts), MaxAccounts, path); errs != nil {
		return errs
	}
	var errs field.ErrorList
	names := sets.New[string]()
	for i, account := range accounts {
		path := path.Index(i)
		errs = slices.Concat(errs,
			validateName(account.Name, isEngineName, path.Child("name")),
			validateUnique(account.Name, names, path.Child("name")),
			suggest.OneOf(path.Child("role"), account.Role, accountRoles),
			validateEngineNames(account.Databases, MaxAccountDatabases, path.Child("databases")),
			validateSourceRanges(account.SourceRanges, path.Child("sourceRanges")),
		)
		if ref := account.PasswordSecretRef; ref != nil {
			errs = append(errs, validateName(ref.Name, utilvalidation.IsDNS1123Subdomain, path.Child("passwordSecretRef", "name"))...)
			errs = append(errs, validateName(ref.Key, utilvalidation.IsConfigMapKey, path.Child("passwordSecretRef", "key"))...)
		}
		if account.SecretName != "" {
			errs = append(errs, validateName(account.SecretName, utilvalidation.IsDNS1123Subdomain, path.Child("secretName"))...)
		}
	}
	return errs
}

func validateSourceRanges(ranges []string, path *field.Path) field.ErrorList {
	if errs := validateAtMost(len(ranges), MaxAccountRanges, path); errs != nil {
		return errs
	}
	var errs field.ErrorList
	for i, text := range ranges {
		switch prefix, err := netip.ParsePrefix(text); {
		case err != nil:
			errs = append(errs, field.Invalid(path.Index(i), text, `must be in CIDR notation, such as "10.0.0.0/8", or "192.0.2.7/32" for one address`))
		case prefix != prefix.Masked():
			errs = append(errs, field.Invalid(path.Index(i), text, fmt.Sprintf("has bits beyond its length; write %q for the whole range", prefix.Masked())))
		}
	}
	return errs
}

func validateDatabases(databases []ballast.Database, path *field.Path) field.ErrorList {
	if errs := validateAtMost(len(databases), MaxDatabases, path); errs != nil {
		return errs
	}
	var errs field.ErrorList
	names := sets.New[string]()
	for i, database := range databases {
		path := path.Index(i)
		errs = slices.Concat(errs,
			validateName(database.Name, isEngineName, path.Child("name")),
			validateUnique(database.Name, names, path.Child("name")),
			validateEngineNames(database.Extensions, MaxExtensions, path.Child("extensions")),
		)
	}
	return errs
}

func validateEngineNames(names []string, most int, path *field.Path) field.ErrorList {
	if errs := validateAtMost(len(names), most, path); errs != nil {
		return errs
	}
	var errs field.ErrorList
	seen := sets.New[string]()
	for i, name := range names {
		errs = slices.Concat(errs, validateName(name, isEngineName, path.Index(i)), validateUnique(name, seen, path.Index(i)))
	}
	return errs
}

func validateRotation(rotation *ballast.PasswordRotation, path *field.Path) field.ErrorList {
	if rotation == nil {
		return nil
	}
	return slices.Concat(
		validateSchedule(rotation.Schedule, path.Child("schedule")),
		validateZone(rotation.TimeZone, path.Child("timeZone")),
		validateEngineNames(rotation.Accounts, maxRotated, path.Child("accounts")),
	)
}
