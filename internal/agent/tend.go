package agent

import (
	"context"
	"errors"
	"time"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/wire"
)

// stepTimeout is generous, as a busy engine is not a dead one.
const stepTimeout = 10 * time.Second

// errDone is how a step says that it has done its work.
var errDone = errors.New("the step has done its work")

// verdict is an error that another step would not cure.
type verdict struct{ error }

func (v verdict) Unwrap() error { return v.error }

// step looks at a running engine and acts. It reports whether to be called again without delay.
type step func(context.Context) (hurry bool, err error)

// tend calls step again and again. It returns nil for errDone, and otherwise the step's verdict, or
// why ctx or the engine ended. The engine runs on unless it has died or asked for a restart.
func (a *agent) tend(ctx context.Context, step step) error {
	run := a.run
	var trouble grievance
	for lastChange := time.Now(); ; {
		_, reported := a.member.report.watch()
		_, heard := a.member.news.watch()
		hurry, err := a.takeStep(ctx, step)
		switch {
		case errors.Is(err, errDone):
			return nil
		case errors.Is(err, engine.ErrRestart):
			a.stopEngine(ctx)
			return err
		case errors.As(err, new(verdict)):
			return err
		case ctx.Err() == nil:
			a.explain(err, &trouble)
		}
		interval := pace(lastChange)
		if hurry && err == nil {
			interval = busyInterval / 4
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-run.Exited():
			a.killEngine()
			return run.Cause()
		case <-reported:
			lastChange = time.Now()
		case <-heard:
			lastChange = time.Now()
		case <-time.After(interval):
		}
	}
}

func (a *agent) takeStep(ctx context.Context, step step) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	hurry, err := step(ctx)
	if err == nil && !hurry {
		err = a.reconfigure(ctx)
	}
	return hurry, err
}

// explain keeps the cause of the engine's last death on show until this one works.
func (a *agent) explain(err error, trouble *grievance) {
	switch {
	case err == nil:
		a.member.setProblem(engineProblem, trouble.voice(""))
	case errors.Is(err, engine.ErrStarting):
	default:
		if text := trouble.voice(err.Error()); text != "" {
			a.member.setProblem(engineProblem, a.secrets.redact(text))
		}
	}
}

// observe reads the engine's status. One that does not answer is not reported as serving.
func (a *agent) observe(ctx context.Context) (engine.Status, error) {
	status, err := a.instance.Observe(ctx)
	if err == nil {
		a.configuration.observed(status.Pending)
		a.noteErrant(status.Errant)
	} else if !errors.Is(ctx.Err(), context.Canceled) {
		a.member.setState(wire.StateStarting)
	}
	return status, a.hang.judge(err)
}

func (a *agent) noteErrant(writes string) {
	a.member.report.update(func(r *wire.Report) { r.Errant = writes != "" })
	if writes != "" {
		writes = "has errant transactions, which no primary made: " + writes + "; it follows nobody and is never promoted, so save what you need of them, and rebuild it"
	}
	a.member.setProblem(errantProblem, writes)
}
