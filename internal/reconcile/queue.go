// Package reconcile runs a controller's sync function over a queue of object names.
package reconcile

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
)

const (
	// stuckAfter is how long a sync may make no progress before its worker leaves it to finish alone and takes the
	// next, so that objects whose calls hang do not slow the others. syncTimeout bounds how many of those can pile up.
	stuckAfter   = time.Second
	syncTimeout  = 30 * time.Second
	firstRetry   = 20 * time.Millisecond
	slowestRetry = 15 * time.Second
)

// SyncFunc brings one object in line. When it fails it is called again, ever more slowly.
type SyncFunc func(ctx context.Context, name cache.ObjectName) error

// Queue never syncs one name in two workers at once.
type Queue struct {
	name, kind string
	sync       SyncFunc

	mutex   sync.Mutex
	pending names
	// isLeaders marks a queue that takes names only while isOpen.
	isLeaders bool
	isOpen    atomic.Bool
}

type names = workqueue.TypedRateLimitingInterface[cache.ObjectName]

// NewQueue returns a queue for objects of kind, which is the key of their names in the log.
func NewQueue(name, kind string, sync SyncFunc) *Queue {
	return &Queue{name: name, kind: kind, sync: sync}
}

// NewLeadersQueue returns a queue that takes names only from Open until Run ends. A replica that does not lead
// would otherwise keep every name that there ever was.
func NewLeadersQueue(name, kind string, sync SyncFunc) *Queue {
	return &Queue{name: name, kind: kind, sync: sync, isLeaders: true}
}

// Open comes before the caller adds every name, and runs the queue.
func (q *Queue) Open() { q.isOpen.Store(true) }

// names is new after each Run, as a workqueue cannot start again.
func (q *Queue) names() names {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if q.pending == nil || q.pending.ShuttingDown() {
		q.pending = workqueue.NewTypedRateLimitingQueueWithConfig(
			workqueue.NewTypedItemExponentialFailureRateLimiter[cache.ObjectName](firstRetry, slowestRetry),
			workqueue.TypedRateLimitingQueueConfig[cache.ObjectName]{Name: q.name},
		)
	}
	return q.pending
}

// Add asks for name to be synced.
func (q *Queue) Add(name cache.ObjectName) {
	if !q.isLeaders || q.isOpen.Load() {
		q.names().Add(name)
	}
}

// AddAfter asks for name to be synced once delay has passed.
func (q *Queue) AddAfter(name cache.ObjectName, delay time.Duration) {
	q.names().AddAfter(name, delay)
}

// Run syncs until ctx ends, and returns when every sync has. That many run at once, not counting
// those that are stuck. It forgets what is left, so a caller that runs it again adds every name first.
func (q *Queue) Run(ctx context.Context, workers int) {
	var running sync.WaitGroup
	names := q.names()
	for range workers {
		running.Go(func() {
			for name, closed := names.Get(); !closed && ctx.Err() == nil; name, closed = names.Get() {
				done, stuck := make(chan struct{}), time.NewTimer(stuckAfter)
				running.Go(func() {
					defer close(done)
					q.syncOne(context.WithValue(ctx, stuckKey{}, stuck), names, name)
				})
				select {
				case <-done:
				case <-stuck.C:
				}
			}
		})
	}
	<-ctx.Done()
	q.isOpen.Store(false)
	names.ShutDown()
	running.Wait()
}

type stuckKey struct{}

// NoteProgress keeps a sync of many calls its worker. Were each one replaced for being long, a host that is slow
// because it is busy would get ever more calls at once.
func NoteProgress(ctx context.Context) {
	if stuck, ok := ctx.Value(stuckKey{}).(*time.Timer); ok {
		stuck.Reset(stuckAfter)
	}
}

// Reserve returns a context that ends that long before the sync's does.
func Reserve(ctx context.Context, rest time.Duration) (context.Context, context.CancelFunc) {
	deadline, isSet := ctx.Deadline()
	if !isSet {
		return context.WithCancel(ctx)
	}
	return context.WithDeadline(ctx, deadline.Add(-rest))
}

func (q *Queue) syncOne(ctx context.Context, names names, name cache.ObjectName) {
	defer names.Done(name)
	logger := klog.FromContext(ctx).WithValues("queue", q.name, q.kind, name.String())
	ctx, cancel := context.WithTimeout(klog.NewContext(ctx, logger), syncTimeout)
	defer cancel()
	if err := q.sync(ctx, name); err != nil && !names.ShuttingDown() {
		logger.Info("Will try again", "err", err)
		names.AddRateLimited(name)
		return
	}
	names.Forget(name)
}
