package server

import (
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/tools/cache"
	"k8s.io/component-base/metrics"
	_ "k8s.io/component-base/metrics/prometheus/workqueue" // The depth of each queue.

	"github.com/ballast-db/ballast/internal/observe"
	"github.com/ballast-db/ballast/internal/plan"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

func clusterMetric(name, help string, labels ...string) *metrics.Desc {
	return metrics.NewDesc("ballast_cluster_"+name, help, append([]string{"namespace", "cluster"}, labels...), nil, metrics.ALPHA, "")
}

var (
	clusterCount = metrics.NewDesc("ballast_clusters", "How many Clusters there are.", nil, nil, metrics.ALPHA, "")
	isLeader     = metrics.NewDesc("ballast_leader", "1 on the replica that runs the controllers.", nil, nil, metrics.ALPHA, "")
	clusterInfo  = clusterMetric("info", "Always 1.", "definition", "version", "phase")
	isReady      = clusterMetric("ready", "1 while the condition Ready is true.")
	isDegraded   = clusterMetric("degraded", "1 while the condition Degraded is true.")
	isWritable   = clusterMetric("writable", "1 while a member of the component takes writes. It is absent while the Cluster is stopped, or has never been ready.", "component")
	failovers    = clusterMetric("failovers_total", "Elections of a primary since the first, switchovers among them.", "component")
	expiration   = clusterMetric("certificate_expiration_timestamp_seconds", "When a certificate stops being valid.", "certificate")
	isBackedUp   = clusterMetric("backed_up", "1 while the condition BackedUp of a Cluster with spec.backup is true, and otherwise 0.")
	lastBackup   = clusterMetric("last_backup_timestamp_seconds", "When the newest good backup in the store of spec.backup completed.")
)

var number = map[bool]float64{true: 1}

// clusterMetrics keeps nothing of its own, so every replica says the same of a Cluster.
type clusterMetrics struct {
	metrics.BaseStableCollector
	observer *observe.Observer
	leads    func() bool
}

func (*clusterMetrics) DescribeWithStability(into chan<- *metrics.Desc) {
	for _, metric := range []*metrics.Desc{isLeader, clusterCount, clusterInfo, isReady, isDegraded, isWritable, failovers, expiration, isBackedUp, lastBackup} {
		into <- metric
	}
}

func (m *clusterMetrics) CollectWithStability(into chan<- metrics.Metric) {
	into <- metrics.NewLazyConstMetric(isLeader, metrics.GaugeValue, number[m.leads()])
	if !m.observer.HasSynced() {
		return
	}
	clusters := m.observer.Clusters()
	into <- metrics.NewLazyConstMetric(clusterCount, metrics.GaugeValue, float64(len(clusters)))
	for _, cluster := range clusters {
		m.collect(cluster, into)
	}
}

func (m *clusterMetrics) collect(cluster *v1alpha1.Cluster, into chan<- metrics.Metric) {
	status := cluster.Status
	gauge := func(metric *metrics.Desc, value float64, labels ...string) {
		into <- metrics.NewLazyConstMetric(metric, metrics.GaugeValue, value, append([]string{cluster.Namespace, cluster.Name}, labels...)...)
	}
	holds := func(condition string) float64 {
		return number[meta.IsStatusConditionTrue(status.Conditions, condition)]
	}
	gauge(clusterInfo, 1, cluster.Spec.Definition, status.Version, string(status.Phase))
	gauge(isReady, holds(v1alpha1.ConditionReady))
	gauge(isDegraded, holds(v1alpha1.ConditionDegraded))
	for _, component := range status.Components {
		into <- metrics.NewLazyConstMetric(failovers, metrics.CounterValue, float64(max(component.Epoch-1, 0)), cluster.Namespace, cluster.Name, component.Name)
	}
	// The status can be written by hand, and a series that came twice would fail every scrape.
	seen := sets.New[string]()
	for _, certificate := range status.Certificates {
		if !seen.Has(certificate.Name) {
			seen.Insert(certificate.Name)
			gauge(expiration, float64(certificate.ExpirationTimestamp.Unix()), certificate.Name)
		}
	}
	if cluster.Spec.Backup != nil {
		gauge(isBackedUp, holds(v1alpha1.ConditionBackedUp))
		if status.Backup != nil && status.Backup.LastBackupTime != nil {
			gauge(lastBackup, float64(status.Backup.LastBackupTime.Unix()))
		}
	}
	if cluster.Spec.Stopped || cluster.DeletionTimestamp != nil || status.Phase == v1alpha1.ClusterCreating {
		return
	}
	if snapshot, err := m.observer.Snapshot(cache.MetaObjectToName(cluster)); err == nil && snapshot.Cluster != nil && snapshot.HasHeardFromAll() {
		for _, group := range plan.Survey(snapshot) {
			if group.IsLeaderless() || group.Route().DataID != "" {
				gauge(isWritable, number[group.TakesWrites()], group.Name())
			}
		}
	}
}
