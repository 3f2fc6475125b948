// Package script is the commands with which a definition has the exec driver run an engine: what they
// see, what they must be, and what they come to. docs/exec.md describes them to definitions' authors.
package script

import (
	"encoding/json"
	"fmt"
	"slices"
)

// Script mirrors v1alpha1.ExecDefinition, which the agent does not link.
type Script struct {
	Elector  Elector   `json:"elector"`
	Commands []Command `json:"commands"`
}

// Elector is who chooses the primary.
type Elector string

// The electors.
const (
	Ballast Elector = "Ballast"
	Engine  Elector = "Engine"
	None    Elector = "None"
)

// Command is a program to run, or a page to fetch. Args, Env's values, Stdin, Output and Result are templates.
type Command struct {
	Step               Step       `json:"step"`
	Args               []string   `json:"command"`
	Env                []Variable `json:"env"`
	Stdin              string     `json:"stdin"`
	Output             string     `json:"output"`
	HTTPGet            *HTTPGet   `json:"httpGet"`
	Result             string     `json:"result"`
	AlreadyDonePattern string     `json:"alreadyDonePattern"`
	RefusalPattern     string     `json:"refusalPattern"`
}

// Variable is one of a program's environment.
type Variable struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// HTTPGet is a page of the member's own engine.
type HTTPGet struct {
	Port      int    `json:"port"`
	Path      string `json:"path"`
	Plaintext bool   `json:"plaintext"`
}

// Step is a thing that the agent has an engine do.
type Step string

// The steps.
const (
	Initialize     Step = "Initialize"
	Start          Step = "Start"
	Observe        Step = "Observe"
	Measure        Step = "Measure"
	UseCredentials Step = "UseCredentials"
	Reload         Step = "Reload"

	Follow  Step = "Follow"
	Detach  Step = "Detach"
	Hold    Step = "Hold"
	Promote Step = "Promote"
	Release Step = "Release"

	Admit     Step = "Admit"
	MakeVoter Step = "MakeVoter"
	Expel     Step = "Expel"
	HandOver  Step = "HandOver"

	Backup  Step = "Backup"
	Restore Step = "Restore"

	Login     Step = "Login"
	Statement Step = "Statement"
)

// Required returns the steps without which no engine with that elector can be run.
func (e Elector) Required() []Step {
	switch e {
	case None:
		return []Step{Start, Observe}
	case Engine:
		return []Step{Start, Observe, Admit, MakeVoter, Expel, HandOver}
	default:
		return []Step{Start, Observe, Follow, Detach, Hold, Promote, Release}
	}
}

// Steps returns all that such an engine may have.
func (e Elector) Steps() []Step {
	steps := append(e.Required(), Initialize, UseCredentials, Reload, Measure, Login, Statement)
	if e != None {
		steps = append(steps, Backup, Restore)
	}
	return steps
}

// Parse reads a Script from JSON.
func Parse(text string) (script Script, err error) {
	if err := json.Unmarshal([]byte(text), &script); err != nil {
		return script, fmt.Errorf("reading the definition's commands: %w", err)
	}
	return script, nil
}

// Of returns a step's commands, in order.
func (s Script) Of(step Step) []Command {
	return slices.DeleteFunc(slices.Clone(s.Commands), func(c Command) bool { return c.Step != step })
}
