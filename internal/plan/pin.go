package plan

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// WithPins returns the Cluster to find the engine for. If its status has lost the version and the
// revision, they are those that its StatefulSets were built from, or those that it is about to adopt.
func WithPins(cluster *v1alpha1.Cluster, children []Object) *v1alpha1.Cluster {
	sets := All[*appsv1.StatefulSet](children)
	at := slices.IndexFunc(sets, func(set *appsv1.StatefulSet) bool {
		return metav1.IsControlledBy(set, cluster) || metav1.GetControllerOf(set) == nil && render.IsMarkedFor(set, cluster)
	})
	if at < 0 {
		return cluster
	}
	set := sets[at]
	pinned := *cluster
	pinned.Status.ClusterVersion = cmp.Or(cluster.Status.ClusterVersion, set.Annotations[render.AnnotationClusterVersion])
	pinned.Status.DefinitionRevision = cmp.Or(cluster.Status.DefinitionRevision, set.Annotations[render.AnnotationRevision])
	return &pinned
}

// pin puts the version and the revision in the status, and reports whether they were there already.
// Nothing is built from them before then, or a crash could leave children of another choice behind.
func (p *planner) pin() bool {
	status, recorded := &p.plan.status, p.Cluster.Status
	status.ClusterVersion = p.Engine.Version.Name
	status.Version = string(p.Engine.Version.Spec.Version)
	status.DefinitionRevision = p.Engine.Revision
	status.Selector = p.blueprint.Main().Selector().String()
	if status.Binding = nil; p.blueprint.HasAccounts() {
		status.Binding = &corev1.LocalObjectReference{Name: render.AppSecretName(p.Cluster.Name)}
	}

	if recorded.ClusterVersion == status.ClusterVersion && recorded.DefinitionRevision == status.DefinitionRevision {
		return true
	}
	// The spec that the Cluster came from may fit the new pins too, as "17" does. This is what lets it go back.
	switch previous := recorded.Previous; {
	case previous == nil && recorded.ClusterVersion != "":
		status.Previous = &v1alpha1.Pins{ClusterVersion: recorded.ClusterVersion, Version: recorded.Version, DefinitionRevision: recorded.DefinitionRevision}
	case previous != nil && previous.ClusterVersion == status.ClusterVersion && previous.DefinitionRevision == status.DefinitionRevision:
		status.Previous = nil
	}
	p.progress("definition", v1alpha1.ReasonStarting, "taking version %s and revision %s of %s",
		status.Version, status.DefinitionRevision, p.Cluster.Spec.Definition)
	return false
}
