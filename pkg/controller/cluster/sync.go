package cluster

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"

	"github.com/ballast-db/ballast/internal/mint"
	"github.com/ballast-db/ballast/internal/plan"
	"github.com/ballast-db/ballast/internal/reconcile"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// unwatchedInterval is how often a Cluster is synced while it waits on an object that no informer sees.
const unwatchedInterval = 5 * time.Second

func (c *Controller) sync(ctx context.Context, name cache.ObjectName) error {
	if !c.pacer.allows(name) {
		c.queue.AddAfter(name, syncInterval)
		return nil
	}
	snapshot, err := c.config.Observer.Snapshot(name)
	if snapshot.Cluster == nil {
		c.pacer.forget(name)
	}
	// A Secret or a Site that has not been looked for yet would pass for a missing one.
	if err != nil || snapshot.Cluster == nil || snapshot.IsReading {
		return err
	}
	snapshot.Installation, snapshot.Mint = c.config.Installation, mint.At(snapshot.Now)
	if snapshot.Cluster.DeletionTimestamp == nil {
		snapshot.Engine, snapshot.EngineErr = c.config.Catalog.Resolve(ctx, plan.WithPins(snapshot.Cluster, snapshot.Children))
	}
	isHeld, obstacle := c.config.Copies.Holds(snapshot.Cluster)
	if isHeld && snapshot.Engine.Version != nil {
		isHeld, obstacle = c.config.Copies.Holds(snapshot.Engine.Version)
	}
	if snapshot.CopyErr = obstacle; !isHeld && obstacle == nil {
		return nil // The copy queues the Cluster when it lands.
	}

	next := plan.Make(snapshot)
	if uncached := c.FindUncached(ctx, c.config.Host, next); len(uncached) > 0 {
		snapshot.Children = append(snapshot.Children, uncached...)
		next = plan.Make(snapshot)
		c.queue.AddAfter(name, unwatchedInterval)
	}

	if !next.Recheck.IsZero() {
		c.queue.AddAfter(name, time.Until(next.Recheck))
	}
	result := c.act(ctx, next, func(failure plan.Failure) {
		c.config.Recorder.Event(snapshot.Cluster, corev1.EventTypeWarning, v1alpha1.ReasonStepFailed, failure.Error())
	})
	if result.overtaken {
		c.queue.AddAfter(name, overtakenInterval)
	} else if snapshot.HasHeardFromAll() { // Or a restart of the server would make every Cluster unready.
		err = c.writeStatus(ctx, snapshot.Cluster, next, result.failures)
	}
	return errors.Join(result.err, snapshot.EngineErr, err)
}

// FindUncached returns the objects that the plan would create although they exist: those that the
// cache has not seen yet, and those without Ballast's label, which it never will. When a read fails,
// the creation goes ahead and reports the cause. home is the client that it reads with.
func (c *Controller) FindUncached(ctx context.Context, home kubernetes.Interface, next plan.Plan) []plan.Object {
	reader := c.resources
	reader.home = home
	var found []plan.Object
	for _, step := range next.Steps {
		create, ok := step.Action.(plan.Create)
		if !ok {
			continue
		}
		kind, err := reader.of(create.Object)
		if err != nil {
			continue
		}
		live, err := kind.get(ctx, create.Object.GetName())
		reconcile.NoteProgress(ctx)
		if err == nil {
			render.Locate(live, create.Object)
			found = append(found, live)
		} else if !apierrors.IsNotFound(err) {
			break
		}
	}
	return found
}
