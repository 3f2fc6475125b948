package ballast

// ExecDefinition is the internal form of v1alpha1.ExecDefinition.
type ExecDefinition struct {
	Elector  Elector
	Commands []ExecCommand
}

// Elector is the internal form of v1alpha1.Elector.
type Elector string

// Values of the type above.
const (
	ElectorBallast Elector = "Ballast"
	ElectorEngine  Elector = "Engine"
	ElectorNone    Elector = "None"
)

// ExecCommand is the internal form of v1alpha1.ExecCommand.
type ExecCommand struct {
	Step               string
	Command            []string
	Env                []ExecVariable
	Stdin              string
	Output             string
	HTTPGet            *ExecHTTPGet
	Result             string
	AlreadyDonePattern string
	RefusalPattern     string
}

// ExecVariable is the internal form of v1alpha1.ExecVariable.
type ExecVariable struct {
	Name  string
	Value string
}

// ExecHTTPGet is the internal form of v1alpha1.ExecHTTPGet.
type ExecHTTPGet struct {
	Port      int32
	Path      string
	Plaintext bool
}
