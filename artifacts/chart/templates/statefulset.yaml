{{- $embedded := not .Values.etcd.servers }}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: ballast
  namespace: {{ .Release.Namespace | quote }}
spec:
  replicas: {{ .Values.replicas }}
  # No replica is ready until most have started.
  podManagementPolicy: Parallel
  # etcd counts on a member once it has been in touch for five seconds.
  minReadySeconds: 5
  serviceName: ballast-peers
  # A later installation fills its store from the copy, and leaves out what has lost its namespace meanwhile.
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}
  selector:
    matchLabels:
      app.kubernetes.io/name: ballast-apiserver
  template:
    metadata:
      labels:
        app.kubernetes.io/name: ballast-apiserver
        app.kubernetes.io/part-of: ballast
        ballast.dev/reachable: "true"
    spec:
      {{- include "ballast.pod" . | nindent 6 }}
      # Preferred, so that three replicas also run on fewer nodes.
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          {{- range $key, $weight := dict "kubernetes.io/hostname" 100 "topology.kubernetes.io/zone" 50 }}
          - weight: {{ $weight }}
            podAffinityTerm:
              topologyKey: {{ $key }}
              labelSelector:
                matchLabels:
                  app.kubernetes.io/name: ballast-apiserver
          {{- end }}
      containers:
      - name: ballast
        {{- include "ballast.container" . | nindent 8 }}
        args:
        - --pod-name=$(POD_NAME)
        - --pod-uid=$(POD_UID)
        - {{ print "--agent-image=" (required "set images.agent" .Values.images.agent) | quote }}
        - {{ print "--image-mirror=" .Values.images.mirror | quote }}
        - {{ print "--cluster-domain=" .Values.clusterDomain | quote }}
        {{- if $embedded }}
        - --data-dir=/var/lib/ballast/store
        - {{ print "--store-quota=" .Values.store.quota | quote }}
        {{- else }}
        - {{ print "--etcd-servers=" (join "," .Values.etcd.servers) | quote }}
        - {{ print "--etcd-prefix=" .Values.etcd.prefix | quote }}
        {{- end }}
        {{- if .Values.etcd.tlsSecret }}
        - --etcd-cafile=/etc/ballast/etcd/ca.crt
        - --etcd-certfile=/etc/ballast/etcd/tls.crt
        - --etcd-keyfile=/etc/ballast/etcd/tls.key
        {{- end }}
        {{- if .Values.certManager.enabled }}
        - --tls-cert-file=/etc/ballast/serving/tls.crt
        - --tls-private-key-file=/etc/ballast/serving/tls.key
        - --tls-ca-secret=ballast-cert-manager
        {{- end }}
        - {{ print "--service-monitors=" .Values.monitoring.serviceMonitors | quote }}
        {{- range $name, $value := .Values.monitoring.labels }}
        - {{ print "--service-monitor-labels=" $name "=" $value | quote }}
        {{- end }}
        {{- range .Values.extraArgs }}
        - {{ quote . }}
        {{- end }}
        ports:
        - {name: https, containerPort: 8443}
        {{- if $embedded }}
        - {name: store-join, containerPort: 7379}
        - {name: store-peer, containerPort: 7380}
        {{- end }}
        livenessProbe:
          httpGet: {path: /livez, port: https, scheme: HTTPS}
          timeoutSeconds: 10
          failureThreshold: 6
        readinessProbe:
          httpGet: {path: /readyz, port: https, scheme: HTTPS}
          periodSeconds: 1
          timeoutSeconds: 5
          failureThreshold: 5
        volumeMounts:
        - {name: tmp, mountPath: /tmp}
        {{- if $embedded }}
        - {name: store, mountPath: /var/lib/ballast}
        {{- end }}
        {{- if .Values.etcd.tlsSecret }}
        - {name: etcd, mountPath: /etc/ballast/etcd, readOnly: true}
        {{- end }}
        {{- if .Values.certManager.enabled }}
        - {name: serving, mountPath: /etc/ballast/serving, readOnly: true}
        {{- end }}
        {{- range .Values.extraVolumeMounts }}
        - {{ toJson . }}
        {{- end }}
      volumes:
      # Holds the store's socket and its key.
      - name: tmp
        emptyDir: {medium: Memory}
      {{- with .Values.etcd.tlsSecret }}
      - name: etcd
        secret: {secretName: {{ quote . }} }
      {{- end }}
      {{- if .Values.certManager.enabled }}
      - name: serving
        secret: {secretName: ballast-cert-manager}
      {{- end }}
      {{- range .Values.extraVolumes }}
      - {{ toJson . }}
      {{- end }}
  {{- if $embedded }}
  volumeClaimTemplates:
  - metadata:
      name: store
    spec:
      accessModes: [ReadWriteOnce]
      {{- with .Values.store.storageClassName }}
      storageClassName: {{ quote . }}
      {{- end }}
      resources:
        requests: {storage: {{ quote .Values.store.size }} }
  {{- end }}
