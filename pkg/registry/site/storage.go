// Package site stores Sites.
package site

import (
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/registry/generic"
	"k8s.io/apiserver/pkg/registry/rest"

	"github.com/ballast-db/ballast/pkg/apis/ballast"
	"github.com/ballast-db/ballast/pkg/apis/ballast/validation"
	"github.com/ballast-db/ballast/pkg/registry/internal/plain"
)

// Storage serves Sites and their status.
type Storage struct{ Site, Status rest.Storage }

// NewStorage makes the storage.
func NewStorage(typer runtime.ObjectTyper, options generic.RESTOptionsGetter) (storage Storage, err error) {
	storage.Site, storage.Status, err = plain.Kind[*ballast.Site]{
		Singular:       "site",
		ClusterScoped:  true,
		New:            func() runtime.Object { return &ballast.Site{} },
		NewList:        func() runtime.Object { return &ballast.SiteList{} },
		SetSpec:        func(to, from *ballast.Site) { to.Spec = from.Spec },
		SetStatus:      func(to, from *ballast.Site) { to.Status = from.Status },
		SameSpec:       func(a, b *ballast.Site) bool { return equality.Semantic.DeepEqual(a.Spec, b.Spec) },
		ValidateCreate: validation.ValidateSite,
		ValidateUpdate: validation.ValidateSiteUpdate,
		ValidateStatus: validation.ValidateSiteStatusUpdate,
		Columns:        columns,
	}.NewStorage(typer, options)
	return storage, err
}
