// Package coordinator is the failover loop: it carries out the elections that package failover
// decides, and routes writes to their winners.
//
// It works from caches and never waits for a member, so it needs neither Ballast's store nor the
// controller's workers, and any number of loops may run at once.
package coordinator

import (
	"context"
	"crypto/rand"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/record"
	"k8s.io/klog/v2"

	"github.com/ballast-db/ballast/internal/failover"
	"github.com/ballast-db/ballast/internal/observe"
	"github.com/ballast-db/ballast/internal/plan"
	"github.com/ballast-db/ballast/internal/reconcile"
	"github.com/ballast-db/ballast/internal/site"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

const (
	// workers only compute, so a few are enough for any number of Clusters.
	workers = 2
	// busyInterval paces timers and repeated orders. Reports wake the loop at once.
	busyInterval = 200 * time.Millisecond
)

// Config is what the loop needs. The caller runs Observer.
type Config struct {
	Host     kubernetes.Interface
	Sites    *site.Directory
	Observer *observe.Observer
	Recorder record.EventRecorder
	// Delay is how much later than the first of its rivals this loop acts.
	Delay time.Duration
}

// Loop coordinates every replication group of every Cluster.
type Loop struct {
	config Config
	queue  *reconcile.Queue
	calls  calls

	mutex        sync.Mutex
	coordinators map[cache.ObjectName]map[wire.DataID]*failover.Coordinator
}

// New returns a loop that does nothing until Run.
func New(config Config) *Loop {
	l := &Loop{config: config, coordinators: map[cache.ObjectName]map[wire.DataID]*failover.Coordinator{}}
	l.queue = reconcile.NewQueue("failover", "cluster", l.sync)
	config.Observer.Subscribe(l.queue.Add)
	return l
}

// Run coordinates until ctx ends.
func (l *Loop) Run(ctx context.Context) {
	if cache.WaitForNamedCacheSyncWithContext(ctx, l.config.Observer.HasSynced) {
		l.queue.Run(ctx, workers)
	}
	l.calls.running.Wait()
}

// Force has a group elect a primary without a majority.
func (l *Loop) Force(cluster cache.ObjectName, group plan.Group) {
	l.withCoordinator(cluster, group, func(c *failover.Coordinator) { c.Force(group.Scene(), time.Now()) })
	l.queue.Add(cluster)
}

func (l *Loop) sync(ctx context.Context, name cache.ObjectName) error {
	snapshot, err := l.config.Observer.Snapshot(name)
	if err != nil {
		return err
	}
	if snapshot.Cluster == nil || WhyLeftAlone(snapshot.Cluster) != "" {
		l.forget(name)
		return nil
	}
	for _, group := range plan.Survey(snapshot) {
		var decision failover.Decision
		l.withCoordinator(name, group, func(c *failover.Coordinator) { decision = c.Next(group.Scene(), time.Now()) })
		l.carryOut(ctx, group, decision)
		if result := decision.Elected; result != nil {
			klog.FromContext(ctx).Info("Elected a primary", "primary", result.Primary, "epoch", result.Epoch, "cause", result.Cause)
			l.config.Recorder.Eventf(snapshot.Cluster, eventType(result.Cause), "PrimaryElected",
				"%s is the primary of epoch %d, because %s", result.Primary, result.Epoch, result.Cause)
		}
		if rerouting := l.route(ctx, group); rerouting || decision.Busy {
			l.queue.AddAfter(name, busyInterval)
		}
	}
	return nil
}

// WhyLeftAlone returns why no member of a Cluster may be moved, if that is so.
func WhyLeftAlone(cluster *v1alpha1.Cluster) string {
	switch {
	case cluster.DeletionTimestamp != nil:
		return "the Cluster is being deleted"
	case cluster.Spec.Paused:
		return "the Cluster is paused"
	case cluster.Spec.Stopped:
		return "the Cluster is stopped"
	default:
		return ""
	}
}

func eventType(cause failover.Cause) string {
	if cause == failover.CauseResigned {
		return corev1.EventTypeNormal
	}
	return corev1.EventTypeWarning
}

func (l *Loop) withCoordinator(name cache.ObjectName, group plan.Group, use func(*failover.Coordinator)) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.coordinators[name] == nil {
		l.coordinators[name] = map[wire.DataID]*failover.Coordinator{}
	}
	ofCluster, id := l.coordinators[name], group.Scene().DataID
	if ofCluster[id] == nil {
		ofCluster[id] = &failover.Coordinator{Name: rand.Text(), Delay: l.config.Delay}
	}
	use(ofCluster[id])
}

func (l *Loop) forget(name cache.ObjectName) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	delete(l.coordinators, name)
}
