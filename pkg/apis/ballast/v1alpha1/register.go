package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupName is the name of Ballast's API group.
const GroupName = "ballast.dev"

// SchemeGroupVersion is the group and version of this package's kinds.
var SchemeGroupVersion = schema.GroupVersion{Group: GroupName, Version: "v1alpha1"}

var (
	// SchemeBuilder collects this package's kinds, defaults and conversions.
	SchemeBuilder      = runtime.NewSchemeBuilder(addKnownTypes, RegisterDefaults)
	localSchemeBuilder = &SchemeBuilder
	// AddToScheme registers everything in SchemeBuilder.
	AddToScheme = localSchemeBuilder.AddToScheme
)

// Resource qualifies a resource name with Ballast's group.
func Resource(resource string) schema.GroupResource {
	return SchemeGroupVersion.WithResource(resource).GroupResource()
}

func addKnownTypes(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(SchemeGroupVersion,
		&Cluster{}, &ClusterList{},
		&ClusterDefinition{}, &ClusterDefinitionList{},
		&ClusterVersion{}, &ClusterVersionList{},
		&Backup{}, &BackupList{},
		&BackupStore{}, &BackupStoreList{},
		&Site{}, &SiteList{},
		&Switchover{}, &Rebuild{}, &Failover{}, &Restart{}, &Credentials{},
		// These are only ever answers or queries, and have no internal form.
		&Member{}, &MemberList{}, &Plan{}, &ClusterLogOptions{}, &ClusterPortForwardOptions{},
	)
	metav1.AddToGroupVersion(scheme, SchemeGroupVersion)
	return nil
}
