package operations

import (
	"cmp"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/cache"

	"github.com/ballast-db/ballast/internal/plan"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast"
)

// LogSource returns the pod whose log a request is for. With no primary, any member's may say why.
func (d *Desk) LogSource(cluster cache.ObjectName, component, member string) (*corev1.Pod, error) {
	return d.reach(cluster, component, member, func(group plan.Group) (*corev1.Pod, error) {
		if addresses := group.Addresses(); member == "" && len(addresses) > 0 {
			return cmp.Or(group.Entrance(), group.Pod(addresses[0].Name)), nil
		}
		return group.Pod(member), nil
	})
}

// Entrance returns the pod that a connection is for. It is always the main component's, as another's port may ask for no login.
func (d *Desk) Entrance(cluster cache.ObjectName, member string) (*corev1.Pod, error) {
	return d.reach(cluster, "", member, func(group plan.Group) (*corev1.Pod, error) {
		switch {
		case group.Names() != render.MainNames(cluster.Name):
			return nil, fmt.Errorf("%s is not of the main component, which alone takes clients", member)
		case member != "":
			return group.Pod(member), nil
		case group.Entrance() == nil && len(group.Addresses()) > 0:
			return nil, errors.New("no member takes writes")
		default:
			return group.Entrance(), nil
		}
	})
}

// reach moves nothing, so a paused Cluster will do.
func (d *Desk) reach(cluster cache.ObjectName, component, member string, pick func(plan.Group) (*corev1.Pod, error)) (pod *corev1.Pod, _ error) {
	snapshot, err := d.snapshot(cluster)
	if err != nil {
		return nil, err
	}
	t := target{cluster: snapshot.Cluster, all: plan.Survey(snapshot)}
	if len(t.all) > 0 {
		if t, err = t.narrow(component, member); err != nil {
			return nil, err
		}
		pod, err = pick(t.group)
	}
	switch {
	case pod != nil:
		return pod, nil
	case err != nil:
	case t.cluster.Spec.Stopped:
		err = errors.New("the Cluster is stopped")
	case member != "":
		err = fmt.Errorf("%s has no pod", member)
	default:
		err = errors.New("no member has a pod yet")
	}
	return nil, apierrors.NewConflict(ballast.Resource("clusters"), cluster.Name, err)
}
