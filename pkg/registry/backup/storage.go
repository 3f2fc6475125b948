// Package backup stores Backups.
package backup

import (
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/registry/generic"
	"k8s.io/apiserver/pkg/registry/rest"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast"
	"github.com/ballast-db/ballast/pkg/apis/ballast/validation"
	"github.com/ballast-db/ballast/pkg/registry/internal/plain"
)

// Storage serves Backups and their status.
type Storage struct{ Backup, Status rest.Storage }

// NewStorage makes the storage.
func NewStorage(typer runtime.ObjectTyper, options generic.RESTOptionsGetter) (storage Storage, err error) {
	storage.Backup, storage.Status, err = plain.Kind[*ballast.Backup]{
		Singular:       "backup",
		New:            func() runtime.Object { return &ballast.Backup{} },
		NewList:        func() runtime.Object { return &ballast.BackupList{} },
		SetSpec:        func(to, from *ballast.Backup) { to.Spec = from.Spec },
		SetStatus:      func(to, from *ballast.Backup) { to.Status = from.Status },
		SameSpec:       func(a, b *ballast.Backup) bool { return equality.Semantic.DeepEqual(a.Spec, b.Spec) },
		ValidateCreate: validation.ValidateBackup,
		ValidateUpdate: validation.ValidateBackupUpdate,
		ValidateStatus: validation.ValidateBackupStatusUpdate,
		Columns:        columns,
		Fields:         selectableFields,
		OwnAnnotation:  render.AnnotationOutcome,
	}.NewStorage(typer, options)
	return storage, err
}
