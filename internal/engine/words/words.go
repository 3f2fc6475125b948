// Package words is the language of statements for engines that take a command as a list of words. It is
// JSON, so users' text stays one word whatever it holds.
package words

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
)

// Dialect writes every value as a JSON string.
type Dialect struct{}

// Name implements statement.Dialect.
func (d Dialect) Name(text string) string { return d.Literal(text) }

// Literal implements statement.Dialect.
func (Dialect) Literal(text string) string {
	encoded, _ := json.Marshal(text) // Any text can be encoded.
	return string(encoded)
}

// StoredPassword implements engine.Dialect, for an engine that takes no hash.
func (Dialect) StoredPassword(password string) (string, error) { return password, nil }

// Command is one part of a statement: a list of words, or an object that has them and more.
type Command struct {
	Words []string
	// Stdin is for a program to read.
	Stdin string
	// AlreadyDonePattern matches a failure that means that there is nothing to do.
	AlreadyDonePattern *regexp.Regexp
	// Match picks the lines of the answer that a list has, and its first group the part of them.
	Match *regexp.Regexp
}

// word is a string, or a list of strings to be joined.
type word string

func (w *word) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte("[")) {
		return json.Unmarshal(data, (*string)(w))
	}
	var parts []string
	err := json.Unmarshal(data, &parts)
	*w = word(strings.Join(parts, ""))
	return err
}

// UnmarshalJSON takes either form.
func (c *Command) UnmarshalJSON(data []byte) (err error) {
	var object struct {
		Words              []word         `json:"words"`
		Stdin              word           `json:"stdin"`
		AlreadyDonePattern *regexp.Regexp `json:"alreadyDonePattern"`
		Match              *regexp.Regexp `json:"match"`
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if bytes.HasPrefix(data, []byte("[")) {
		err = decoder.Decode(&object.Words)
	} else {
		err = decoder.Decode(&object)
	}
	if err == nil && len(object.Words) == 0 {
		return errors.New("a command has no words")
	}
	*c = Command{Stdin: string(object.Stdin), AlreadyDonePattern: object.AlreadyDonePattern, Match: object.Match}
	for _, w := range object.Words {
		c.Words = append(c.Words, string(w))
	}
	return err
}

// Parse returns the commands of some statements, in order.
func Parse(statements ...string) ([]Command, error) {
	var commands []Command
	for decoder := json.NewDecoder(strings.NewReader(strings.Join(statements, "\n"))); ; {
		var command Command
		if err := decoder.Decode(&command); errors.Is(err, io.EOF) {
			return commands, nil
		} else if err != nil {
			return nil, fmt.Errorf("the definition's statement is no list of commands: %w", err)
		}
		commands = append(commands, command)
	}
}

// Judge returns err, unless the command tolerates it.
func (c Command) Judge(err error) error {
	if err != nil && c.AlreadyDonePattern != nil && c.AlreadyDonePattern.MatchString(err.Error()) {
		return nil
	}
	return err
}

// Pick returns what Match takes from the lines of an answer.
func (c Command) Pick(lines []string) []string {
	if c.Match == nil {
		return lines
	}
	var picked []string
	for _, line := range lines {
		if groups := c.Match.FindStringSubmatch(line); groups != nil {
			picked = append(picked, groups[min(1, len(groups)-1)])
		}
	}
	return picked
}
