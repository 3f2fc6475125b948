package failover_test

import (
	"flag"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/test/faults"
	"github.com/ballast-db/ballast/test/lab"
)

var outage = flag.Duration("outage", 0, "how much longer to keep both API servers down")

func controlPlaneDown(t *testing.T, r *faults.PostgresRig) {
	const restarts = "{.items[*].status.containerStatuses[?(@.name==\"database\")].restartCount}"
	epoch, before, replicas := r.Epoch(), r.Get(t, "pods", restarts), r.Replicas(t)
	assert.Empty(t, r.Get(t, "pods", "{..livenessProbe}{..startupProbe}"), "a probe could cut a recovery short")

	// One replica's engine stands still past the readiness probe's limit, as in a long recovery.
	r.Exec(t, replicas[0], "pid="+faults.Postmaster+`; kill -STOP "$pid" $(cat "/proc/$pid/task/$pid/children")`)
	r.Await(t, "pod/"+replicas[0], `{.status.conditions[?(@.type=="Ready")].status}`, "False")
	r.Exec(t, replicas[0], "kill -CONT -1")
	r.AwaitHealthy(t)

	startBallast := faults.StopBallast(t)
	r.Await(t, "apiservice/v1alpha1.ballast.dev", "{.status.conditions[0].status}", "False")
	assert.Contains(t, r.Plugin("status", "shop").Stderr, `"kubectl ballast doctor" checks the installation`)
	assert.Regexp(t, `(?s)FAILED +APIService v1alpha1.ballast.dev is not available.*FAILED +StatefulSet ballast-system/ballast is scaled to zero`, r.Plugin("doctor").Stdout)
	// This replica's engine dies once kube-apiserver is down too, when the client below says so.
	direct := r.ClientOf(t, replicas[1])
	started := direct.Query(t, "select pg_postmaster_start_time()")
	r.Exec(t, replicas[1], `(until psql -XAt -h /ballast/run/postgresql -U postgres app -c 'select from api_is_down'; do sleep 0.2; done; kill -KILL `+
		faults.Postmaster+`) >/dev/null 2>&1 &`)
	startAPI := faults.StopAPI(t)
	r.Client().Query(t, "create table api_is_down ()")
	lab.Eventually(t, func(c *assert.CollectT) {
		rejoined, err := direct.Try("select pg_postmaster_start_time() > '" + started + "' and exists (select from pg_stat_wal_receiver)")
		require.NoError(c, err)
		assert.Equal(c, "t", rejoined)
	})
	r.AwaitWrite(t)
	for end := time.Now().Add(*outage); time.Now().Before(end); {
		r.AwaitWrite(t)
	}
	startAPI()
	startBallast()

	r.AwaitHealthy(t)
	assert.Equal(t, epoch, r.Epoch())
	assert.Equal(t, before, r.Get(t, "pods", restarts))
}

func podDeletedWhileOthersHang(t *testing.T, r *faults.PostgresRig) {
	hanging := faults.HangClusters(t, r.Safe)
	old, epoch := r.Primary(t), r.Epoch()
	r.Pin(t)
	faults.DeletePod.Inject(t, r.Rig, old)
	r.AwaitEpochAfter(t, epoch)
	r.Await(t, "pod/"+old, `{.metadata.labels.ballast\.dev/role}`, "replica")
	assert.Empty(t, hanging.Get(t, "secrets", "{.items[*].metadata.name}"), "the other Clusters did not hang")
	if lab.Whole() {
		hanging.Await(t, "db", "{.items[0].status.waits[*].reason}", "StepFailed")
	}
}
