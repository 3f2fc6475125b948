package server

import (
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/component-base/metrics"

	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

func clusterGauge(name, help string) *metrics.Desc {
	return metrics.NewDesc("ballast_cluster_"+name, help, []string{"namespace", "cluster"}, nil, metrics.ALPHA, "")
}

var (
	backedUpGauge   = clusterGauge("backed_up", "1 while the condition BackedUp of a Cluster with spec.backup is true, and otherwise 0.")
	lastBackupGauge = clusterGauge("last_backup_timestamp_seconds", "When the newest good backup in the store of spec.backup completed.")
)

// clusterMetrics reads the Clusters' statuses, so every replica gives the same.
type clusterMetrics struct {
	metrics.BaseStableCollector
	clusters func() []*v1alpha1.Cluster
}

func (*clusterMetrics) DescribeWithStability(into chan<- *metrics.Desc) {
	into <- backedUpGauge
	into <- lastBackupGauge
}

func (m *clusterMetrics) CollectWithStability(into chan<- metrics.Metric) {
	for _, cluster := range m.clusters() {
		if cluster.Spec.Backup == nil {
			continue
		}
		var backedUp float64
		if meta.IsStatusConditionTrue(cluster.Status.Conditions, v1alpha1.ConditionBackedUp) {
			backedUp = 1
		}
		into <- metrics.NewLazyConstMetric(backedUpGauge, metrics.GaugeValue, backedUp, cluster.Namespace, cluster.Name)
		if status := cluster.Status.Backup; status != nil && status.LastBackupTime != nil {
			into <- metrics.NewLazyConstMetric(lastBackupGauge, metrics.GaugeValue, float64(status.LastBackupTime.Unix()), cluster.Namespace, cluster.Name)
		}
	}
}
