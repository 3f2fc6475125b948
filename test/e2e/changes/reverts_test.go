package changes_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ballast-db/ballast/test/faults"
	"github.com/ballast-db/ballast/test/lab"
)

func TestBadChangesAndLimits(t *testing.T) {
	lab.LeaveToSoak(t)
	t.Parallel()
	offerVersion(t, "18.0", "library") // The lab has no such image.
	shop{faults.NewPostgresRig(t, `version: "18"`)}.run(t,
		step{"a missing image", badChange{`version: "18.0"`, `version: "18"`, "ImageUnavailable", "postgres:18.0"}.run},
		step{"an impossible affinity", inSoak(badChange{
			`pod: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution:
				{nodeSelectorTerms: [{matchExpressions: [{key: nowhere, operator: Exists}]}]}}}}`,
			"pod: null", "Unschedulable", "node affinity",
		}.run)},
		step{"more CPU than any node has", inSoak(badChange{`resources: {requests: {cpu: "1000"}}`, "resources: null", "Unschedulable", "Insufficient cpu"}.run)},
		step{"a setting that stops start-up", badChange{"parameters: {shared_preload_libraries: absent}", "parameters: null", "MemberFailing", `"absent"`}.run},
		step{"max_connections is raised", inSoak(maxConnections{`"150"`, "150"}.run)},
		step{"max_connections is lowered", maxConnections{`"60"`, "60"}.run},
		step{"max_connections is removed", inSoak(maxConnections{"null", "100"}.run)},
	)
}

func inSoak(run func(shop, *testing.T)) func(shop, *testing.T) {
	return func(s shop, t *testing.T) {
		lab.LeaveToSoak(t)
		run(s, t)
	}
}

type badChange struct{ edit, revert, reason, cause string }

func (c badChange) run(s shop, t *testing.T) {
	pods, epoch := s.members(t, "{.metadata.uid}"), s.Epoch()
	broken := slices.Max(s.Replicas(t))
	s.edit(t, c.edit)
	message := s.AwaitFault(t, "shop", c.reason)
	assert.Contains(t, message, broken)
	assert.Contains(t, message, c.cause)
	s.AwaitWrite(t)

	s.change(t, c.revert)
	untouched := slices.DeleteFunc(s.members(t, "{.metadata.uid}"), func(uid string) bool { return !slices.Contains(pods, uid) })
	assert.Len(t, untouched, 2, "one replica breaks, and only that one is replaced")
	assert.Equal(t, epoch, s.Epoch())
}

// maxConnections is a setting that a replica cannot have less of than its primary.
type maxConnections struct{ typed, live string }

func (m maxConnections) run(s shop, t *testing.T) {
	s.rolling(t, func() { s.change(t, "parameters: {max_connections: "+m.typed+"}") })
	s.assertLive(t, "max_connections", m.live)

	epoch := s.Epoch()
	heal := faults.DeletePod.Inject(t, s.Rig, s.Primary(t))
	s.AwaitEpochAfter(t, epoch)
	heal()
	s.AwaitHealthy(t)
	s.assertLive(t, "max_connections", m.live)
}
