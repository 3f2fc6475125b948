package v1alpha1

// Topology is one arrangement of components.
type Topology struct {
	// name is what a Cluster puts in spec.topology.
	// +required
	Name string `json:"name"`
	// mainComponent names the component that applications connect to, and that a Cluster describes
	// at the top of its spec.
	// +required
	MainComponent string `json:"mainComponent"`
	// components lists every component of the topology, the main one included.
	// +required
	// +listType=atomic
	Components []TopologyComponent `json:"components"`
}

// TopologyComponent places a component in a topology. A Cluster stops its components in the reverse of
// the order that startAfter and updateAfter give.
type TopologyComponent struct {
	// name is what Clusters, labels and templates call the component.
	// +required
	Name string `json:"name"`
	// uses names one of the definition's components, so that one can be placed twice. When it is not set, that is name.
	// +optional
	Uses string `json:"uses,omitempty"`
	// startAfter lists the components that must be ready before this one starts, and that take a change first.
	// +optional
	// +listType=set
	StartAfter []string `json:"startAfter,omitempty"`
	// updateAfter lists further components that take a change first.
	// +optional
	// +listType=set
	UpdateAfter []string `json:"updateAfter,omitempty"`
	// restartWith lists components that hand out their config to this one. A change to their files that
	// restarts them then restarts this one, and their next change waits for that.
	// +optional
	// +listType=set
	RestartWith []string `json:"restartWith,omitempty"`
	// shards makes the component any number of groups, each with its own data.
	// +optional
	Shards *ShardRules `json:"shards,omitempty"`
	// jobs run at moments in the life of the component, or of each of its shards.
	// +optional
	// +listType=map
	// +listMapKey=when
	// +patchMergeKey=when
	// +patchStrategy=merge
	Jobs []LifecycleJob `json:"jobs,omitempty" patchStrategy:"merge" patchMergeKey:"when"`
}

// ShardRules says how many shards a component may have.
type ShardRules struct {
	// max is the most shards allowed. The fewest is 1.
	// +required
	Max int32 `json:"max"`
	// default is the number of shards in a Cluster that gives none.
	// +required
	Default int32 `json:"default"`
}

// LifecycleJob is work that an engine needs done once. Its steps are run again from the first until all
// succeed in one go, and may be cut off anywhere.
type LifecycleJob struct {
	// when is the moment at which it runs.
	// +required
	When JobTrigger `json:"when"`
	// steps run in order.
	// +required
	// +listType=atomic
	Steps []JobStep `json:"steps"`
}

// JobTrigger is a point in a component's life.
// +enum
type JobTrigger string

const (
	// JobAfterFirstStart is when all the members serve for the first time. Components that start after this one wait for the Job.
	JobAfterFirstStart JobTrigger = "AfterFirstStart"
	// JobAfterScaleOut is when further members serve.
	JobAfterScaleOut JobTrigger = "AfterScaleOut"
	// JobBeforeScaleIn is when members are to be removed. They stay until the Job is done.
	JobBeforeScaleIn JobTrigger = "BeforeScaleIn"
	// JobBeforeShardRemoval is when a shard is to be removed. Once the Job is done, the shard's volumes are deleted.
	JobBeforeShardRemoval JobTrigger = "BeforeShardRemoval"
)

// JobStep has one of command, statement and awaitEmpty. Each is a template that sees what a config file's does, and the Job's members.
type JobStep struct {
	// command is a program in the component's image, and its arguments. No shell reads them.
	// +optional
	// +listType=atomic
	Command []string `json:"command,omitempty"`
	// statement is run on the main component, as the Admin account.
	// +optional
	Statement string `json:"statement,omitempty"`
	// awaitEmpty is a query for the main component. While it returns anything the Job waits, and the Cluster shows the first line as its progress.
	// +optional
	AwaitEmpty string `json:"awaitEmpty,omitempty"`
	// alreadyDonePattern is a regular expression. A failure whose message or output it matches counts as success.
	// +optional
	AlreadyDonePattern string `json:"alreadyDonePattern,omitempty"`
	// perBatch runs the step once for each replicas.multipleOf of the Job's members, which are then all that it sees.
	// +optional
	PerBatch bool `json:"perBatch,omitempty"`
}
