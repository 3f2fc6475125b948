package agent

import (
	"slices"
	"sync"
	"time"

	"github.com/ballast-db/ballast/internal/wire"
)

const (
	// lagShelfLife is how long a figure stands while the engine cannot be asked for another.
	lagShelfLife = 5 * time.Second
	maxSightings = 512
)

// lagGauge times how long a replica has known of a part of the log that it has not applied. It needs no
// clock but its own, and so works for any engine whose positions rise.
type lagGauge struct {
	mu    sync.Mutex
	epoch int64
	// unapplied has each end of the primary's log that is still ahead, the oldest first.
	unapplied  []sighting
	measuredAt time.Time
}

type sighting struct {
	end wire.Position
	at  time.Time
}

// note takes a heartbeat that came before applied was read.
func (g *lagGauge) note(beat wire.Heartbeat, applied wire.Position, now time.Time) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if beat.Epoch != g.epoch {
		g.epoch, g.unapplied = beat.Epoch, nil
	}
	if !beat.Serving || beat.Log.End == 0 {
		g.measuredAt = time.Time{}
		return
	}
	if last := len(g.unapplied) - 1; last < 0 || g.unapplied[last].end < beat.Log.End {
		g.unapplied = append(g.unapplied, sighting{end: beat.Log.End, at: now})
	}
	g.unapplied = slices.DeleteFunc(g.unapplied, func(s sighting) bool { return s.end <= applied })
	if len(g.unapplied) > maxSightings {
		g.thin()
	}
	g.measuredAt = now
}

// thin joins neighbours, so that a long lag is known less exactly, and is never understated.
func (g *lagGauge) thin() {
	var joined []sighting
	for pair := range slices.Chunk(g.unapplied, 2) {
		joined = append(joined, sighting{end: pair[len(pair)-1].end, at: pair[0].at})
	}
	g.unapplied = joined
}

// seconds returns nil if the lag is not known.
func (g *lagGauge) seconds(report wire.Report, now time.Time) *int64 {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch {
	case report.Leads(), report.PrimaryGone, report.Record.Epoch != g.epoch, now.Sub(g.measuredAt) > lagShelfLife:
		return nil
	case len(g.unapplied) == 0:
		return new(int64(0))
	default:
		return new(int64(g.measuredAt.Sub(g.unapplied[0].at).Round(time.Second).Seconds()))
	}
}
