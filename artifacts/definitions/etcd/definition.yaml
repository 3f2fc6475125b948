apiVersion: ballast.dev/v1alpha1
kind: ClusterDefinition
metadata:
  name: etcd
spec:
  defaultVersion: "3.7"
  upgrades:
    majorParts: 2
    allowDowngrade: true
  durabilities: [Quorum]
  binding: {type: etcd, uriScheme: https, username: app}
  accounts:
    system:
    - {name: root, purpose: Admin}
    # The agent logs in as this to set root's password, so nothing could set its own.
    - {name: ballast_agent, purpose: Replication, fixedPassword: true}
    reservedNames: [ballast_*, ballast-member]
    # etcdctl reads a password up to its first space.
    passwordPolicy: {unusablePattern: '[\s\p{Z}]'}
    # Each account has a role of its own, whose name says that Ballast made it. A grant replaces the one before.
    statements:
    - step: ListAccounts
      template: '["user", "list"]'
    - step: ListOwnAccounts
      template: '{"words": ["role", "list"], "match": "^ballast:(.+)"}'
    - step: CreateAccount
      template: |
        {"words": ["role", "add", ["ballast:", {{ .Account }}]], "alreadyDonePattern": "already exists"}
        {"words": ["user", "add", "--interactive=false", {{ .Account }}], "stdin": {{ .Password }}, "alreadyDonePattern": "already exists"}
        ["user", "grant-role", {{ .Account }}, ["ballast:", {{ .Account }}]]
    - step: AlterAccount
      template: |
        {"words": ["user", "add", "--interactive=false", {{ .Account }}], "stdin": {{ .Password }}, "alreadyDonePattern": "already exists"}
        {"words": ["user", "passwd", "--interactive=false", {{ .Account }}], "stdin": {{ .Password }}}
        ["user", "grant-role", {{ .Account }}, ["ballast:", {{ .Account }}]]
    - step: DropAccount
      template: |
        {"words": ["user", "delete", {{ .Account }}], "alreadyDonePattern": "not found"}
        ["role", "delete", ["ballast:", {{ .Account }}]]
    - step: GrantReadOnly
      template: '["role", "grant-permission", "--prefix", ["ballast:", {{ .Account }}], "read", ""]'
    - step: GrantReadWrite
      template: '["role", "grant-permission", "--prefix", ["ballast:", {{ .Account }}], "readwrite", ""]'
    - step: GrantOwner
      template: '["role", "grant-permission", "--prefix", ["ballast:", {{ .Account }}], "readwrite", ""]'
  topologies:
  - name: replicated
    mainComponent: etcd
    components:
    - name: etcd
  components:
  - name: etcd
    driver: exec
    exec:
      elector: Engine
      commands:
      - step: Start
        command:
        - etcd
        - '{{ range .Settings }}{{ arg "--" .Name "=" .Value }}{{ end }}'
        - --name={{ .Name }}
        - --data-dir={{ .DataDir }}
        # Until it has been told to, etcd asks nobody for a password.
        - --listen-client-urls=https://{{ if .Founding }}{{ .Local }}{{ else }}0.0.0.0{{ end }}:{{ .Port }}
        - --advertise-client-urls=https://{{ .Host }}:{{ .Port }}
        - --cert-file={{ .CertFile }}
        - --key-file={{ .KeyFile }}
        # A founder sets the passwords with the members' certificate, as those in a backup are another Cluster's.
        - '{{ if .Founding }}{{ arg "--client-cert-auth" }}{{ arg "--trusted-ca-file=" .CAFile }}{{ end }}'
        - --listen-peer-urls=https://0.0.0.0:2380
        - --initial-advertise-peer-urls=https://{{ .Host }}:2380
        - --peer-cert-file={{ .PeerCertFile }}
        - --peer-key-file={{ .PeerKeyFile }}
        - --peer-trusted-ca-file={{ .CAFile }}
        - --peer-client-cert-auth
        - --peer-cert-allowed-cn=ballast-member
        - --peer-skip-client-san-verification
        - --initial-cluster-state={{ if .Founding }}new{{ else }}existing{{ end }}
        - '{{ with .Token }}--initial-cluster-token={{ . }}{{ end }}'
        - '{{ with .Seats }}--initial-cluster={{ range $i, $seat := . }}{{ if $i }},{{ end }}{{ .Name }}=https://{{ .Host }}:2380{{ end }}{{ end }}'
        # A follower stands after one to two of these.
        - --election-timeout={{ div .PrimaryTimeoutMillis 2 }}
        - --heartbeat-interval={{ div .PrimaryTimeoutMillis 40 }}
        # Ballast takes no seat away that a live majority needs. etcd's own check has each change wait five seconds.
        - --strict-reconfig-check=false
      # Pages need no login, which would be a write, and would fail with no leader.
      - step: Observe
        httpGet: {port: 2379, path: /debug/vars}
        result: |
          {{- with index (fromJSON .Output) "raft.status" }}
          term {{ .term }}
          position {{ .applied }}
          {{ if eq .raftState "StateLeader" }}leads{{ end }}
          {{ if and (eq .raftState "StateFollower") (ne .lead "0") }}follows{{ end }}
          {{- end }}
      - step: Observe
        httpGet: {port: 2380, path: /members}
        result: |
          {{- range fromJSON .Output }}
          {{ if index . "isLearner" }}learner{{ else }}voter{{ end }} {{ find "//([^.]+)" (index .peerURLs 0) }} {{ hex .id }}
          {{- end }}
      - step: Measure
        httpGet: {port: 2379, path: /metrics}
        result: transactions {{ find `(?m)^etcd_server_proposals_committed_total (\S+)` .Output }}
      - step: UseCredentials
        command: ['{{ if .Founding }}etcdctl{{ end }}', user, add, --no-password, ballast-member]
        alreadyDonePattern: already exists
        env: &founder
        - {name: ETCDCTL_ENDPOINTS, value: 'https://{{ .Local }}:{{ .Port }}'}
        - {name: ETCDCTL_INSECURE_SKIP_TLS_VERIFY, value: "true"}
        - {name: ETCDCTL_CERT, value: '{{ .PeerCertFile }}'}
        - {name: ETCDCTL_KEY, value: '{{ .PeerKeyFile }}'}
      - {step: UseCredentials, env: *founder, command: ['{{ if .Founding }}etcdctl{{ end }}', user, grant-role, ballast-member, root]}
      - {step: UseCredentials, env: *founder, command: ['{{ if .Founding }}etcdctl{{ end }}', user, add, --interactive=false, ballast_agent], stdin: '{{ .ReplicationPassword }}', alreadyDonePattern: already exists}
      - {step: UseCredentials, env: *founder, command: ['{{ if .Founding }}etcdctl{{ end }}', user, passwd, --interactive=false, ballast_agent], stdin: '{{ .ReplicationPassword }}'}
      - {step: UseCredentials, env: *founder, command: ['{{ if .Founding }}etcdctl{{ end }}', user, grant-role, ballast_agent, root]}
      - {step: UseCredentials, env: *founder, command: ['{{ if .Founding }}etcdctl{{ end }}', user, add, --interactive=false, root], stdin: '{{ .AdminPassword }}', alreadyDonePattern: already exists}
      - {step: UseCredentials, env: *founder, command: ['{{ if .Founding }}etcdctl{{ end }}', auth, enable]}
      - step: UseCredentials
        command: ['{{ if and .Leads (not .Founding) }}etcdctl{{ end }}', user, passwd, --interactive=false, root]
        stdin: '{{ .AdminPassword }}'
        env: &agent
        - {name: ETCDCTL_ENDPOINTS, value: 'https://{{ .Local }}:{{ .Port }}'}
        - {name: ETCDCTL_INSECURE_SKIP_TLS_VERIFY, value: "true"}
        - {name: ETCDCTL_USER, value: ballast_agent}
        - {name: ETCDCTL_PASSWORD, value: '{{ .ReplicationPassword }}'}
      - {step: Backup, env: *agent, command: [etcdctl, user, add, --no-password, ballast-member], alreadyDonePattern: already exists}
      - {step: Backup, env: *agent, command: [etcdctl, user, grant-role, ballast-member, root]}
      # A read waits until this member has every write that has been acknowledged.
      - {step: Backup, env: *agent, command: [etcdctl, get, --keys-only, ballast]}
      # etcdctl writes to a draft. It has checked that the snapshot is whole by the time that it fails to sync a pipe.
      - step: Backup
        env: *agent
        command: [etcdctl, snapshot, save, '{{ .RunDir }}/snapshot']
        output: '{{ .RunDir }}/snapshot.part'
        alreadyDonePattern: could not fsync snapshot
      # With a revision past any of the original's, no client that has watched that one trusts its cache.
      - step: Restore
        command:
        - etcdutl
        - snapshot
        - restore
        - '{{ .BackupFile }}'
        - --data-dir={{ .DataDir }}
        - --name={{ .Name }}
        - --initial-cluster={{ .Name }}=https://{{ .Host }}:2380
        - --initial-advertise-peer-urls=https://{{ .Host }}:2380
        - --initial-cluster-token={{ .Token }}
        - --bump-revision=1000000000
        - --mark-compacted
      - {step: Admit, env: *agent, command: [etcdctl, member, add, '{{ .Seat.Name }}', --learner, '--peer-urls=https://{{ .Seat.Host }}:2380']}
      - {step: MakeVoter, env: *agent, command: [etcdctl, member, promote, '{{ .Seat.Handle }}']}
      - {step: Expel, env: *agent, command: [etcdctl, member, remove, '{{ .Seat.Handle }}']}
      - {step: HandOver, env: *agent, command: [etcdctl, move-leader, '{{ .Seat.Handle }}']}
      - step: Login
        command: [etcdctl, user, get, '{{ .Username }}']
        refusalPattern: authentication failed
        env: &client
        - {name: ETCDCTL_ENDPOINTS, value: 'https://{{ .Host }}:{{ .Port }}'}
        - {name: ETCDCTL_CACERT, value: '{{ .CertFile }}'}
        - {name: ETCDCTL_DIAL_TIMEOUT, value: 1s}
        - {name: ETCDCTL_USER, value: '{{ .Username }}'}
        - {name: ETCDCTL_PASSWORD, value: '{{ .Password }}'}
      - {step: Statement, env: *client, command: [etcdctl], refusalPattern: password length exceeds|not found}
    runAsUser: 999
    ports:
    - {name: etcd, port: 2379}
    replicas: {min: 1, max: 7, default: 3}
    defaultStorageSize: 10Gi
    defaultResources:
      requests: {cpu: 100m, memory: 256Mi}
    configFiles:
    - name: settings.json
      template: |
        {"auto-compaction-retention": "1h"}
        {{- range .Component.Parameters }}
        { {{ json .Name }}: {{ json .Plain }} }
        {{- end }}
    # hack/schema writes the list of parameters, from the engine itself.
    parameterSchema:
      trueSpellings: ["true", "1"]
      falseSpellings: ["false", "0"]
      reserved:
      - reason: Ballast decides where the server's files are
        names: [data-dir, wal-dir, config-file]
      - reason: Ballast decides where the server listens
        names: ["*-urls", listen-*, advertise-*, socket-reuse-*, cors, host-whitelist]
      - reason: Ballast sets up TLS and accounts
        names: ["*-file", "*cert*", peer-*, auto-tls, tls-*, cipher-suites, auth-token]
      - reason: Ballast runs membership and recovery
        names: [name, initial-*, discovery*, force-new-cluster, strict-reconfig-check, max-learners]
      - reason: the time that a failover takes depends on it
        names: [heartbeat-interval, election-timeout, pre-vote]
      - reason: acknowledged writes depend on it
        names: [unsafe-no-fsync]
      - reason: the agent reads the server's log, and passes it on as the pod's
        names: [logger, log-outputs, enable-log-rotation, log-rotation-config-json]
      - reason: it sends to a collector, which Ballast does not set up
        names: ["*distributed-tracing*"]
      - reason: it needs a capability that a member does not have
        names: [memory-mlock]
      # "go run ./hack/schema" writes the rest of this file, from the servers of versions.yaml.
      parameters:
      - {name: auth-token-ttl, type: Integer, min: "0", change: Restart}
      - {name: auto-compaction-mode, type: String, pattern: "periodic|revision", change: Restart}
      - {name: auto-compaction-retention, type: String, pattern: "[0-9]+|([0-9]+(\\.[0-9]+)?(ns|us|ms|s|m|h))+", change: Restart}
      - {name: backend-batch-interval, type: String, pattern: "0|([0-9]+(\\.[0-9]+)?(ns|us|ms|s|m|h))+", change: Restart}
      - {name: backend-batch-limit, type: Integer, change: Restart}
      - {name: backend-bbolt-freelist-type, type: String, pattern: "array|map", change: Restart}
      - {name: bcrypt-cost, type: Integer, min: "0", change: Restart}
      - {name: bootstrap-defrag-threshold-megabytes, type: Integer, min: "0", change: Restart}
      - {name: compact-hash-check-time, type: String, pattern: "0|([0-9]+(\\.[0-9]+)?(ns|us|ms|s|m|h))+", change: Restart}
      - {name: compaction-batch-limit, type: Integer, change: Restart}
      - {name: compaction-sleep-interval, type: String, pattern: "0|([0-9]+(\\.[0-9]+)?(ns|us|ms|s|m|h))+", change: Restart}
      - {name: corrupt-check-time, type: String, pattern: "0|([0-9]+(\\.[0-9]+)?(ns|us|ms|s|m|h))+", change: Restart}
      - {name: downgrade-check-time, type: String, pattern: "0|([0-9]+(\\.[0-9]+)?(ns|us|ms|s|m|h))+", change: Restart}
      - {name: enable-grpc-gateway, type: Boolean, change: Restart}
      - {name: enable-pprof, type: Boolean, change: Restart}
      - {name: feature-gates, type: String, pattern: "(((AllAlpha|AllBeta|CompactHashCheck|FastLeaseKeepAlive|InitialCorruptCheck|LeaseCheckpoint|LeaseCheckpointPersist|PriorityRequest|SetMemberLocalAddr|StopGRPCServiceOnDefrag|TxnModeWriteWithSharedBuffer)=(true|false))(,((AllAlpha|AllBeta|CompactHashCheck|FastLeaseKeepAlive|InitialCorruptCheck|LeaseCheckpoint|LeaseCheckpointPersist|PriorityRequest|SetMemberLocalAddr|StopGRPCServiceOnDefrag|TxnModeWriteWithSharedBuffer)=(true|false)))*)?", change: Restart}
      - {name: grpc-keepalive-interval, type: String, pattern: "0|([0-9]+(\\.[0-9]+)?(ns|us|ms|s|m|h))+", change: Restart}
      - {name: grpc-keepalive-min-time, type: String, pattern: "0|([0-9]+(\\.[0-9]+)?(ns|us|ms|s|m|h))+", change: Restart}
      - {name: grpc-keepalive-timeout, type: String, pattern: "0|([0-9]+(\\.[0-9]+)?(ns|us|ms|s|m|h))+", change: Restart}
      - {name: log-format, type: String, pattern: "json|console", change: Restart}
      - {name: log-level, type: String, pattern: "debug|info|warn|error|panic|fatal", change: Restart}
      - {name: max-concurrent-streams, type: Integer, min: "0", change: Restart}
      - {name: max-request-bytes, type: Integer, min: "0", change: Restart}
      - {name: max-txn-ops, type: Integer, min: "0", change: Restart}
      - {name: max-wals, type: Integer, min: "0", change: Restart}
      - {name: metrics, type: String, pattern: "basic|extensive", change: Restart}
      - {name: quota-backend-bytes, type: Integer, change: Restart}
      - {name: raft-read-timeout, type: String, pattern: "0|([0-9]+(\\.[0-9]+)?(ns|us|ms|s|m|h))+", change: Restart}
      - {name: raft-write-timeout, type: String, pattern: "0|([0-9]+(\\.[0-9]+)?(ns|us|ms|s|m|h))+", change: Restart}
      - {name: snapshot-catchup-entries, type: Integer, min: "0", change: Restart}
      - {name: snapshot-count, type: Integer, min: "0", change: Restart}
      - {name: warning-apply-duration, type: String, pattern: "0|([0-9]+(\\.[0-9]+)?(ns|us|ms|s|m|h))+", change: Restart}
      - {name: warning-unary-request-duration, type: String, pattern: "0|([0-9]+(\\.[0-9]+)?(ns|us|ms|s|m|h))+", change: Restart}
      - {name: watch-progress-notify-interval, type: String, pattern: "0|([0-9]+(\\.[0-9]+)?(ns|us|ms|s|m|h))+", change: Restart}
