// Package faults runs a Cluster of any engine in the lab under a ledger, and breaks it. The end-to-end
// tests, the conformance suite, the benchmarks and the soak share it.
package faults

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/pkg/generated/clientset/versioned"
	"github.com/ballast-db/ballast/test/clients"
	"github.com/ballast-db/ballast/test/lab"
	"github.com/ballast-db/ballast/test/ledger"
)

// Clients of the ledger.
const (
	// ThroughService writes through the write Service, and reconnects when a write takes a second.
	ThroughService = "service"
	// Pinned stays on one member, from that member's own node, however long it has to wait.
	Pinned = "pinned"
)

// System acts in Ballast's own namespace.
var System = lab.Kubectl{Namespace: "ballast-system"}

// Rig is a Cluster named shop that a client keeps writing to.
type Rig struct {
	lab.Kubectl
	Ledger *ledger.Ledger
	// Safe is the node of Ballast's first replica and of that client. No fault hits it.
	Safe lab.Node
	// Remote has the members that are in a Site, if there are any.
	Remote *lab.Remote

	client      clients.Client
	service     lab.Target
	stopWriting func()
	// forgiven are the writes that crashes have lost under Async.
	forgiven []int64
	api      versioned.Interface
	host     kubernetes.Interface
}

// Manifest is a Cluster named shop. spec has its further fields, in YAML's flow style.
func Manifest(definition, spec string) string {
	return "{apiVersion: ballast.dev/v1alpha1, kind: Cluster, metadata: {name: shop}, spec: {definition: " + definition + ", " + spec + "}}"
}

// NewRig starts the Cluster of Manifest.
func NewRig(t testing.TB, definition string, client clients.Client, spec string) *Rig {
	t.Helper()
	r := &Rig{
		Kubectl: lab.NewNamespace(t), Ledger: &ledger.Ledger{}, client: client, stopWriting: func() {}, api: lab.Ballast(t), host: lab.Host(t),
		Safe: lab.Node(System.Get(t, "pod/ballast-0", "{.spec.nodeName}")),
	}
	r.Apply(t, Manifest(definition, spec))
	r.AwaitReady(t, "shop")
	require.NoError(t, r.Use(r.binding(t), func(ctx context.Context, session ledger.Session) error { return session.Prepare(ctx) }))
	t.Cleanup(func() { r.stopWriting() })
	r.Rebind(t)
	return r
}

func (r *Rig) binding(t testing.TB) (target lab.Target) {
	t.Helper()
	if binding := r.Cluster(t).Status.Binding; binding != nil {
		target = r.Target(t, binding.Name, "shop")
	} else { // The definition makes no accounts.
		target.Host, target.Binding = r.Get(t, "service/shop", "{.spec.clusterIP}"), map[string]string{"port": r.Get(t, "service/shop", "{.spec.ports[0].port}")}
	}
	target.From = r.Safe
	return target
}

// Rebind has the client read the application's Secret, and the Service's address, again.
func (r *Rig) Rebind(t testing.TB) {
	t.Helper()
	r.service = r.binding(t)
	r.stopWriting()
	r.stopWriting = r.Ledger.Start(ThroughService, r.client.To(r.service), time.Second)
	r.AwaitWrite(t)
}

// Service is the write Service, as the ledger's client reaches it.
func (r *Rig) Service() lab.Target { return r.service }

// Member is the same login straight to a member, from its own node.
func (r *Rig) Member(t testing.TB, pod string) lab.Target {
	t.Helper()
	object, err := r.host.CoreV1().Pods(r.Namespace).Get(context.Background(), pod, metav1.GetOptions{})
	if apierrors.IsNotFound(err) && r.Remote != nil {
		object, err = r.Remote.Host(t).CoreV1().Pods(r.Namespace).Get(context.Background(), pod, metav1.GetOptions{})
	}
	require.NoError(t, err)
	target := r.service
	target.Host, target.From = object.Status.PodIP, lab.Node(object.Spec.NodeName)
	return target
}

// Cluster returns the object as it is now.
func (r *Rig) Cluster(t require.TestingT) *v1alpha1.Cluster {
	cluster, err := r.api.BallastV1alpha1().Clusters(r.Namespace).Get(context.Background(), "shop", metav1.GetOptions{})
	require.NoError(t, err)
	return cluster
}

// Members returns the pods that the spec asks for.
func (r *Rig) Members(t testing.TB) (pods []string) {
	spec := r.Cluster(t).Spec
	for _, seat := range render.CountsOf(int(*spec.Replicas), spec.NodeSets).Seats() {
		pods = append(pods, render.MainNames("shop").PodAt(seat))
	}
	return pods
}

// Main returns the status of the main component, which is the one that spec.components lacks.
func (r *Rig) Main(t require.TestingT) v1alpha1.ComponentStatus {
	cluster := r.Cluster(t)
	at := slices.IndexFunc(cluster.Status.Components, func(status v1alpha1.ComponentStatus) bool {
		return !slices.ContainsFunc(cluster.Spec.Components, func(other v1alpha1.ClusterComponent) bool {
			return status.Name == other.Name || other.Shards != nil && strings.HasPrefix(status.Name, other.Name+"-")
		})
	})
	require.GreaterOrEqual(t, at, 0)
	return cluster.Status.Components[at]
}

// Pin starts the Pinned client on the primary, and returns once it has written.
func (r *Rig) Pin(t testing.TB) (stop func()) {
	t.Helper()
	began := time.Now()
	stop = r.Ledger.Start(Pinned, r.client.To(r.Member(t, r.Primary(t))), lab.Patience)
	t.Cleanup(stop)
	r.awaitWriteOf(t, Pinned, began)
	return stop
}

// Primary returns the pod that the status names.
func (r *Rig) Primary(t testing.TB) string { return r.Cluster(t).Status.Primary }

// Replicas returns the other voters.
func (r *Rig) Replicas(t testing.TB) []string {
	primary, voters, _ := strings.Cut(r.Get(t, "db/shop", "{.status.primary} {.status.components[0].voters[*]}"), " ")
	return slices.DeleteFunc(strings.Fields(voters), func(pod string) bool { return pod == primary })
}

// NodeOf returns where a pod runs.
func (r *Rig) NodeOf(t testing.TB, pod string) lab.Node {
	return lab.Node(r.Get(t, "pod/"+pod, "{.spec.nodeName}"))
}

// Epoch is that of the last write through the Service, or zero if the engine does not tell.
func (r *Rig) Epoch() int64 { return r.Ledger.Latest(ThroughService).Epoch }

// StatusEpoch is the epoch that the Cluster's status has.
func (r *Rig) StatusEpoch(t require.TestingT) int64 { return r.Main(t).Epoch }

// Post sends a spec, in JSON, to one of the Cluster's subresources. That may carry a query.
func (r *Rig) Post(subresource, spec string) lab.Result {
	path := fmt.Sprintf("/apis/ballast.dev/v1alpha1/namespaces/%s/clusters/shop/%s", r.Namespace, subresource)
	return r.Stdin(`{"spec": `+spec+`}`).Try("create", "--raw", path, "-f", "-")
}

// MovePrimary makes a pod the primary, if it is not.
func (r *Rig) MovePrimary(t testing.TB, pod string) {
	t.Helper()
	if r.Primary(t) == pod {
		return
	}
	result := r.Post("switchover", fmt.Sprintf(`{"member": %q}`, pod))
	require.NoError(t, result.Err)
	var answer v1alpha1.Switchover
	require.NoError(t, json.Unmarshal([]byte(result.Stdout), &answer))
	require.Equal(t, pod, answer.Status.To)
	r.Await(t, "db/shop", "{.status.primary}", pod)
	r.AwaitHealthy(t)
}

// ExposedReplica returns a replica that is not on the safe node.
func (r *Rig) ExposedReplica(t testing.TB) string {
	t.Helper()
	replicas := r.Replicas(t)
	index := slices.IndexFunc(replicas, func(pod string) bool { return r.NodeOf(t, pod) != r.Safe })
	require.GreaterOrEqual(t, index, 0, "every replica is on Ballast's node")
	return replicas[index]
}

// ExposePrimary moves the primary off the safe node, and returns it.
func (r *Rig) ExposePrimary(t testing.TB) string {
	t.Helper()
	if r.NodeOf(t, r.Primary(t)) == r.Safe {
		r.MovePrimary(t, r.ExposedReplica(t))
	}
	return r.Primary(t)
}

// AwaitWrite waits until a write that begins from now on is acknowledged through the Service.
func (r *Rig) AwaitWrite(t testing.TB) {
	t.Helper()
	r.awaitWriteOf(t, ThroughService, time.Now())
}

func (r *Rig) awaitWriteOf(t testing.TB, client string, since time.Time) {
	t.Helper()
	require.Eventually(t, func() bool { return r.Ledger.Latest(client).Began.After(since) }, lab.Patience, 20*time.Millisecond,
		"no write of client %s is acknowledged", client)
}

// AwaitEpochAfter waits until a later primary acknowledges writes through the Service.
func (r *Rig) AwaitEpochAfter(t testing.TB, epoch int64) {
	t.Helper()
	if r.Epoch() == 0 {
		lab.Eventually(t, func(c *assert.CollectT) { assert.Greater(c, r.StatusEpoch(c), epoch, "there is no new primary") })
		r.AwaitWrite(t)
		return
	}
	require.Eventually(t, func() bool { return r.Epoch() > epoch }, lab.Patience, 20*time.Millisecond, "no new primary takes writes")
}
