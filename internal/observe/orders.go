package observe

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/ballast-db/ballast/internal/wire"
)

const orderTimeout = 3 * time.Second

// ErrUndelivered marks an order that got no answer. It may have been taken all the same.
var ErrUndelivered = errors.New("no answer")

var errNoAuthority = errors.New("the Cluster has no certificate authority")

// Send gives an order to a member of a Cluster that is being followed. method is the client's for
// that order. The outcome shows in the member's reports.
func Send[Order wire.Order](ctx context.Context, agents *Agents, pod *corev1.Pod,
	method func(*wire.Client, context.Context, string, Order) (wire.Report, error), order Order,
) error {
	client := agents.clientFor(clusterOf(pod))
	if client == nil {
		return errNoAuthority
	}
	ctx, cancel := context.WithTimeout(ctx, orderTimeout)
	defer cancel()
	_, err := method(client, ctx, addressOf(pod), order)
	if _, refused := errors.AsType[*wire.RefusedError](err); err != nil && !refused {
		return fmt.Errorf("%w: %w", ErrUndelivered, err)
	}
	return err
}

// Tunnel connects to a member's engine, through its agent. The connection outlasts ctx.
func (a *Agents) Tunnel(ctx context.Context, pod *corev1.Pod) (io.ReadWriteCloser, error) {
	client := a.clientFor(clusterOf(pod))
	switch {
	case client == nil:
		return nil, errNoAuthority
	case pod.Status.PodIP == "":
		return nil, errors.New("its pod has no address")
	}
	ctx, cancel := context.WithTimeout(ctx, orderTimeout)
	defer cancel()
	return client.Tunnel(ctx, addressOf(pod), wire.Tunnel{To: pod.Name})
}
