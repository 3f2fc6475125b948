// Package fleet runs thousands of Clusters in the lab. kube-apiserver, Kubernetes' controllers and Ballast are
// real. The pods are only objects, and their agents are simulated in this process, behind the real protocol.
package fleet

import (
	"context"
	_ "embed"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"

	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/test/lab"
)

const (
	// Node is the one that has every simulated pod.
	Node = "simulated"
	// podRange is made the hub's own, so that one socket there answers for every pod.
	podRange = "10.245.0.0/16"
	// perNamespace is how many Clusters share a namespace.
	perNamespace   = 10
	labelSimulated = "lab.ballast.dev/simulated"
	// patience is for what happens to a whole fleet.
	patience = time.Hour
)

//go:embed world.yaml
var world string

// Fleet plays the kubelet and the agents of the Clusters in its namespaces.
type Fleet struct {
	host   kubernetes.Interface
	agents *agents

	mutex      sync.Mutex
	namespaces []string
}

// Start returns a fleet with no Cluster. When the test ends, all that it has is deleted.
func Start(t testing.TB) *Fleet {
	t.Helper()
	f := &Fleet{host: lab.Host(t)}
	lab.ApplyForTest(t, world)
	route := func(verb string) {
		output, err := lab.Hub.Command(context.Background(), "ip", "route", verb, "local", podRange, "dev", "lo").CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
	route("replace")
	t.Cleanup(func() { route("del") })

	ctx, cancel := context.WithCancel(context.Background())
	t.Cleanup(cancel)
	f.agents = startAgents(ctx, t, f.host)
	startKubelet(ctx, t, f.host, f.agents)
	t.Cleanup(func() { f.deleteNamespaces(t) })

	probe := lab.Kubectl{Namespace: f.Namespace(t, 0)}
	lab.Eventually(t, func(c *assert.CollectT) {
		assert.Equal(c, Node, probe.Try("run", "probe", "--image=none", "--dry-run=server", "-o", "jsonpath={.spec.nodeName}").Stdout)
	})
	return f
}

// Namespace returns that of the Cluster with that number, which it makes if need be.
func (f *Fleet) Namespace(t testing.TB, number int) string {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for len(f.namespaces) <= number/perNamespace {
		made, err := f.host.CoreV1().Namespaces().Create(context.Background(), &corev1.Namespace{
			ObjectMeta: metav1.ObjectMeta{GenerateName: "fleet-", Labels: map[string]string{labelSimulated: "true"}},
		}, metav1.CreateOptions{})
		require.NoError(t, err)
		f.namespaces = append(f.namespaces, made.Name)
	}
	return f.namespaces[number/perNamespace]
}

// Has reports whether a namespace is the fleet's.
func Has(namespace string) bool { return strings.HasPrefix(namespace, "fleet-") }

// Cluster returns one of three PostgreSQL members, to create. kube-proxy leaves its Services alone.
func (f *Fleet) Cluster(t testing.TB, number int) *v1alpha1.Cluster {
	unproxied := v1alpha1.ServiceSettings{Labels: map[string]string{"service.kubernetes.io/service-proxy-name": Node}}
	cluster := &v1alpha1.Cluster{ObjectMeta: metav1.ObjectMeta{Namespace: f.Namespace(t, number), Name: fmt.Sprint("db", number)}}
	cluster.Spec.Definition, cluster.Spec.Replicas = "postgresql", new(int32(3))
	cluster.Spec.Services.Write, cluster.Spec.Services.Read = unproxied, unproxied
	return cluster
}

// LosePrimary has a Cluster's primary fall silent, as on a node that has lost power, until heal is called.
func (f *Fleet) LosePrimary(t testing.TB, cluster cache.ObjectName) (pod types.UID, heal func()) {
	t.Helper()
	pod, heal = f.agents.groupOf(cluster).losePrimary()
	require.NotEmpty(t, pod, "%s has no primary", cluster)
	return pod, heal
}

// Flap has a Cluster's replicas fail and recover that often, until stop is called.
func (f *Fleet) Flap(cluster cache.ObjectName, interval time.Duration) (stop func()) {
	group := f.agents.groupOf(cluster)
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		for round := 0; ctx.Err() == nil; round++ {
			group.setTrouble(fmt.Sprint("the engine has died ", round, " times"))
			time.Sleep(interval)
			group.setTrouble("")
			time.Sleep(interval)
		}
	})
	return func() { cancel(); running.Wait() }
}

func (f *Fleet) deleteNamespaces(t testing.TB) {
	namespaces := f.host.CoreV1().Namespaces()
	for _, name := range f.namespaces {
		require.NoError(t, namespaces.Delete(context.Background(), name, metav1.DeleteOptions{}))
	}
	assert.Eventually(t, func() bool {
		left, err := namespaces.List(context.Background(), metav1.ListOptions{LabelSelector: labelSimulated})
		return err == nil && len(left.Items) == 0
	}, patience, time.Second)
}
