package script

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"text/template"
)

// View is what the templates see.
type View struct {
	// Name is the member's pod, Host its name in DNS, and Local the address of its own engine.
	// For Login and Statement, Host is where the engine is.
	Name, Host, Local string
	Port              int
	// DataDir is on the volume. RunDir lasts as long as the pod, and ConfigDir has the config files.
	DataDir, RunDir, ConfigDir                           string
	CertFile, KeyFile, PeerCertFile, PeerKeyFile, CAFile string
	Settings                                             []Variable
	PrimaryTimeoutMillis                                 int64

	// Founding and Seats are for the first Start of an engine that elects, and Seat is who a step is about.
	Founding bool
	Seats    []Seat
	Seat     Seat
	// Token is random, and new for each group that is founded.
	Token string
	// Primary is where Follow finds it. Leads is set on the primary.
	Primary Address
	Leads   bool

	// BackupFile is what Restore makes DataDir from.
	BackupFile string
	// Username and Database are for Login and Statement.
	Username, Database string
	Passwords

	// Output is what the command printed, for its Result.
	Output string
}

// Passwords are kept from arguments, which every process can read.
type Passwords struct{ AdminPassword, ReplicationPassword, Password string }

// Seat is a member of an engine that elects. Handle is the engine's own name for it, as Observe said.
type Seat struct{ Name, Host, Handle string }

// Address is a host and a port.
type Address struct {
	Host string
	Port int
}

// terminator ends each of several arguments that one template makes. No argument can hold it.
const terminator = "\x00"

var functions = template.FuncMap{
	"arg": func(parts ...any) string { return fmt.Sprint(parts...) + terminator },
	"div": func(a, b int64) int64 { return a / b },
	"find": func(pattern, text string) (string, error) {
		compiled, err := regexp.Compile(pattern)
		if err != nil {
			return "", err
		}
		groups := append(compiled.FindStringSubmatch(text), "", "")
		return groups[min(1, compiled.NumSubexp())], nil
	},
	"fromJSON": func(text string) (value any, err error) {
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		err = decoder.Decode(&value)
		return value, err
	},
	"hex": func(number json.Number) (string, error) {
		parsed, err := strconv.ParseUint(number.String(), 10, 64)
		return strconv.FormatUint(parsed, 16), err
	},
	"number": json.Number.Int64,
	"sha256": func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) },
}

// parsed spares Observe, which runs again and again, the parsing of its templates.
var parsed sync.Map

func parseTemplate(text string) (*template.Template, error) {
	return template.New("").Option("missingkey=error").Funcs(functions).Parse(text)
}

func (v View) fill(text string) (string, error) {
	known, found := parsed.Load(text)
	if !found {
		var err error
		if known, err = parseTemplate(text); err != nil {
			return "", err
		}
		parsed.Store(text, known)
	}
	var filled strings.Builder
	err := known.(*template.Template).Execute(&filled, v)
	return filled.String(), err
}

// Invocation is a Command that has been filled in. With no Args there is nothing to run.
type Invocation struct {
	Args, Env     []string
	Stdin, Output string
}

// Invoke fills in a command. A template that comes to nothing makes no argument.
func (c Command) Invoke(view View) (invocation Invocation, err error) {
	var errs []error
	fill := func(view View, text string) string {
		filled, err := view.fill(text)
		errs = append(errs, err)
		return filled
	}
	public := view
	public.Passwords = Passwords{}
	for _, text := range c.Args {
		if args := strings.Split(fill(public, text), terminator); len(args) > 1 {
			invocation.Args = append(invocation.Args, args[:len(args)-1]...)
		} else if args[0] != "" {
			invocation.Args = append(invocation.Args, args[0])
		} else if len(invocation.Args) == 0 {
			return Invocation{}, errors.Join(errs...)
		}
	}
	for _, variable := range c.Env {
		invocation.Env = append(invocation.Env, variable.Name+"="+fill(view, variable.Value))
	}
	invocation.Stdin, invocation.Output = fill(view, c.Stdin), fill(public, c.Output)
	return invocation, errors.Join(errs...)
}

// Interpret returns the lines of facts that a command's output comes to.
func (c Command) Interpret(view View, output string) (string, error) {
	if c.Result == "" {
		return output, nil
	}
	view.Output = output
	return view.fill(c.Result)
}
