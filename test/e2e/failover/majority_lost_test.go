package failover_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/test/faults"
	"github.com/ballast-db/ballast/test/lab"
	"github.com/ballast-db/ballast/test/manual"
)

// holdPods keeps pods from starting. The returned function lets them start on one node.
func holdPods(t *testing.T, r *faults.PostgresRig) (release func(lab.Node)) {
	const taint = "test.ballast.dev/hold"
	r.Run(t, "taint", "nodes", "--all", taint+":NoSchedule")
	t.Cleanup(func() { r.Try("taint", "nodes", "--all", taint+"-") })
	return func(node lab.Node) { r.Run(t, "taint", "nodes", string(node), taint+"-") }
}

// leaveStaleReplica stops one replica, lets writes go on, stops the others, and starts it alone.
func leaveStaleReplica(t *testing.T, r *faults.PostgresRig) (stale string, release func(pod string)) {
	primary, replicas := r.Primary(t), r.Replicas(t)
	nodes := map[string]lab.Node{}
	for _, pod := range append(replicas, primary) {
		nodes[pod] = r.NodeOf(t, pod)
	}
	releaseNode := holdPods(t, r)
	stale = replicas[0]
	r.Run(t, "delete", "pod/"+stale)
	r.AwaitWrite(t)
	missed := r.Ledger.Latest(faults.ThroughService).Number
	r.Run(t, "delete", "pod/"+replicas[1])
	r.Run(t, "delete", "pod/"+primary)
	releaseNode(nodes[stale])

	message := r.AwaitFault(t, "shop", "NoPrimary")
	assert.Regexp(t, "waiting for [^;]*"+primary, message)
	assert.Regexp(t, "waiting for [^;]*"+replicas[1], message)
	client := r.ClientOf(t, stale)
	assert.Equal(t, "t", client.Query(t, "select pg_is_in_recovery()"))
	verdict := r.Judge(t, r.Ledger.History(), r.Member(t, stale))
	require.Contains(t, verdict.Lost, missed, "the replica is not stale")
	return stale, func(pod string) { releaseNode(nodes[pod]) }
}

func staleReplicaWaits(t *testing.T, r *faults.PostgresRig) {
	primary, other := r.Primary(t), r.Replicas(t)[1]
	_, release := leaveStaleReplica(t, r)
	release(other)
	r.AwaitWrite(t)
	require.Zero(t, r.Verdict(t))
	release(primary)
}

func TestAcceptingLoss(t *testing.T) {
	lab.LeaveToSoak(t)
	r := faults.NewPostgresRig(t, "replicas: 3")
	primary, other := r.Primary(t), r.Replicas(t)[1]
	stale, release := leaveStaleReplica(t, r)

	preview, _, _ := strings.Cut(manual.Script(t, "docs/failover.md", "acceptDataLoss"), "\n")
	assert.Contains(t, r.Env("shop=/apis/ballast.dev/v1alpha1/namespaces/"+r.Namespace+"/clusters/shop").Shell(t, t.TempDir(), preview), "the most advanced of "+stale+" becomes the primary")
	require.ErrorContains(t, r.Post("failover", "{}").Err, "set spec.acceptDataLoss")
	require.ErrorContains(t, r.Post("rebuild", member(other)).Err, "no primary is serving")
	assert.Contains(t, r.AssertExplained(t, "shop", "until a majority of the voters is back"), "kubectl ballast failover")
	declined := r.Stdin("n\n").Plugin("failover", "shop")
	require.ErrorContains(t, declined.Err, "nothing was done")
	assert.Contains(t, declined.Stderr, "Every acknowledged write that is only on")
	assert.Equal(t, primary, r.Primary(t))
	assert.Equal(t, "cluster.ballast.dev/shop failed over to "+stale, r.Stdin("y\n").RunPlugin(t, "failover", "shop"))
	r.AwaitWrite(t)
	r.AwaitEvent(t, "the loss of writes was accepted")
	lost := r.Verdict(t).Lost
	require.NotEmpty(t, lost, "the ledger must see a loss")

	// The old majority returns. It follows, and brings back nothing.
	release(primary)
	release(other)
	r.AwaitHealthy(t)
	assert.Equal(t, stale, r.Primary(t))
	verdict := r.Verdict(t)
	assert.Equal(t, lost, verdict.Lost)
	assert.Empty(t, verdict.Usurped)
}
