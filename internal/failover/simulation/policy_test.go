package simulation

import (
	"slices"
	"testing"
)

// drawPolicy leaves a allowed, as the Cluster may shrink to that member.
func (w *world) drawPolicy() {
	w.preferred, w.barred = nil, nil
	for _, p := range w.pods {
		switch {
		case w.chance(0.3):
			w.preferred = append(w.preferred, p.name)
		case p.index > 0 && w.chance(0.6):
			w.barred = append(w.barred, p.name)
		}
	}
	w.note("", policySet, w.preferred, w.barred)
}

// betterThan returns the wanted pods that a primary should hand over to.
func (w *world) betterThan(primary *pod) (better []*pod) {
	mustGo := primary.index >= w.replicas || slices.Contains(w.barred, primary.name)
	for _, p := range w.pods[:w.replicas] {
		isPreferable := slices.Contains(w.preferred, p.name) && !slices.Contains(w.preferred, primary.name)
		if isPreferable || mustGo && !slices.Contains(w.barred, p.name) {
			better = append(better, p)
		}
	}
	return better
}

func TestABarredMemberPassesOnWhatOnlyItHolds(t *testing.T) {
	play(t, 3, func(s script) {
		s.barred = []string{"b"}
		s.c.starve()
		s.await("a write is on a and b alone", 5*second, s.c.lacksAWrite)
		s.a.crash(never)
		s.runFor(second)
		s.c.engineStalledUntil = 0
		s.await("b is chosen", 20*second, s.b.leads)
		s.await("c takes over", 20*second, s.c.serves)
		s.must("c has every write", !s.c.lacksAWrite())
		s.heal()
	})
}

func TestTheOnlyAllowedMemberGetsThePrimaryBack(t *testing.T) {
	play(t, 3, func(s script) {
		s.barred = []string{"b", "c"}
		s.a.agent.terminate()
		s.runFor(20 * second)
		s.heal()
		s.must("a leads", s.a.serves())
	})
}
