package backupstore

import (
	"path"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/ballast-db/ballast/pkg/apis/ballast"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/pkg/registry/internal/table"
)

var columns = table.Columns[*ballast.BackupStore]{
	table.Name[*ballast.BackupStore](),
	{Name: "Bucket", Description: "The bucket, and the folder in it.", Cell: func(s *ballast.BackupStore) string { return path.Join(s.Spec.S3.Bucket, s.Spec.S3.Prefix) }},
	{Name: "Ready", Description: "Whether it works.", Cell: func(s *ballast.BackupStore) string { return string(ready(s).Status) }},
	{Name: "Reason", Description: "Why, in one word.", Cell: func(s *ballast.BackupStore) string { return ready(s).Reason }},
	table.Age[*ballast.BackupStore](),
	{Name: "Endpoint", Wide: true, Description: "The store's URL.", Cell: func(s *ballast.BackupStore) string { return s.Spec.S3.Endpoint }},
	{Name: "Message", Wide: true, Description: "The message of the Ready condition.", Cell: func(s *ballast.BackupStore) string { return ready(s).Message }},
}

func ready(store *ballast.BackupStore) metav1.Condition {
	return ptr.Deref(meta.FindStatusCondition(store.Status.Conditions, v1alpha1.ConditionReady), metav1.Condition{})
}
