package simulation

import (
	"errors"
	"flag"
	"os"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	seedCount = flag.Uint64("seeds", 3000, "how many seeds to run")
	firstSeed = flag.Uint64("from", 1, "the first seed to run")
	replay    = flag.Uint64("seed", 0, "run this seed alone, and print its trace")
)

// flaw breaks the model members on purpose, to show that the checks notice.
type flaw string

const (
	sound            flaw = ""
	noFence          flaw = "a fenced member goes on acknowledging"
	rankByPosition   flaw = "tips carry no epoch"
	wipedVolumeVotes flaw = "a wiped volume keeps its record"
)

func TestMain(m *testing.M) {
	debug.SetGCPercent(1000) // Little is live, so the default collects all the time.
	os.Exit(m.Run())
}

func simulate(seed uint64, f flaw, tracing bool) *world {
	sizes := []int{3, 5, 3, 2, 3, 4, 5, 1, 3, 5}
	w := newWorld(seed, sizes[seed%uint64(len(sizes))], 1+int(seed%maxServers))
	w.flaw, w.tracing = f, tracing
	if w.chance(0.9) { // The rest meet their faults while they are founded.
		w.runUntil(recoveryLimit, func() bool { return w.healthyPrimary() != nil })
	}
	if seed%3 == 0 {
		w.drawPolicy()
	}
	w.storm(60 * second)
	w.recover()
	w.counts[acknowledged] = len(w.writes)
	return w
}

func (w *world) story() string { return strings.Join(w.trace, "\n") }

func TestSeeds(t *testing.T) {
	if *replay != 0 {
		w := simulate(*replay, sound, true)
		t.Log("\n" + w.story())
		require.NoError(t, w.violation)
		return
	}
	totals := map[event]int{}
	for seed := *firstSeed; seed < *firstSeed+*seedCount; seed++ {
		w := simulate(seed, sound, false)
		require.NoError(t, w.violation, "replay with: go test ./internal/failover/simulation -run TestSeeds -v -seed %d", seed)
		for what, count := range w.counts {
			totals[what] += count
		}
	}
	for _, what := range expectedEvents {
		t.Logf("%9d %s", totals[what], what)
		assert.GreaterOrEqual(t, totals[what], int(*seedCount/100), "too rare to be tested: %s", what)
	}
}

func TestASeedReplays(t *testing.T) {
	for seed := range uint64(20) {
		traced := simulate(seed, sound, true)
		require.Equal(t, traced.story(), simulate(seed, sound, true).story())
		require.Equal(t, traced.counts, simulate(seed, sound, false).counts, "tracing changes nothing")
	}
}

func TestFlawsLoseWrites(t *testing.T) {
	for _, f := range []flaw{noFence, rankByPosition, wipedVolumeVotes} {
		t.Run(string(f), func(t *testing.T) {
			for seed := uint64(1); seed <= 5000; seed++ {
				if violation := simulate(seed, f, false).violation; errors.Is(violation, errLostWrite) {
					t.Logf("seed %d: %v", seed, violation)
					require.NoError(t, simulate(seed, sound, false).violation, "the flaw is the cause")
					return
				}
			}
			t.Fatal("no seed lost a write")
		})
	}
}
