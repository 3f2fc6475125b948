// Package backuprules refuses a Backup that could never be taken.
package backuprules

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/admission"

	"github.com/ballast-db/ballast/internal/admission/plugin"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/stores"
	"github.com/ballast-db/ballast/pkg/apis/ballast"
	"github.com/ballast-db/ballast/pkg/apis/ballast/validation"
)

// Name is the plugin's name.
const Name = "BackupRules"

var clusterPath, storePath = field.NewPath("spec", "cluster"), field.NewPath("spec", "store")

// New returns the plugin.
func New() admission.Interface {
	return plugin.NewRules(plugin.Kind[*ballast.Backup]{
		ValidateCreate: validation.ValidateBackup,
		ValidateUpdate: validation.ValidateBackupUpdate,
		SameSpec:       func(_, _ *ballast.Backup) bool { return true }, // Validation refuses any change.
		Check:          check,
	})
}

func check(ctx context.Context, dependencies plugin.Dependencies, backup, _ *ballast.Backup) (findings plugin.Findings, _ error) {
	if len(validation.ValidateBackupSpec(backup.Spec)) > 0 {
		return findings, nil
	}
	name := types.NamespacedName{Namespace: cmp.Or(backup.Spec.StoreNamespace, backup.Namespace), Name: backup.Spec.Store}
	_, err := dependencies.Stores.Find(ctx, name, backup.Namespace)
	if obstacle, is := errors.AsType[*stores.Obstacle](err); is {
		findings.Refuse(field.Invalid(storePath, name.Name, obstacle.Message))
	} else if err != nil {
		return findings, err
	}
	cluster, err := dependencies.Ballast.BallastV1alpha1().Clusters(backup.Namespace).Get(ctx, backup.Spec.Cluster, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		findings.Refuse(field.Invalid(clusterPath, backup.Spec.Cluster, fmt.Sprintf("there is no such Cluster in namespace %s", backup.Namespace)))
		return findings, nil
	} else if err != nil {
		return findings, err
	}
	// The Backup's status says what is wrong with a definition.
	if engine, err := dependencies.Catalog.Resolve(ctx, cluster); err == nil {
		if blueprint, err := render.NewBlueprint(cluster, engine); err == nil && blueprint.CheckBackups() != nil {
			findings.Refuse(field.Invalid(clusterPath, cluster.Name, "cannot be backed up: "+blueprint.CheckBackups().Error()))
		}
	}
	return findings, nil
}
