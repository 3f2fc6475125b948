package agent

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/failover"
	"github.com/ballast-db/ballast/internal/wire"
)

const (
	firstBackOff = 100 * time.Millisecond
	// lastBackOff is also how long an attempt must last for the back-off to start over.
	lastBackOff = 10 * time.Second
)

var errTermOver = errors.New("the member has another primary")

// sameTerm reports whether two records give a member the same part to play.
func sameTerm(a, b wire.Record) bool {
	return a.DataID == b.DataID && a.Epoch == b.Epoch && a.Primary == b.Primary
}

// supervise plays one part after another until ctx ends. A read-only engine runs on from one to the next.
func (a *agent) supervise(ctx context.Context) {
	defer a.stopEngine(context.WithoutCancel(ctx))
	defer a.seal(context.WithoutCancel(ctx))
	a.persist(ctx, func(ctx context.Context) error {
		if err := a.open(ctx); err != nil {
			return err
		}
		if _, err := a.secrets.current.await(ctx, (*identity).complete); err != nil {
			return err
		}
		if driver, isLeaderless := a.driver.(engine.Leaderless); isLeaderless {
			return a.runNode(ctx, driver)
		}
		report, err := a.member.report.await(ctx, func(r wire.Report) bool { return r.Record.Epoch > 0 })
		if err == nil {
			a.play(ctx, report)
		}
		return err
	})
}

// play returns once the record gives the member another part than it has in the report.
func (a *agent) play(ctx context.Context, report wire.Report) {
	record := report.Record
	term, cancel := a.member.report.while(ctx, errTermOver, func(r wire.Report) bool { return sameTerm(r.Record, record) })
	defer cancel()
	switch driver, elects := a.driver.(engine.Electing); {
	case elects:
		a.sit(term, driver, record)
	case report.Leads():
		a.lead(term, record)
	case failover.Fenced(record):
		a.persist(term, (&elector{agent: a, term: record}).attempt)
	default:
		a.follow(term, record)
	}
	if ctx.Err() == nil {
		a.endWrites()
	}
}

// persist repeats an attempt until ctx ends, and reports why each one failed.
func (a *agent) persist(ctx context.Context, attempt func(context.Context) error) {
	for backOff := firstBackOff; ctx.Err() == nil; {
		began := time.Now()
		err := attempt(ctx)
		a.member.setProblem(peerProblem, "")
		if ctx.Err() != nil {
			return
		}
		if errors.Is(err, engine.ErrUnresponsive) {
			a.killEngine()
		}
		if a.run == nil {
			a.member.setState(wire.StateWaiting)
		}
		if !isFailure(err) {
			continue
		}
		if time.Since(began) > lastBackOff {
			backOff = firstBackOff
		}
		slog.Error("Will try again", "after", backOff, "cause", err)
		a.member.setProblem(engineProblem, a.secrets.redact(err.Error()))
		sleep(ctx, backOff, nil)
		backOff = min(2*backOff, lastBackOff)
	}
}

func isFailure(err error) bool {
	return err != nil && !errors.Is(err, errTermOver) && !errors.Is(err, engine.ErrRestart)
}
