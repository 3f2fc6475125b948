// Package process runs the agent's children. The agent is PID 1, so one goroutine waits for every
// process, orphans included; a program that uses this package must not wait through os/exec.
package process

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/ballast-db/ballast/internal/wire"
)

const (
	// drainLimit is how long an orphan that keeps the output open can delay the news of an exit.
	drainLimit = 200 * time.Millisecond
	// maxLine is how much of a line Command.OnLine sees.
	maxLine = 4096
)

// Command describes a program to run. Its output goes to the agent's log.
type Command struct {
	Path      string
	Args, Env []string
	// OnLine sees each line of output too.
	OnLine func(string)
	// Quiet leaves the output to OnLine alone.
	Quiet bool
	// Stdin is what it reads.
	Stdin string

	// stdin, if set, takes its place, and stdout keeps the standard output apart.
	stdin, stdout *os.File
}

// Process is a running Command.
type Process struct {
	name   string
	handle *os.Process
	exited chan struct{}
	status syscall.WaitStatus
}

// Start runs the command in a process group of its own.
func Start(command Command) (*Process, error) {
	path, err := exec.LookPath(command.Path)
	if err != nil {
		return nil, err
	}
	stdin, err := inMemory(command.Stdin)
	if err != nil {
		return nil, err
	}
	defer stdin.Close()
	output, input, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer input.Close()
	handle, status, err := children().start(path, command.Args, &os.ProcAttr{
		Dir:   "/",
		Env:   command.Env,
		Files: []*os.File{cmp.Or(command.stdin, stdin), cmp.Or(command.stdout, input), input},
		// An engine must not outlive the agent that answers for it.
		Sys: &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGQUIT},
	})
	if err != nil {
		output.Close()
		return nil, err
	}
	p := &Process{name: filepath.Base(command.Path), handle: handle, exited: make(chan struct{})}
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		relay(output, command)
	}()
	go func() {
		defer close(p.exited)
		p.status = <-status
		select {
		case <-drained:
		case <-time.After(drainLimit):
		}
	}()
	return p, nil
}

// Run waits for the command. If ctx ends first, it kills the command and its children.
func Run(ctx context.Context, command Command) error {
	p, err := Start(command)
	if err != nil {
		return err
	}
	select {
	case <-p.exited:
	case <-ctx.Done():
	}
	if ctx.Err() != nil || p.Err() != nil {
		_ = syscall.Kill(-p.handle.Pid, syscall.SIGKILL) // The group may be empty by now.
	}
	<-p.exited
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return p.Err()
}

// Signal does nothing to a process that has exited.
func (p *Process) Signal(signal syscall.Signal) { _ = p.handle.Signal(signal) }

// PID is the process's id.
func (p *Process) PID() int { return p.handle.Pid }

// Exited is closed once the process has gone and its output has been read.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Killed waits for the process, and reports whether a signal ended it.
func (p *Process) Killed() bool {
	<-p.exited
	return p.status.Signaled()
}

// Err waits for the process, and returns nil if it succeeded.
func (p *Process) Err() error {
	switch {
	case p.Killed():
		return fmt.Errorf("%s was ended by signal %d (%s)", p.name, p.status.Signal(), p.status.Signal())
	case p.status.ExitStatus() != 0:
		return fmt.Errorf("%s exited with status %d", p.name, p.status.ExitStatus())
	}
	return nil
}

func relay(output io.ReadCloser, command Command) {
	defer output.Close()
	reader := bufio.NewReaderSize(output, maxLine)
	for continued := false; ; {
		line, err := reader.ReadSlice('\n')
		if text := strings.TrimRight(string(line), "\r\n"); !command.Quiet && text != "" {
			slog.Info(text, wire.LogProgramKey, filepath.Base(command.Path))
		}
		if len(line) > 0 && !continued {
			command.OnLine(string(line))
		}
		if continued = len(line) == maxLine && err != nil; err != nil && !continued {
			return
		}
	}
}
