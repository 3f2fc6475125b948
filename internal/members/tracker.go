// Package members keeps every Cluster's Members in memory, with enough of their history to serve a watch.
package members

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"

	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

const (
	// watchedInterval gathers a burst of changes into one event.
	watchedInterval = 50 * time.Millisecond
	// unwatchedInterval only frees what deleted Clusters have left.
	unwatchedInterval = time.Minute
)

// Source works out one Cluster's Members as they are now. The Tracker keeps them.
type Source func(cluster cache.ObjectName) ([]*v1alpha1.Member, error)

// Tracker works out Members only when somebody reads or watches them. All that it returns is shared and must not be changed.
type Tracker struct {
	source Source

	staleMutex sync.Mutex
	stale      map[cache.ObjectName]bool
	watchers   int
	wake       chan struct{}

	// mutex is held while the source is asked, so that changes are recorded in the order in which they were seen.
	mutex     sync.Mutex
	byCluster map[cache.ObjectName][]*v1alpha1.Member
	history   history
}

// NewTracker takes the number of this replica, which is below ten.
func NewTracker(source Source, replica int) *Tracker {
	return &Tracker{
		source: source, stale: map[cache.ObjectName]bool{}, wake: make(chan struct{}, 1),
		byCluster: map[cache.ObjectName][]*v1alpha1.Member{}, history: newHistory(replica),
	}
}

// Changed notes that a Cluster's Members may have. It does not block.
func (t *Tracker) Changed(cluster cache.ObjectName) {
	t.staleMutex.Lock()
	defer t.staleMutex.Unlock()
	if t.stale[cluster] = true; t.watchers > 0 {
		select {
		case t.wake <- struct{}{}:
		default:
		}
	}
}

// Run feeds the watches until ctx ends.
func (t *Tracker) Run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-t.wake:
		case <-time.After(unwatchedInterval):
		}
		t.mutex.Lock()
		t.refresh("")
		t.mutex.Unlock()
		time.Sleep(watchedInterval)
	}
}

// List returns the Members of a namespace, or of all, in order of name.
func (t *Tracker) List(namespace string) (members []*v1alpha1.Member, resourceVersion string) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.current(namespace), t.history.tick().String()
}

func (t *Tracker) current(namespace string) (members []*v1alpha1.Member) {
	t.refresh(namespace)
	for cluster, own := range t.byCluster {
		if isIn(namespace, cluster.Namespace) {
			members = append(members, own...)
		}
	}
	slices.SortFunc(members, func(a, b *v1alpha1.Member) int {
		return cmp.Or(strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Name, b.Name))
	})
	return members
}

func isIn(wanted, namespace string) bool { return wanted == "" || wanted == namespace }

func (t *Tracker) refresh(namespace string) {
	t.staleMutex.Lock()
	due := slices.DeleteFunc(slices.Collect(maps.Keys(t.stale)), func(cluster cache.ObjectName) bool { return !isIn(namespace, cluster.Namespace) })
	for _, cluster := range due {
		delete(t.stale, cluster)
	}
	t.staleMutex.Unlock()
	for _, cluster := range due {
		if members, err := t.source(cluster); err != nil {
			klog.ErrorS(err, "Cannot work out the Members", "cluster", cluster.String())
		} else {
			t.replace(cluster, members)
		}
	}
}

func (t *Tracker) replace(cluster cache.ObjectName, members []*v1alpha1.Member) {
	find := func(among []*v1alpha1.Member, like *v1alpha1.Member) *v1alpha1.Member {
		if at := slices.IndexFunc(among, func(m *v1alpha1.Member) bool { return m.UID == like.UID }); at >= 0 {
			return among[at]
		}
		return nil
	}
	before := t.byCluster[cluster]
	for _, old := range before {
		if find(members, old) == nil {
			t.history.record(old, nil)
		}
	}
	for _, member := range members {
		old := find(before, member)
		if old != nil {
			member.ResourceVersion = old.ResourceVersion
		}
		if !equality.Semantic.DeepEqual(old, member) {
			t.history.record(old, member)
		}
	}
	if t.byCluster[cluster] = members; len(members) == 0 {
		delete(t.byCluster, cluster)
	}
}
