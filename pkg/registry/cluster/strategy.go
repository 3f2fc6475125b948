package cluster

import (
	"context"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/ballast-db/ballast/pkg/apis/ballast"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/pkg/apis/ballast/validation"
	"github.com/ballast-db/ballast/pkg/registry/internal/finalizer"
	"github.com/ballast-db/ballast/pkg/registry/internal/status"
)

// strategy holds the rules for writes to a Cluster.
type strategy struct{ runtime.ObjectTyper }

func (strategy) NamespaceScoped() bool                         { return true }
func (strategy) AllowCreateOnUpdate(context.Context) bool      { return false }
func (strategy) AllowUnconditionalUpdate(context.Context) bool { return true }
func (strategy) Canonicalize(runtime.Object)                   {}

func (strategy) WarningsOnCreate(context.Context, runtime.Object) []string        { return nil }
func (strategy) WarningsOnUpdate(_ context.Context, _, _ runtime.Object) []string { return nil }

func (strategy) GenerateName(prefix string) string {
	return validation.GenerateName(prefix)
}

func (strategy) GetResetFields() map[fieldpath.APIVersion]*fieldpath.Set {
	return status.ResetFields("status")
}

func (strategy) PrepareForCreate(_ context.Context, object runtime.Object) {
	cluster := object.(*ballast.Cluster)
	cluster.Status = ballast.ClusterStatus{}
	cluster.Generation = 1
	followDeletionPolicy(cluster, &metav1.ObjectMeta{})
	followSites(cluster, &metav1.ObjectMeta{})
}

func (strategy) PrepareForUpdate(_ context.Context, object, oldObject runtime.Object) {
	cluster, old := object.(*ballast.Cluster), oldObject.(*ballast.Cluster)
	cluster.Status = old.Status
	if !equality.Semantic.DeepEqual(cluster.Spec, old.Spec) {
		cluster.Generation = old.Generation + 1
	}
	followDeletionPolicy(cluster, &old.ObjectMeta)
	followSites(cluster, &old.ObjectMeta)
}

// followDeletionPolicy holds up the deletion of only those Clusters whose data must go with them.
func followDeletionPolicy(cluster *ballast.Cluster, old *metav1.ObjectMeta) {
	if cluster.Spec.DeletionPolicy == ballast.DeletionPolicyDelete {
		finalizer.Keep(&cluster.ObjectMeta, old, v1alpha1.FinalizerDeleteData)
	} else {
		finalizer.Remove(&cluster.ObjectMeta, v1alpha1.FinalizerDeleteData)
	}
}

// followSites holds up the deletion of a Cluster that has objects where no garbage collector knows it. It never takes
// the finalizer off: an empty status proves nothing, as a store that was filled from its copy has none.
func followSites(cluster *ballast.Cluster, old *metav1.ObjectMeta) {
	if cluster.Spec.NamesSite() || len(cluster.Status.Sites) > 0 {
		finalizer.Keep(&cluster.ObjectMeta, old, v1alpha1.FinalizerSites)
	}
}

func (strategy) Validate(_ context.Context, object runtime.Object) field.ErrorList {
	return validation.ValidateCluster(object.(*ballast.Cluster))
}

func (strategy) ValidateUpdate(_ context.Context, object, old runtime.Object) field.ErrorList {
	return validation.ValidateClusterUpdate(object.(*ballast.Cluster), old.(*ballast.Cluster))
}

// statusStrategy lets a write change the status alone, so that a grant of the subresource reaches
// neither the spec nor the finalizers.
type statusStrategy struct{ strategy }

func (statusStrategy) GetResetFields() map[fieldpath.APIVersion]*fieldpath.Set {
	return status.ResetFields("metadata", "spec")
}

func (statusStrategy) PrepareForUpdate(_ context.Context, object, oldObject runtime.Object) {
	cluster, old := object.(*ballast.Cluster), oldObject.(*ballast.Cluster)
	cluster.Spec = old.Spec
	metav1.ResetObjectMetaForStatus(cluster, old)
}

func (statusStrategy) ValidateUpdate(_ context.Context, object, old runtime.Object) field.ErrorList {
	return validation.ValidateClusterStatusUpdate(object.(*ballast.Cluster), old.(*ballast.Cluster))
}
