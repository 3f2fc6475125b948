package server

import (
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/ballast-db/ballast/internal/unknownfield"
	"github.com/ballast-db/ballast/pkg/apis/ballast/install"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/pkg/registry/backup"
	clusterregistry "github.com/ballast-db/ballast/pkg/registry/cluster"
	"github.com/ballast-db/ballast/pkg/registry/member"
)

var (
	scheme = newScheme()
	codecs = serializer.NewCodecFactory(scheme)
)

func newScheme() *runtime.Scheme {
	scheme := newPublishedScheme()
	// A patch is applied to a kind's internal version, so Scale needs one.
	scheme.AddKnownTypes(schema.GroupVersion{Group: autoscalingv1.GroupName, Version: runtime.APIVersionInternal}, &autoscalingv1.Scale{})
	return scheme
}

// newPublishedScheme has the kinds as OpenAPI describes them.
func newPublishedScheme() *runtime.Scheme {
	scheme := runtime.NewScheme()
	install.Install(scheme)
	utilruntime.Must(scheme.AddFieldLabelConversionFunc(v1alpha1.SchemeGroupVersion.WithKind("Cluster"), clusterregistry.ConvertFieldLabel))
	utilruntime.Must(scheme.AddFieldLabelConversionFunc(v1alpha1.SchemeGroupVersion.WithKind("Backup"), backup.ConvertFieldLabel))
	utilruntime.Must(scheme.AddFieldLabelConversionFunc(v1alpha1.SchemeGroupVersion.WithKind("Member"), member.ConvertFieldLabel))
	scheme.AddKnownTypes(autoscalingv1.SchemeGroupVersion, &autoscalingv1.Scale{})

	core := schema.GroupVersion{Version: "v1"}
	metav1.AddToGroupVersion(scheme, core)
	scheme.AddUnversionedTypes(core, &metav1.Status{}, &metav1.APIVersions{}, &metav1.APIGroupList{}, &metav1.APIGroup{}, &metav1.APIResourceList{})
	return scheme
}

// textSerializer offers JSON, then YAML. Ballast's types cannot encode protobuf, and offering it
// would fail the host's namespace controller, which prefers it, in every namespace.
type textSerializer struct{ serializer.CodecFactory }

func (s textSerializer) SupportedMediaTypes() []runtime.SerializerInfo {
	var supported []runtime.SerializerInfo
	for _, info := range s.CodecFactory.SupportedMediaTypes() {
		if info.EncodesAsText {
			info.StrictSerializer = unknownfield.Explain(info.StrictSerializer)
			supported = append(supported, info)
		}
	}
	return supported
}
