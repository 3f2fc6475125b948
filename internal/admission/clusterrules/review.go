package clusterrules

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ballast-db/ballast/internal/admission/plugin"
	"github.com/ballast-db/ballast/internal/catalog"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/suggest"
	"github.com/ballast-db/ballast/pkg/apis/ballast"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// review is one Cluster, as much of what it refers to as exists, and what is wrong with it.
type review struct {
	plugin.Findings
	cluster *v1alpha1.Cluster
	isNew   bool
	// hasBadCounts is set when the templates would see a topology that they were not written for.
	hasBadCounts bool

	definition *v1alpha1.ClusterDefinitionSpec
	version    *v1alpha1.ClusterVersion
	topology   *v1alpha1.Topology
	components []component
	blueprint  *render.Blueprint
}

// newReview goes on after an error for as long as there is something to check against.
func newReview(ctx context.Context, catalog *catalog.Catalog, cluster, stored *ballast.Cluster) (*review, error) {
	versioned, err := plugin.Versioned(cluster, stored)
	if err != nil {
		return nil, err
	}
	r := &review{cluster: versioned, isNew: stored == nil}
	if err := r.RefuseMissing(r.findDefinition(ctx, catalog)); err != nil || r.definition == nil {
		return r, err
	}
	if err := r.RefuseMissing(r.findVersion(ctx, catalog)); err != nil {
		return nil, err
	}
	r.Refuse(suggest.OneOf(specPath.Child("durability"), r.cluster.Spec.Durability, r.definition.Durabilities)...)
	if r.findTopology(); r.topology == nil {
		return r, nil
	}
	r.findComponents()
	for _, component := range r.components {
		r.checkCounts(component)
		r.checkNodeSetFields(component)
		r.checkSpread(component)
		r.checkResources(component)
		r.checkParameters(component)
	}
	r.checkRendering()
	r.checkAccess()
	r.checkBackups()
	return r, r.checkNames(catalog)
}

func (r *review) findDefinition(ctx context.Context, catalog *catalog.Catalog) error {
	if r.isNew {
		definition, err := catalog.Definition(ctx, r.cluster.Spec.Definition)
		if err != nil {
			return err
		}
		if definition.DeletionTimestamp != nil {
			r.Refuse(field.Forbidden(specPath.Child("definition"),
				fmt.Sprintf("ClusterDefinition %q is being deleted, so no new Cluster can use it", definition.Name)))
		}
		if asked, newest := r.cluster.Spec.DefinitionRevision, definition.Status.Revision; asked != "" && newest != "" && asked != newest {
			r.Warn(specPath.Child("definitionRevision"), "the newest revision of %s is %s", definition.Name, newest)
		}
	}
	revision, err := catalog.Revision(ctx, r.cluster)
	if r.definition = revision.Spec; r.isNew && err == nil && r.definition.Warning != "" {
		r.Warn(specPath.Child("definition"), "%s", r.definition.Warning)
	}
	return err
}

func (r *review) findVersion(ctx context.Context, versions *catalog.Catalog) error {
	if _, unquoted := r.cluster.Spec.Version.Version.Unquoted(); unquoted {
		return nil // Validation says why this is no version at all.
	}
	version, err := versions.Version(ctx, r.cluster, r.definition)
	if err != nil {
		return err
	}
	if r.version = version; version.DeletionTimestamp != nil && !catalog.IsPinned(r.cluster, version.Name) {
		r.Refuse(field.Forbidden(specPath.Child("version"),
			fmt.Sprintf("ClusterVersion %q is being deleted, so no further Cluster can use it, and no other matches", version.Name)))
	}
	return nil
}

func (r *review) findTopology() {
	if r.topology = r.definition.Topology(r.cluster.Spec.Topology); r.topology != nil {
		return
	}
	var names []string
	for _, topology := range r.definition.Topologies {
		names = append(names, topology.Name)
	}
	r.Refuse(suggest.NotSupported(specPath.Child("topology"), r.cluster.Spec.Topology, names))
	// With no other to choose, the rest of the Cluster can still be checked.
	if r.isNew && len(names) == 1 {
		r.topology = &r.definition.Topologies[0]
	}
}

// release is the engine's, or empty if the version was not found.
func (r *review) release() v1alpha1.Version {
	if r.version == nil {
		return ""
	}
	return r.version.Spec.Version
}
