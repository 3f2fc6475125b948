package members

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"

	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// fleet is one Cluster that any number of replicas track.
type fleet struct {
	mutex    sync.Mutex
	roles    []string
	trackers []*Tracker
}

var shop = cache.NewObjectName("ns", "shop")

func (f *fleet) track(t *testing.T) *Tracker {
	tracker := NewTracker(func(cache.ObjectName) (members []*v1alpha1.Member, _ error) {
		f.mutex.Lock()
		defer f.mutex.Unlock()
		for i, role := range f.roles {
			name := fmt.Sprint("shop-", i)
			members = append(members, &v1alpha1.Member{
				ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: name, UID: types.UID(name)}, Status: v1alpha1.MemberStatus{Role: role},
			})
		}
		return members, nil
	}, len(f.trackers))
	f.trackers = append(f.trackers, tracker)
	go tracker.Run(t.Context())
	return tracker
}

func (f *fleet) set(roles ...string) {
	f.mutex.Lock()
	f.roles = roles
	f.mutex.Unlock()
	for _, tracker := range f.trackers {
		tracker.Changed(shop)
	}
}

func anyMember(*v1alpha1.Member) bool { return true }

func open(t *testing.T, tracker *Tracker, query Query) (next func() string) {
	events, err := tracker.Watch(t.Context(), query)
	require.NoError(t, err)
	return func() string {
		select {
		case event := <-events.ResultChan():
			if member, ok := event.Object.(*v1alpha1.Member); ok {
				return fmt.Sprint(event.Type, " ", member.Name, " ", member.Status.Role)
			}
			return string(event.Type)
		case <-time.After(time.Minute):
			return "nothing"
		}
	}
}

func TestAWatchGoesOnFromAList(t *testing.T) {
	var f fleet
	tracker := f.track(t)
	f.set("primary", "replica", "replica")
	listed, at := tracker.List("ns")
	require.Len(t, listed, 3)
	elsewhere, _ := tracker.List("other")
	assert.Empty(t, elsewhere)

	f.set("primary", "")
	next := open(t, tracker, Query{Matches: anyMember, ResourceVersion: at})
	assert.Equal(t, "DELETED shop-2 replica", next())
	assert.Equal(t, "MODIFIED shop-1 ", next())
	f.set("primary", "", "replica")
	assert.Equal(t, "ADDED shop-2 replica", next())
	again, _ := tracker.List("")
	assert.Equal(t, listed[0].ResourceVersion, again[0].ResourceVersion, "it has not changed")
}

func TestAMemberThatStopsMatchingLooksDeleted(t *testing.T) {
	var f fleet
	tracker := f.track(t)
	f.set("primary", "replica")
	next := open(t, tracker, Query{Initial: true, Bookmark: true, Matches: func(m *v1alpha1.Member) bool { return m.Status.Role == "primary" }})
	assert.Equal(t, "ADDED shop-0 primary", next())
	assert.Equal(t, "BOOKMARK  ", next())
	f.set("replica", "primary")
	assert.Equal(t, "DELETED shop-0 primary", next())
	assert.Equal(t, "ADDED shop-1 primary", next())
}

func TestAnotherReplicaGoesOnOnlyFromARecentList(t *testing.T) {
	var f fleet
	first, second := f.track(t), f.track(t)
	time.Sleep(time.Millisecond) // No replica knows what came before its start.
	f.set("primary", "replica")
	second.List("ns")
	f.set("", "replica") // Only the first sees this.
	_, at := first.List("ns")
	f.set("primary")
	next := open(t, second, Query{Matches: anyMember, ResourceVersion: at})
	assert.Equal(t, "DELETED shop-1 replica", next())
	assert.Equal(t, "MODIFIED shop-0 primary", next())

	second.mutex.Lock()
	second.history.oldest = 1
	second.mutex.Unlock()
	_, err := second.Watch(t.Context(), Query{ResourceVersion: versionAt(time.Now().Add(-time.Minute)).String()})
	assert.True(t, apierrors.IsResourceExpired(err), err)
	_, err = second.Watch(t.Context(), Query{ResourceVersion: "soon"})
	assert.True(t, apierrors.IsBadRequest(err), err)
}

func TestAWatchThatFallsBehindIsToldSo(t *testing.T) {
	var f fleet
	tracker := f.track(t)
	f.set("primary")
	next := open(t, tracker, Query{Initial: true, Matches: anyMember})
	_, at := tracker.List("ns")
	for i := range 2 * keptChanges {
		f.set(fmt.Sprint(i))
		tracker.List("ns")
	}
	assert.Equal(t, "ADDED shop-0 primary", next())
	assert.Equal(t, string(watch.Error), next())
	_, err := tracker.Watch(t.Context(), Query{ResourceVersion: at})
	assert.True(t, apierrors.IsResourceExpired(err), err)
}
