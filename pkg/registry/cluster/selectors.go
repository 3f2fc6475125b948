package cluster

import (
	"fmt"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/registry/generic"
	"k8s.io/apiserver/pkg/storage"

	"github.com/ballast-db/ballast/pkg/apis/ballast"
	"github.com/ballast-db/ballast/pkg/registry/internal/plain"
)

// ConvertFieldLabel is the runtime.FieldLabelConversionFunc of Clusters. It refuses a field
// that they cannot be selected by.
func ConvertFieldLabel(label, value string) (string, string, error) {
	return plain.ConvertFieldLabel(selectableFields(&ballast.Cluster{}), label, value)
}

func selectableFields(cluster *ballast.Cluster) fields.Set {
	return generic.AddObjectMetaFieldsSet(fields.Set{
		"spec.definition": cluster.Spec.Definition,
		"status.phase":    string(cluster.Status.Phase),
	}, &cluster.ObjectMeta, true)
}

func selectableAttributes(object runtime.Object) (labels.Set, fields.Set, error) {
	cluster, ok := object.(*ballast.Cluster)
	if !ok {
		return nil, nil, fmt.Errorf("%T is not a Cluster", object)
	}
	return cluster.Labels, selectableFields(cluster), nil
}

func predicate(label labels.Selector, field fields.Selector) storage.SelectionPredicate {
	return storage.SelectionPredicate{Label: label, Field: field, GetAttrs: selectableAttributes}
}
