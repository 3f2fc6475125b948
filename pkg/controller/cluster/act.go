package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/klog/v2"

	"github.com/ballast-db/ballast/internal/observe"
	"github.com/ballast-db/ballast/internal/plan"
	"github.com/ballast-db/ballast/internal/reconcile"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

const (
	// overtakenInterval is a fallback: the change that overtook a plan usually queues the Cluster sooner.
	overtakenInterval = time.Second
	// statusTime is what the steps leave of a sync, so that the status can tell of one that hangs.
	statusTime = 5 * time.Second
)

type outcome struct {
	failures []plan.Failure
	// overtaken is set when the plan turned out to be made from an old snapshot.
	overtaken bool
	err       error
}

// act carries out a plan, as far as there is time.
func (c *Controller) act(ctx context.Context, next plan.Plan, failed func(plan.Failure)) outcome {
	ctx, cancel := reconcile.Reserve(ctx, statusTime)
	defer cancel()
	var result outcome
	next.Run(func(action plan.Action) bool {
		if ctx.Err() != nil && result.err != nil {
			return false // The step that used up the time is the one to tell of.
		}
		err := c.take(ctx, next.Cluster(), action)
		switch failure := (plan.Failure{Action: action, Err: err}); {
		case err == nil:
			reconcile.NoteProgress(ctx) // A slow refusal is none, and it comes again.
			klog.FromContext(ctx).V(1).Info("Took a step", "step", action.String())
		case isOvertaken(action, err):
			result.overtaken = true
		default:
			result.note(failure)
			if !failure.IsEarly() {
				failed(failure)
			}
		}
		return err == nil
	})
	return result
}

// note takes an order that fails for no fault in itself, as its member may have just stopped leading. The
// reports say what is wrong, if anything is.
func (o *outcome) note(failure plan.Failure) {
	o.err = errors.Join(o.err, failure)
	if _, refused := errors.AsType[*wire.RefusedError](failure.Err); !refused && !errors.Is(failure.Err, observe.ErrUndelivered) {
		o.failures = append(o.failures, failure)
	}
}

func isOvertaken(action plan.Action, err error) bool {
	if _, creating := action.(plan.Create); creating {
		return apierrors.IsAlreadyExists(err) || apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause)
	}
	return apierrors.IsConflict(err) || apierrors.IsNotFound(err)
}

func (c *Controller) take(ctx context.Context, cluster *v1alpha1.Cluster, action plan.Action) error {
	switch action := action.(type) {
	case plan.Create:
		return c.resources.write(ctx, action.Object, action)
	case plan.Update:
		return c.resources.write(ctx, action.Object, action)
	case plan.Delete:
		return c.resources.write(ctx, action.Object, action)
	case plan.Mark:
		return c.patchPod(ctx, action.Pod, action.Patch)
	case plan.Resize:
		return c.resize(ctx, action)
	case plan.Reload:
		return observe.Send(ctx, c.config.Observer.Agents, action.Pod, (*wire.Client).Reload, action.Order)
	case plan.RestartEngine:
		return observe.Send(ctx, c.config.Observer.Agents, action.Pod, (*wire.Client).Restart, wire.Restart{To: action.Pod.Name})
	case plan.Found:
		return observe.Send(ctx, c.config.Observer.Agents, action.Pod, (*wire.Client).Found, action.Order)
	case plan.SendRoster:
		return observe.Send(ctx, c.config.Observer.Agents, action.Pod, (*wire.Client).Roster, action.Order)
	case plan.Switchover:
		return observe.Send(ctx, c.config.Observer.Agents, action.Pod, (*wire.Client).Resign, action.Order)
	case plan.SendStores:
		return observe.Send(ctx, c.config.Observer.Agents, action.Pod, (*wire.Client).Stores, action.Order)
	case plan.ShowBackup:
		return c.showBackup(ctx, action)
	case plan.DeleteData:
		return c.deleteData(ctx, cluster, action.Sites)
	case plan.Release:
		return c.release(ctx, cluster, action.Vacated)
	default:
		return fmt.Errorf("unknown action %T", action)
	}
}

func (c *Controller) resize(ctx context.Context, action plan.Resize) error {
	err := c.patchPod(ctx, action.Pod, action.Patch, "resize")
	// A host that cannot resize pods does not find the subresource.
	if apierrors.IsInvalid(err) || apierrors.IsForbidden(err) || apierrors.IsBadRequest(err) || apierrors.IsNotFound(err) {
		klog.FromContext(ctx).Info("A pod cannot be resized in place", "pod", action.Pod.Name, "err", err)
		return c.patchPod(ctx, action.Pod, action.IfRefused.Patch)
	}
	return err
}

func (c *Controller) patchPod(ctx context.Context, pod *corev1.Pod, patch func() ([]byte, error), subresource ...string) error {
	body, err := patch()
	if err != nil {
		return err
	}
	host, err := c.config.Sites.ClientOf(c.config.Host, pod)
	if err != nil {
		return err
	}
	_, err = host.CoreV1().Pods(pod.Namespace).
		Patch(ctx, pod.Name, types.StrategicMergePatchType, body, metav1.PatchOptions{FieldManager: render.FieldManager}, subresource...)
	return err
}
