package coordinator

import (
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/cache"

	"github.com/ballast-db/ballast/internal/plan"
	"github.com/ballast-db/ballast/pkg/apis/ballast"
)

// Reach returns the pod that a request for a log or a connection is for. It moves nothing, so a paused Cluster will do.
func (l *Loop) Reach(cluster cache.ObjectName, component, member string) (*corev1.Pod, error) {
	snapshot, err := l.snapshot(cluster)
	if err != nil {
		return nil, err
	}
	t := target{cluster: snapshot.Cluster, all: plan.Survey(snapshot)}
	var pod *corev1.Pod
	if len(t.all) > 0 {
		if t, err = t.narrow(component, member); err != nil {
			return nil, err
		}
		if pod = t.group.Pod(member); member == "" {
			pod = t.group.Entrance()
		}
	}
	switch {
	case pod != nil:
		return pod, nil
	case t.cluster.Spec.Stopped:
		err = errors.New("the Cluster is stopped")
	case member != "":
		err = fmt.Errorf("%s has no pod", member)
	default:
		err = errors.New("no member has a pod yet")
	}
	return nil, apierrors.NewConflict(ballast.Resource("clusters"), cluster.Name, err)
}
