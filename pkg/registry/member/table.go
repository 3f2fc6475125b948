package member

import (
	"strconv"

	"github.com/ballast-db/ballast/internal/display"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/pkg/registry/internal/table"
)

var columns = table.Columns[*v1alpha1.Member]{
	table.Name[*v1alpha1.Member](),
	{Name: "Role", Description: "Primary or replica.", Cell: func(m *v1alpha1.Member) string { return m.Status.Role }},
	{Name: "Health", Description: "How it is doing, in one word.", Cell: func(m *v1alpha1.Member) string { return string(m.Status.Health) }},
	{Name: "Lag", Description: "How far a replica is behind.", Cell: display.Lag},
	{Name: "Node", Description: "Where its pod is.", Cell: func(m *v1alpha1.Member) string { return m.Status.NodeName }},
	{Name: "Version", Description: "The engine's release.", Cell: func(m *v1alpha1.Member) string { return m.Status.Version }},
	{Name: "Disk", Description: "How full its volume is.", Cell: display.Disk},
	table.Age[*v1alpha1.Member](),
	{Name: "Cluster", Wide: true, Description: "Its Cluster.", Cell: func(m *v1alpha1.Member) string { return m.Spec.Cluster }},
	{Name: "Component", Wide: true, Description: "Its component or shard.", Cell: func(m *v1alpha1.Member) string { return m.Spec.Component }},
	{Name: "Site", Wide: true, Description: "The Site that it runs in, unless it is beside its Cluster.", Cell: func(m *v1alpha1.Member) string { return m.Spec.Site }},
	{Name: "Voter", Wide: true, Description: "Whether it counts towards a majority.", Cell: func(m *v1alpha1.Member) string { return strconv.FormatBool(m.Status.Voter) }},
	{Name: "Size", Wide: true, Description: "The size of its volume's file system.", Cell: display.DiskSize},
	{Name: "Message", Wide: true, Description: "Why it is not Healthy.", Cell: func(m *v1alpha1.Member) string { return m.Status.Message }},
}
