package bench_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/pkg/generated/clientset/versioned"
	"github.com/ballast-db/ballast/pkg/generated/informers/externalversions"
	listers "github.com/ballast-db/ballast/pkg/generated/listers/ballast/v1alpha1"
	"github.com/ballast-db/ballast/test/faults"
	"github.com/ballast-db/ballast/test/fleet"
	"github.com/ballast-db/ballast/test/lab"
)

var (
	fleetSize = flag.Int("clusters", 2000, "how many Clusters the large fleet has; the small one has a tenth")
	linger    = flag.Bool("linger", false, "keep the fleet until an interrupt, to profile the server")
)

const (
	fleetPatience = time.Hour
	// creators ask for Clusters faster than they can be made, so that the controller has a backlog.
	creators = 8
)

// armada is a fleet, and a real Cluster beside it.
type armada struct {
	*fleet.Fleet
	api      versioned.Interface
	clusters listers.ClusterLister
	names    []cache.ObjectName
	// real is made when it is first needed.
	real func() *faults.Rig
}

func newArmada(b *testing.B) *armada {
	config := lab.Config(b)
	config.WarningHandler = rest.NoWarnings{} // A host that is this busy is not asked to check Services.
	a := &armada{Fleet: fleet.Start(b), api: versioned.NewForConfigOrDie(config)}
	a.real = sync.OnceValue(func() *faults.Rig { return faults.NewPostgresRig(b, "replicas: 3").Rig })
	factory := externalversions.NewSharedInformerFactory(a.api, 0)
	a.clusters = factory.Ballast().V1alpha1().Clusters().Lister()
	factory.Start(b.Context().Done())
	return a
}

// BenchmarkFleet grows a fleet in two steps, and then measures each part that is asked for on it.
func BenchmarkFleet(b *testing.B) {
	restartServer(b)
	time.Sleep(30 * time.Second)
	empty := serverUsage(b)
	record(b, figure{Measure: "Server memory, empty", Value: empty.resident, Most: 150, Unit: "MiB"})
	a, size := newArmada(b), *fleetSize

	small := a.converge(b, size/10)
	large := a.converge(b, size)
	large.seconds, large.cpuSeconds = large.seconds+small.seconds, large.cpuSeconds+small.cpuSeconds
	versus := fmt.Sprintf(" to converge, %d against %d", size, size/10)
	record(b, figure{Measure: "Time" + versus, Value: large.seconds, Baseline: small.seconds, Most: 11 * small.seconds, Unit: "s"})
	record(b, figure{Measure: "CPU" + versus, Value: large.cpuSeconds, Baseline: small.cpuSeconds, Most: 11 * small.cpuSeconds, Unit: "s"})
	grown := small.peak - empty.resident
	record(b, figure{Measure: "Memory added" + versus, Value: large.peak - empty.resident, Baseline: grown, Most: 11 * grown, Unit: "MiB"})

	b.Run("idle", once(a.measureIdle))
	b.Run("edit", once(func(b *testing.B) { a.measureEdit(b, "Edit to first action") }))
	b.Run("list", once(func(b *testing.B) { measureList(b, size) }))
	b.Run("reads", once(a.measureReads))
	b.Run("restart", once(a.measureRestart))
	b.Run("primaries-lost", once(a.measurePrimariesLost))
	b.Run("failover", once(func(b *testing.B) { a.measureFailover(b, fmt.Sprintf("%d present", size), everyFault...) }))
	b.Run("noise", once(a.measureNoise))
	b.Run("growing", once(a.measureWhileGrowing))
	if *linger {
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
		defer stop()
		fmt.Println("The fleet lingers until an interrupt")
		<-ctx.Done()
	}
}

// once runs a part that takes its own samples, whatever -benchtime says.
func once(measure func(*testing.B)) func(*testing.B) {
	return func(b *testing.B) {
		measure(b)
		for b.Loop() { // Without a loop, the testing package would call the part again.
		}
	}
}

type cost struct{ seconds, cpuSeconds, peak float64 }

// converge asks for Clusters until there are that many, and waits for them.
func (a *armada) converge(b *testing.B, count int) cost {
	a.Namespace(b, count-1)
	before := serverUsage(b)
	a.grow(b, count)
	a.awaitReady(b)
	after := serverUsage(b)
	return cost{seconds: after.at.Sub(before.at).Seconds(), cpuSeconds: after.cpuSeconds - before.cpuSeconds, peak: after.peak}
}

func (a *armada) grow(b *testing.B, count int) {
	var creating errgroup.Group
	creating.SetLimit(creators)
	for len(a.names) < count {
		cluster := a.Cluster(b, len(a.names))
		a.names = append(a.names, cache.MetaObjectToName(cluster))
		creating.Go(func() error {
			_, err := a.api.BallastV1alpha1().Clusters(cluster.Namespace).Create(b.Context(), cluster, metav1.CreateOptions{})
			return err
		})
	}
	require.NoError(b, creating.Wait())
}

func (a *armada) countReady() (ready int) {
	all, _ := a.clusters.List(labels.Everything()) // A cache cannot fail.
	for _, cluster := range all {
		condition := meta.FindStatusCondition(cluster.Status.Conditions, v1alpha1.ConditionReady)
		if fleet.Has(cluster.Namespace) && condition != nil && condition.Status == metav1.ConditionTrue && condition.ObservedGeneration == cluster.Generation {
			ready++
		}
	}
	return ready
}

func (a *armada) awaitReady(b *testing.B) {
	b.Helper()
	require.EventuallyWithT(b, func(c *assert.CollectT) { assert.Equal(c, len(a.names), a.countReady()) }, fleetPatience, 200*time.Millisecond)
}
