package exec

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/engine/process"
	"github.com/ballast-db/ballast/internal/engine/settings"
	"github.com/ballast-db/ballast/internal/engine/words"
	"github.com/ballast-db/ballast/internal/pki"
	"github.com/ballast-db/ballast/internal/script"
	"github.com/ballast-db/ballast/internal/wire"
)

// startPatience is how long Observe may fail on an engine that has never answered before that is a problem.
const startPatience = 30 * time.Second

var complaintLine = regexp.MustCompile(`(?i)\b(fatal|panic|error)\b|^flag provided but|^invalid value`)

// run is one run of an engine. It implements engine.Run.
type run struct {
	*process.Daemon
	driver  *driver
	setup   engine.Setup
	view    script.View
	fetcher *http.Client
	began   time.Time
	// answered is set once Observe has worked.
	answered bool
	// used is what UseCredentials last worked with.
	used usedCredentials
	// trusted is the authorities that it was started with. No engine is taken to read them again.
	trusted string
}

// pending leaves a restart for new authorities to the plan, which takes one member at a time.
func (r *run) pending() engine.Pending {
	if r.setup.Credentials.CA == r.trusted {
		return engine.Pending{}
	}
	return engine.Pending{Withheld: []string{"the certificate authority"}, RestartDue: true}
}

type usedCredentials struct {
	engine.Credentials
	leads bool
}

func (d *driver) start(setup engine.Setup, complete func(*script.View)) (*run, error) {
	view, err := d.lay(setup)
	if err != nil {
		return nil, err
	}
	complete(&view)
	var invocation script.Invocation
	for _, command := range d.script.Of(script.Start) {
		invocation, err = command.Invoke(view)
	}
	if err != nil || len(invocation.Args) == 0 {
		return nil, errors.Join(errors.New("the definition's Start names no program"), err)
	}
	r := &run{driver: d, setup: setup, view: view, fetcher: newFetcher(d.files), began: time.Now(), trusted: setup.Credentials.CA}
	r.Daemon, err = process.StartDaemon(commandOf(invocation), func(line string) string {
		if !complaintLine.MatchString(line) {
			return ""
		}
		return steady(line)
	})
	return r, err
}

var timestamp = regexp.MustCompile(`\d{4}-\d\d-\d\d[T ][\d:.]+Z?|\d\d:\d\d:[\d.]+`)

// steady drops what differs between two reports of one cause, and keeps it short.
func steady(line string) string {
	return fmt.Sprintf("%.400s", strings.TrimSpace(timestamp.ReplaceAllString(line, "")))
}

func (r *run) do(ctx context.Context, step script.Step, view script.View) (string, error) {
	return r.driver.do(ctx, r.fetcher, step, view)
}

// do runs a step's commands until one fails, and returns their results.
func (d *driver) do(ctx context.Context, fetcher *http.Client, step script.Step, view script.View) (results string, err error) {
	for _, command := range d.script.Of(step) {
		var output string
		if command.HTTPGet != nil {
			output, err = fetch(ctx, fetcher, view.Local, *command.HTTPGet)
		} else {
			output, err = execute(ctx, command, view, words.Command{})
		}
		if err != nil {
			return "", err
		}
		if output, err = command.Interpret(view, output); err != nil {
			return "", definitionError{fmt.Errorf("the result of the definition's %s: %w", step, err)}
		}
		results += output + "\n"
	}
	return results, nil
}

func (r *run) tell(ctx context.Context, step script.Step) error {
	_, err := r.do(ctx, step, r.view)
	return err
}

func (r *run) observe(ctx context.Context) (script.Facts, error) {
	var results string
	err := r.Ask(ctx, func() (err error) {
		results, err = r.do(ctx, script.Observe, r.view)
		return err
	})
	switch {
	case err == nil:
		r.answered = true
		return script.ParseFacts(results)
	case !r.answered && time.Since(r.began) < startPatience && !errors.As(err, new(definitionError)):
		return script.Facts{}, engine.ErrStarting
	default:
		return script.Facts{}, err
	}
}

// UseCredentials runs the step after each start too, and when the member becomes the primary.
func (r *run) UseCredentials(ctx context.Context, credentials engine.Credentials) error {
	wanted := usedCredentials{credentials, r.view.Leads}
	if wanted == r.used {
		return nil
	}
	if !(pki.KeyPair{Cert: []byte(credentials.PeerCert), Key: []byte(credentials.PeerKey)}).IsFrom([]byte(r.trusted)) && credentials.CA != r.trusted {
		return fmt.Errorf("%w to trust another authority", engine.ErrRestart)
	}
	if err := r.driver.files.WriteCertificates(credentials); err != nil {
		return err
	}
	r.setup.Credentials = credentials
	r.view.AdminPassword, r.view.ReplicationPassword = credentials.AdminPassword, credentials.ReplicationPassword
	if err := r.tell(ctx, script.UseCredentials); err != nil {
		return fmt.Errorf("using the credentials: %w", err)
	}
	r.used = wanted
	return nil
}

// Reload gives the step the settings that have changed. It has no way to say that one is to have its default again.
func (r *run) Reload(ctx context.Context, files wire.ConfigFiles) error {
	if files.Generation() == r.setup.Config.Generation() {
		return nil
	}
	old, _ := settings.Read(r.setup.Config) // The engine was started with them.
	values, err := settings.Read(files)
	if err != nil {
		return err
	}
	changed, dropped := values.For(r.view.Name).Since(old.For(r.view.Name))
	if len(r.driver.script.Of(script.Reload)) == 0 || len(dropped) > 0 {
		return settings.NeedsRestart("this config")
	}
	next := r.setup
	next.Config = files
	view, err := r.driver.lay(next)
	if err != nil {
		return err
	}
	asked := r.view
	asked.Settings = slices.DeleteFunc(slices.Clone(view.Settings), func(setting script.Variable) bool { return !slices.Contains(changed.Names(), setting.Name) })
	if _, err = r.do(ctx, script.Reload, asked); err == nil {
		r.setup, r.view.Settings = next, view.Settings
		return nil
	}
	if _, undoErr := r.driver.lay(r.setup); undoErr != nil || ctx.Err() != nil {
		return errors.Join(err, undoErr)
	}
	return &engine.ConfigError{Cause: err.Error()}
}

func (r *run) Stop(ctx context.Context) {
	r.fetcher.CloseIdleConnections()
	r.Daemon.Stop(ctx)
}
