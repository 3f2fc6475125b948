// Package bench_test measures Ballast in the lab, beside baselines from the same run.
package bench_test

import (
	_ "embed"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/test/lab"
)

//go:embed testdata/bare.yaml
var bareStatefulSet string

// BenchmarkApplyToReady times "kubectl apply" until "kubectl wait" returns, each time in a new
// namespace on an otherwise quiet lab.
func BenchmarkApplyToReady(b *testing.B) {
	example, err := os.ReadFile(filepath.Join(lab.Root(), "artifacts", "examples", "postgresql.yaml"))
	require.NoError(b, err)

	var bare float64
	b.Run("bare", func(b *testing.B) {
		bare = measureReady(b, bareStatefulSet, "jsonpath={.status.readyReplicas}=3", "statefulset/bare")
	})
	b.Run("ballast", func(b *testing.B) {
		record(b, figure{Measure: "Apply to Ready", Value: measureReady(b, string(example), "condition=Ready", "db/shop"), Baseline: bare, Most: 2 * bare, Unit: "s"})
	})
}

func measureReady(b *testing.B, manifest, condition, object string) (median float64) {
	var times []time.Duration
	for b.Loop() {
		kubectl := lab.NewNamespace(b)
		kubectl.Await(b, "serviceaccount/default", "{.metadata.name}", "default")
		start := time.Now()
		kubectl.Apply(b, manifest)
		kubectl.Run(b, "wait", "--for="+condition, "--timeout="+lab.Patience.String(), object)
		times = append(times, time.Since(start))
		kubectl.Run(b, "delete", object, "--cascade=foreground")
	}
	return report(b, times)
}

func report(b *testing.B, times []time.Duration) (median float64) {
	slices.Sort(times)
	b.ReportMetric(0, "ns/op") // It would include the set-up.
	b.ReportMetric(times[len(times)/2].Seconds(), "median-s")
	b.ReportMetric(times[len(times)-1].Seconds(), "worst-s")
	return times[len(times)/2].Seconds()
}
