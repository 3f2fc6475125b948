# Each alert is quiet at first, and then fires once, however many replicas are scraped.
rule_files: [../../../../artifacts/chart/monitoring/alerts.yaml]
tests:
- interval: 1m
  input_series:
  - {series: 'ballast_clusters', values: '0x10 stale'}
  alert_rule_test:
  - {alertname: BallastDown, eval_time: 12m, exp_alerts: []}
  - alertname: BallastDown
    eval_time: 20m
    exp_alerts:
    - exp_labels: {severity: critical}
      exp_annotations:
        summary: "No replica of Ballast can be scraped. While it is down, no database fails over. Run \"kubectl ballast doctor\"."
- interval: 1m
  input_series:
  - {series: 'ballast_leader{job="ballast", instance="0"}', values: '1x40'}
  - {series: 'ballast_leader{job="ballast", instance="1"}', values: '0x40'}
  - {series: 'workqueue_depth{job="ballast", instance="1", name="cluster"}', values: '500x40'}
  - {series: 'workqueue_depth{job="ballast", instance="0", name="cluster"}', values: '3x19 500x20'}
  - {series: 'workqueue_depth{job="other", instance="0", name="copy"}', values: '500x40'}
  alert_rule_test:
  - {alertname: BallastQueueBacklog, eval_time: 30m, exp_alerts: []}
  - alertname: BallastQueueBacklog
    eval_time: 40m
    exp_alerts:
    - exp_labels: {name: cluster, severity: warning}
      exp_annotations:
        summary: "Ballast's queue cluster is falling behind. Give Ballast more CPU, and look at the health of kube-apiserver."
- interval: 1m
  input_series:
  - {series: 'ballast_cluster_writable{namespace="a", cluster="shop", component="db", instance="0"}', values: '1 0 1 1 0 0 0'}
  - {series: 'ballast_cluster_writable{namespace="a", cluster="shop", component="db", instance="1"}', values: '1 0 1 1 0 0 0'}
  alert_rule_test:
  - {alertname: BallastClusterNotWritable, eval_time: 1m, exp_alerts: []}
  - alertname: BallastClusterNotWritable
    eval_time: 6m
    exp_alerts:
    - exp_labels: {namespace: a, cluster: shop, component: db, severity: critical}
      exp_annotations:
        summary: "No member of db takes writes. Run \"kubectl ballast doctor -n a shop\"."
- interval: 1m
  input_series:
  - {series: 'ballast_cluster_degraded{namespace="a", cluster="shop", instance="0"}', values: '0x9 1x10'}
  - {series: 'ballast_cluster_degraded{namespace="a", cluster="shop", instance="1"}', values: '0x9 1x10'}
  alert_rule_test:
  - {alertname: BallastClusterDegraded, eval_time: 12m, exp_alerts: []}
  - alertname: BallastClusterDegraded
    eval_time: 20m
    exp_alerts:
    - exp_labels: {namespace: a, cluster: shop, severity: warning}
      exp_annotations:
        summary: "Something is broken. Run \"kubectl ballast doctor -n a shop\"."
- interval: 1m
  input_series:
  - {series: 'ballast_cluster_failovers_total{namespace="a", cluster="shop", component="db", instance="0"}', values: '0 1 9 9 9 10 11'}
  - {series: 'ballast_cluster_failovers_total{namespace="a", cluster="shop", component="db", instance="1"}', values: '0 1 9 9 9 10 11'}
  alert_rule_test:
  - {alertname: BallastFrequentFailovers, eval_time: 4m, exp_alerts: []}
  - alertname: BallastFrequentFailovers
    eval_time: 6m
    exp_alerts:
    - exp_labels: {namespace: a, cluster: shop, component: db, severity: warning}
      exp_annotations:
        summary: "The primary of db keeps changing. \"kubectl events -n a --for db/shop\" says why."
- interval: 1m
  input_series:
  - {series: 'ballast_member_lag_seconds{namespace="a", cluster="shop", member="shop-1"}', values: '30x9 90x10'}
  alert_rule_test:
  - {alertname: BallastReplicaLagging, eval_time: 9m, exp_alerts: []}
  - alertname: BallastReplicaLagging
    eval_time: 20m
    exp_alerts:
    - exp_labels: {namespace: a, cluster: shop, member: shop-1, severity: warning}
      exp_annotations:
        summary: "shop-1 is over a minute behind. Look for long queries on it, and at its disk and CPU."
- interval: 1m
  input_series:
  - {series: 'ballast_member_disk_used_bytes{namespace="a", cluster="shop", member="shop-1"}', values: '80x9 90x10'}
  - {series: 'ballast_member_disk_size_bytes{namespace="a", cluster="shop", member="shop-1"}', values: '100x20'}
  alert_rule_test:
  - {alertname: BallastVolumeNearlyFull, eval_time: 9m, exp_alerts: []}
  - alertname: BallastVolumeNearlyFull
    eval_time: 20m
    exp_alerts:
    - exp_labels: {namespace: a, cluster: shop, member: shop-1, severity: warning}
      exp_annotations:
        summary: "The volume of shop-1 is 90% full. Raise storage.size or storage.maxSize."
- interval: 1m
  input_series:
  - {series: 'ballast_member_connections{namespace="a", cluster="shop", member="shop-1"}', values: '80x9 95x10'}
  - {series: 'ballast_member_max_connections{namespace="a", cluster="shop", member="shop-1"}', values: '100x20'}
  alert_rule_test:
  - {alertname: BallastConnectionsNearLimit, eval_time: 9m, exp_alerts: []}
  - alertname: BallastConnectionsNearLimit
    eval_time: 20m
    exp_alerts:
    - exp_labels: {namespace: a, cluster: shop, member: shop-1, severity: warning}
      exp_annotations:
        summary: "shop-1 uses 95% of its connections. Shrink the clients' pools, or raise the limit."
- interval: 1m
  input_series:
  - {series: 'ballast_cluster_backed_up{namespace="a", cluster="shop", instance="0"}', values: '0x9 1x29 0x40'}
  - {series: 'ballast_cluster_backed_up{namespace="a", cluster="shop", instance="1"}', values: '0x9 1x29 0x40'}
  alert_rule_test:
  - {alertname: BallastBackupFailing, eval_time: 60m, exp_alerts: []}
  - alertname: BallastBackupFailing
    eval_time: 80m
    exp_alerts:
    - exp_labels: {namespace: a, cluster: shop, severity: critical}
      exp_annotations:
        summary: "The Cluster is not being backed up. Run \"kubectl ballast doctor -n a shop\"."
- interval: 1d
  input_series:
  - {series: 'ballast_cluster_last_backup_timestamp_seconds{namespace="a", cluster="shop", instance="0"}', values: '0x10'}
  - {series: 'ballast_cluster_last_backup_timestamp_seconds{namespace="a", cluster="shop", instance="1"}', values: '0x10'}
  alert_rule_test:
  - {alertname: BallastBackupOld, eval_time: 7d, exp_alerts: []}
  - alertname: BallastBackupOld
    eval_time: 9d
    exp_alerts:
    - exp_labels: {namespace: a, cluster: shop, severity: warning}
      exp_annotations:
        summary: "The newest backup is over eight days old. Set spec.backup.schedule."
- interval: 1d
  input_series:
  - {series: 'ballast_cluster_certificate_expiration_timestamp_seconds{namespace="a", cluster="shop", certificate="serving", instance="0"}', values: '1382400x5'}
  - {series: 'ballast_cluster_certificate_expiration_timestamp_seconds{namespace="a", cluster="shop", certificate="serving", instance="1"}', values: '1382400x5'}
  alert_rule_test:
  - {alertname: BallastCertificateExpiring, eval_time: 1d, exp_alerts: []}
  - alertname: BallastCertificateExpiring
    eval_time: 3d
    exp_alerts:
    - exp_labels: {namespace: a, cluster: shop, certificate: serving, severity: warning}
      exp_annotations:
        summary: "The serving certificate has under two weeks left. Renew the one in spec.tls.secretName."
