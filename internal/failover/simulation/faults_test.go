package simulation

import (
	"slices"
	"time"
)

// hazards are the faults that strike from within.
type hazards struct {
	// fragility is the chance of a crash or an error right after a step that matters.
	fragility float64
	// slowness is the chance that a step takes seconds.
	slowness float64
}

// delay is how long an agent or an engine takes to react.
func (w *world) delay() time.Duration {
	if w.chance(w.slowness) {
		return w.upTo(6 * second)
	}
	return w.upTo(3 * tick)
}

func (w *world) downtime() time.Duration { return w.upTo(pick(w, second, 5*second, 20*second)) }

var faults = []func(*world){
	func(w *world) { w.victim().crash(w.downtime()) },
	func(w *world) { w.victim().wipe(w.downtime()) },
	func(w *world) { w.strike(func(a *agent) { a.killEngine(w.downtime()) }) },
	func(w *world) { w.strike((*agent).terminate) },
	func(w *world) { w.strike((*agent).trimLog) },
	func(w *world) { pick(w, w.servers...).crash(w.downtime()) },
	func(w *world) { pick(w, w.servers...).switchOver(pick(w, w.pods...)) },
	func(w *world) { w.scale(pick(w, 1, 2, 3, 3, 4, 5, 5)) },
	func(w *world) { w.anyHost().cut(w.anyHost(), w.downtime()) },
	(*world).partition,
	(*world).partition,
	(*world).pause,
	(*world).stall,
	(*world).skew,
	(*world).drawPolicy,
}

// storm draws its own mix of faults. A bug that needs three of one kind hides when all kinds strike.
func (w *world) storm(duration time.Duration) {
	mix := slices.DeleteFunc(slices.Clone(faults), func(func(*world)) bool { return w.chance(0.5) })
	rate, hunting := pick(w, 0.01, 0.03, 0.1), pick(w, 0.02, 0.1, 0.4)
	w.loss, w.lateness, w.repetition = pick(w, 0, 0.02, 0.2), pick(w, 0, 0.02, 0.3), pick(w, 0, 0.1)
	w.hazards = hazards{fragility: pick(w, 0, 0.02, 0.1), slowness: pick(w, 0, 0.05, 0.3)}
	for end := w.now + duration; w.now < end && w.violation == nil; w.step() {
		if len(mix) > 0 && w.chance(rate) {
			pick(w, mix...)(w)
		}
		if w.chance(hunting) {
			w.depose()
		}
	}
}

// calm ends every fault. Messages that are on their way still arrive.
func (w *world) calm() {
	w.note("", faultsStopped)
	w.network, w.hazards = network{}, hazards{}
	for _, h := range w.hosts() {
		h.rate, h.pausedUntil = 1, 0
	}
	for _, p := range w.pods {
		p.downUntil, p.engineStalledUntil = 0, 0
	}
}

func (w *world) hosts() (all []*host) {
	for _, p := range w.pods {
		all = append(all, &p.host)
	}
	for _, s := range w.servers {
		all = append(all, &s.host)
	}
	return all
}

func (w *world) anyHost() *host { return pick(w, w.hosts()...) }

// victim is the newest primary half of the time.
func (w *world) victim() *pod {
	if i := slices.IndexFunc(w.pods, func(p *pod) bool { return p.leads() && p.record.Epoch == w.routed }); i >= 0 && w.chance(0.5) {
		return w.pods[i]
	}
	return pick(w, w.pods...)
}

func (w *world) strike(fault func(*agent)) {
	if a := w.victim().agent; a != nil {
		fault(a)
	}
}

func (a *agent) trimLog() {
	a.logStart = a.log.end()
	a.note(a.name, trimmed, "before", a.logStart)
}

func (w *world) scale(replicas int) {
	w.note("", scaled, replicas)
	w.replicas = replicas
}
