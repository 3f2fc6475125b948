// Package plain serves a kind that has a spec, a status, and no rules beyond its validation.
package plain

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/generic"
	genericregistry "k8s.io/apiserver/pkg/registry/generic/registry"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/apiserver/pkg/storage"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/ballast-db/ballast/pkg/apis/ballast"
	"github.com/ballast-db/ballast/pkg/apis/ballast/validation"
	"github.com/ballast-db/ballast/pkg/registry/internal/status"
	"github.com/ballast-db/ballast/pkg/registry/internal/table"
)

// Kind describes one.
type Kind[T metav1.Object] struct {
	// Singular makes its plural with an s.
	Singular                       string
	New, NewList                   func() runtime.Object
	SetSpec, SetStatus             func(to, from T)
	SameSpec                       func(a, b T) bool
	ValidateCreate                 func(T) field.ErrorList
	ValidateUpdate, ValidateStatus func(updated, old T) field.ErrorList
	Columns                        table.Columns[T]
	// ClusterScoped is set for a kind that is in no namespace.
	ClusterScoped bool
	// OwnAnnotation, if set, is as much the controller's as the status is. Nobody else's write changes it.
	OwnAnnotation string
	// Fields, if set, has all that it can be selected by.
	Fields func(T) fields.Set
}

// NewStorage returns that of the objects, and that of their status.
func (k Kind[T]) NewStorage(typer runtime.ObjectTyper, options generic.RESTOptionsGetter) (objects, statuses rest.Storage, err error) {
	rules := strategy[T]{typer, k}
	store := &genericregistry.Store{
		NewFunc: k.New, NewListFunc: k.NewList, DefaultQualifiedResource: ballast.Resource(k.Singular + "s"), SingularQualifiedResource: ballast.Resource(k.Singular),
		CreateStrategy: rules, UpdateStrategy: rules, DeleteStrategy: rules, ResetFieldsStrategy: rules, TableConvertor: k.Columns,
	}
	var attributes storage.AttrFunc
	if k.Fields != nil {
		attributes = func(object runtime.Object) (labels.Set, fields.Set, error) {
			return object.(T).GetLabels(), k.Fields(object.(T)), nil
		}
	}
	if err := store.CompleteWithOptions(&generic.StoreOptions{RESTOptions: options, AttrFunc: attributes}); err != nil {
		return nil, nil, err
	}
	return categorized{store}, status.NewStorage(store, statusStrategy[T]{rules}), nil
}

type categorized struct{ *genericregistry.Store }

func (categorized) Categories() []string { return []string{"ballast"} }

type strategy[T metav1.Object] struct {
	runtime.ObjectTyper
	kind Kind[T]
}

func (s strategy[T]) NamespaceScoped() bool                                          { return !s.kind.ClusterScoped }
func (strategy[T]) AllowCreateOnUpdate(context.Context) bool                         { return false }
func (strategy[T]) AllowUnconditionalUpdate(context.Context) bool                    { return true }
func (strategy[T]) Canonicalize(runtime.Object)                                      {}
func (strategy[T]) WarningsOnCreate(context.Context, runtime.Object) []string        { return nil }
func (strategy[T]) WarningsOnUpdate(_ context.Context, _, _ runtime.Object) []string { return nil }
func (strategy[T]) GenerateName(prefix string) string                                { return validation.GenerateName(prefix) }

func (strategy[T]) GetResetFields() map[fieldpath.APIVersion]*fieldpath.Set {
	return status.ResetFields("status")
}

func (s strategy[T]) PrepareForCreate(_ context.Context, object runtime.Object) {
	s.kind.SetStatus(object.(T), s.kind.New().(T))
	object.(T).SetGeneration(1)
}

func (s strategy[T]) PrepareForUpdate(ctx context.Context, object, oldObject runtime.Object) {
	updated, old := object.(T), oldObject.(T)
	if requester, known := request.UserFrom(ctx); s.kind.OwnAnnotation != "" && (!known || requester.GetName() != user.APIServerUser) {
		annotations := labels.Merge(updated.GetAnnotations(), labels.Set{s.kind.OwnAnnotation: old.GetAnnotations()[s.kind.OwnAnnotation]})
		if annotations[s.kind.OwnAnnotation] == "" {
			delete(annotations, s.kind.OwnAnnotation)
		}
		updated.SetAnnotations(annotations)
	}
	if s.kind.SetStatus(updated, old); !s.kind.SameSpec(updated, old) {
		updated.SetGeneration(old.GetGeneration() + 1)
	}
}

func (s strategy[T]) Validate(_ context.Context, object runtime.Object) field.ErrorList {
	return s.kind.ValidateCreate(object.(T))
}

func (s strategy[T]) ValidateUpdate(_ context.Context, object, old runtime.Object) field.ErrorList {
	return s.kind.ValidateUpdate(object.(T), old.(T))
}

type statusStrategy[T metav1.Object] struct{ strategy[T] }

func (statusStrategy[T]) GetResetFields() map[fieldpath.APIVersion]*fieldpath.Set {
	return status.ResetFields("metadata", "spec")
}

func (s statusStrategy[T]) PrepareForUpdate(_ context.Context, object, old runtime.Object) {
	s.kind.SetSpec(object.(T), old.(T))
	metav1.ResetObjectMetaForStatus(object.(T), old.(T))
}

func (s statusStrategy[T]) ValidateUpdate(_ context.Context, object, old runtime.Object) field.ErrorList {
	return s.kind.ValidateStatus(object.(T), old.(T))
}

// ConvertFieldLabel refuses a field that is not among those.
func ConvertFieldLabel(supported fields.Set, label, value string) (string, string, error) {
	if !supported.Has(label) {
		return "", "", fmt.Errorf("%q is not a known field selector: only %s", label, strings.Join(slices.Sorted(maps.Keys(supported)), ", "))
	}
	return label, value, nil
}
