package simulation

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/ballast-db/ballast/internal/wire"
)

const (
	tick   = 100 * time.Millisecond
	second = time.Second
	never  = 1000 * time.Hour

	maxPods    = 5
	maxServers = 3
)

// world is one Cluster, its servers and the network between them.
type world struct {
	random *rand.Rand
	now    time.Duration
	// due has what happens at each tick to come, in a ring that is longer than any delay.
	due [256][]func()

	pods    []*pod
	servers []*server
	network
	hazards
	ledger
	flaw flaw

	dataID wire.DataID
	// replicas and routed are what Kubernetes stores.
	replicas int
	routed   int64
	// preferred and barred are the primary policy.
	preferred, barred []string

	serial  int
	counts  map[event]int
	tracing bool
	trace   []string
}

// newWorld founds a database on the first pod.
func newWorld(seed uint64, replicas, servers int) *world {
	w := &world{random: rand.New(rand.NewPCG(seed, 0)), replicas: replicas, counts: map[event]int{}, ledger: newLedger()}
	for i := range maxPods {
		p := &pod{host: host{world: w, index: i, name: string(rune('a' + i)), rate: 1}, scheduled: i < replicas}
		p.mountNewVolume()
		w.pods = append(w.pods, p)
	}
	for i := range servers {
		w.servers = append(w.servers, newServer(w, i))
	}
	founder := w.pods[0]
	w.dataID = wire.DataID(founder.record.ID)
	founder.boot()
	founder.agent.acceptFound(wire.Found{ID: founder.record.ID})
	return w
}

func (w *world) step() {
	for _, p := range w.pods {
		p.step()
	}
	for _, s := range w.servers {
		s.step()
	}
	slot := w.slot(0)
	for i := 0; i < len(*slot); i++ { // It grows, as some answers take no time.
		(*slot)[i]()
	}
	clear(*slot)
	*slot = (*slot)[:0]
	w.checkExposure()
	w.now += tick
}

// runUntil reports whether the condition came true in time. A violation ends the run.
func (w *world) runUntil(limit time.Duration, condition func() bool) bool {
	for end := w.now + limit; w.now < end && w.violation == nil; w.step() {
		if condition() {
			return true
		}
	}
	return false
}

func (w *world) runFor(duration time.Duration) { w.runUntil(duration, func() bool { return false }) }

func (w *world) slot(delay time.Duration) *[]func() {
	return &w.due[int((w.now+delay)/tick)%len(w.due)]
}

func (w *world) after(delay time.Duration, do func()) {
	slot := w.slot(delay)
	*slot = append(*slot, do)
}

func (w *world) podCalled(name string) *pod { return w.pods[name[0]-'a'] }

func (w *world) unique() int {
	w.serial++
	return w.serial
}

func (w *world) chance(probability float64) bool {
	return probability > 0 && w.random.Float64() < probability
}

func (w *world) upTo(limit time.Duration) time.Duration {
	return time.Duration(w.random.Int64N(int64(limit/tick)+1)) * tick
}

func pick[T any](w *world, choices ...T) T { return choices[w.random.IntN(len(choices))] }

// note counts an event, and traces it.
func (w *world) note(who string, what event, details ...any) {
	w.counts[what]++
	if w.tracing {
		w.trace = append(w.trace, fmt.Sprintf("%6.1fs %-3s %s%s", w.now.Seconds(), who, what, describe(details)))
	}
}
