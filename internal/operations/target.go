package operations

import (
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/client-go/tools/cache"

	"github.com/ballast-db/ballast/internal/coordinator"
	"github.com/ballast-db/ballast/internal/plan"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// target is the replication group that a request is about, as it was when the request came.
type target struct {
	desk      *Desk
	request   Request
	operation string
	cluster   *v1alpha1.Cluster
	group     plan.Group
	// all has every group of the Cluster.
	all []plan.Group
}

// find goes by the member if one is named, else by the component, and else takes the main component.
func (d *Desk) find(request Request, operation, component, member string) (target, error) {
	t, err := d.survey(request, operation)
	if err != nil {
		return t, err
	}
	return t.narrow(component, member)
}

// findAll is find for an operation that can take every shard of a component, or all of a Cluster.
func (d *Desk) findAll(request Request, operation, component, member string) (target, []plan.Group, error) {
	t, err := d.survey(request, operation)
	if err != nil {
		return t, nil, err
	}
	groups := slices.DeleteFunc(slices.Clone(t.all), func(group plan.Group) bool { return component != "" && component != group.Component() })
	if member == "" && len(groups) > 0 {
		return t, groups, nil
	}
	t, err = t.narrow(component, member)
	return t, []plan.Group{t.group}, err
}

func (d *Desk) snapshot(cluster cache.ObjectName) (plan.Snapshot, error) {
	if !d.Observer.HasSynced() {
		return plan.Snapshot{}, apierrors.NewServiceUnavailable("Ballast is starting")
	}
	snapshot, err := d.Observer.Snapshot(cluster)
	if err == nil && snapshot.Cluster == nil {
		err = apierrors.NewNotFound(ballast.Resource("clusters"), cluster.Name)
	}
	return snapshot, err
}

func (d *Desk) survey(request Request, operation string) (target, error) {
	snapshot, err := d.snapshot(request.Cluster)
	t := target{desk: d, request: request, operation: operation, cluster: snapshot.Cluster}
	if err != nil {
		return t, err
	}
	groups := plan.Survey(snapshot)
	switch why := coordinator.WhyLeftAlone(t.cluster); {
	case why != "":
		return t, t.refuse(errors.New(why))
	case len(groups) == 0:
		return t, t.refuse(errors.New("the Cluster has no members yet"))
	case !snapshot.HasHeardFromAll():
		// A member that has not been called yet would pass for a lost one.
		return t, apierrors.NewTooManyRequests("Ballast is calling the Cluster's members", 1)
	}
	t.all = groups
	return t, nil
}

func (t target) narrow(component, member string) (target, error) {
	groups := t.all
	index := slices.IndexFunc(groups, func(group plan.Group) bool {
		if member == "" && component == "" {
			return group.Names() == render.MainNames(t.cluster.Name)
		}
		return (member == "" || group.Has(member)) && (component == "" || component == group.Name())
	})
	if index < 0 {
		return t, t.unknown(groups, component, member)
	}
	t.group = groups[index]
	return t, nil
}

func (t target) unknown(groups []plan.Group, component, member string) error {
	var components, members []string
	for _, group := range groups {
		components = append(components, group.Name())
		for _, address := range group.Addresses() {
			if component == "" || component == group.Name() {
				members = append(members, address.Name)
			}
		}
	}
	spec := field.NewPath("spec")
	cause := field.NotSupported(spec.Child("component"), component, components)
	if member != "" && len(members) > 0 {
		cause = field.NotSupported(spec.Child("member"), member, members)
	}
	return apierrors.NewInvalid(ballast.Kind("Cluster"), t.cluster.Name, field.ErrorList{cause})
}

func (t target) refuse(reason error) error {
	if !t.request.DryRun {
		t.desk.Recorder.Eventf(t.cluster, corev1.EventTypeWarning, "RequestRefused", "Refused %s a %s: %v", t.request.User, t.operation, reason)
	}
	return apierrors.NewConflict(ballast.Resource("clusters"), t.cluster.Name, fmt.Errorf("the %s is refused: %w", t.operation, reason))
}

// unfinished is the answer for an operation that has begun, and outlasts its request.
func (t target) unfinished(suspicion string) error {
	err := apierrors.NewTimeoutError("the "+t.operation+" has begun, and has not finished. The Cluster's Ready condition says what it waits for"+suspicion, 0)
	err.ErrStatus.Details.Causes = []metav1.StatusCause{{Type: v1alpha1.CauseUnderWay, Message: "the " + t.operation + " may still finish"}}
	return err
}

func (t target) announce(eventType, reason, format string, args ...any) {
	t.desk.Recorder.Eventf(t.cluster, eventType, reason, "%s asked for %s", t.request.User, fmt.Sprintf(format, args...))
}
