package cluster

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"golang.org/x/time/rate"
	"k8s.io/client-go/tools/cache"
)

func TestOnlyTheClusterThatFlapsIsHeldBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := pacer{limiters: map[cache.ObjectName]*rate.Limiter{}}
		flapping, calm := cache.NewObjectName("team", "flapping"), cache.NewObjectName("team", "calm")
		for range syncBurst {
			assert.True(t, p.allows(flapping))
		}
		assert.False(t, p.allows(flapping))
		assert.True(t, p.allows(calm))
		time.Sleep(syncInterval)
		assert.True(t, p.allows(flapping), "the sync that was put off runs")

		p.forget(flapping)
		assert.Len(t, p.limiters, 1)
	})
}
