package backup

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/internal/wire"
)

func TestAPrimaryGoesOnFromWhatItsLogShares(t *testing.T) {
	until := time.Unix(1000, 0)
	stored := Head{Epoch: 2, History: []wire.Tip{{Epoch: 1, Position: 100}}, Since: 50, Position: 200, Until: until}
	for name, c := range map[string]struct {
		epoch   int64
		history []wire.Tip
		want    Head
	}{
		"a restart":                     {2, stored.History, Head{Since: 50, Position: 200, Until: until}},
		"more was acknowledged":         {3, []wire.Tip{{Epoch: 1, Position: 100}, {Epoch: 2, Position: 250}}, Head{Since: 50, Position: 200, Until: until}},
		"nothing more was written":      {3, []wire.Tip{{Epoch: 1, Position: 100}, {Epoch: 2, Position: 200}}, Head{Since: 50, Position: 200, Until: until}},
		"more was archived":             {3, []wire.Tip{{Epoch: 1, Position: 100}, {Epoch: 2, Position: 150}}, Head{Since: 50, Position: 150}},
		"an epoch is given up":          {3, []wire.Tip{{Epoch: 1, Position: 120}}, Head{Since: 50, Position: 100}},
		"all that there is is given up": {3, []wire.Tip{{Epoch: 1, Position: 40}}, Head{Since: 40, Position: 40}},
	} {
		c.want.Epoch, c.want.History = c.epoch, c.history
		assert.Equal(t, c.want, stored.Continue(c.epoch, c.history, 300), name)
	}
	assert.Equal(t, Head{Epoch: 4, Since: 300, Position: 300}, Head{}.Continue(4, nil, 300))
}

func FuzzParseStretch(f *testing.F) {
	f.Add("00000000000000c8_0000000000000064_2_20261201T093000.000000Z_abcdefgh.000001.age")
	f.Fuzz(func(t *testing.T, file string) {
		if s, isLast, isOurs := parseStretch(file); isOurs && isLast {
			require.Less(t, s.From, s.To)
			require.Equal(t, "log/"+file, (&History{log: "log"}).partKey(s, s.parts-1))
		}
	})
}
