package render

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"text/template"
	"text/template/parse"

	"k8s.io/utils/lru"
)

const (
	// MaxConfigSize is the most that one component's config files may render to, in bytes. It leaves
	// room under the 1 MiB that a ConfigMap holds.
	MaxConfigSize = 512 << 10
	// maxTemplateSteps bounds the loops of a template, which runs inside API requests.
	maxTemplateSteps = 200_000
)

// CheckTemplate returns why text is not a config file's template.
func CheckTemplate(name, text string) error {
	_, err := parseTemplate(name, text)
	return err
}

// parsedTemplates has room for the config files of every definition in use. A template may be run by many at once.
var parsedTemplates = lru.New(256)

func cachedTemplate(name, text string) (*template.Template, error) {
	key := [2]string{name, text}
	if known, found := parsedTemplates.Get(key); found {
		return known.(*template.Template), nil
	}
	parsed, err := parseTemplate(name, text)
	if err == nil {
		parsedTemplates.Add(key, parsed)
	}
	return parsed, err
}

func parseTemplate(name, text string) (*template.Template, error) {
	parsed, err := template.New(name).Option("missingkey=error").Funcs(template.FuncMap{
		"singleQuote": singleQuote,
		"doubleQuote": doubleQuote,
		"json":        jsonString,
		"add":         func(a, b int) int { return a + b },
		"mul":         func(a, b int) int { return a * b },
		"div":         func(a, b int) int { return a / b },
		"mod":         func(a, b int) int { return a % b },
		"number":      strconv.Atoi,
	}).Parse(text)
	if err != nil {
		return nil, err
	}
	if len(parsed.Templates()) > 1 {
		return nil, fmt.Errorf("template: %s: define and block are not supported", name)
	}
	return parsed, meterLoops(parsed.Root)
}

// meterLoops makes every turn of every loop write, if only nothing, so that the output can count
// them: text/template has no other way to stop a template.
func meterLoops(list *parse.ListNode) error {
	if list == nil {
		return nil
	}
	for _, node := range list.Nodes {
		var branch *parse.BranchNode
		switch node := node.(type) {
		case *parse.TemplateNode:
			return fmt.Errorf("template: calling template %q is not supported", node.Name)
		case *parse.IfNode:
			branch = &node.BranchNode
		case *parse.WithNode:
			branch = &node.BranchNode
		case *parse.RangeNode:
			branch = &node.BranchNode
			branch.List.Nodes = append([]parse.Node{&parse.TextNode{NodeType: parse.NodeText}}, branch.List.Nodes...)
		default:
			continue
		}
		for _, body := range []*parse.ListNode{branch.List, branch.ElseList} {
			if err := meterLoops(body); err != nil {
				return err
			}
		}
	}
	return nil
}

// meteredOutput collects all the config files of one component, within the limits.
type meteredOutput struct {
	file        strings.Builder
	size, steps int
}

func (o *meteredOutput) fill(name, text string, view configView) (string, error) {
	o.file.Reset()
	parsed, err := cachedTemplate(name, text)
	if err == nil {
		err = parsed.Execute(o, view)
	}
	return o.file.String(), err
}

func (o *meteredOutput) Write(text []byte) (int, error) {
	o.size += len(text)
	o.steps++
	if o.size > MaxConfigSize {
		return 0, fmt.Errorf("the config files come to more than %d KiB", MaxConfigSize>>10)
	}
	if o.steps > maxTemplateSteps {
		return 0, fmt.Errorf("the templates take more than %d steps", maxTemplateSteps)
	}
	return o.file.Write(text)
}

var singleQuoteEscapes = strings.NewReplacer(`\`, `\\`, `'`, `\'`, "\n", `\n`, "\r", `\r`)

// singleQuote encodes text for config formats that take single quotes and backslash escapes.
func singleQuote(text string) string { return "'" + singleQuoteEscapes.Replace(text) + "'" }

// doubleQuote encodes a name for config formats that take double quotes, and a doubled one for itself.
// None has an escape for a line break, which validation keeps out of names.
func doubleQuote(text string) string { return `"` + strings.ReplaceAll(text, `"`, `""`) + `"` }

// jsonString encodes text for JSON, and so for YAML too.
func jsonString(text string) (string, error) {
	encoded, err := json.Marshal(text)
	return string(encoded), err
}
