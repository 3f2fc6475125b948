// Package backupstore stores BackupStores.
package backupstore

import (
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/registry/generic"
	"k8s.io/apiserver/pkg/registry/rest"

	"github.com/ballast-db/ballast/pkg/apis/ballast"
	"github.com/ballast-db/ballast/pkg/apis/ballast/validation"
	"github.com/ballast-db/ballast/pkg/registry/internal/plain"
)

// Storage serves BackupStores and their status.
type Storage struct{ BackupStore, Status rest.Storage }

// NewStorage makes the storage.
func NewStorage(typer runtime.ObjectTyper, options generic.RESTOptionsGetter) (storage Storage, err error) {
	storage.BackupStore, storage.Status, err = plain.Kind[*ballast.BackupStore]{
		Singular:       "backupstore",
		New:            func() runtime.Object { return &ballast.BackupStore{} },
		NewList:        func() runtime.Object { return &ballast.BackupStoreList{} },
		SetSpec:        func(to, from *ballast.BackupStore) { to.Spec = from.Spec },
		SetStatus:      func(to, from *ballast.BackupStore) { to.Status = from.Status },
		SameSpec:       func(a, b *ballast.BackupStore) bool { return equality.Semantic.DeepEqual(a.Spec, b.Spec) },
		ValidateCreate: validation.ValidateBackupStore,
		ValidateUpdate: validation.ValidateBackupStoreUpdate,
		ValidateStatus: validation.ValidateBackupStoreStatusUpdate,
		Columns:        columns,
	}.NewStorage(typer, options)
	return storage, err
}
