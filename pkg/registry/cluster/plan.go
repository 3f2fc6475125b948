package cluster

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/client-go/util/retry"

	"github.com/ballast-db/ballast/pkg/apis/ballast"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// Foresee says what the controller would do about a Cluster that has been admitted. stored is nil if it is new.
type Foresee func(ctx context.Context, proposed, stored *v1alpha1.Cluster) (v1alpha1.PlanStatus, error)

// NewPlan returns the plan subresource. It makes a dry run of the real write, as the requester and through all of chain.
func NewPlan(clusters rest.StandardStorage, scheme *runtime.Scheme, chain admission.Interface, foresee Foresee) rest.Storage {
	return planStorage{clusters: clusters, scheme: scheme, chain: chain, foresee: foresee}
}

type planStorage struct {
	clusters rest.StandardStorage
	scheme   *runtime.Scheme
	chain    admission.Interface
	foresee  Foresee
}

var (
	_ rest.NamedCreater    = planStorage{}
	_ rest.StorageMetadata = planStorage{}
)

var dryRun = []string{metav1.DryRunAll}

func (planStorage) New() runtime.Object               { return &ballast.Cluster{} }
func (planStorage) Destroy()                          {}
func (planStorage) ProducesMIMETypes(string) []string { return nil }
func (planStorage) ProducesObject(string) any         { return v1alpha1.Plan{} }

func (s planStorage) Create(ctx context.Context, name string, object runtime.Object, admit rest.ValidateObjectFunc, _ *metav1.CreateOptions) (runtime.Object, error) {
	posted := object.(*ballast.Cluster)
	if posted.Name != "" && posted.Name != name {
		return nil, apierrors.NewBadRequest(fmt.Sprintf("metadata.name is %q, but the request is for Cluster %q", posted.Name, name))
	}
	posted.Name, posted.UID, posted.ResourceVersion, posted.ManagedFields = name, "", "", nil
	if err := admit(ctx, posted.DeepCopy()); err != nil {
		return nil, err
	}
	var admitted, stored runtime.Object
	err := retry.RetryOnConflict(retry.DefaultRetry, func() (err error) {
		if stored, err = s.clusters.Get(ctx, name, &metav1.GetOptions{}); apierrors.IsNotFound(err) {
			stored = nil
			admitted, err = s.tryCreate(ctx, posted.DeepCopy())
		} else if err == nil {
			admitted, err = s.tryUpdate(ctx, posted.DeepCopy(), stored.(*ballast.Cluster))
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	answer := &v1alpha1.Plan{ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: posted.Namespace}}
	answer.Status, err = s.foresee(ctx, s.versioned(admitted), s.versioned(stored))
	return answer, err
}

func (s planStorage) tryCreate(ctx context.Context, cluster *ballast.Cluster) (runtime.Object, error) {
	rest.WipeObjectMetaSystemFields(cluster)
	attributes, objects := s.attributes(ctx, cluster, nil, admission.Create, &metav1.CreateOptions{DryRun: dryRun})
	if err := s.mutate(ctx, attributes, objects); err != nil {
		return nil, err
	}
	return s.clusters.Create(ctx, cluster, rest.AdmissionToValidateObjectFunc(s.chain, attributes, objects), &metav1.CreateOptions{DryRun: dryRun})
}

func (s planStorage) tryUpdate(ctx context.Context, cluster, stored *ballast.Cluster) (runtime.Object, error) {
	cluster.ResourceVersion = stored.ResourceVersion
	options := &metav1.UpdateOptions{DryRun: dryRun}
	attributes, objects := s.attributes(ctx, cluster, stored.DeepCopy(), admission.Update, options)
	if err := s.mutate(ctx, attributes, objects); err != nil {
		return nil, err
	}
	admitted, _, err := s.clusters.Update(ctx, cluster.Name, rest.DefaultUpdatedObjectInfo(cluster),
		nil, rest.AdmissionToValidateObjectUpdateFunc(s.chain, attributes, objects), false, options)
	return admitted, err
}

func (s planStorage) attributes(ctx context.Context, cluster *ballast.Cluster, old runtime.Object, operation admission.Operation, options runtime.Object,
) (admission.Attributes, admission.ObjectInterfaces) {
	requester, _ := request.UserFrom(ctx)
	version := v1alpha1.SchemeGroupVersion
	return admission.NewAttributesRecord(cluster, old, version.WithKind("Cluster"), cluster.Namespace, cluster.Name, version.WithResource("clusters"), "",
		operation, options, true, requester), admission.NewObjectInterfacesFromScheme(s.scheme)
}

func (s planStorage) mutate(ctx context.Context, attributes admission.Attributes, objects admission.ObjectInterfaces) error {
	if mutating, ok := s.chain.(admission.MutationInterface); ok && mutating.Handles(attributes.GetOperation()) {
		return mutating.Admit(ctx, attributes, objects)
	}
	return nil
}

func (s planStorage) versioned(cluster runtime.Object) *v1alpha1.Cluster {
	if cluster == nil {
		return nil
	}
	var converted v1alpha1.Cluster
	utilruntime.Must(s.scheme.Convert(cluster, &converted, nil)) // No field's conversion can fail.
	return &converted
}
