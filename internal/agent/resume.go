package agent

import (
	"context"
	"errors"
	"time"

	"github.com/ballast-db/ballast/internal/failover"
	"github.com/ballast-db/ballast/internal/wire"
)

// readOnlyDelay is how long a restarted primary waits for its voters before it serves reads. They
// mostly answer at once, and a read-only start would then cost a second one.
const readOnlyDelay = 5 * time.Second

var errLeaseOver = errors.New("more than half of the voters have stopped answering")

// awaitVoters returns once the primary may take writes, with its engine stopped or read-only.
func (l *leader) awaitVoters(ctx context.Context) error {
	for l.began = time.Now(); l.instance == nil && time.Since(l.began) < readOnlyDelay; {
		_, heard := l.member.news.watch()
		if l.mayResume() {
			return nil
		}
		if sleep(ctx, idleInterval, heard); ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	if err := l.startEngine(ctx, l.term, false); err != nil {
		return err
	}
	return l.tend(ctx, l.serveReads)
}

func (l *leader) serveReads(ctx context.Context) (bool, error) {
	if l.mayResume() {
		return false, errDone
	}
	if _, err := l.observe(ctx); err != nil {
		return false, err
	}
	l.member.setState(wire.StateStandby)
	return false, l.instance.UseCredentials(ctx, l.secrets.credentials())
}

func (l *leader) mayResume() bool {
	awaited := failover.AwaitedToResume(l.peers.view())
	complaint := l.peers.describe("takes no writes until more of the voters confirm that it is still the primary", awaited)
	l.member.setProblem(peerProblem, l.stalled.voice(complaint))
	limit := l.config.Timing.Lease()
	if l.peers.anyIsStoring(awaited) {
		limit = max(limit, failover.VolumeLimit) // Another primary would wait for that volume too.
	}
	l.standing.setIsolated(len(awaited) > 0 && time.Since(l.began) >= limit)
	return len(awaited) == 0
}

// lease returns a context that ends once the silent voters are enough to elect another primary.
func (l *leader) lease(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		for ctx.Err() == nil {
			if view := l.peers.view(); sameTerm(view.Record, l.term) && len(failover.AwaitedToResume(view)) > 0 {
				cancel(errLeaseOver)
			}
			sleep(ctx, l.config.Timing.GlanceInterval(), nil)
		}
	}()
	return ctx, func() { cancel(nil) }
}
