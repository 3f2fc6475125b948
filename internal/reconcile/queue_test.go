package reconcile

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"k8s.io/client-go/tools/cache"
)

func TestAStuckSyncHoldsUpNoOtherAndIsTriedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var stuck, healthy atomic.Int32
		queue := NewQueue("", "", func(ctx context.Context, name cache.ObjectName) error {
			if name.Name == "healthy" {
				healthy.Add(1)
				return nil
			}
			stuck.Add(1)
			<-ctx.Done()
			return errors.New("hung")
		})
		go queue.Run(t.Context(), 1)
		queue.Add(cache.ObjectName{Name: "stuck"})
		queue.Add(cache.ObjectName{Name: "healthy"})

		time.Sleep(2 * stuckAfter) // The clock is the test's own.
		assert.EqualValues(t, 1, healthy.Load())
		queue.Add(cache.ObjectName{Name: "stuck"})
		time.Sleep(2 * stuckAfter)
		assert.EqualValues(t, 1, stuck.Load(), "one name is never synced twice at once")
		time.Sleep(syncTimeout)
		assert.EqualValues(t, 2, stuck.Load())
	})
}

func TestALongSyncThatGetsOnKeepsItsWorker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const calls = 10
		var begun atomic.Int32
		queue := NewQueue("", "", func(ctx context.Context, _ cache.ObjectName) error {
			begun.Add(1)
			for range calls {
				time.Sleep(stuckAfter / 2)
				NoteProgress(ctx)
			}
			return nil
		})
		go queue.Run(t.Context(), 1)
		queue.Add(cache.ObjectName{Name: "a"})
		queue.Add(cache.ObjectName{Name: "b"})

		time.Sleep(calls*stuckAfter/2 - time.Millisecond)
		assert.EqualValues(t, 1, begun.Load())
		time.Sleep(calls * stuckAfter)
		assert.EqualValues(t, 2, begun.Load())
	})
}

func TestALeadersQueueKeepsNoNameWhileAnotherLeads(t *testing.T) {
	queue := NewLeadersQueue("", "", func(context.Context, cache.ObjectName) error { return nil })
	queue.Add(cache.ObjectName{Name: "before"})
	queue.Open()
	queue.Add(cache.ObjectName{Name: "while"})
	assert.Equal(t, 1, queue.names().Len())

	ended, end := context.WithCancel(t.Context())
	end()
	queue.Run(ended, 1)
	queue.Add(cache.ObjectName{Name: "after"})
	assert.Zero(t, queue.names().Len())
	queue.names().ShutDown()
}
