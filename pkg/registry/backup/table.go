package backup

import (
	"path"
	"strings"

	"github.com/dustin/go-humanize"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apiserver/pkg/registry/generic"

	"github.com/ballast-db/ballast/pkg/apis/ballast"
	"github.com/ballast-db/ballast/pkg/registry/internal/plain"
	"github.com/ballast-db/ballast/pkg/registry/internal/table"
)

var columns = table.Columns[*ballast.Backup]{
	table.Name[*ballast.Backup](),
	{Name: "Cluster", Description: "What is copied.", Cell: func(b *ballast.Backup) string { return b.Spec.Cluster }},
	{Name: "Phase", Description: "How far it has got.", Cell: func(b *ballast.Backup) string { return string(b.Status.Phase) }},
	{Name: "Size", Description: "The data copied so far, before compression.", Cell: size},
	{Name: "Duration", Description: "How long it took.", Cell: duration},
	{Name: "Drill", Description: "The result of restoring it.", Cell: drill},
	table.Age[*ballast.Backup](),
	{Name: "Store", Wide: true, Description: "Where it goes.", Cell: func(b *ballast.Backup) string { return path.Join(b.Spec.StoreNamespace, b.Spec.Store) }},
	{Name: "Member", Wide: true, Description: "The pod that was copied.", Cell: func(b *ballast.Backup) string { return b.Status.Member }},
	{Name: "Message", Wide: true, Description: "What it waits for, or why it failed.", Cell: func(b *ballast.Backup) string { return b.Status.Message }},
}

func size(backup *ballast.Backup) string {
	if backup.Status.CopiedBytes == 0 {
		return ""
	}
	return strings.ReplaceAll(humanize.IBytes(uint64(backup.Status.CopiedBytes)), " ", "")
}

func duration(backup *ballast.Backup) string {
	if backup.Status.Duration == nil {
		return ""
	}
	return backup.Status.Duration.Duration.String()
}

func drill(backup *ballast.Backup) string {
	if backup.Status.Drill == nil {
		return ""
	}
	return string(backup.Status.Drill.Phase)
}

// ConvertFieldLabel is the runtime.FieldLabelConversionFunc of Backups.
func ConvertFieldLabel(label, value string) (string, string, error) {
	return plain.ConvertFieldLabel(selectableFields(&ballast.Backup{}), label, value)
}

func selectableFields(backup *ballast.Backup) fields.Set {
	return generic.AddObjectMetaFieldsSet(fields.Set{"spec.cluster": backup.Spec.Cluster, "status.phase": string(backup.Status.Phase)}, &backup.ObjectMeta, true)
}
