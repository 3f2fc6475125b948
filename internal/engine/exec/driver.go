// Package exec is the driver that knows no engine. It runs the commands of a definition, with no shell.
package exec

import (
	"context"
	"errors"
	"os"
	"sync/atomic"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/engine/rundir"
	"github.com/ballast-db/ballast/internal/engine/settings"
	"github.com/ballast-db/ballast/internal/engine/words"
	"github.com/ballast-db/ballast/internal/script"
	"github.com/ballast-db/ballast/internal/wire"
)

// driver is what the kinds of driver share.
type driver struct {
	Client
	options engine.Options
	files   rundir.Dir
	// laid is what lay last returned, for a backup and for Measure.
	laid atomic.Pointer[script.View]
}

// New implements agent.DriverFactory.
func New(_ context.Context, options engine.Options) (engine.Driver, error) {
	commands, err := script.Parse(options.Config[wire.ScriptFile])
	if err != nil {
		return nil, err
	}
	files, err := rundir.New(options, wire.ExecDriver)
	d := &driver{Client: Client{script: commands}, options: options, files: files}
	switch commands.Elector {
	case script.None:
		return leaderless{d}, err
	case script.Engine:
		return electing{d}, err
	default:
		return replicating{d}, err
	}
}

// Check implements engine.Driver. Only the engine knows its data, and says so as it starts.
func (*driver) Check(context.Context, string) error { return nil }

// Administer implements engine.Driver.
func (*driver) Administer(context.Context, engine.Credentials) (engine.Session, error) {
	return nil, errors.New("the exec driver could not end a short-lived login, so it makes none")
}

func (d *driver) configDir() rundir.Dir { return rundir.Dir(d.files.Path("config")) }

// lay writes the files that commands read, and returns what they see.
func (d *driver) lay(setup engine.Setup) (script.View, error) {
	values, err := settings.Read(setup.Config)
	if err != nil {
		return script.View{}, err
	}
	errs := []error{d.files.WriteCertificates(setup.Credentials), os.MkdirAll(string(d.configDir()), 0o700)}
	for name, content := range setup.Config {
		errs = append(errs, d.configDir().Write(name, content))
	}
	o := d.options
	values = values.For(o.Name)
	view := script.View{
		Name: o.Name, Host: o.Host(o.Name), Local: o.Local(), Port: o.Port, PrimaryTimeoutMillis: o.PrimaryTimeout.Milliseconds(),
		DataDir: setup.Dir, RunDir: string(d.files), ConfigDir: string(d.configDir()),
		CertFile: d.files.Path(rundir.CertFile), KeyFile: d.files.Path(rundir.KeyFile), CAFile: d.files.Path(rundir.CAFile),
		PeerCertFile: d.files.Path(rundir.PeerCertFile), PeerKeyFile: d.files.Path(rundir.PeerKeyFile),
		Passwords: script.Passwords{AdminPassword: setup.Credentials.AdminPassword, ReplicationPassword: setup.Credentials.ReplicationPassword},
	}
	for _, name := range values.Names() {
		view.Settings = append(view.Settings, script.Variable{Name: name, Value: values[name]})
	}
	d.laid.Store(new(view))
	return view, errors.Join(errs...)
}

// initialize makes a data directory, for a founder or for any other new member.
func (d *driver) initialize(ctx context.Context, setup engine.Setup) error {
	view, err := d.lay(setup)
	if err := errors.Join(err, os.Mkdir(setup.Dir, 0o700)); err != nil {
		return err
	}
	for _, command := range d.script.Of(script.Initialize) {
		if _, err := execute(ctx, command, view, words.Command{}); err != nil {
			return err
		}
	}
	return nil
}
