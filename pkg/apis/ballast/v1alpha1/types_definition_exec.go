package v1alpha1

// ExecDefinition has the commands with which the driver "exec" runs an engine.
type ExecDefinition struct {
	// elector says who chooses the primary, and so which steps the commands must cover.
	// +required
	Elector Elector `json:"elector"`
	// commands are run in the member's container, with no shell. Those of one step run in order, until one fails.
	// +required
	// +listType=atomic
	Commands []ExecCommand `json:"commands"`
}

// Elector is who chooses a primary.
// +enum
type Elector string

const (
	// ElectorBallast has Ballast promote the freshest replica. The durability is then Async.
	ElectorBallast Elector = "Ballast"
	// ElectorEngine leaves it to the engine. Ballast changes its membership, and follows its roles.
	ElectorEngine Elector = "Engine"
	// ElectorNone is for members that are all alike, and have no primary.
	ElectorNone Elector = "None"
)

// ExecCommand is a program to run, or a page to fetch, in one step of an engine's life.
type ExecCommand struct {
	// step is the step's name, such as "Start", "Observe" or "Promote". A definition that lacks one is told which.
	// +required
	Step string `json:"step"`
	// command is the program and its arguments, each a Go text/template. One that comes to nothing is left
	// out, and if that is the program, so is the command. None may have a password.
	// +optional
	// +listType=atomic
	Command []string `json:"command,omitempty"`
	// env is added to the program's environment.
	// +optional
	// +listType=atomic
	Env []ExecVariable `json:"env,omitempty"`
	// stdin is a template of what the program reads.
	// +optional
	Stdin string `json:"stdin,omitempty"`
	// output, in the last command of the step Backup, is a template of the file that the program writes the backup to.
	// The agent puts a pipe there. Without it, the backup is what the program prints.
	// +optional
	Output string `json:"output,omitempty"`
	// httpGet, in the steps Observe and Measure, fetches a page in place of running a program.
	// +optional
	HTTPGet *ExecHTTPGet `json:"httpGet,omitempty"`
	// result, in the steps Observe and Measure, is a template that turns the output into facts, one a line.
	// +optional
	Result string `json:"result,omitempty"`
	// alreadyDonePattern is a regular expression. A failure whose last line it matches means that there was nothing to do.
	// +optional
	AlreadyDonePattern string `json:"alreadyDonePattern,omitempty"`
	// refusalPattern, in the steps Login and Statement, is a regular expression. A failure whose last line it
	// matches holds up one account, and is not tried again at once.
	// +optional
	RefusalPattern string `json:"refusalPattern,omitempty"`
}

// ExecVariable is an environment variable of a command.
type ExecVariable struct {
	// name is the variable's name.
	// +required
	Name string `json:"name"`
	// value is a template of its value.
	// +required
	Value string `json:"value"`
}

// ExecHTTPGet is a page of the member's own engine.
type ExecHTTPGet struct {
	// port is the number of the port that serves it.
	// +required
	Port int32 `json:"port"`
	// path begins with a slash.
	// +required
	Path string `json:"path"`
	// plaintext fetches it without TLS. Otherwise the agent offers the members' certificate.
	// +optional
	Plaintext bool `json:"plaintext,omitempty"`
}
