package ballast

import (
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupName is the name of Ballast's API group.
const GroupName = "ballast.dev"

// SchemeGroupVersion is the group's internal version.
var SchemeGroupVersion = schema.GroupVersion{Group: GroupName, Version: runtime.APIVersionInternal}

// Kind qualifies a kind with Ballast's group.
func Kind(kind string) schema.GroupKind {
	return SchemeGroupVersion.WithKind(kind).GroupKind()
}

// Resource qualifies a resource name with Ballast's group.
func Resource(resource string) schema.GroupResource {
	return SchemeGroupVersion.WithResource(resource).GroupResource()
}

// AddToScheme registers the internal kinds.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(SchemeGroupVersion,
		&Cluster{}, &ClusterList{},
		&ClusterDefinition{}, &ClusterDefinitionList{},
		&ClusterVersion{}, &ClusterVersionList{},
		&Backup{}, &BackupList{},
		&BackupStore{}, &BackupStoreList{},
		&Site{}, &SiteList{},
		&Switchover{}, &Rebuild{}, &Failover{}, &Restart{}, &Credentials{},
	)
	return nil
}
