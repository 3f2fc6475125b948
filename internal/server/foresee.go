package server

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"

	"github.com/ballast-db/ballast/internal/forecast"
	"github.com/ballast-db/ballast/internal/mint"
	"github.com/ballast-db/ballast/internal/plan"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// foresee gives the forecast the snapshot that the controller would have once the proposed Cluster was stored.
func (c *controllers) foresee(ctx context.Context, proposed, stored *v1alpha1.Cluster) (none v1alpha1.PlanStatus, _ error) {
	snapshot, err := c.observer.Snapshot(cache.MetaObjectToName(proposed))
	switch {
	case err != nil:
		return none, err
	case !snapshot.HasHeardFromAll():
		return none, apierrors.NewTooManyRequests("Ballast is calling the Cluster's members", 1)
	case proposed.DeletionTimestamp != nil:
		return none, apierrors.NewConflict(v1alpha1.Resource("clusters"), proposed.Name, errors.New("the Cluster is being deleted"))
	}
	snapshot.Cluster, snapshot.Installation, snapshot.Mint = proposed, c.installation(), mint.At(snapshot.Now)
	snapshot.Engine, snapshot.EngineErr = c.catalog.Find(ctx, plan.WithPins(proposed, snapshot.Children))
	snapshot.Referenced = map[string]*corev1.Secret{}
	for _, name := range render.ReferencedSecrets(proposed) {
		secret, err := c.host.CoreV1().Secrets(proposed.Namespace).Get(ctx, name, metav1.GetOptions{})
		if err == nil {
			snapshot.Referenced[name] = secret
		} else if !apierrors.IsNotFound(err) {
			return none, err
		}
	}
	snapshot.Children = append(snapshot.Children, c.clusters.FindUncached(ctx, forecast.Opening(snapshot))...)
	return forecast.Make(ctx, snapshot, stored)
}
