package site

import (
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/ballast-db/ballast/pkg/apis/ballast"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/pkg/registry/internal/table"
)

var columns = table.Columns[*ballast.Site]{
	table.Name[*ballast.Site](),
	{Name: "Ready", Description: "Whether it can be reached.", Cell: func(s *ballast.Site) string { return string(ready(s).Status) }},
	{Name: "Reason", Description: "Why, in one word.", Cell: func(s *ballast.Site) string { return ready(s).Reason }},
	{Name: "Version", Description: "The version of its Kubernetes.", Cell: func(s *ballast.Site) string { return s.Status.KubernetesVersion }},
	table.Age[*ballast.Site](),
	{Name: "Namespaces", Wide: true, Description: "Those that may use it.", Cell: func(s *ballast.Site) string { return strings.Join(s.Spec.AllowedNamespaces, ",") }},
	{Name: "Message", Wide: true, Description: "The message of the Ready condition.", Cell: func(s *ballast.Site) string { return ready(s).Message }},
}

func ready(site *ballast.Site) metav1.Condition {
	return ptr.Deref(meta.FindStatusCondition(site.Status.Conditions, v1alpha1.ConditionReady), metav1.Condition{})
}
