package bench_test

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	discoveryv1 "k8s.io/api/discovery/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"

	"github.com/ballast-db/ballast/test/faults"
	"github.com/ballast-db/ballast/test/lab"
)

var (
	everyFault = []faults.Fault{faults.Switchover, faults.DeletePod, faults.KillEngine, faults.PowerOff, faults.Cut}
	// outageTargets are in seconds.
	outageTargets = map[string]float64{faults.Switchover.Name: 3, faults.DeletePod.Name: 3, faults.KillEngine.Name: 5, faults.PowerOff.Name: 8, faults.Cut.Name: 8}
)

// measurePrimariesLost times from their falling silent until each write Service's EndpointSlice has another member.
func (a *armada) measurePrimariesLost(b *testing.B) {
	slices := lab.Host(b).DiscoveryV1().EndpointSlices("")
	now, err := slices.List(b.Context(), metav1.ListOptions{Limit: 1})
	require.NoError(b, err)
	watcher, err := slices.Watch(b.Context(), metav1.ListOptions{ResourceVersion: now.ResourceVersion, TimeoutSeconds: new(int64(lab.Patience.Seconds()))})
	require.NoError(b, err)
	defer watcher.Stop()

	count, began := min(100, len(a.names)), time.Now()
	lost, heals := map[cache.ObjectName]types.UID{}, make([]func(), count)
	for i := range count {
		name := a.names[i*len(a.names)/count]
		lost[name], heals[i] = a.LosePrimary(b, name)
	}
	for len(lost) > 0 {
		event, open := <-watcher.ResultChan()
		require.True(b, open, "%d are not routed", len(lost))
		slice, ok := event.Object.(*discoveryv1.EndpointSlice)
		require.True(b, ok, "%v", event.Object)
		service := cache.NewObjectName(slice.Namespace, slice.Labels[discoveryv1.LabelServiceName])
		if len(slice.Endpoints) == 1 && slice.Endpoints[0].TargetRef.UID != lost[service] {
			delete(lost, service)
		}
	}
	record(b, figure{Measure: fmt.Sprint(count, " primaries lost, all routed"), Value: time.Since(began).Seconds(), Most: 15, Unit: "s"})
	lab.Eventually(b, func(c *assert.CollectT) { assert.LessOrEqual(c, a.countReady(), len(a.names)-count) })
	for _, heal := range heals {
		heal()
	}
	a.awaitReady(b)
}

func (a *armada) measureFailover(b *testing.B, circumstance string, all ...faults.Fault) {
	for _, fault := range all {
		var gaps []time.Duration
		for range 5 {
			gaps = append(gaps, outageOf(b, a.real(), fault))
		}
		measure := fault.Name + ", " + circumstance
		record(b, figure{Measure: measure + ", median", Value: percentile(gaps, 50) / 1000, Most: outageTargets[fault.Name], Unit: "s"})
		record(b, figure{Measure: measure + ", worst", Value: percentile(gaps, 100) / 1000, Unit: "s"})
	}
}

// measureWhileGrowing keeps the controller behind with new Clusters for as long as the real one is being broken.
func (a *armada) measureWhileGrowing(b *testing.B) {
	const backlog = 200
	a.real()
	done := make(chan struct{})
	go func() {
		defer close(done)
		a.measureFailover(b, "more being created", faults.Switchover, faults.DeletePod, faults.Cut)
	}()
	for {
		a.grow(b, a.countReady()+backlog)
		select {
		case <-done:
			a.awaitReady(b)
			return
		case <-time.After(time.Second):
		}
	}
}

// measureNoise has one tenant flood the API and one Cluster flap, and times what the others get.
func (a *armada) measureNoise(b *testing.B) {
	const flooders = 64
	quiet, noisy := newTenant(b), newTenant(b)
	a.real()
	gets := func() (times []time.Duration) {
		for turn := range apiSamples {
			name := a.names[turn%len(a.names)]
			time.Sleep(apiPause)
			times = append(times, timed(func() { send(b, quiet.request(http.MethodGet, ballastGroup, name.Namespace, name.Name)) }))
		}
		return times
	}
	calm := gets()

	defer a.awaitReady(b)
	defer a.Flap(a.names[0], 10*time.Millisecond)()
	ctx, cancel := context.WithCancel(b.Context())
	var flooding sync.WaitGroup
	defer flooding.Wait()
	defer cancel()
	var refused atomic.Int64
	for i := range flooders {
		flooding.Go(func() {
			for ctx.Err() == nil {
				request := noisy.request(http.MethodGet, ballastGroup, "", "")
				if i%2 == 0 {
					request = noisy.request(http.MethodPost, ballastGroup, noisy.Namespace, "").Param("dryRun", metav1.DryRunAll).
						Body([]byte(`{"apiVersion": "ballast.dev/v1alpha1", "kind": "Cluster", "metadata": {"name": "flood"}, "spec": {"definition": "postgresql"}}`))
				}
				if apierrors.IsTooManyRequests(request.Do(ctx).Error()) {
					refused.Add(1)
				}
			}
		})
	}
	lab.Eventually(b, func(c *assert.CollectT) { assert.Positive(c, refused.Load(), "the flood gets no 429") })
	noise := gets()
	record(b, figure{Measure: "Get beside a flood, median", Value: percentile(noise, 50), Baseline: percentile(calm, 50), Unit: "ms"})
	record(b, figure{Measure: "Get beside a flood, p99", Value: percentile(noise, 99), Baseline: percentile(calm, 99), Unit: "ms"})
	a.measureEdit(b, "Edit beside a flood")
	a.measureFailover(b, "beside a flood", faults.DeletePod, faults.Cut)
}
