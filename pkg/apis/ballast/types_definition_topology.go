package ballast

// Topology is the internal form of v1alpha1.Topology.
type Topology struct {
	Name          string
	MainComponent string
	Components    []TopologyComponent
}

// TopologyComponent is the internal form of v1alpha1.TopologyComponent.
type TopologyComponent struct {
	Name        string
	Uses        string
	StartAfter  []string
	UpdateAfter []string
	RestartWith []string
	Shards      *ShardRules
	Jobs        []LifecycleJob
}

// ShardRules is the internal form of v1alpha1.ShardRules.
type ShardRules struct {
	Max     int32
	Default int32
}

// LifecycleJob is the internal form of v1alpha1.LifecycleJob.
type LifecycleJob struct {
	When  JobTrigger
	Steps []JobStep
}

// JobTrigger is the internal form of v1alpha1.JobTrigger.
type JobTrigger string

// JobStep is the internal form of v1alpha1.JobStep.
type JobStep struct {
	Command            []string
	Statement          string
	AwaitEmpty         string
	AlreadyDonePattern string
	PerBatch           bool
}

// The values of JobTrigger are documented in v1alpha1.
const (
	JobAfterFirstStart    JobTrigger = "AfterFirstStart"
	JobAfterScaleOut      JobTrigger = "AfterScaleOut"
	JobBeforeScaleIn      JobTrigger = "BeforeScaleIn"
	JobBeforeShardRemoval JobTrigger = "BeforeShardRemoval"
)
