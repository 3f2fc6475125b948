// Package clusterrules checks a Cluster against its definition, its volumes, its neighbours and the host's rules.
package clusterrules

import (
	"context"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/admission"

	"github.com/ballast-db/ballast/internal/admission/plugin"
	"github.com/ballast-db/ballast/internal/catalog"
	"github.com/ballast-db/ballast/pkg/apis/ballast"
	"github.com/ballast-db/ballast/pkg/apis/ballast/validation"
)

// Name is the plugin's name.
const Name = "ClusterRules"

var specPath = field.NewPath("spec")

// New returns the plugin.
func New() admission.Interface {
	return plugin.NewRules(plugin.Kind[*ballast.Cluster]{
		ValidateCreate: validation.ValidateCluster,
		ValidateUpdate: validation.ValidateClusterUpdate,
		SameSpec:       func(cluster, old *ballast.Cluster) bool { return equality.Semantic.DeepEqual(cluster.Spec, old.Spec) },
		Check:          check,
	})
}

// ScaleRules applies a Cluster's rules on the scale subresource, where plugins see only a Scale.
type ScaleRules struct{ catalog *catalog.Catalog }

// NewScaleRules returns the rules for the scale subresource.
func NewScaleRules(catalog *catalog.Catalog) *ScaleRules { return &ScaleRules{catalog: catalog} }

// Check returns a 422 if scaled, which is old with other replicas, breaks a rule. It sends warnings through ctx.
func (r *ScaleRules) Check(ctx context.Context, scaled, old *ballast.Cluster) error {
	if equality.Semantic.DeepEqual(scaled.Spec, old.Spec) {
		return nil
	}
	_, findings, err := reviewChange(ctx, r.catalog, scaled, old)
	if err != nil {
		return err
	}
	return findings.Answer(ctx, ballast.Kind("Cluster"), scaled.Name)
}

func check(ctx context.Context, dependencies plugin.Dependencies, cluster, old *ballast.Cluster) (plugin.Findings, error) {
	subject, findings, err := reviewChange(ctx, dependencies.Catalog, cluster, old)
	if err != nil || subject.topology == nil {
		return findings, err
	}
	if err := subject.checkSites(ctx, &findings, dependencies, old); err != nil {
		return findings, err
	}
	shrunk, err := subject.checkVolumes(ctx, dependencies, old)
	if err != nil {
		return findings, err
	}
	findings.Refuse(shrunk...)
	subject.dryRun(ctx, &findings, dependencies, cluster, old)
	err = subject.checkStores(ctx, &findings, dependencies, cluster, old)
	return findings, err
}

// reviewChange returns what is wrong with cluster and was not wrong with old.
func reviewChange(ctx context.Context, catalog *catalog.Catalog, cluster, old *ballast.Cluster) (*review, plugin.Findings, error) {
	subject, err := newReview(ctx, catalog, cluster, old)
	if err != nil {
		return nil, plugin.Findings{}, err
	}
	if old == nil {
		return subject, subject.Findings, nil
	}
	before, err := newReview(ctx, catalog, old, old)
	if err != nil {
		return nil, plugin.Findings{}, err
	}
	subject.checkChanges(before)
	subject.checkFormerOwners(before)
	findings := subject.Since(before.Findings)
	if subject.definition == nil && len(findings.Errors) == 0 {
		findings.Warn(specPath.Child("definition"), "the change was not checked, as the Cluster's revision of %q is gone", cluster.Spec.Definition)
	}
	return subject, findings, nil
}
