package site

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
)

type timing struct {
	// A site is lost after silence without a good answer. That spans three probes, so one that is slow does no harm.
	probe, silence time.Duration
	// version is how often that is asked again, as an upgrade need not end a session.
	version time.Duration
}

var usualTiming = timing{probe: 1500 * time.Millisecond, silence: 5 * time.Second, version: time.Minute}

// keepInTouch holds one session after another, until ctx ends.
func (d *Directory) keepInTouch(ctx context.Context, e *entry, config *rest.Config) {
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		s, err := newSession(ctx, config)
		if err == nil {
			defer s.end()
			err = d.hold(e, s)
		}
		if verdict := failed(e.site.Name, err); d.publish(ctx, e, verdict, nil) {
			klog.FromContext(ctx).Info("Cannot use a Site", "site", e.site.Name, "reason", verdict.Reason, "err", withoutBody(err))
		}
	}, d.timing.probe)
}

// withoutBody leaves out what a server wrote, which may repeat the request's token.
func withoutBody(err error) error {
	if status, is := errors.AsType[*apierrors.StatusError](err); is {
		return fmt.Errorf("HTTP status %d", status.ErrStatus.Code)
	}
	return err
}

// hold publishes the session if the site answers, and returns why it is of no further use.
func (d *Directory) hold(e *entry, s *session) error {
	home, err := d.identifyHome(s.ctx)
	if err != nil {
		return fmt.Errorf("%w: %w", errHomeUnreachable, err)
	}
	probe := func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, d.timing.silence)
		defer cancel()
		uid, err := s.identify(ctx)
		if err == nil && uid == home {
			return errSameKubernetes
		}
		return err
	}
	if err := probe(s.ctx); err != nil {
		return err
	}
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(s.ctx)
	defer cancel()
	running.Go(func() { d.advertise(ctx, e, s) })
	return d.awaitSilence(ctx, probe)
}

// advertise publishes the session with the site's version, which it can do without.
func (d *Directory) advertise(ctx context.Context, e *entry, s *session) {
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		asking, cancel := context.WithTimeout(ctx, d.timing.probe)
		defer cancel()
		d.publish(ctx, e, reachable(e.site.Name, s.version(asking)), s)
	}, d.timing.version)
}

// awaitSilence lets probes overlap, so that one which hangs neither delays the next nor is lost if it comes late.
func (d *Directory) awaitSilence(ctx context.Context, probe func(context.Context) error) error {
	ticks, silence := time.NewTicker(d.timing.probe), time.NewTimer(d.timing.silence)
	defer ticks.Stop()
	defer silence.Stop()
	answers, cause := make(chan error), context.DeadlineExceeded
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-silence.C:
			return cause
		case <-ticks.C:
			go func() {
				select {
				case answers <- probe(ctx):
				case <-ctx.Done():
				}
			}()
		case err := <-answers:
			switch {
			case errors.Is(err, errSameKubernetes):
				return err
			// A site that sheds load is there, and a new session would have everything listed again.
			case err == nil, apierrors.IsTooManyRequests(err):
				cause = context.DeadlineExceeded
				silence.Reset(d.timing.silence)
			default:
				cause = err
			}
		}
	}
}

// identifyHome asks only once, so that an outage at home cuts no site off.
func (d *Directory) identifyHome(ctx context.Context) (types.UID, error) {
	if uid := d.homeUID.Load(); uid != nil {
		return *uid, nil
	}
	ctx, cancel := context.WithTimeout(ctx, d.timing.silence)
	defer cancel()
	namespace, err := d.config.Home.CoreV1().Namespaces().Get(ctx, metav1.NamespaceSystem, metav1.GetOptions{})
	if err != nil {
		return "", err
	}
	d.homeUID.Store(&namespace.UID)
	return namespace.UID, nil
}
