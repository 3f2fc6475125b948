package bench_test

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/metadata"

	"github.com/ballast-db/ballast/test/faults"
	"github.com/ballast-db/ballast/test/fleet"
	"github.com/ballast-db/ballast/test/lab"
)

// idleSpan has one of the collections that Go makes even when idle.
const idleSpan = 2 * time.Minute

// written is all that Ballast could write, but its Lease.
var written = map[schema.GroupVersion][]string{
	{Version: "v1"}:                             {"pods", "persistentvolumeclaims", "services", "secrets", "configmaps", "serviceaccounts", "events"},
	{Group: "apps", Version: "v1"}:              {"statefulsets"},
	{Group: "batch", Version: "v1"}:             {"jobs"},
	{Group: "policy", Version: "v1"}:            {"poddisruptionbudgets"},
	{Group: "networking.k8s.io", Version: "v1"}: {"networkpolicies"},
	{Group: ballastGroup, Version: "v1alpha1"}:  {"clusters"},
}

// versions names each version of an object in the namespaces that are picked.
func versions(b *testing.B, picks func(namespace string) bool) sets.Set[string] {
	client, all := metadata.NewForConfigOrDie(lab.Config(b)), sets.New[string]()
	for group, resources := range written {
		for _, resource := range resources {
			list, err := client.Resource(group.WithResource(resource)).List(b.Context(), metav1.ListOptions{})
			require.NoError(b, err)
			for _, object := range list.Items {
				if picks(object.Namespace) {
					all.Insert(fmt.Sprint(resource, " ", object.Namespace, "/", object.Name, " ", object.ResourceVersion))
				}
			}
		}
	}
	return all
}

// writeRequests has both API servers' counts. They show a write that changes nothing, which leaves its object's version alone.
func writeRequests(b *testing.B) (counts []string) {
	isWrite := regexp.MustCompile(`(?m)^apiserver_request_total\{.*,resource="(\w+)".*verb="(POST|PUT|PATCH|APPLY|DELETE)".*`)
	for _, count := range isWrite.FindAllStringSubmatch(lab.Kubectl{}.Run(b, "get", "--raw=/metrics")+"\n"+string(metricsOfServer(b)), -1) {
		// The nodes report, and get tokens for Ballast's pod.
		if !slices.Contains([]string{"leases", "nodes", "subjectaccessreviews", "tokenreviews"}, count[1]) && !strings.Contains(count[0], `subresource="token"`) {
			counts = append(counts, count[0])
		}
	}
	require.NotEmpty(b, counts)
	return counts
}

// awaitRest returns the versions once they have stood still for a while. The last Jobs go after their Clusters are ready.
func awaitRest(b *testing.B, picks func(string) bool) sets.Set[string] {
	before := versions(b, picks)
	for range 20 {
		time.Sleep(15 * time.Second) // Longer than the store's serial takes to reach Kubernetes.
		now := versions(b, picks)
		if now.Equal(before) {
			return now
		}
		before = now
	}
	require.FailNow(b, "the fleet does not come to rest")
	return nil
}

func (a *armada) measureIdle(b *testing.B) {
	picks := func(namespace string) bool { return fleet.Has(namespace) || namespace == faults.System.Namespace }
	rest := awaitRest(b, picks)
	writes, before := writeRequests(b), serverUsage(b)
	time.Sleep(idleSpan)
	after := serverUsage(b)
	assert.Equal(b, writes, writeRequests(b), "an idle server sent writes")
	assert.Empty(b, versions(b, picks).SymmetricDifference(rest), "an idle fleet was written to")
	record(b, figure{Measure: fmt.Sprint("Idle CPU with ", len(a.names)), Value: after.percentOfCoreSince(before), Most: 10, Unit: "% of a core"})
	record(b, figure{Measure: fmt.Sprint("Server memory with ", len(a.names)), Value: after.resident, Most: 700, Unit: "MiB"})
}

// measureEdit times from sending a change to hearing that a Service has it.
func (a *armada) measureEdit(b *testing.B, measure string) {
	host := lab.Host(b)
	var times []time.Duration
	for turn := range 200 {
		name, mark := a.names[1+turn*7%(len(a.names)-1)], time.Now().String()
		watcher, err := host.CoreV1().Services(name.Namespace).Watch(b.Context(), metav1.SingleObject(metav1.ObjectMeta{Name: name.Name, ResourceVersion: "0"}))
		require.NoError(b, err)
		time.Sleep(100 * time.Millisecond)
		times = append(times, timed(func() {
			patch := fmt.Appendf(nil, `{"spec": {"services": {"write": {"annotations": {"edited": %q}}}}}`, mark)
			_, err := a.api.BallastV1alpha1().Clusters(name.Namespace).Patch(b.Context(), name.Name, types.MergePatchType, patch, metav1.PatchOptions{})
			require.NoError(b, err)
			for event := range watcher.ResultChan() {
				if service, ok := event.Object.(*corev1.Service); ok && service.Annotations["edited"] == mark {
					return
				}
			}
			require.FailNow(b, "the watch has ended")
		}))
		watcher.Stop()
	}
	record(b, figure{Measure: measure + ", median", Value: percentile(times, 50), Unit: "ms"})
	record(b, figure{Measure: measure + ", p99", Value: percentile(times, 99), Most: 200, Unit: "ms"})
}

// measureReads times what is worked out on demand.
func (a *armada) measureReads(b *testing.B) {
	t := newTenant(b)
	var members, scrapes []time.Duration
	for turn := range 50 {
		name := a.names[turn%len(a.names)]
		members = append(members, timed(func() {
			send(b, t.client.Verb(http.MethodGet).AbsPath("/apis/ballast.dev/v1alpha1/namespaces", name.Namespace, "members", name.Name+"-0"))
		}))
	}
	for range 5 {
		before := serverUsage(b)
		scrape(b)
		scrapes = append(scrapes, time.Duration((serverUsage(b).cpuSeconds-before.cpuSeconds)*float64(time.Second)))
	}
	record(b, figure{Measure: "Get a Member", Value: percentile(members, 50), Unit: "ms"})
	record(b, figure{Measure: "CPU for a scrape", Value: percentile(scrapes, 50), Unit: "ms"})
}

// measureRestart times from the start of the new process to the first Cluster that it serves through kube-apiserver.
func (a *armada) measureRestart(b *testing.B) {
	rest, name := awaitRest(b, fleet.Has), a.names[0]
	faults.System.Run(b, "delete", "pod/ballast-0")
	require.Eventually(b, func() bool {
		return a.api.BallastV1alpha1().RESTClient().Get().Namespace(name.Namespace).Resource("clusters").Name(name.Name).
			Timeout(time.Second).MaxRetries(0).Do(b.Context()).Error() == nil
	}, lab.Patience, 100*time.Millisecond)
	serving := time.Now()
	started, err := time.Parse(time.RFC3339, faults.System.Get(b, "pod/ballast-0", "{.status.containerStatuses[0].state.running.startedAt}"))
	require.NoError(b, err)
	record(b, figure{Measure: fmt.Sprint("Restart to serving with ", len(a.names)), Value: serving.Sub(started).Seconds(), Most: 10, Unit: "s"})

	lab.Eventually(b, func(c *assert.CollectT) {
		time.Sleep(2 * time.Second)
		metric := scrape(b)
		assert.Equal(c, []float64{1, 0}, []float64{metric("ballast_leader"), metric("workqueue_depth")})
		assert.GreaterOrEqual(c, metric("ballast_cluster_writable"), float64(len(a.names)))
	})
	record(b, figure{Measure: "Restart to having checked every Cluster", Value: time.Since(started).Seconds(), Unit: "s"})
	assert.Empty(b, awaitRest(b, fleet.Has).SymmetricDifference(rest), "a restart wrote to the fleet")
}
