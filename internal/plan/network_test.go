package plan

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ballast-db/ballast/internal/wire"
)

func TestTheNetworkIsNotBlamedForAnOldAddress(t *testing.T) {
	for name, c := range map[string]struct {
		from, to string
		then     func(*world)
	}{
		"a replica has a new pod": {"shop-0", "shop-1", func(w *world) { w.remove("Pod shop-1"); w.runHost() }},
		"the primary has a new pod": {"shop-1", "shop-0", func(w *world) {
			w.remove("Pod shop-0")
			w.runHost()
			w.runAgents()
			w.volumes["shop-1"].PrimaryGone = true
		}},
		"a replica is stopping": {"shop-0", "shop-1", func(w *world) { w.volumes["shop-1"].State = wire.StateStopping }},
		"another is elected":    {"shop-0", "shop-1", func(w *world) { w.elect("shop-1") }},
	} {
		w := newWorld(t, 3)
		w.settle()
		isBlamed := func() bool {
			return slices.ContainsFunc(Make(w.snapshot()).Steps, func(step Step) bool { return step.Wait != nil && step.Wait.Reason == ReasonNetworkFailing })
		}
		w.volumes[c.from].Unreached = []string{c.to}
		assert.False(t, isBlamed(), "%s: it still serves", name)
		w.runAgents()
		assert.True(t, isBlamed(), name)
		c.then(w)
		assert.False(t, isBlamed(), name)
	}
}
