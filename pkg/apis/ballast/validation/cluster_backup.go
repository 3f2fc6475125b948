package validation

import (
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	utilvalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ballast-db/ballast/internal/schedule"
	"github.com/ballast-db/ballast/pkg/apis/ballast"
)

var (
	isLife = matches(regexp.MustCompile(`^\d{8}T\d{6}Z_[A-Za-z0-9-]{1,64}$`), `must be as a Cluster's status.backup.life has it`)
	// A backup's folder is as good as its name.
	isBackup = matches(regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,199}$`), `must be the name of a Backup`)
)

// ValidateClusterBackups checks backup, restore and import.
func ValidateClusterBackups(spec *ballast.ClusterSpec) field.ErrorList {
	path := field.NewPath("spec")
	errs := slices.Concat(validatePolicy(spec.Backup, path.Child("backup")), validateRestore(spec.Restore, path.Child("restore")), validateImport(spec.Import, path.Child("import")))
	if spec.Restore != nil && spec.Import != nil {
		errs = append(errs, field.Forbidden(path.Child("import"), "cannot go with restore"))
	}
	return errs
}

func validatePolicy(policy *ballast.BackupPolicy, path *field.Path) field.ErrorList {
	if policy == nil {
		return nil
	}
	errs := append(validateStoreReference(policy.StoreReference, path), validateZone(policy.TimeZone, path.Child("timeZone"))...)
	if policy.Schedule != "" {
		errs = append(errs, validateSchedule(policy.Schedule, path.Child("schedule"))...)
	}
	if _, err := schedule.ParseSpan(policy.Retention); err != nil {
		errs = append(errs, field.Invalid(path.Child("retention"), policy.Retention, err.Error()))
	}
	return errs
}

func validateRestore(source *ballast.RestoreSource, path *field.Path) field.ErrorList {
	if source == nil {
		return nil
	}
	errs := slices.Concat(
		validateStoreReference(source.StoreReference, path),
		validateName(source.Cluster, utilvalidation.IsDNS1035Label, path.Child("cluster")),
		validateOptional(source.Namespace, utilvalidation.IsDNS1123Label, path.Child("namespace")),
		validateOptional(source.Backup, isBackup, path.Child("backup")),
		validateOptional(source.Life, isLife, path.Child("life")),
	)
	if _, err := schedule.ParseMoment(source.Time); err != nil {
		errs = append(errs, field.Invalid(path.Child("time"), source.Time, err.Error()))
	}
	if source.Time != "" && source.Backup != "" {
		errs = append(errs, field.Forbidden(path.Child("time"), "cannot go with backup; for a time, Ballast picks the backup"))
	}
	return errs
}

func validateImport(source *ballast.ImportSource, path *field.Path) field.ErrorList {
	if source == nil {
		return nil
	}
	errs := append(validateName(source.SecretName, utilvalidation.IsDNS1123Subdomain, path.Child("secretName")), validateAtMost(len(source.Databases), MaxDatabases, path.Child("databases"))...)
	seen := sets.New[string]()
	for i, name := range source.Databases[:min(len(source.Databases), MaxDatabases)] {
		errs = append(errs, validateUnique(name, seen, path.Child("databases").Index(i))...)
	}
	return errs
}
