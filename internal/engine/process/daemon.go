package process

import (
	"context"
	"fmt"
	"sync"
	"syscall"
	"time"

	"github.com/ballast-db/ballast/internal/engine"
)

const (
	// causeAge is how long before an engine's exit a complaint can be, and still be taken as its cause.
	causeAge = 10 * time.Second
	// stopLimit is how long a clean stop may take before recovery is left to finish it.
	stopLimit = 2 * time.Minute
)

// Daemon is an engine that is one process and its children. It has the part of engine.Run that any such shares.
type Daemon struct {
	*Process

	mu          sync.Mutex
	complaint   string
	complaintAt time.Time
}

// StartDaemon runs an engine. complaintIn returns what a line of its output says is wrong, if anything.
func StartDaemon(command Command, complaintIn func(line string) string) (*Daemon, error) {
	d := &Daemon{}
	command.OnLine = func(line string) { d.note(complaintIn(line)) }
	var err error
	d.Process, err = Start(command)
	return d, err
}

// note keeps the first of a burst, as the rest follow from it.
func (d *Daemon) note(complaint string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if complaint != "" && time.Since(d.complaintAt) > causeAge {
		d.complaint, d.complaintAt = complaint, time.Now()
	}
}

// Cause waits for the engine, and says why it has gone.
func (d *Daemon) Cause() error {
	err := d.Err()
	if err == nil {
		err = fmt.Errorf("%s has shut down", d.name)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if time.Since(d.complaintAt) <= causeAge && !d.Killed() {
		return fmt.Errorf("%w: %s", err, d.complaint)
	}
	return err
}

// Stop sends SIGTERM, and waits.
func (d *Daemon) Stop(ctx context.Context) {
	defer d.Kill()
	d.Signal(syscall.SIGTERM)
	for began := time.Now(); time.Since(began) < stopLimit && !Frozen(d.PID()); {
		select {
		case <-d.exited:
			return
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
		}
	}
}

// Kill ends the engine's children too.
func (d *Daemon) Kill() {
	_ = syscall.Kill(-d.PID(), syscall.SIGKILL) // The group may be empty by now.
	<-d.exited
}

// Ask runs a question to the engine. It answers engine.ErrUnresponsive for one that is frozen, or that
// lets ctx run out while it wants no CPU.
func (d *Daemon) Ask(ctx context.Context, question func() error) error {
	if Frozen(d.PID()) {
		return engine.ErrUnresponsive
	}
	err := question()
	if deadline, ok := ctx.Deadline(); err != nil && ok && !time.Now().Before(deadline) && !Runnable(d.PID()) {
		return engine.ErrUnresponsive
	}
	return err
}

// Await returns once an engine that is on its way out has gone. Unless it went cleanly, it says why.
func (d *Daemon) Await(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-d.exited:
	}
	if d.Err() != nil {
		return d.Cause()
	}
	return nil
}

// Poll is engine.Poll for as long as the engine runs.
func (d *Daemon) Poll(ctx context.Context, done func() (bool, error)) error {
	return engine.Poll(ctx, func() (bool, error) {
		select {
		case <-d.exited:
			return false, d.Cause()
		default:
			return done()
		}
	})
}
