package v1alpha1

// Labels on the objects that Ballast makes.
const (
	// LabelCluster holds the name of the Cluster that an object belongs to.
	LabelCluster = "ballast.dev/cluster"
	// LabelComponent holds the name of the component that an object belongs to.
	LabelComponent = "ballast.dev/component"
	// LabelShard holds the number of the shard that an object belongs to, if it belongs to one.
	LabelShard = "ballast.dev/shard"
	// LabelNodeSet holds the name of the node set that an object belongs to, if it belongs to one.
	LabelNodeSet = "ballast.dev/node-set"
	// LabelSite holds the name of the Site that an object is in. Objects beside their Cluster have none.
	LabelSite = "ballast.dev/site"
	// LabelRole is RolePrimary or RoleReplica on the pod of a member that is serving.
	LabelRole = "ballast.dev/role"
	// LabelAutomatic is "true" on a Backup that Ballast made by itself. Such a one is deleted when it expires.
	LabelAutomatic = "ballast.dev/automatic"
	// LabelDefinition holds the name of the ClusterDefinition that a ControllerRevision is a revision of.
	LabelDefinition = "ballast.dev/definition"
)

// AnnotationShippedRevision is on the definitions and versions that Ballast installed. It holds the
// hash of the spec as installed, by which an upgrade tells whether anybody has edited it since.
const AnnotationShippedRevision = "ballast.dev/shipped-revision"

// Names of a Cluster's certificates.
const (
	CertificateServing   = "serving"
	CertificateMembers   = "members"
	CertificateAuthority = "authority"
)

// Values of LabelRole.
const (
	RolePrimary = "primary"
	RoleReplica = "replica"
)

// Finalizers that Ballast sets.
const (
	// FinalizerDeleteData is on a Cluster whose deletion policy is Delete, until its volumes and
	// credentials are gone.
	FinalizerDeleteData = "ballast.dev/delete-data"
	// FinalizerSites is on a Cluster that has used a Site, until nothing of it runs there.
	FinalizerSites = "ballast.dev/sites"
	// FinalizerInUse is on every ClusterDefinition and ClusterVersion, and holds its deletion
	// while a Cluster uses it.
	FinalizerInUse = "ballast.dev/in-use"
)

// Types of a Cluster's conditions.
const (
	// ConditionReady is true when every wanted member is healthy and up to date, the write Service
	// reaches a writable member, and the application's Secret logs in.
	ConditionReady = "Ready"
	// ConditionProgressing is true while Ballast is working towards the spec.
	ConditionProgressing = "Progressing"
	// ConditionDegraded is true when something is broken.
	ConditionDegraded = "Degraded"
	// ConditionLowDiskSpace is there, and true, while a member's volume is nearly full.
	ConditionLowDiskSpace = "LowDiskSpace"
	// ConditionBackedUp is there with spec.backup. It is true while the store has a backup, the last one did not fail, and
	// the log of an engine that has one is being archived.
	ConditionBackedUp = "BackedUp"
)

// ConditionAvailable is true on a ClusterDefinition that new Clusters can use.
const ConditionAvailable = "Available"
