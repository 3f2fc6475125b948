package agent

import (
	"context"
	"sync"
	"time"
)

const (
	busyInterval = 20 * time.Millisecond
	idleInterval = 500 * time.Millisecond
	// patience is how long the ordinary waits of a start-up last before they count as a problem.
	patience = 3 * time.Second
)

// pace says how long to wait before looking again. One change tends to bring on the next, so it is
// brief just after one, and reaches idleInterval when nothing has changed for ten seconds.
func pace(lastChange time.Time) time.Duration {
	return min(max(time.Since(lastChange)/20, busyInterval), idleInterval)
}

// sleep waits for the duration at most, and reports whether wake cut it short.
func sleep(ctx context.Context, duration time.Duration, wake <-chan struct{}) bool {
	select {
	case <-wake:
		return true
	case <-ctx.Done():
	case <-time.After(duration):
	}
	return false
}

// grievance holds back a complaint until its cause has lasted.
type grievance struct {
	since time.Time
	// extra adds to patience.
	extra time.Duration
}

// failoverGrievance keeps quiet for as long as a failover takes.
func (a *agent) failoverGrievance() grievance {
	return grievance{extra: a.config.Timing.PrimaryTimeout}
}

// voice returns the complaint, once there has been one at every call for patience.
func (g *grievance) voice(complaint string) string {
	switch {
	case complaint == "":
		g.since = time.Time{}
	case g.since.IsZero():
		g.since = time.Now()
	case time.Since(g.since) >= patience+g.extra:
		return complaint
	}
	return ""
}

// every calls do at once and then at each interval, until stop has returned.
func every(interval time.Duration, do func()) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		for ; ctx.Err() == nil; sleep(ctx, interval, nil) {
			do()
		}
	})
	return func() { cancel(); running.Wait() }
}
