package bench_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/test/fleet"
	"github.com/ballast-db/ballast/test/lab"
)

const (
	apiSamples = 200
	// apiPause lets what one request set off end before the next is timed.
	apiPause = 40 * time.Millisecond
)

// BenchmarkAPI takes turns between Clusters and their twins. The Clusters are paused, as a twin sets nothing in motion either.
func BenchmarkAPI(b *testing.B) { once(measureAPI)(b) }

func measureAPI(b *testing.B) {
	installTwin(b)
	t := newTenant(b)
	compare := func(measure string, factor float64, prepare func(group string, turn int) *rest.Request) {
		times := map[string][]time.Duration{}
		for turn := range apiSamples {
			for _, group := range []string{ballastGroup, twinGroup} {
				request := prepare(group, turn)
				time.Sleep(apiPause)
				times[group] = append(times[group], timed(func() { send(b, request) }))
			}
		}
		baseline := percentile(times[twinGroup], 50)
		record(b, figure{Measure: measure, Value: percentile(times[ballastGroup], 50), Baseline: baseline, Most: factor * baseline, Unit: "ms"})
	}
	compare("Create", 1, func(group string, turn int) *rest.Request {
		return t.request(http.MethodPost, group, t.Namespace, "").Body(fmt.Appendf(nil, `{"apiVersion": "%s/v1alpha1", "kind": "Cluster",
			"metadata": {"name": "db%d"}, "spec": {"definition": "postgresql", "replicas": 3, "paused": true}}`, group, turn))
	})
	t.copyStatuses(b, t.Namespace)
	for _, names := range []struct {
		are string
		of  func(turn int) string
	}{{"new names", func(turn int) string { return fmt.Sprint("db", turn) }}, {"one name", func(int) string { return "db0" }}} {
		compare("Get, "+names.are, 1.5, func(group string, turn int) *rest.Request {
			return t.request(http.MethodGet, group, t.Namespace, names.of(turn))
		})
		compare("Update, "+names.are, 1, func(group string, turn int) *rest.Request {
			return t.request(http.MethodPut, group, t.Namespace, names.of(turn)).Body(t.edited(b, group, names.of(turn), turn))
		})
	}
}

// edited returns the object with another parameter, once its status is of no more interest to the controller.
func (t tenant) edited(b *testing.B, group, name string, turn int) []byte {
	for {
		var object unstructured.Unstructured
		require.NoError(b, object.UnmarshalJSON(send(b, t.request(http.MethodGet, group, t.Namespace, name))))
		if observed, _, _ := unstructured.NestedInt64(object.Object, "status", "observedGeneration"); group == twinGroup || observed == object.GetGeneration() {
			require.NoError(b, unstructured.SetNestedField(object.Object, fmt.Sprint(1000+turn+int(object.GetGeneration())), "spec", "parameters", "work_mem"))
			body, err := object.MarshalJSON()
			require.NoError(b, err)
			return body
		}
		time.Sleep(apiPause)
	}
}

// copyStatuses gives the twin of each Cluster in a namespace, or of the fleet's, that Cluster's status. It makes the twins that are missing.
func (t tenant) copyStatuses(b *testing.B, namespace string) {
	admin := lab.Host(b).Discovery().RESTClient()
	var list v1alpha1.ClusterList
	require.NoError(b, json.Unmarshal(send(b, t.request(http.MethodGet, ballastGroup, namespace, "")), &list))
	for _, cluster := range list.Items {
		if namespace == "" && !fleet.Has(cluster.Namespace) {
			continue
		}
		cluster.APIVersion, cluster.Kind, cluster.UID, cluster.ResourceVersion, cluster.ManagedFields = twinGroup+"/v1alpha1", "Cluster", "", "", nil
		body, err := json.Marshal(cluster)
		require.NoError(b, err)
		if namespace == "" {
			send(b, t.request(http.MethodPost, twinGroup, cluster.Namespace, "").Body(body))
		}
		send(b, admin.Patch(types.MergePatchType).AbsPath("/apis", twinGroup, "v1alpha1/namespaces", cluster.Namespace, "clusters", cluster.Name, "status").Body(body))
	}
}

// measureList needs the fleet.
func measureList(b *testing.B, count int) {
	installTwin(b)
	t := newTenant(b)
	t.copyStatuses(b, "")
	times := map[string][]time.Duration{}
	for range 9 {
		for _, group := range []string{ballastGroup, twinGroup} {
			var answer []byte
			time.Sleep(2 * time.Second)
			times[group] = append(times[group], timed(func() { answer = send(b, t.request(http.MethodGet, group, "", "")) }))
			require.GreaterOrEqual(b, bytes.Count(answer, []byte(`"phase":"Running"`)), count)
		}
	}
	baseline := percentile(times[twinGroup], 50)
	record(b, figure{Measure: fmt.Sprint("List ", count), Value: percentile(times[ballastGroup], 50), Baseline: baseline, Most: baseline / 3, Unit: "ms"})
}
