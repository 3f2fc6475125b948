package ballast

// ParameterSchema is the internal form of v1alpha1.ParameterSchema.
type ParameterSchema struct {
	CaseInsensitiveNames bool
	ExtensionPattern     string
	NumberSyntax         NumberSyntax
	TrueSpellings        []string
	FalseSpellings       []string
	Units                []Unit
	Reserved             []ReservedParameters
	MemoryDefaults       []MemoryDefault
	Parameters           []ParameterDefinition
}

// NumberSyntax is the internal form of v1alpha1.NumberSyntax.
type NumberSyntax string

// The values are documented in v1alpha1.
const (
	NumberSyntaxDecimal NumberSyntax = "Decimal"
	NumberSyntaxC       NumberSyntax = "C"
)

// Unit is the internal form of v1alpha1.Unit.
type Unit struct {
	Name    string
	Measure string
	Factor  int64
}

// ReservedParameters is the internal form of v1alpha1.ReservedParameters.
type ReservedParameters struct {
	Names  []string
	Reason string
}

// MemoryDefault is the internal form of v1alpha1.MemoryDefault.
type MemoryDefault struct {
	Name    string
	Percent int32
}

// ParameterDefinition is the internal form of v1alpha1.ParameterDefinition.
type ParameterDefinition struct {
	Name    string
	Type    ParameterType
	Unit    string
	Min     string
	Max     string
	Values  []string
	Aliases map[string]string
	Pattern string
	Since   Version
	Before  Version
	Change  ParameterChange
	Reason  string
}

// ParameterType is the internal form of v1alpha1.ParameterType.
type ParameterType string

// The values are documented in v1alpha1.
const (
	ParameterBoolean ParameterType = "Boolean"
	ParameterInteger ParameterType = "Integer"
	ParameterReal    ParameterType = "Real"
	ParameterEnum    ParameterType = "Enum"
	ParameterString  ParameterType = "String"
)

// ParameterChange is the internal form of v1alpha1.ParameterChange.
type ParameterChange string

// The values are documented in v1alpha1.
const (
	ParameterChangeReload  ParameterChange = "Reload"
	ParameterChangeRestart ParameterChange = "Restart"
	ParameterChangeRefused ParameterChange = "Refused"
)
