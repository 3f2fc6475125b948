# One, three or five. Three survive the loss of a node. Raise or lower it at any time.
replicas: 3

images:
  # "make dist" fills these in.
  server: ""
  agent: ""
  # For the server's own pods.
  pullSecrets: []
  # A registry that replaces the one in every database image's name.
  mirror: ""

clusterDomain: cluster.local

resources:
  requests: {cpu: 100m, memory: 200Mi}

store:
  # The volume of each replica holds the store, its log, and one earlier store.
  size: 6Gi
  quota: 2Gi
  storageClassName: ""

# An etcd of your own, in place of the embedded one.
etcd:
  servers: []
  prefix: /ballast
  # A Secret with ca.crt, tls.crt and tls.key.
  tlsSecret: ""

# cert-manager issues the serving certificate, in place of Ballast.
certManager:
  enabled: false
  # The default is a self-signed Issuer. Another must put ca.crt in the Secret.
  issuerRef: {}

monitoring:
  # Ballast makes ServiceMonitors whenever the Prometheus operator's API is there.
  serviceMonitors: true
  # For those and the PrometheusRule, such as {release: kube-prometheus-stack}.
  labels: {}
  # The alerts as a PrometheusRule, which needs that API now.
  prometheusRule: false
  # The dashboard as a ConfigMap, for Grafana's sidecar.
  dashboard: false

# The default is a class of Ballast's own, above every ordinary one.
priorityClassName: ""
nodeSelector: {}
tolerations: []
# Set this to null where the platform chooses the user, as OpenShift does.
runAsUser: 65532

extraArgs: []
extraVolumes: []
extraVolumeMounts: []

# For the single manifest, which has its namespace in it. Helm takes --create-namespace.
includeNamespace: false
