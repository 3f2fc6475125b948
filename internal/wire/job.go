package wire

// JobVariable has the Job as JSON, in the environment of a definition's Job.
const JobVariable = "BALLAST_JOB"

// Job is one run of a definition's Job, with its templates filled in.
type Job struct {
	Steps []JobStep `json:"steps"`
	// Host, Port, Admin and Script say how to reach the main component, as in Accounts.
	Host   string `json:"host"`
	Port   int    `json:"port"`
	Admin  string `json:"admin"`
	Script string `json:"script,omitempty"`
}

// JobStep mirrors v1alpha1.JobStep. One that is empty does nothing.
type JobStep struct {
	Args        []string `json:"args,omitempty"`
	Statement   string   `json:"statement,omitempty"`
	AwaitEmpty  string   `json:"awaitEmpty,omitempty"`
	AlreadyDone string   `json:"alreadyDone,omitempty"`
}

// Import is what JobVariable has in the Job that fills a new Cluster from a running database.
type Import struct {
	// Databases begins with the application's, which is filled from the one that SourceDir names.
	// Each other is filled from the one of its own name.
	Databases      []Database `json:"databases"`
	AllowPlaintext bool       `json:"allowPlaintext,omitempty"`
}
