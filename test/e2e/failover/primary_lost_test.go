package failover_test

import (
	"context"
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ballast-db/ballast/test/faults"
	"github.com/ballast-db/ballast/test/lab"
)

func engineKilled(t *testing.T, r *faults.PostgresRig) {
	r.Pin(t)
	faults.KillEngine.Inject(t, r.Rig, r.Primary(t))
}

func volumeWiped(t *testing.T, r *faults.PostgresRig) {
	epoch := r.Epoch()
	faults.WipeVolume.Inject(t, r.Rig, r.Primary(t))()
	r.AwaitEpochAfter(t, epoch)
}

func nodeCutOff(t *testing.T, r *faults.PostgresRig) {
	old := r.ExposePrimary(t)
	r.Pin(t)
	epoch, claim := r.Epoch(), r.Get(t, "pvc/data-"+old, "{.metadata.uid}")
	heal := faults.Cut.Inject(t, r.Rig, old)
	r.AwaitEpochAfter(t, epoch)

	history := r.Ledger.History()
	last := r.Ledger.Latest(faults.Pinned)
	assert.Equal(t, epoch, last.Epoch)
	for _, write := range history.Acknowledged(faults.ThroughService) {
		require.True(t, write.Epoch <= epoch || write.Ended.After(last.Ended), "the old primary's last acknowledgement is the later")
	}
	r.AwaitEvent(t, "a majority of the voters lost the primary")

	heal()
	r.AwaitHealthy(t)
	assert.Equal(t, claim, r.Get(t, "pvc/data-"+old, "{.metadata.uid}"))
	rejoined, latest := r.ClientOf(t, old), r.Ledger.Latest(faults.ThroughService).Number
	lab.Eventually(t, func(c *assert.CollectT) {
		state, err := rejoined.Try(fmt.Sprintf("select pg_is_in_recovery() and exists (select from ledger where n = %d)", latest))
		require.NoError(c, err)
		assert.Equal(c, "t", state, "the old primary is a replica, and has caught up")
	})
}

func nodeGoneForGood(t *testing.T, r *faults.PostgresRig) {
	lab.LeaveToSoak(t)
	old := r.ExposePrimary(t)
	epoch, pod, node := r.Epoch(), r.Get(t, "pod/"+old, "{.metadata.uid}"), r.NodeOf(t, old)
	mostEndpoints := watchWriteEndpoints(t, r)
	faults.PowerOff.Inject(t, r.Rig, old)
	r.AwaitEpochAfter(t, epoch)
	assert.Equal(t, pod, r.Get(t, "pod/"+old, "{.metadata.uid}{.metadata.deletionTimestamp}"), "the Pod object is left alone")
	r.Await(t, "db/shop", "{.status.readyReplicas}", "2")
	lab.Eventually(t, func(c *assert.CollectT) {
		result := r.Try("get", "endpointslices", "-l", discoveryv1.LabelServiceName+"=shop-read", "-o", "jsonpath={..targetRef.name}")
		assert.Regexp(c, `^shop-\d$`, result.Stdout)
		assert.NotEqual(c, old, result.Stdout)
	})
	assert.Equal(t, 1, mostEndpoints())

	require.NoError(t, r.Post("rebuild", member(old)).Err)
	r.AwaitEvent(t, "a rebuild of "+old)
	r.AwaitReplaced(t, "pod/"+old, pod)
	r.AwaitHealthy(t)
	assert.NotEqual(t, node, r.NodeOf(t, old))
}

// watchWriteEndpoints returns a function that stops watching, and gives the most endpoints that the
// write Service had at once.
func watchWriteEndpoints(t *testing.T, r *faults.PostgresRig) func() int {
	ctx, cancel := context.WithCancel(t.Context())
	watch, err := lab.Host(t).DiscoveryV1().EndpointSlices(r.Namespace).
		Watch(ctx, metav1.ListOptions{LabelSelector: discoveryv1.LabelServiceName + "=shop", ResourceVersion: "0"})
	require.NoError(t, err)
	most := 0
	var watching sync.WaitGroup
	watching.Go(func() {
		counts := map[string]int{}
		for event := range watch.ResultChan() {
			if slice, ok := event.Object.(*discoveryv1.EndpointSlice); ok {
				counts[slice.Name] = len(slice.Endpoints)
			}
			total := 0
			for _, count := range counts {
				total += count
			}
			most = max(most, total)
		}
	})
	return func() int {
		cancel()
		watching.Wait()
		return most
	}
}
