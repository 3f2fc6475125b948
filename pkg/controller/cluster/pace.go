package cluster

import (
	"sync"
	"time"

	"golang.org/x/time/rate"
	"k8s.io/client-go/tools/cache"
)

// A Cluster that flaps is synced this often at most. The burst is more than a creation takes.
const (
	syncInterval = 200 * time.Millisecond
	syncBurst    = 200
)

// pacer keeps one Cluster from using up the workers, and the rate of requests, that all share.
type pacer struct {
	mutex    sync.Mutex
	limiters map[cache.ObjectName]*rate.Limiter
}

func (p *pacer) allows(name cache.ObjectName) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.limiters[name] == nil {
		p.limiters[name] = rate.NewLimiter(rate.Every(syncInterval), syncBurst)
	}
	return p.limiters[name].Allow()
}

func (p *pacer) forget(name cache.ObjectName) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	delete(p.limiters, name)
}
