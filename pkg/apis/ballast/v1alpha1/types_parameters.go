package v1alpha1

// ParameterSchema describes an engine's settings, and how the engine spells their values.
type ParameterSchema struct {
	// caseInsensitiveNames says that the engine ignores case in the names of settings.
	// +optional
	CaseInsensitiveNames bool `json:"caseInsensitiveNames,omitempty"`
	// extensionPattern is a regular expression. A name that is not listed here but matches it in
	// full is taken for an extension's setting, and accepted with any value.
	// +optional
	ExtensionPattern string `json:"extensionPattern,omitempty"`
	// numberSyntax says how the engine reads numbers. Defaults to Decimal.
	// +optional
	NumberSyntax NumberSyntax `json:"numberSyntax,omitempty"`
	// trueSpellings are the words, in any case, that turn a Boolean setting on. Messages show the first.
	// +optional
	// +listType=atomic
	TrueSpellings []string `json:"trueSpellings,omitempty"`
	// falseSpellings are the words, in any case, that turn a Boolean setting off. Messages show the first.
	// +optional
	// +listType=atomic
	FalseSpellings []string `json:"falseSpellings,omitempty"`
	// units are the suffixes that a number may have.
	// +optional
	// +listType=atomic
	Units []Unit `json:"units,omitempty"`
	// reserved lists the settings that no Cluster may set. It overrides parameters and extensionPattern.
	// +optional
	// +listType=atomic
	Reserved []ReservedParameters `json:"reserved,omitempty"`
	// memoryDefaults are the settings that follow a member's memory, unless the Cluster sets them.
	// +optional
	// +listType=atomic
	MemoryDefaults []MemoryDefault `json:"memoryDefaults,omitempty"`
	// parameters lists the settings. One that differs between versions has an entry for each span of them.
	// +optional
	// +listType=atomic
	Parameters []ParameterDefinition `json:"parameters,omitempty"`
}

// NumberSyntax says how an engine reads numbers.
// +enum
type NumberSyntax string

const (
	// NumberSyntaxDecimal takes decimal digits with the unit right after them, and no fraction for an Integer.
	NumberSyntaxDecimal NumberSyntax = "Decimal"
	// NumberSyntaxC also takes what C's library does: hexadecimal, octal, exponents and spaces. It
	// rounds a fraction to the next smaller unit, and for an Integer to a whole number.
	NumberSyntaxC NumberSyntax = "C"
)

// Unit is a suffix that scales a number.
type Unit struct {
	// name is the suffix, such as "kB". Its case matters.
	// +required
	Name string `json:"name"`
	// measure names what the unit measures, such as "memory". A setting takes all the units of its own unit's measure.
	// +required
	Measure string `json:"measure"`
	// factor is the unit's size, as a multiple of the smallest of its measure.
	// +required
	Factor int64 `json:"factor"`
}

// ReservedParameters are settings that no Cluster may set, all for one reason.
type ReservedParameters struct {
	// names are the settings' names, in which "*" stands for any text.
	// +required
	// +listType=atomic
	Names []string `json:"names"`
	// reason is shown to whoever tries to set one.
	// +required
	Reason string `json:"reason"`
}

// MemoryDefault gives a setting a share of a member's memory: of its limit, or else of its request.
type MemoryDefault struct {
	// name is that of an Integer setting that counts bytes, or whose unit's smallest kin is a byte.
	// +required
	Name string `json:"name"`
	// percent is the share, from 1 to 100. The value is kept within the setting's range.
	// +required
	Percent int32 `json:"percent"`
}

// ParameterDefinition describes one setting.
type ParameterDefinition struct {
	// name is the engine's name for the setting.
	// +required
	Name string `json:"name"`
	// type is the kind of value that the setting takes.
	// +required
	Type ParameterType `json:"type"`
	// unit is what a number without a suffix counts: one of the schema's units, such as "kB", or a
	// multiple of one, such as "8kB", or a measure, if the engine has no suffix for its factor 1.
	// Without it the setting takes no suffix.
	// +optional
	Unit string `json:"unit,omitempty"`
	// min is the least value of an Integer or a Real: a decimal number in quotes, counted in unit.
	// +optional
	Min string `json:"min,omitempty"`
	// max is the greatest value of an Integer or a Real: a decimal number in quotes, counted in unit.
	// +optional
	Max string `json:"max,omitempty"`
	// values are the choices of an Enum. Their case does not matter.
	// +optional
	// +listType=atomic
	Values []string `json:"values,omitempty"`
	// aliases maps the other spellings that an Enum takes to the values that they mean.
	// +optional
	Aliases map[string]string `json:"aliases,omitempty"`
	// pattern is a regular expression that a String must match in full.
	// +optional
	Pattern string `json:"pattern,omitempty"`
	// since is the first version that has the setting, such as "17". Defaults to the oldest.
	// +optional
	Since Version `json:"since,omitempty"`
	// before is the first version that no longer has the setting as it is described here.
	// +optional
	Before Version `json:"before,omitempty"`
	// change says what it takes for a running engine to pick up a new value.
	// +required
	Change ParameterChange `json:"change"`
	// reason says why a change is refused. It is required when change is Refused.
	// +optional
	Reason string `json:"reason,omitempty"`
}

// ParameterType is the kind of value that a setting takes.
// +enum
type ParameterType string

const (
	// ParameterBoolean takes one of the schema's trueSpellings or falseSpellings.
	ParameterBoolean ParameterType = "Boolean"
	// ParameterInteger takes a whole number.
	ParameterInteger ParameterType = "Integer"
	// ParameterReal takes any number.
	ParameterReal ParameterType = "Real"
	// ParameterEnum takes one of the setting's values or aliases.
	ParameterEnum ParameterType = "Enum"
	// ParameterString takes one line of text.
	ParameterString ParameterType = "String"
)

// ParameterChange says what it takes for a running engine to pick up a new value.
// +enum
type ParameterChange string

const (
	// ParameterChangeReload means that the engine takes the value when it reads its configuration again.
	ParameterChangeReload ParameterChange = "Reload"
	// ParameterChangeRestart means that the engine takes the value when it starts.
	ParameterChangeRestart ParameterChange = "Restart"
	// ParameterChangeRefused means that the value can be given only when the Cluster is created.
	ParameterChangeRefused ParameterChange = "Refused"
)
