package validation

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	utilvalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ballast-db/ballast/internal/suggest"
	"github.com/ballast-db/ballast/pkg/apis/ballast"
)

// MaxBackupName leaves room in the name of its folder.
const MaxBackupName = 100

var (
	backupPhases = []ballast.BackupPhase{ballast.BackupPending, ballast.BackupRunning, ballast.BackupCompleted, ballast.BackupFailed, ballast.BackupExpired}
	drillPhases  = []ballast.DrillPhase{ballast.DrillRunning, ballast.DrillPassed, ballast.DrillFailed}
)

// ValidateBackup checks a new Backup.
func ValidateBackup(backup *ballast.Backup) field.ErrorList {
	return append(apivalidation.ValidateObjectMeta(&backup.ObjectMeta, true, backupName, field.NewPath("metadata")), ValidateBackupSpec(backup.Spec)...)
}

// ValidateBackupSpec checks the names that it refers to.
func ValidateBackupSpec(spec ballast.BackupSpec) field.ErrorList {
	path := field.NewPath("spec")
	return append(validateName(spec.Cluster, utilvalidation.IsDNS1035Label, path.Child("cluster")), validateStoreReference(spec.StoreReference, path)...)
}

func backupName(name string, isPrefix bool) []string {
	if len(name) > MaxBackupName {
		return []string{utilvalidation.MaxLenError(MaxBackupName)}
	}
	return apivalidation.NameIsDNSSubdomain(name, isPrefix)
}

// ValidateBackupUpdate checks a change to a Backup.
func ValidateBackupUpdate(updated, old *ballast.Backup) field.ErrorList {
	errs := apivalidation.ValidateObjectMetaUpdate(&updated.ObjectMeta, &old.ObjectMeta, field.NewPath("metadata"))
	if !equality.Semantic.DeepEqual(updated.Spec, old.Spec) {
		errs = append(errs, field.Forbidden(field.NewPath("spec"), immutable+"; make another Backup"))
	}
	return errs
}

// ValidateBackupStatusUpdate checks a write to a Backup's status subresource.
func ValidateBackupStatusUpdate(updated, old *ballast.Backup) field.ErrorList {
	path, status := field.NewPath("status"), updated.Status
	errs := slices.Concat(
		apivalidation.ValidateObjectMetaUpdate(&updated.ObjectMeta, &old.ObjectMeta, field.NewPath("metadata")),
		apivalidation.ValidateNonnegativeField(status.CopiedBytes, path.Child("copiedBytes")),
		apivalidation.ValidateNonnegativeField(status.StoredBytes, path.Child("storedBytes")),
	)
	if status.Phase != "" {
		errs = append(errs, suggest.OneOf(path.Child("phase"), status.Phase, backupPhases)...)
	}
	if status.Drill != nil {
		errs = append(errs, suggest.OneOf(path.Child("drill", "phase"), status.Drill.Phase, drillPhases)...)
	}
	return errs
}

func validateStoreReference(reference ballast.StoreReference, path *field.Path) field.ErrorList {
	return append(validateName(reference.Store, utilvalidation.IsDNS1123Subdomain, path.Child("store")),
		validateOptional(reference.StoreNamespace, utilvalidation.IsDNS1123Label, path.Child("storeNamespace"))...)
}

func validateOptional(name string, check func(string) []string, path *field.Path) field.ErrorList {
	if name == "" {
		return nil
	}
	return validateName(name, check, path)
}
