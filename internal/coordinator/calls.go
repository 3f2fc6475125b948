package coordinator

import (
	"context"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/klog/v2"

	"github.com/ballast-db/ballast/internal/failover"
	"github.com/ballast-db/ballast/internal/observe"
	"github.com/ballast-db/ballast/internal/plan"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/wire"
)

const (
	callTimeout = 5 * time.Second
	// refusalPause keeps a write that a policy refuses from using up the requests that all Clusters share.
	refusalPause = 2 * time.Second
)

// calls runs each call in the background, and no call twice at once.
type calls struct {
	inFlight sync.Map
	running  sync.WaitGroup
}

type call struct {
	verb   string
	target types.UID
	epoch  int64
}

func (c *calls) start(ctx context.Context, what call, target string, do func(context.Context) error) {
	if _, started := c.inFlight.LoadOrStore(what, true); started {
		return
	}
	c.running.Go(func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), callTimeout)
		defer cancel()
		began := time.Now()
		err := do(ctx)
		if apierrors.IsForbidden(err) || apierrors.IsBadRequest(err) || apierrors.IsInvalid(err) {
			time.AfterFunc(refusalPause, func() { c.inFlight.Delete(what) })
		} else {
			c.inFlight.Delete(what)
		}
		// A conflict means that the controller, or a rival, was quicker.
		if !apierrors.IsConflict(err) {
			klog.FromContext(ctx).Info("Failover step", "step", what.verb, "target", target, "epoch", what.epoch, "took", time.Since(began), "err", err)
		}
	})
}

func (l *Loop) carryOut(ctx context.Context, group plan.Group, decision failover.Decision) {
	agents := l.config.Observer.Agents
	for _, name := range decision.Fencing {
		pod := group.Pod(name)
		l.calls.start(ctx, call{"fence", pod.UID, decision.Fence.Epoch}, name, func(ctx context.Context) error {
			return observe.Send(ctx, agents, pod, (*wire.Client).Fence, decision.Fence)
		})
	}
	if pod := group.Pod(decision.Promoting); pod != nil && decision.Promote != nil {
		order := *decision.Promote
		order.Addresses = group.Addresses()
		l.calls.start(ctx, call{"promote", pod.UID, order.Epoch}, pod.Name, func(ctx context.Context) error {
			return observe.Send(ctx, agents, pod, (*wire.Client).Promote, order)
		})
	}
}

// route points the write Service at the newest primary, and reports whether it was behind. It does so
// while that member is still being promoted, so that the nodes learn the new route meanwhile.
func (l *Loop) route(ctx context.Context, group plan.Group) bool {
	services, bridges := group.RerouteSites()
	if service := group.Reroute(); service != nil {
		services = append(services, service)
	}
	options := metav1.UpdateOptions{FieldManager: render.FieldManager}
	for _, service := range services {
		l.reroute(ctx, group, service, func(ctx context.Context, host kubernetes.Interface) error {
			_, err := host.CoreV1().Services(service.Namespace).Update(ctx, service, options)
			return err
		})
	}
	for _, bridge := range bridges {
		l.reroute(ctx, group, bridge, func(ctx context.Context, host kubernetes.Interface) error {
			_, err := host.DiscoveryV1().EndpointSlices(bridge.Namespace).Update(ctx, bridge, options)
			return err
		})
	}
	return len(services)+len(bridges) > 0
}

func (l *Loop) reroute(ctx context.Context, group plan.Group, object metav1.Object, update func(context.Context, kubernetes.Interface) error) {
	l.calls.start(ctx, call{"route", object.GetUID(), group.Route().Epoch}, group.Route().Primary, func(ctx context.Context) error {
		host, err := l.config.Sites.ClientOf(l.config.Host, object)
		if err != nil {
			return err
		}
		return update(ctx, host)
	})
}
