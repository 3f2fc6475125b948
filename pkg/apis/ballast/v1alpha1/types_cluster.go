package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// +genclient
// +genclient:method=GetScale,verb=get,subresource=scale,result=k8s.io/api/autoscaling/v1.Scale
// +genclient:method=UpdateScale,verb=update,subresource=scale,input=k8s.io/api/autoscaling/v1.Scale,result=k8s.io/api/autoscaling/v1.Scale
// +genclient:method=Switchover,verb=create,subresource=switchover,input=Switchover,result=Switchover
// +genclient:method=Rebuild,verb=create,subresource=rebuild,input=Rebuild,result=Rebuild
// +genclient:method=Failover,verb=create,subresource=failover,input=Failover,result=Failover
// +genclient:method=Restart,verb=create,subresource=restart,input=Restart,result=Restart
// +genclient:method=Credentials,verb=create,subresource=credentials,input=Credentials,result=Credentials
// +genclient:method=Plan,verb=create,subresource=plan,input=Cluster,result=Plan
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// Cluster is a replicated database. Applications write to it through the Service of the same name,
// read from its replicas through the Service "<name>-read", and log in with the Secret "<name>-app".
type Cluster struct {
	metav1.TypeMeta `json:",inline"`
	// Standard object metadata. The name is a DNS label that starts with a letter and has at most
	// 52 characters.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is the database that is wanted.
	// +required
	Spec ClusterSpec `json:"spec"`
	// status is the database as last seen. Ballast writes it.
	// +optional
	Status ClusterStatus `json:"status,omitzero"`
}

// ClusterSpec describes a database. Only definition is required. Its replicas, nodeSets, storage, resources, parameters, pod and services describe the
// topology's main component.
type ClusterSpec struct {
	// definition names the ClusterDefinition of the engine, such as "postgresql".
	// "kubectl get clusterdefinitions" lists them. It cannot be changed.
	// +required
	Definition string `json:"definition"`
	// definitionRevision moves the Cluster to that revision of its definition, which may restart
	// its members one at a time. The newest is in the ClusterDefinition's status.revision. When this
	// is empty the Cluster stays on the revision that it has, so editing a definition changes no Cluster.
	// +optional
	DefinitionRevision string `json:"definitionRevision,omitempty"`
	// version is a release of the engine, such as "17.10", or the start of one, such as "17", which
	// means the newest that matches when the Cluster is created. "kubectl get clusterversions" lists
	// them. Defaults to the definition's default version. A change to one that the Cluster's release does
	// not match restarts the members one at a time. The major version cannot be changed.
	// +optional
	Version VersionPrefix `json:"version,omitzero"`
	// topology names one of the definition's arrangements of components. Defaults to its first.
	// It cannot be changed.
	// +optional
	Topology string `json:"topology,omitempty"`

	ComponentSettings `json:",inline"`

	// components describes the topology's other components. Those left out get their defaults. An update
	// that leaves out replicas, shards, storage.size or storage.storageClassName keeps what they were.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +patchMergeKey=name
	// +patchStrategy=merge
	Components []ClusterComponent `json:"components,omitempty" patchStrategy:"merge" patchMergeKey:"name"`
	// accounts are logins besides the application's. Each gets a Secret. Removing one ends its logins
	// and drops no data.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +patchMergeKey=name
	// +patchStrategy=merge
	Accounts []Account `json:"accounts,omitempty" patchStrategy:"merge" patchMergeKey:"name"`
	// databases are databases besides the application's. Removing one drops nothing.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +patchMergeKey=name
	// +patchStrategy=merge
	Databases []Database `json:"databases,omitempty" patchStrategy:"merge" patchMergeKey:"name"`
	// passwordRotation replaces generated passwords on a schedule. Sessions that are open go on.
	// +optional
	PasswordRotation *PasswordRotation `json:"passwordRotation,omitempty"`
	// tls says how clients' connections are encrypted. They must be, unless it says otherwise.
	// +optional
	TLS TLS `json:"tls,omitzero"`
	// networkPolicy has Ballast make a NetworkPolicy that admits only the members, Ballast, and the
	// clients that it names. It cannot go with a node set in a Site.
	// +optional
	NetworkPolicy *NetworkPolicy `json:"networkPolicy,omitempty"`
	// durability says when a write is acknowledged. Defaults to the first that the definition offers.
	// It cannot be changed.
	// +optional
	Durability Durability `json:"durability,omitempty"`
	// primaryTimeoutSeconds is how long the members go without hearing from the primary before they
	// call for a failover, from 2 to 300. When it is not set, that is 4 seconds. A change restarts
	// the members one at a time.
	// +optional
	PrimaryTimeoutSeconds *int32 `json:"primaryTimeoutSeconds,omitempty"`
	// deletionPolicy says what deleting the Cluster does to its data. Defaults to Retain.
	// +optional
	DeletionPolicy DeletionPolicy `json:"deletionPolicy,omitempty"`
	// stopped removes the pods, and keeps the volumes and all else.
	// +optional
	Stopped bool `json:"stopped,omitempty"`
	// paused has Ballast change nothing and not fail over. It still writes the status, and a
	// deletion goes ahead.
	// +optional
	Paused bool `json:"paused,omitempty"`
	// maintenanceWindow is when members that serve may be restarted for a change. Without one that
	// is at any time. Repairs, reloads, scaling and failover never wait for it.
	// +optional
	MaintenanceWindow *MaintenanceWindow `json:"maintenanceWindow,omitempty"`
	// backup keeps the Cluster restorable: it takes Backups, and archives the log of an engine that has one.
	// A change restarts nothing.
	// +optional
	Backup *BackupPolicy `json:"backup,omitempty"`
	// restore fills the new Cluster from a store. It cannot be changed, and cannot go with import.
	// Whoever sets it must be allowed to read the Secret "<name>-system".
	// +optional
	Restore *RestoreSource `json:"restore,omitempty"`
	// import fills the new Cluster from a running database of the same engine, which may be of an older version.
	// It cannot be changed.
	// +optional
	Import *ImportSource `json:"import,omitempty"`
}

// MaintenanceWindow is a span of time that recurs.
type MaintenanceWindow struct {
	// schedule is when the window opens, in cron format, such as "0 2 * * Sun".
	// +required
	Schedule string `json:"schedule"`
	// duration is how long it stays open, such as "2h". It is at least a minute.
	// +required
	Duration metav1.Duration `json:"duration"`
	// timeZone is that of the schedule, such as "Europe/Berlin". When it is not set, that is UTC.
	// +optional
	TimeZone string `json:"timeZone,omitempty"`
}

// ClusterComponent describes one of a topology's components other than the main one.
type ClusterComponent struct {
	// name is the component's name in the topology.
	// +required
	Name string `json:"name"`
	// shards is the number of shards, for a component that the definition shards. Each has all that
	// the rest of this entry describes. A shard that is removed is drained first, and then deleted with its volumes.
	// +optional
	Shards *int32 `json:"shards,omitempty"`

	ComponentSettings `json:",inline"`
}

// ComponentSettings is what a Cluster can say about each of its components.
type ComponentSettings struct {
	// replicas is the number of members, the primary included. It defaults to those of the node
	// sets, or else as the definition says, which also gives its limits. The scale subresource changes it for the main component.
	// +optional
	Replicas *int32 `json:"replicas,omitempty"`
	// nodeSets give some of those members their own placement and resources. The members that they
	// leave over run as the component says, and it is those that a change of replicas alone adds or removes.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +patchMergeKey=name
	// +patchStrategy=merge
	NodeSets []NodeSet `json:"nodeSets,omitempty" patchStrategy:"merge" patchMergeKey:"name"`
	// storage is the volume that each member keeps its data on.
	// +optional
	Storage Storage `json:"storage,omitzero"`
	// resources are the compute resources of each member. A change is made in place where Kubernetes
	// and the engine can, and otherwise restarts the members one at a time.
	// +optional
	Resources corev1.ResourceRequirements `json:"resources,omitzero"`
	// parameters are the engine's own settings, by the engine's names and in its spellings, such as
	// "work_mem: 8MB". Numbers and booleans need no quotes. They are checked against the definition.
	// A change is reloaded where the engine allows, and otherwise restarts the members one at a time.
	// +optional
	Parameters Parameters `json:"parameters,omitempty"`
	// pod says where the members run, and with what.
	// +optional
	Pod PodSettings `json:"pod,omitzero"`
	// services describes the Services that clients connect through.
	// +optional
	Services Services `json:"services,omitzero"`
}

// Storage describes a member's volume.
type Storage struct {
	// size is the capacity to ask for. The definition gives its default. It can be raised if the
	// StorageClass allows expansion, and never set below what the volumes already have.
	// +optional
	Size *resource.Quantity `json:"size,omitempty"`
	// maxSize lets the volumes grow by themselves, up to this size: by half, whenever one is 80% full.
	// size stays as it is, and status.components[].members has the capacities.
	// +optional
	MaxSize *resource.Quantity `json:"maxSize,omitempty"`
	// storageClassName names the volumes' StorageClass. When it is not set, the Kubernetes cluster's
	// default class is used. It cannot be changed.
	// +optional
	StorageClassName *string `json:"storageClassName,omitempty"`
}

// Durability says when a write is acknowledged.
// +enum
type Durability string

const (
	// DurabilityQuorum acknowledges a write once a majority of the members hold it.
	DurabilityQuorum Durability = "Quorum"
	// DurabilityAsync acknowledges a write once the primary holds it. A failover loses those that had
	// reached no replica.
	DurabilityAsync Durability = "Async"
)

// DeletionPolicy says what deleting a Cluster does to its data.
// +enum
type DeletionPolicy string

const (
	// DeletionPolicyRetain keeps the volumes and credentials. A Cluster of the same name picks them up.
	DeletionPolicyRetain DeletionPolicy = "Retain"
	// DeletionPolicyDelete deletes the volumes and credentials with the Cluster.
	DeletionPolicyDelete DeletionPolicy = "Delete"
	// DeletionPolicyProtect refuses to delete the Cluster, unless its namespace is being deleted.
	DeletionPolicyProtect DeletionPolicy = "Protect"
)

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// ClusterList is a list of Clusters.
type ClusterList struct {
	metav1.TypeMeta `json:",inline"`
	// Standard list metadata.
	// +optional
	metav1.ListMeta `json:"metadata,omitempty"`

	// items are the Clusters.
	Items []Cluster `json:"items"`
}
