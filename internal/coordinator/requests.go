package coordinator

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/cache"

	"github.com/ballast-db/ballast/internal/failover"
	"github.com/ballast-db/ballast/internal/observe"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast"
)

const (
	// outcomeTimeout is within the 34 s that the host allows a write.
	outcomeTimeout  = 30 * time.Second
	outcomeInterval = 25 * time.Millisecond
)

// Request is what every operation on a Cluster says.
type Request struct {
	Cluster cache.ObjectName
	// User is who asks, for the Event.
	User   string
	DryRun bool
}

// Switchover moves the primary, and returns once the write Service reaches the new one.
func (l *Loop) Switchover(ctx context.Context, request Request, spec ballast.SwitchoverSpec) (ballast.SwitchoverStatus, error) {
	var status ballast.SwitchoverStatus
	t, err := l.find(request, "switchover", spec.Component, spec.Member)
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
	err = observe.Send(ctx, l.config.Observer.Agents, action.Pod, (*wire.Client).Resign, action.Order)
	if err != nil && !errors.Is(err, observe.ErrUndelivered) {
		return status, t.refuse(err)
	}
	primary, err := t.awaitNewPrimary(ctx)
	if err == nil && primary != status.To && (spec.Member != "" || primary == status.From) {
		return status, apierrors.NewConflict(ballast.Resource("clusters"), request.Cluster.Name,
			fmt.Errorf("%s is the primary now, as %s could not take over; nothing was lost", primary, status.To))
	}
	status.To = primary
	return status, err
}

// Rebuild records that a member's volume is to be replaced. The controller does the rest.
func (l *Loop) Rebuild(ctx context.Context, request Request, spec ballast.RebuildSpec) (ballast.RebuildStatus, error) {
	t, err := l.find(request, "rebuild of "+spec.Member, "", spec.Member)
	if err != nil {
		return ballast.RebuildStatus{}, err
	}
	claim, err := t.group.Rebuild(spec.Member)
	if err != nil {
		return ballast.RebuildStatus{}, t.refuse(err)
	}
	host, err := l.hostOf(claim)
	if err != nil {
		return ballast.RebuildStatus{}, err
	}
	if !request.DryRun {
		_, err = host.CoreV1().PersistentVolumeClaims(claim.Namespace).Update(ctx, claim, metav1.UpdateOptions{FieldManager: fieldManager})
		if err != nil {
			return ballast.RebuildStatus{}, err
		}
		t.announce(corev1.EventTypeNormal, "RebuildRequested", "a rebuild of %s, which deletes claim %s", spec.Member, claim.Name)
	}
	return ballast.RebuildStatus{ClaimName: claim.Name}, nil
}

// Failover makes a primary without a majority, and returns once the write Service reaches it.
func (l *Loop) Failover(ctx context.Context, request Request, spec ballast.FailoverSpec) (ballast.FailoverStatus, error) {
	var status ballast.FailoverStatus
	t, err := l.find(request, "failover", spec.Component, "")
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
	l.withCoordinator(request.Cluster, t.group, func(c *failover.Coordinator) { c.Force(t.group.Scene(), time.Now()) })
	l.queue.Add(request.Cluster)
	status.To, err = t.awaitNewPrimary(ctx)
	return status, err
}

func (t target) awaitNewPrimary(ctx context.Context) (primary string, err error) {
	err = wait.PollUntilContextTimeout(ctx, outcomeInterval, outcomeTimeout, false, func(context.Context) (bool, error) {
		now, err := t.loop.find(t.request, t.operation, t.group.Name(), "")
		if apierrors.IsTooManyRequests(err) {
			return false, nil // Passed on, it would have the client send the request again.
		}
		if err != nil {
			return false, err
		}
		primary = now.group.Route().Primary
		return now.group.Route().Epoch > t.group.Route().Epoch && now.group.IsServing(), nil
	})
	if wait.Interrupted(err) {
		return "", apierrors.NewTimeoutError("the "+t.operation+" has not finished. The Cluster's Ready condition says what it waits for; "+
			"if the Cluster is ready, the successor was too far behind, and the primary has stayed", 0)
	}
	return primary, err
}
