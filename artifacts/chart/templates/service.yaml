apiVersion: v1
kind: Service
metadata:
  name: ballast
  namespace: {{ .Release.Namespace | quote }}
  # Ballast's ServiceMonitor selects this.
  labels:
    app.kubernetes.io/name: ballast-apiserver
spec:
  selector:
    app.kubernetes.io/name: ballast-apiserver
    # The replicas take this from one that has fallen silent, long before Kubernetes notices.
    ballast.dev/reachable: "true"
  ports:
  - {name: https, port: 443, targetPort: https}
---
# The members of the store find each other by this, before any is ready.
apiVersion: v1
kind: Service
metadata:
  name: ballast-peers
  namespace: {{ .Release.Namespace | quote }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: ballast-apiserver
  ports:
  - {name: store-join, port: 7379}
  - {name: store-peer, port: 7380}
