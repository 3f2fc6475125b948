package operations

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/ballast-db/ballast/internal/observe"
	"github.com/ballast-db/ballast/internal/plan"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast"
)

const outcomeInterval = 25 * time.Millisecond

// Switchover moves the primary, and returns once the write Service reaches the new one.
func (d *Desk) Switchover(ctx context.Context, request Request, spec ballast.SwitchoverSpec) (ballast.SwitchoverStatus, error) {
	var status ballast.SwitchoverStatus
	t, err := d.find(request, "switchover", spec.Component, spec.Member)
	if err != nil {
		return status, err
	}
	action, err := t.group.Switchover(spec.Member)
	if err != nil {
		return status, t.refuse(err)
	}
	status.From, status.To = action.Pod.Name, action.Order.Successor
	if request.DryRun {
		return status, nil
	}
	t.announce(corev1.EventTypeNormal, "SwitchoverRequested", "a switchover from %s to %s", status.From, status.To)
	err = observe.Send(ctx, d.Observer.Agents, action.Pod, (*wire.Client).Resign, action.Order)
	suspicion := "; if the Cluster is ready, the successor was too far behind, and the primary has stayed"
	if errors.Is(err, observe.ErrUndelivered) {
		suspicion = fmt.Sprintf("; the order to %s got %v", status.From, err)
	} else if err != nil {
		return status, t.refuse(err)
	}
	primary, err := t.awaitNewPrimary(ctx, suspicion)
	if err == nil && primary != status.To && (spec.Member != "" || primary == status.From) {
		return status, apierrors.NewConflict(ballast.Resource("clusters"), request.Cluster.Name,
			fmt.Errorf("%s is the primary now, as %s could not take over; nothing was lost", primary, status.To))
	}
	status.To = primary
	return status, err
}

// Failover makes a primary without a majority, and returns once the write Service reaches it.
func (d *Desk) Failover(ctx context.Context, request Request, spec ballast.FailoverSpec) (ballast.FailoverStatus, error) {
	var status ballast.FailoverStatus
	t, err := d.find(request, "failover", spec.Component, "")
	if err != nil {
		return status, err
	}
	if status.Loss, err = t.group.Loss(); err != nil {
		return status, t.refuse(err)
	}
	if request.DryRun {
		return status, nil
	}
	if !spec.AcceptDataLoss {
		return status, t.refuse(fmt.Errorf("set spec.acceptDataLoss to agree that %s", status.Loss))
	}
	t.announce(corev1.EventTypeWarning, "FailoverRequested", "a failover: %s", status.Loss)
	d.Loop.Force(request.Cluster, t.group)
	status.To, err = t.awaitNewPrimary(ctx, "")
	return status, err
}

// awaitNewPrimary refuses nothing, as the operation is under way. suspicion ends the message of a timeout.
func (t target) awaitNewPrimary(ctx context.Context, suspicion string) (primary string, err error) {
	err = wait.PollUntilContextTimeout(ctx, outcomeInterval, outcomeTimeout, false, func(context.Context) (bool, error) {
		snapshot, err := t.desk.snapshot(t.request.Cluster)
		if err != nil || !snapshot.HasHeardFromAll() {
			return false, err
		}
		for _, group := range plan.Survey(snapshot) {
			if group.Name() == t.group.Name() {
				primary = group.Route().Primary
				return group.Route().Epoch > t.group.Route().Epoch && group.IsServing(), nil
			}
		}
		return false, nil
	})
	if wait.Interrupted(err) {
		return "", t.unfinished(suspicion)
	}
	return primary, err
}
