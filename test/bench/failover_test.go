package bench_test

import (
	"context"
	"os/exec"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/test/conformance"
	"github.com/ballast-db/ballast/test/faults"
)

// BenchmarkEngines times each shipped engine from "kubectl apply" to Ready, and through each fault.
func BenchmarkEngines(b *testing.B) {
	for _, subject := range conformance.Shipped() {
		b.Run(subject.Definition, func(b *testing.B) {
			subject.Install(b)
			b.Run("ready", func(b *testing.B) {
				measureReady(b, faults.Manifest(subject.Definition, ""), "condition=Ready", "db/shop")
			})
			b.Run("failover", func(b *testing.B) {
				r := faults.NewRig(b, subject.Definition, subject.Client, "")
				for _, fault := range everyFault {
					b.Run(fault.Name, func(b *testing.B) { measureOutage(b, r, fault) })
				}
			})
		})
	}
}

// BenchmarkFailoverWhileOthersHang deletes the primary's pod while other Clusters hold every worker.
func BenchmarkFailoverWhileOthersHang(b *testing.B) {
	r := faults.NewPostgresRig(b, "replicas: 3")
	faults.HangClusters(b, r.Safe)
	measureOutage(b, r.Rig, faults.DeletePod)
}

// measureOutage times the longest gap between acknowledged writes through the write Service, from a
// fault on the primary until the Cluster is whole again. It fails on a loss that the durability forbids.
func measureOutage(b *testing.B, r *faults.Rig, fault faults.Fault) {
	var gaps []time.Duration
	for b.Loop() {
		gaps = append(gaps, outageOf(b, r, fault))
	}
	report(b, gaps)
}

func outageOf(b *testing.B, r *faults.Rig, fault faults.Fault) time.Duration {
	r.ExposePrimary(b)
	began := time.Now()
	r.Survive(b, fault)
	return r.Ledger.History().LongestGap(faults.ThroughService, began)
}

// BenchmarkSaturation runs pgbench for two minutes a turn, beside a busy loop for each core. It fails
// if that causes a failover.
func BenchmarkSaturation(b *testing.B) {
	r := faults.NewPostgresRig(b, "replicas: 3")
	target, version := loginOf(r.Client()), r.Get(b, "db/shop", "{.status.version}")

	ctx, stop := context.WithCancel(b.Context())
	defer stop()
	for range runtime.NumCPU() {
		require.NoError(b, exec.CommandContext(ctx, "sh", "-c", "while :; do :; done").Start())
	}
	began := time.Now()
	target.pgbench(b, version, "--initialize", "--scale=20")
	for b.Loop() {
		b.Logf("%.0f transactions a second", target.pgbench(b, version, "--client=32", "--jobs=2", "--time=120"))
	}
	stop()

	r.RequireWhole(b)
	require.EqualValues(b, 1, r.Epoch(), "there was a failover")
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(r.Ledger.History().LongestGap(faults.ThroughService, began).Seconds(), "longest-gap-s")
}
