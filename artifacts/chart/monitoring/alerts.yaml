# Each of Ballast's replicas gives the same ballast_cluster_ series, so the rules fold them into one.
groups:
- name: ballast
  rules:
  - alert: BallastDown
    expr: absent(ballast_clusters)
    for: 5m
    labels: {severity: critical}
    annotations:
      summary: No replica of Ballast can be scraped. While it is down, no database fails over. Run "kubectl ballast doctor".
  - alert: BallastQueueBacklog
    expr: max by (name) (workqueue_depth{name=~"cluster|failover|backups|copy"} and on (job, instance) ballast_leader == 1) > 100
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: Ballast's queue {{ $labels.name }} is falling behind. Give Ballast more CPU, and look at the health of kube-apiserver.
  - alert: BallastClusterNotWritable
    expr: max by (namespace, cluster, component) (ballast_cluster_writable) == 0
    for: 1m
    labels: {severity: critical}
    annotations:
      summary: No member of {{ $labels.component }} takes writes. Run "kubectl ballast doctor -n {{ $labels.namespace }} {{ $labels.cluster }}".
  - alert: BallastClusterDegraded
    expr: max by (namespace, cluster) (ballast_cluster_degraded) == 1
    for: 5m
    labels: {severity: warning}
    annotations:
      summary: Something is broken. Run "kubectl ballast doctor -n {{ $labels.namespace }} {{ $labels.cluster }}".
  - alert: BallastFrequentFailovers
    expr: max by (namespace, cluster, component) (changes(ballast_cluster_failovers_total[30m])) >= 4
    labels: {severity: warning}
    annotations:
      summary: The primary of {{ $labels.component }} keeps changing. "kubectl events -n {{ $labels.namespace }} --for db/{{ $labels.cluster }}" says why.
  - alert: BallastReplicaLagging
    expr: max by (namespace, cluster, member) (ballast_member_lag_seconds) > 60
    for: 5m
    labels: {severity: warning}
    annotations:
      summary: '{{ $labels.member }} is over a minute behind. Look for long queries on it, and at its disk and CPU.'
  - alert: BallastVolumeNearlyFull
    expr: max by (namespace, cluster, member) (ballast_member_disk_used_bytes / ballast_member_disk_size_bytes) > 0.85
    for: 5m
    labels: {severity: warning}
    annotations:
      summary: The volume of {{ $labels.member }} is {{ $value | humanizePercentage }} full. Raise storage.size or storage.maxSize.
  - alert: BallastConnectionsNearLimit
    expr: max by (namespace, cluster, member) (ballast_member_connections / ballast_member_max_connections) > 0.9
    for: 5m
    labels: {severity: warning}
    annotations:
      summary: '{{ $labels.member }} uses {{ $value | humanizePercentage }} of its connections. Shrink the clients'' pools, or raise the limit.'
  - alert: BallastBackupFailing
    expr: max by (namespace, cluster) (ballast_cluster_backed_up) == 0
    for: 30m
    labels: {severity: critical}
    annotations:
      summary: The Cluster is not being backed up. Run "kubectl ballast doctor -n {{ $labels.namespace }} {{ $labels.cluster }}".
  - alert: BallastBackupOld
    expr: time() - max by (namespace, cluster) (ballast_cluster_last_backup_timestamp_seconds) > 8 * 86400
    labels: {severity: warning}
    annotations:
      summary: The newest backup is over eight days old. Set spec.backup.schedule.
  - alert: BallastCertificateExpiring
    expr: max by (namespace, cluster, certificate) (ballast_cluster_certificate_expiration_timestamp_seconds) - time() < 14 * 86400
    labels: {severity: warning}
    annotations:
      summary: The {{ $labels.certificate }} certificate has under two weeks left. Renew the one in spec.tls.secretName.
