package agent

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/ballast-db/ballast/internal/wire"
)

func TestLag(t *testing.T) {
	var gauge lagGauge
	now := time.Unix(1000, 0)
	replica := wire.Report{Record: wire.Record{ID: "b", Epoch: 1, Primary: wire.Member{ID: "a"}}}
	aSecondLater := func(end, applied wire.Position) *int64 {
		now = now.Add(time.Second)
		gauge.note(wire.Heartbeat{Epoch: 1, Serving: true, Log: wire.LogRange{End: end}}, applied, now)
		return gauge.seconds(replica, now)
	}
	assert.Nil(t, gauge.seconds(replica, now), "nothing is measured yet")
	assert.Equal(t, new(int64(0)), aSecondLater(10, 10))
	assert.Equal(t, new(int64(0)), aSecondLater(10, 10), "an idle primary leaves nobody behind")
	aSecondLater(20, 10)
	aSecondLater(30, 10)
	assert.Equal(t, new(int64(2)), aSecondLater(30, 10))
	assert.Equal(t, new(int64(2)), aSecondLater(30, 20))
	assert.Equal(t, new(int64(0)), aSecondLater(30, 30))

	const day = 24 * 60 * 60
	for end := range wire.Position(day) {
		aSecondLater(31+end, 30)
	}
	assert.Equal(t, new(int64(day)), aSecondLater(day+40, 30))
	assert.LessOrEqual(t, len(gauge.unapplied), maxSightings)
	assert.InDelta(t, 1000, *aSecondLater(day+40, day-1000), day/100, "it falls as the replica catches up")

	assert.Nil(t, gauge.seconds(replica, now.Add(time.Minute)), "the engine no longer answers")
	replica.PrimaryGone = true
	assert.Nil(t, gauge.seconds(replica, now))
}
