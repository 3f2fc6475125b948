package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// +genclient
// +genclient:nonNamespaced
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// ClusterDefinition describes a database engine: its processes, their configuration, and what a
// Cluster may ask of them. Each edit makes a new revision, and Clusters stay on the one they have.
type ClusterDefinition struct {
	metav1.TypeMeta `json:",inline"`
	// Standard object metadata. The name is a DNS label.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec describes the engine.
	// +required
	Spec ClusterDefinitionSpec `json:"spec"`
	// status says whether the definition can be used. Ballast writes it.
	// +optional
	Status ClusterDefinitionStatus `json:"status,omitzero"`
}

// ClusterDefinitionSpec describes a database engine.
type ClusterDefinitionSpec struct {
	// defaultVersion is the version of a Cluster that names none.
	// +required
	DefaultVersion VersionPrefix `json:"defaultVersion"`
	// warning is shown to whoever creates a Cluster, as for a definition that is a preview.
	// +optional
	Warning string `json:"warning,omitempty"`
	// upgrades says which changes of version the data of a Cluster can take.
	// +optional
	Upgrades UpgradeRules `json:"upgrades,omitzero"`
	// durabilities lists what the engine can promise. The first is the default.
	// +required
	// +listType=atomic
	Durabilities []Durability `json:"durabilities"`
	// topologies are the arrangements of components that a Cluster can choose from. The first is
	// the default.
	// +required
	// +listType=atomic
	Topologies []Topology `json:"topologies"`
	// components are the kinds of process that the topologies are made of.
	// +required
	// +listType=map
	// +listMapKey=name
	// +patchMergeKey=name
	// +patchStrategy=merge
	Components []ComponentDefinition `json:"components" patchStrategy:"merge" patchMergeKey:"name"`
	// binding describes the database and the account that are made for the application.
	// +required
	Binding BindingDefinition `json:"binding"`
	// accounts says how accounts and databases are made. Without it none are, not even the application's.
	// +optional
	Accounts AccountRules `json:"accounts,omitzero"`
}

// UpgradeRules says which changes of version an engine's data can take.
type UpgradeRules struct {
	// majorParts is how many of a version's numbers make its major version, which a Cluster cannot
	// change. When it is not set, that is 1.
	// +optional
	MajorParts int32 `json:"majorParts,omitempty"`
	// allowDowngrade says that an older release of the same major version can run the data.
	// +optional
	AllowDowngrade bool `json:"allowDowngrade,omitempty"`
	// advice is shown with a refusal. It says how to move the data to a new Cluster.
	// +optional
	Advice string `json:"advice,omitempty"`
}

// ComponentDefinition describes one kind of process.
type ComponentDefinition struct {
	// name is a DNS label, unique in the definition.
	// +required
	Name string `json:"name"`
	// driver names the part of the agent that knows how to run this engine: "postgresql", "mysql", "valkey",
	// "mongodb", or for members with no primary "mongos" or "mysql-front".
	// The driver "exec" knows none, and runs the commands in exec.
	// +required
	Driver string `json:"driver"`
	// exec has the commands of the driver "exec".
	// +optional
	Exec *ExecDefinition `json:"exec,omitempty"`
	// runAsUser is the user and group id that the members run as. It need not exist in the image.
	// +required
	RunAsUser int64 `json:"runAsUser"`
	// ports are the TCP ports that the engine listens on. Clients use the first.
	// +required
	// +listType=atomic
	Ports []Port `json:"ports"`
	// replicas says how many members a Cluster may ask for.
	// +required
	Replicas ReplicaRules `json:"replicas"`
	// defaultStorageSize is the size of each member's volume in a Cluster that gives none. Without it
	// the members keep nothing and have no volumes, which only those with no primary can do.
	// +optional
	DefaultStorageSize resource.Quantity `json:"defaultStorageSize,omitzero"`
	// defaultResources are the compute resources of each member in a Cluster that gives none.
	// +optional
	DefaultResources corev1.ResourceRequirements `json:"defaultResources,omitzero"`
	// configFiles are rendered for each Cluster and handed to the driver.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +patchMergeKey=name
	// +patchStrategy=merge
	ConfigFiles []ConfigFile `json:"configFiles,omitempty" patchStrategy:"merge" patchMergeKey:"name"`
	// parameterSchema says which parameters a Cluster may set. Without one it may set none.
	// +optional
	ParameterSchema *ParameterSchema `json:"parameterSchema,omitempty"`
}

// Port is a TCP port of an engine.
type Port struct {
	// name is the port's name on pods and Services.
	// +required
	Name string `json:"name"`
	// port is the port's number.
	// +required
	Port int32 `json:"port"`
}

// ConfigFile is a file of configuration for an engine.
type ConfigFile struct {
	// name is the file's name, which the driver knows it by.
	// +required
	Name string `json:"name"`
	// template is a Go text/template that sees the Cluster's whole topology.
	// +required
	Template string `json:"template"`
}

// BindingDefinition describes the application's database, account and Secret.
type BindingDefinition struct {
	// type is the Secret's "type" key, such as "postgresql".
	// +required
	Type string `json:"type"`
	// uriScheme is the scheme of the Secret's URIs. When it is not set, that is type.
	// +optional
	URIScheme string `json:"uriScheme,omitempty"`
	// database is the name of the database that is made for the application. An engine that has no
	// databases has none, and its accounts' roles are for all that it holds.
	// +optional
	Database string `json:"database,omitempty"`
	// username is the name of the account that owns that database.
	// +required
	Username string `json:"username"`
	// tlsOptions is the query that has a URI's client use TLS, such as "sslmode=require".
	// +optional
	TLSOptions string `json:"tlsOptions,omitempty"`
	// jdbcType is the subprotocol of the Secret's JDBC URLs, such as "postgresql". Without it there are none.
	// +optional
	JDBCType string `json:"jdbcType,omitempty"`
	// jdbcTLSOptions takes the place of tlsOptions in the JDBC URLs.
	// +optional
	JDBCTLSOptions string `json:"jdbcTLSOptions,omitempty"`
}

// ClusterDefinitionStatus says whether a definition can be used.
type ClusterDefinitionStatus struct {
	// observedGeneration is the generation of the spec that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// revision identifies that spec by its content. A Cluster takes it by naming it in
	// spec.definitionRevision.
	// +optional
	Revision string `json:"revision,omitempty"`
	// conditions has Available, which is true when new Clusters can use the definition.
	// +optional
	// +listType=map
	// +listMapKey=type
	// +patchMergeKey=type
	// +patchStrategy=merge
	Conditions []metav1.Condition `json:"conditions,omitempty" patchStrategy:"merge" patchMergeKey:"type"`
}

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// ClusterDefinitionList is a list of ClusterDefinitions.
type ClusterDefinitionList struct {
	metav1.TypeMeta `json:",inline"`
	// Standard list metadata.
	// +optional
	metav1.ListMeta `json:"metadata,omitempty"`

	// items are the ClusterDefinitions.
	Items []ClusterDefinition `json:"items"`
}
