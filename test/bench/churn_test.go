package bench_test

import (
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/tools/cache"

	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/test/lab"
)

var churnSpan = flag.Duration("churn", time.Hour, "how long BenchmarkChurn creates and deletes Clusters")

// BenchmarkChurn keeps creating simulated Clusters with new names, and deletes each batch once it is ready. It compares the last
// quarter of the time with the second: in the first the store's history and the caches are still filling.
func BenchmarkChurn(b *testing.B) { once(measureChurn)(b) }

func measureChurn(b *testing.B) {
	const batch, turn, allowance = 10, 10 * time.Second, 1.1
	restartServer(b)
	a := newArmada(b)
	var memory, heap, goroutines, store []float64
	made := 0
	for end := time.Now().Add(*churnSpan); time.Now().Before(end); {
		next := time.After(turn)
		for range batch {
			cluster := a.Cluster(b, 0)
			cluster.Name, cluster.Spec.DeletionPolicy, made = fmt.Sprint("db", made), v1alpha1.DeletionPolicyDelete, made+1
			_, err := a.api.BallastV1alpha1().Clusters(cluster.Namespace).Create(b.Context(), cluster, metav1.CreateOptions{})
			require.NoError(b, err)
			a.names = append(a.names, cache.MetaObjectToName(cluster))
		}
		a.awaitReady(b)
		require.NoError(b, a.api.BallastV1alpha1().Clusters(a.Namespace(b, 0)).DeleteCollection(b.Context(), metav1.DeleteOptions{}, metav1.ListOptions{}))
		a.names = nil
		lab.Eventually(b, func(c *assert.CollectT) {
			left, _ := a.clusters.Clusters(a.Namespace(b, 0)).List(labels.Everything()) // A cache cannot fail.
			assert.Empty(c, left)
		})
		<-next
		metric := scrape(b)
		memory, goroutines = append(memory, serverUsage(b).resident), append(goroutines, metric("go_goroutines"))
		heap, store = append(heap, metric("go_gc_heap_live_bytes")/mebibyte), append(store, metric("apiserver_storage_size_bytes")/mebibyte)
		if made%(30*batch) == batch {
			fmt.Printf("%s made %d: %.0f MiB, heap %.1f MiB, %.0f goroutines, store %.1f MiB\n",
				time.Now().Format(time.TimeOnly), made, last(memory), last(heap), last(goroutines), last(store))
		}
	}
	record(b, figure{Measure: fmt.Sprint("Clusters made and deleted in ", *churnSpan), Value: float64(made)})
	for _, series := range []struct {
		name, unit string
		samples    []float64
	}{{"Server memory", "MiB", memory}, {"Live heap", "MiB", heap}, {"Goroutines", "", goroutines}, {"Store size", "MiB", store}} {
		quarter := len(series.samples) / 4
		early, late := slices.Max(series.samples[quarter:2*quarter]), slices.Max(series.samples[3*quarter:])
		record(b, figure{Measure: series.name + ", late against early", Value: late, Baseline: early, Most: allowance * early, Unit: series.unit})
		assert.LessOrEqual(b, late, allowance*early, series.name)
	}
}

func last(samples []float64) float64 { return samples[len(samples)-1] }
