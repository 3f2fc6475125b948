package exec

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/engine/process"
	"github.com/ballast-db/ballast/internal/engine/rundir"
	"github.com/ballast-db/ballast/internal/engine/words"
	"github.com/ballast-db/ballast/internal/script"
	"github.com/ballast-db/ballast/internal/wire"
)

// Applied implements engine.Dumper. It is for the step Backup to wait until a replica is up to date.
func (*driver) Applied(context.Context, engine.Setup) (wire.Position, error) { return 0, nil }

// Dump implements engine.Dumper.
func (d *driver) Dump(ctx context.Context, setup engine.Setup, _ int64, to io.Writer) (wire.Position, error) {
	commands, laid := d.script.Of(script.Backup), d.laid.Load()
	if len(commands) == 0 || laid == nil {
		return 0, errors.New("the member was started with no step Backup; restart it")
	}
	view, last := *laid, len(commands)-1
	view.AdminPassword, view.ReplicationPassword = setup.Credentials.AdminPassword, setup.Credentials.ReplicationPassword
	for _, command := range commands[:last] {
		if _, err := execute(ctx, command, view, words.Command{}); err != nil {
			return 0, err
		}
	}
	written, err := stream(ctx, commands[last], view, to)
	if err == nil && written == 0 {
		err = errors.New("the definition's Backup wrote nothing")
	}
	return 0, err
}

// stream copies what a command prints, or else what it writes to its output, where it finds a link to a pipe.
func stream(ctx context.Context, command script.Command, view script.View, to io.Writer) (written int64, err error) {
	invocation, err := command.Invoke(view)
	if err != nil || len(invocation.Args) == 0 {
		return 0, errors.Join(errors.New("the definition's Backup names no program"), err)
	}
	if invocation.Output == "" {
		err = process.Read(ctx, commandOf(invocation), func(dump io.Reader) (err error) { written, err = io.Copy(to, dump); return err })
		return written, err
	}
	reader, writer, err := process.Pipe()
	if err != nil {
		return 0, err
	}
	defer reader.Close()
	defer os.Remove(invocation.Output)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	ran := make(chan error, 1)
	go func() {
		defer writer.Close()
		err := errors.Join(rundir.Remove(invocation.Output), os.Symlink(fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), writer.Fd()), invocation.Output))
		if err == nil {
			_, err = execute(ctx, command, view, words.Command{})
		}
		ran <- err
	}()
	if written, err = io.Copy(to, reader); err != nil {
		cancel(err)
	}
	return written, cmp.Or(err, <-ran)
}

// Restore implements engine.Dumper.
func (d *driver) Restore(ctx context.Context, setup engine.Setup, from engine.Recovery) error {
	view, err := d.lay(setup)
	if err := errors.Join(err, os.Mkdir(setup.Dir, 0o700)); err != nil {
		return err
	}
	view.Token, view.BackupFile = rand.Text(), setup.Dir+".backup"
	defer os.Remove(view.BackupFile)
	if err := from.Load(func(dump io.Reader) error { return rundir.Fill(view.BackupFile, dump) }); err != nil {
		return err
	}
	for _, command := range d.script.Of(script.Restore) {
		if _, err := execute(ctx, command, view, words.Command{}); err != nil {
			return err
		}
	}
	return nil
}
