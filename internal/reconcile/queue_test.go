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
