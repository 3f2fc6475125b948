package failover

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/internal/wire"
)

const poll = 100 * time.Millisecond

var dawn = time.Unix(0, 0)

// tipsOf gives a, b, c and so on their positions in epoch 1. Zero is a member that never finds its tip.
func tipsOf(positions ...wire.Position) map[string]wire.Tip {
	tips := map[string]wire.Tip{}
	for i, position := range positions {
		if position != 0 {
			tips[string(rune('a'+i))] = wire.Tip{Epoch: 1, Position: position}
		}
	}
	return tips
}

// elect returns who is promoted, and when. It returns nobody after a minute.
func elect(c *Coordinator, scene Scene, tips map[string]wire.Tip) (string, time.Duration) {
	for elapsed := time.Duration(0); elapsed < time.Minute; elapsed += poll {
		decision := c.Next(scene, dawn.Add(elapsed))
		if obey(scene, decision, tips); decision.Promote != nil {
			return decision.Promoting, elapsed
		}
	}
	return "", 0
}

func TestChoiceOfPrimary(t *testing.T) {
	neverServed := func(r *wire.Report) { r.Record.Voters.Version, r.Record.Voters.Committed = 1, false }
	for name, c := range map[string]struct {
		edits              edits
		tips               map[string]wire.Tip
		stopping, unsuited []string
		want               string
		waits              bool
	}{
		"the longest log":               {tips: tipsOf(7, 8, 9), want: "c"},
		"the epoch before the position": {tips: map[string]wire.Tip{"a": {Epoch: 1, Position: 9}, "b": {Epoch: 1, Position: 5}, "c": {Epoch: 2, Position: 6}}, want: "c"},
		"not the one that resigned":     {tips: tipsOf(9, 9, 9), want: "b"},
		"unless it is ahead":            {tips: tipsOf(9, 8, 8), want: "a"},
		"and has ever served":           {edits: edits{"abc": neverServed}, tips: tipsOf(9, 7, 8), want: "c"},
		"the successor":                 {edits: edits{"a": resignedFor("c")}, tips: tipsOf(9, 9, 9), unsuited: []string{"c"}, want: "c"},
		"not a successor that lags":     {edits: edits{"a": resignedFor("c")}, tips: tipsOf(9, 9, 8), want: "b"},
		"not an unsuited one":           {tips: tipsOf(9, 9, 9), unsuited: []string{"b"}, want: "c"},
		"an unsuited one that is ahead": {tips: tipsOf(8, 9, 8), unsuited: []string{"b"}, want: "b"},
		"not one that is stopping":      {tips: tipsOf(9, 7, 8), stopping: []string{"a"}, want: "c"},
		"never an unsafe one instead":   {tips: tipsOf(9, 7, 8), stopping: []string{"a", "c"}, want: "a"},
		"a straggler gets a second":     {tips: tipsOf(8, 9, 0), want: "b", waits: true},
		"one with no engine does not":   {edits: edits{"c": starting}, tips: tipsOf(8, 9, 0), want: "b"},
		"never one that is errant":      {edits: edits{"b": errant}, tips: tipsOf(0, 9, 9), want: "c", waits: true},
		"nor one that lacks its writes": {edits: edits{"b": errant}, tips: tipsOf(0, 9, 8)},
		"nobody without a majority":     {tips: tipsOf(0, 9, 0)},
		"the source of two clones":      {edits: edits{"bc": incomplete}, tips: tipsOf(9), want: "a"},
		"a clone counts as its source":  {edits: edits{"c": incomplete}, tips: tipsOf(9, 8), stopping: []string{"a"}, want: "a"},
		"and not without it":            {edits: edits{"c": incomplete}, tips: tipsOf(0, 8)},
	} {
		scene := sceneOf("abc", "abc", edits{"a": gone}, c.edits)
		scene.Stopping, scene.Unsuited = c.stopping, c.unsuited
		chosen, after := elect(&Coordinator{Name: "x"}, scene, c.tips)
		assert.Equal(t, c.want, chosen, name)
		assert.Equal(t, c.waits, after >= stragglerDelay, name)
	}
}

func TestASlowSuccessorIsAwaited(t *testing.T) {
	for name, c := range map[string]struct {
		slowness time.Duration
		stopping []string
		want     string
	}{
		"longer than another straggler":    {slowness: 3 * stragglerDelay, want: "b"},
		"but not for ever":                 {slowness: 2 * successorDelay, want: "c"},
		"nor while the old primary leaves": {slowness: 3 * stragglerDelay, stopping: []string{"a"}, want: "c"},
	} {
		coordinator, scene := &Coordinator{Name: "x"}, sceneOf("abc", "abc", edits{"a": resignedFor("b")})
		scene.Stopping = c.stopping
		var decision Decision
		for elapsed := time.Duration(0); decision.Promote == nil && elapsed < time.Minute; elapsed += poll {
			if report := scene.Reports["b"]; elapsed >= c.slowness {
				report.Tip = &wire.Tip{Epoch: 1, Position: 9}
				scene.Reports["b"] = report
			}
			decision = coordinator.Next(scene, dawn.Add(elapsed))
			obey(scene, decision, tipsOf(9, 0, 9))
		}
		assert.Equal(t, c.want, decision.Promoting, name)
	}
}

func TestAnElectionIsAnnouncedOnce(t *testing.T) {
	c, scene := &Coordinator{Name: "x", Delay: time.Second}, sceneOf("abc", "bc", edits{"bc": gone})
	_, after := elect(c, scene, tipsOf(0, 8, 9))
	assert.Equal(t, c.Delay+poll, after)
	assert.Equal(t, &Result{Primary: "c", Epoch: 2, Cause: CauseSilent}, c.Next(scene, dawn.Add(after)).Elected)
	assert.Zero(t, c.Next(scene, dawn.Add(after)))
}

func TestAnElectionThatNobodyGrantedLapses(t *testing.T) {
	c := &Coordinator{Name: "x"}
	require.NotEmpty(t, c.Next(sceneOf("abc", "bc", edits{"bc": gone}), dawn).Fencing)
	assert.Zero(t, c.Next(sceneOf("abc", "abc"), dawn.Add(takeoverDelay+poll)))
}

func TestAnElectionEndsWhenALaterEpochIsRouted(t *testing.T) {
	c, scene := &Coordinator{Name: "x"}, sceneOf("abc", "bc", edits{"bc": gone})
	obey(scene, c.Next(scene, dawn), tipsOf(0, 8, 9))
	scene.Routed = 18
	assert.Zero(t, c.Next(scene, dawn))
}

// a was promoted in epoch 2 and then lost from view, so its last report still shows it fenced. c has
// acknowledged its writes since, while being repaired. Only a's log as it is now can speak for c.
func TestATipFromAnEarlierFenceSpeaksForNobody(t *testing.T) {
	scene := sceneOf("abc", "abc", edits{"abc": fencedAt(2)}, edits{
		"a": func(r *wire.Report) { r.Tip = &wire.Tip{Epoch: 1, Position: 5} },
		"c": func(r *wire.Report) { r.Record.Data = wire.DataIncomplete },
	})
	c := &Coordinator{Name: "server"}
	c.begin(scene, Assess(scene), CauseSilent, dawn)
	for elapsed := time.Duration(0); elapsed < 10*time.Second; elapsed += poll {
		decision := c.Next(scene, dawn.Add(elapsed))
		require.Nil(t, decision.Promote)
		decision.Fencing = slices.DeleteFunc(decision.Fencing, func(pod string) bool { return pod == "a" })
		obey(scene, decision, tipsOf(0, 5))
	}
	promoted, _ := elect(c, scene, map[string]wire.Tip{"a": {Epoch: 2, Position: 9}, "b": {Epoch: 1, Position: 5}})
	assert.Equal(t, "a", promoted, "once it answers")
}

func TestPatienceGrowsWhileElectionsFailAndNoLonger(t *testing.T) {
	c, now := &Coordinator{Name: "x"}, dawn
	lifeOfNext := func() time.Duration {
		scene := sceneOf("abc", "bc", edits{"bc": gone})
		began, epoch := now, c.Next(scene, now).Fence.Epoch
		for ; c.Next(scene, now).Fence.Epoch == epoch; now = now.Add(poll) {
			require.Less(t, now.Sub(began), time.Minute)
		}
		return now.Sub(began).Truncate(time.Second)
	}
	for _, seconds := range []time.Duration{3, 6, 12, 24, 24} {
		assert.Equal(t, seconds*time.Second, lifeOfNext())
	}
	for range 2 {
		now = now.Add(time.Minute)
		assert.Zero(t, c.Next(sceneOf("abc", "abc"), now))
	}
	assert.Equal(t, takeoverDelay, lifeOfNext())
}
