package faults

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/ballast-db/ballast/test/lab"
)

// Server is Ballast's StatefulSet.
const Server = "statefulset/ballast"

// ServerPods is the flag with which kubectl selects its pods.
const ServerPods = "--selector=app.kubernetes.io/name=ballast-apiserver"

// StopBallast stops Ballast until start is called.
func StopBallast(t testing.TB) (start func()) {
	replicas := System.Get(t, Server, "{.spec.replicas}")
	start = sync.OnceFunc(func() {
		System.Run(t, "scale", Server, "--replicas="+replicas)
		AwaitBallast(t)
	})
	t.Cleanup(start)
	System.Run(t, "scale", Server, "--replicas=0")
	System.AwaitGone(t, "pods", ServerPods)
	return start
}

// ScaleBallast runs that many replicas until the test ends.
func ScaleBallast(t testing.TB, replicas int) {
	scale := func(replicas string) {
		System.Run(t, "scale", Server, "--replicas="+replicas)
		AwaitBallast(t)
	}
	before := System.Get(t, Server, "{.spec.replicas}")
	t.Cleanup(func() { scale(before) })
	scale(strconv.Itoa(replicas))
}

// AwaitBallast waits until all of Ballast's pods, and no others, are up to date and in its Service, and its API answers.
func AwaitBallast(t testing.TB) {
	t.Helper()
	host := lab.Host(t)
	lab.Eventually(t, func(c *assert.CollectT) {
		set, err := host.AppsV1().StatefulSets(System.Namespace).Get(context.Background(), "ballast", metav1.GetOptions{})
		require.NoError(c, err)
		require.Equal(c, set.Generation, set.Status.ObservedGeneration)
		pods := System.Try("get", "pods", ServerPods, "-o", `jsonpath={range .items[*]}`+
			`{.metadata.labels.controller-revision-hash} {.metadata.labels.ballast\.dev/reachable} {.status.conditions[?(@.type=="Ready")].status}{.metadata.deletionTimestamp};{end}`)
		require.Equal(c, strings.Repeat(set.Status.UpdateRevision+" true True;", int(*set.Spec.Replicas)), pods.Stdout)
		// Often enough to meet every replica. A dry run needs the shipped definition and a version of it.
		for range 3 * *set.Spec.Replicas {
			require.NoError(c, System.Stdin(Manifest("postgresql", "")).Try("create", "--dry-run=server", "--request-timeout=3s", "-f", "-").Err)
		}
	})
}

// Leader returns the pod that runs the controllers.
func Leader(t testing.TB) string {
	t.Helper()
	pod, _, _ := strings.Cut(System.Await(t, "lease/ballast", "{.spec.holderIdentity}", "ballast-"), "_")
	return pod
}

// StoreClaim names the volume of one of Ballast's replicas.
func StoreClaim(replica int) string { return fmt.Sprint("pvc/store-ballast-", replica) }

// WipeStore deletes those replicas' claims and pods, all at once.
func WipeStore(t testing.TB, replicas ...int) {
	t.Helper()
	var claims, pods, uids []string
	for _, replica := range replicas {
		claims, pods = append(claims, StoreClaim(replica)), append(pods, fmt.Sprint("pod/ballast-", replica))
		uids = append(uids, System.Get(t, StoreClaim(replica), "{.metadata.uid}"))
	}
	System.Run(t, append([]string{"delete", "--wait=false"}, claims...)...)
	System.Run(t, append([]string{"delete", "--grace-period=1"}, pods...)...)
	for i, claim := range claims {
		System.AwaitReplaced(t, claim, uids[i])
	}
}

// APIClient keeps writing to Ballast's API: each request adds an annotation to one Cluster.
type APIClient struct {
	stop func()
	// take returns the annotations, and removes them, as each makes every later write dearer.
	take func() (map[string]string, error)

	mutex        sync.Mutex
	acknowledged []string
	failed       []time.Time
}

const (
	apiPace     = 200 * time.Millisecond
	apiPatience = 3 * time.Second
)

// StartAPIClient sends five requests a second, whether or not the last has been answered.
func StartAPIClient(t testing.TB, namespace, cluster string) *APIClient {
	clusters := lab.Ballast(t).BallastV1alpha1().Clusters(namespace)
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	a := &APIClient{stop: func() { cancel(); running.Wait() }, take: func() (map[string]string, error) {
		found, err := clusters.Get(context.Background(), cluster, metav1.GetOptions{})
		if err == nil {
			_, err = clusters.Patch(context.Background(), cluster, types.MergePatchType, []byte(`{"metadata": {"annotations": null}}`), metav1.PatchOptions{})
		}
		return found.Annotations, err
	}}
	t.Cleanup(a.stop)
	write := func(began time.Time) {
		limited, cancel := context.WithTimeout(context.Background(), apiPatience)
		defer cancel()
		key := strconv.FormatInt(began.UnixMicro(), 36)
		_, err := clusters.Patch(limited, cluster, types.MergePatchType, fmt.Appendf(nil, `{"metadata": {"annotations": {%q: ""}}}`, key), metav1.PatchOptions{})
		a.mutex.Lock()
		defer a.mutex.Unlock()
		if err == nil {
			a.acknowledged = append(a.acknowledged, key)
		} else if a.failed = append(a.failed, began); len(a.failed) == 1 {
			t.Logf("the first API request to fail: %v", err)
		}
	}
	running.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(apiPace) {
			running.Go(func() { write(time.Now()) })
		}
	})
	return a
}

// AwaitSteady waits until ten requests in a row are acknowledged.
func (a *APIClient) AwaitSteady(t testing.TB) {
	t.Helper()
	from, failures := -1, -1
	require.Eventually(t, func() bool {
		a.mutex.Lock()
		defer a.mutex.Unlock()
		if failures != len(a.failed) {
			from, failures = len(a.acknowledged), len(a.failed)
		}
		// A request that hangs is counted late, so it takes as many more as are sent meanwhile.
		return len(a.acknowledged)-from >= 10+int(apiPatience/apiPace)
	}, lab.Patience, apiPace, "API requests keep failing")
}

// Acknowledged counts the writes that the API has taken.
func (a *APIClient) Acknowledged() int {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return len(a.acknowledged)
}

// Finish requires every acknowledged write to be there. It returns how many requests failed, and the time from
// the first of those to the last.
func (a *APIClient) Finish(t testing.TB) (failures int, span time.Duration) {
	t.Helper()
	require.Eventually(t, func() bool { return a.Acknowledged() > 0 }, lab.Patience, apiPace, "no API request is acknowledged")
	a.stop()
	annotations, err := a.take()
	require.NoError(t, err)
	for _, key := range a.acknowledged {
		require.Contains(t, annotations, key, "an acknowledged write is lost")
	}
	if slices.SortFunc(a.failed, time.Time.Compare); len(a.failed) > 0 {
		span = a.failed[len(a.failed)-1].Sub(a.failed[0])
	}
	return len(a.failed), span
}

// Outage is what the loss of one node cost.
type Outage struct {
	// APIFailures are the requests that failed, and API the time from the first of them to the last.
	APIFailures int
	API         time.Duration
	// Writes is the longest gap between the database's acknowledged writes.
	Writes time.Duration
}

// LoseNodeOf powers off the node of one of Ballast's pods, having moved the Rig's primary there, until both the
// database and the API take writes again. apiCluster is another Cluster in the Rig's namespace.
func (r *Rig) LoseNodeOf(t testing.TB, server, apiCluster string) (outage Outage) {
	t.Helper()
	node, members := lab.Node(System.Get(t, "pod/"+server, "{.spec.nodeName}")), r.Members(t)
	at := slices.IndexFunc(members, func(pod string) bool { return r.NodeOf(t, pod) == node })
	require.GreaterOrEqual(t, at, 0, "no member is on %s", node)
	r.MovePrimary(t, members[at])
	if r.Safe == node {
		r.Safe = r.NodeOf(t, members[(at+1)%len(members)])
		r.Rebind(t)
	}
	epoch, client, began := r.Epoch(), StartAPIClient(t, r.Namespace, apiCluster), time.Now()
	heal := PowerOff.Inject(t, r, members[at])
	r.AwaitEpochAfter(t, epoch)
	client.AwaitSteady(t)
	// Only the controller writes this.
	r.Await(t, "db/shop", "{.status.components[0].epoch}", strconv.FormatInt(r.Epoch(), 10))
	require.NotEqual(t, server, Leader(t))
	heal()
	AwaitBallast(t)
	r.RequireWhole(t)
	outage.APIFailures, outage.API = client.Finish(t)
	outage.Writes = r.Ledger.History().LongestGap(ThroughService, began)
	return outage
}
