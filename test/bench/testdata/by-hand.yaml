# Three PostgreSQL pods with a Cluster's settings, TLS and commit rule, and no agent. They borrow its certificate and config files.
apiVersion: v1
kind: Service
metadata: {name: hand}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app: hand}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: hand}
spec:
  replicas: 3
  serviceName: hand
  selector:
    matchLabels: {app: hand}
  template:
    metadata:
      labels: {app: hand}
    spec:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: hand}}}
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        fsGroup: 999
        seccompProfile: {type: RuntimeDefault}
      containers:
      - name: postgres
        image: lab.local/library/postgres:18.6
        command:
        - sh
        - -ec
        - |
          if [ "$HOSTNAME" = hand-0 ]; then
            initdb --data-checksums --encoding=UTF8
            printf 'hostssl all all all trust\nhostssl replication all all trust\n' >>"$PGDATA/pg_hba.conf"
            cat /settings/postgresql.conf >>"$PGDATA/postgresql.conf"
          else
            pg_basebackup --pgdata="$PGDATA" --checkpoint=fast --write-recovery-conf --dbname="host=hand-0.hand user=postgres application_name=$HOSTNAME"
          fi
          exec postgres -k /tmp -c listen_addresses='*' -c ssl=on -c ssl_cert_file=/tls/serving.crt -c ssl_key_file=/tls/serving.key \
            -c synchronous_standby_names='ANY 1 ("hand-1", "hand-2")'
        env:
        - {name: PGDATA, value: /data/pg}
        resources:
          requests: {cpu: 100m, memory: 256Mi}
        readinessProbe:
          exec: {command: [pg_isready, -h, /tmp]}
          periodSeconds: 10
        securityContext:
          allowPrivilegeEscalation: false
          capabilities: {drop: [ALL]}
        volumeMounts:
        - {name: data, mountPath: /data}
        - {name: tls, mountPath: /tls}
        - {name: settings, mountPath: /settings}
      volumes:
      - {name: tls, secret: {secretName: shop-members-tls, defaultMode: 0440}}
      - {name: settings, secret: {secretName: hand-settings}}
  volumeClaimTemplates:
  - metadata: {name: data}
    spec:
      accessModes: [ReadWriteOnce]
      resources:
        requests: {storage: 10Gi}
