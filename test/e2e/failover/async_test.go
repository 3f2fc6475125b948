package failover_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ballast-db/ballast/test/faults"
	"github.com/ballast-db/ballast/test/lab"
)

func TestAsync(t *testing.T) {
	lab.LeaveToSoak(t)
	r := faults.NewPostgresRig(t, "replicas: 3, durability: Async, primaryTimeoutSeconds: 5")
	assert.Empty(t, r.Client().Query(t, "show synchronous_standby_names"))
	faults.Switchover.Inject(t, r.Rig, r.ExposedReplica(t))
	r.RequireWhole(t)

	r.Pin(t)
	epoch := r.Epoch()
	heal := faults.Cut.Inject(t, r.Rig, r.Primary(t))
	r.AwaitEpochAfter(t, epoch)
	heal()
	r.AwaitHealthy(t)

	verdict := r.Verdict(t)
	assert.Empty(t, verdict.Usurped, "the old primary stopped before the new one began")
	assert.Contains(t, verdict.Lost, r.Ledger.Latest(faults.Pinned).Number, "what it took while it was cut off is lost")
}
