// Package member serves Members, which are worked out and never stored.
package member

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/generic"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/apiserver/pkg/util/flowcontrol"
	"k8s.io/utils/ptr"

	"github.com/ballast-db/ballast/internal/members"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/pkg/registry/internal/plain"
)

// NewStorage serves what the tracker has.
func NewStorage(tracker *members.Tracker) rest.Storage { return storage{columns, tracker} }

type storage struct {
	rest.TableConvertor
	tracker *members.Tracker
}

var _ interface {
	rest.Getter
	rest.Lister
	rest.Watcher
} = storage{}

func (storage) New() runtime.Object     { return &v1alpha1.Member{} }
func (storage) NewList() runtime.Object { return &v1alpha1.MemberList{} }
func (storage) Destroy()                {}
func (storage) NamespaceScoped() bool   { return true }
func (storage) GetSingularName() string { return "member" }
func (storage) Categories() []string    { return []string{"ballast"} }

func (s storage) Get(ctx context.Context, name string, _ *metav1.GetOptions) (runtime.Object, error) {
	all, _ := s.tracker.List(request.NamespaceValue(ctx))
	for _, member := range all {
		if member.Name == name {
			return member.DeepCopy(), nil
		}
	}
	return nil, apierrors.NewNotFound(v1alpha1.Resource("members"), name)
}

// List ignores a limit, as a server may.
func (s storage) List(ctx context.Context, options *internalversion.ListOptions) (runtime.Object, error) {
	if options.ResourceVersionMatch == metav1.ResourceVersionMatchExact || options.Continue != "" {
		return nil, apierrors.NewResourceExpired("Members can be listed only as they are now")
	}
	all, resourceVersion := s.tracker.List(request.NamespaceValue(ctx))
	list, matches := &v1alpha1.MemberList{ListMeta: metav1.ListMeta{ResourceVersion: resourceVersion}, Items: []v1alpha1.Member{}}, matcher(options)
	for _, member := range all {
		if matches(member) {
			list.Items = append(list.Items, *member.DeepCopy())
		}
	}
	return list, nil
}

func (s storage) Watch(ctx context.Context, options *internalversion.ListOptions) (watch.Interface, error) {
	fromAny := options.ResourceVersion == "" || options.ResourceVersion == "0"
	query := members.Query{
		Namespace: request.NamespaceValue(ctx), Matches: matcher(options), Initial: ptr.Deref(options.SendInitialEvents, fromAny),
		Bookmark: ptr.Deref(options.SendInitialEvents, false) && options.AllowWatchBookmarks,
	}
	if !query.Initial && !fromAny {
		query.ResourceVersion = options.ResourceVersion
	}
	defer flowcontrol.WatchInitialized(ctx) // Or the watch would count as a request at work for as long as it lasts.
	return s.tracker.Watch(ctx, query)
}

func matcher(options *internalversion.ListOptions) func(*v1alpha1.Member) bool {
	return func(member *v1alpha1.Member) bool {
		return (options.LabelSelector == nil || options.LabelSelector.Matches(labels.Set(member.Labels))) &&
			(options.FieldSelector == nil || options.FieldSelector.Matches(selectableFields(member)))
	}
}

// ConvertFieldLabel is the runtime.FieldLabelConversionFunc of Members.
func ConvertFieldLabel(label, value string) (string, string, error) {
	return plain.ConvertFieldLabel(selectableFields(&v1alpha1.Member{}), label, value)
}

func selectableFields(member *v1alpha1.Member) fields.Set {
	return generic.AddObjectMetaFieldsSet(fields.Set{
		"spec.cluster": member.Spec.Cluster, "spec.component": member.Spec.Component, "spec.site": member.Spec.Site,
		"status.role": member.Status.Role, "status.health": string(member.Status.Health), "status.nodeName": member.Status.NodeName,
	}, &member.ObjectMeta, true)
}
