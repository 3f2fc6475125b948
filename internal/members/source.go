package members

import (
	"k8s.io/client-go/tools/cache"

	"github.com/ballast-db/ballast/internal/observe"
	"github.com/ballast-db/ballast/internal/plan"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// Track returns a Tracker of all that the observer sees. It must be called before that starts.
func Track(observer *observe.Observer, replica int) *Tracker {
	tracker := NewTracker(func(cluster cache.ObjectName) (members []*v1alpha1.Member, _ error) {
		snapshot, err := observer.Snapshot(cluster)
		if err != nil || snapshot.Cluster == nil {
			return nil, err
		}
		for _, group := range plan.Survey(snapshot) {
			members = append(members, group.Members()...)
		}
		return members, nil
	}, replica)
	observer.Subscribe(tracker.Changed)
	observer.SubscribeToLag(tracker.Changed)
	return tracker
}
