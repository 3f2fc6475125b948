package server

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ballast-db/ballast/internal/forecast"
	"github.com/ballast-db/ballast/internal/mint"
	"github.com/ballast-db/ballast/internal/plan"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// foresee gives the forecast the snapshot that the controller would have once the proposed Cluster was stored.
func (c *controllers) foresee(ctx context.Context, proposed, stored *v1alpha1.Cluster) (none v1alpha1.PlanStatus, _ error) {
	snapshot, err := c.observer.Preview(ctx, proposed)
	switch {
	case err != nil:
		return none, err
	case !snapshot.HasHeardFromAll():
		return none, apierrors.NewTooManyRequests("Ballast is calling the Cluster's members", 1)
	case proposed.DeletionTimestamp != nil:
		return none, apierrors.NewConflict(v1alpha1.Resource("clusters"), proposed.Name, errors.New("the Cluster is being deleted"))
	}
	snapshot.Installation, snapshot.Mint = c.installation(), mint.At(snapshot.Now)
	snapshot.Engine, snapshot.EngineErr = c.catalog.Find(ctx, plan.WithPins(proposed, snapshot.Children))
	core, loans := c.planner.CoreV1(), render.LoansTo(proposed, render.WantedSites(proposed)...)
	if snapshot.Referenced, err = readAll(ctx, core.Secrets(proposed.Namespace).Get, render.ReferencedSecrets(proposed)); err != nil {
		return none, err
	}
	if snapshot.ReferencedMaps, err = readAll(ctx, core.ConfigMaps(proposed.Namespace).Get, loans.ConfigMaps); err != nil {
		return none, err
	}
	snapshot.Children = append(snapshot.Children, c.clusters.FindUncached(ctx, c.planner, forecast.Opening(snapshot))...)
	return forecast.Make(ctx, snapshot, stored)
}

// readAll returns those that exist.
func readAll[T metav1.Object](ctx context.Context, get func(context.Context, string, metav1.GetOptions) (T, error), names []string) (map[string]T, error) {
	found := map[string]T{}
	for _, name := range names {
		object, err := get(ctx, name, metav1.GetOptions{})
		if err == nil {
			found[name] = object
		} else if !apierrors.IsNotFound(err) {
			return nil, err
		}
	}
	return found, nil
}
