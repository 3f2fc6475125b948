# Valkey with no Go: the exec driver runs it, and Ballast elects. docs/writing-a-definition.md builds this file up.
apiVersion: ballast.dev/v1alpha1
kind: ClusterDefinition
metadata:
  name: exec-elected
spec:
  defaultVersion: "9"
  durabilities: [Async]
  binding: {type: redis, uriScheme: rediss, username: app}
  topologies:
  - name: replicated
    mainComponent: store
    components:
    - name: store
  components:
  - name: store
    runAsUser: 999
    ports:
    - {name: valkey, port: 6379}
    replicas: {min: 1, max: 5, default: 3}
    defaultStorageSize: 1Gi
    driver: exec
    exec:
      elector: Ballast
      commands:
      - step: Initialize
        command: [tee, '{{ .DataDir }}/users.acl']
        stdin: |
          user default off
          user agent on #{{ sha256 .ReplicationPassword }} ~* &* +@all
      - step: Start
        command:
        - valkey-server
        - '{{ range .Settings }}{{ arg "--" .Name }}{{ arg .Value }}{{ end }}'
        - '{{ arg "--dir" }}{{ arg .DataDir }}{{ arg "--aclfile" }}{{ arg .DataDir "/users.acl" }}'
        - '{{ arg "--tls-port" }}{{ arg .Port }}{{ arg "--tls-ca-cert-file" }}{{ arg .CAFile }}'
        - '{{ arg "--tls-cert-file" }}{{ arg .CertFile }}{{ arg "--tls-key-file" }}{{ arg .KeyFile }}'
        - '{{ arg "--unixsocket" }}{{ arg .RunDir "/socket" }}'
        - '{{ arg "--replicaof" }}{{ arg "127.0.0.1" }}{{ arg 0 }}'
      - step: Observe
        env: &agent
        - {name: REDISCLI_AUTH, value: '{{ .ReplicationPassword }}'}
        command: [valkey-cli, &local '{{ arg "-e" }}{{ arg "-s" }}{{ arg .RunDir "/socket" }}{{ arg "--user" }}{{ arg "agent" }}', INFO, replication]
        result: |
          position {{ find `master_repl_offset:(\d+)` .Output }}
          {{ if find "master_link_status:up" .Output }}streaming{{ end }}
      - {step: Follow, env: *agent, command: [valkey-cli, *local, REPLICAOF, '{{ .Primary.Host }}', '{{ .Primary.Port }}']}
      - {step: Detach, env: *agent, command: [valkey-cli, *local, REPLICAOF, 127.0.0.1, "0"]}
      - {step: Hold, env: *agent, command: [valkey-cli, *local, CLIENT, PAUSE, "31536000000", WRITE]}
      - {step: Promote, env: *agent, command: [valkey-cli, *local, REPLICAOF, "NO", ONE]}
      - {step: Release, env: *agent, command: [valkey-cli, *local, CLIENT, UNPAUSE]}
      - {step: Reload, env: *agent, command: [valkey-cli, *local, CONFIG, SET, '{{ range .Settings }}{{ arg .Name }}{{ arg .Value }}{{ end }}']}
      - {step: UseCredentials, env: *agent, command: [valkey-cli, *local, -x, CONFIG, SET, tls-cert-file, '{{ .CertFile }}', primaryauth], stdin: '{{ .ReplicationPassword }}'}
      - {step: UseCredentials, env: *agent, command: [valkey-cli, *local, -x, ACL, SETUSER, admin, reset, "on", "~*", +@all], stdin: '>{{ .AdminPassword }}'}
      - step: Login
        env: &client
        - {name: REDISCLI_AUTH, value: '{{ .Password }}'}
        command: [valkey-cli, &remote '{{ arg "-e" }}{{ arg "--tls" }}{{ arg "--insecure" }}{{ arg "-h" }}{{ arg .Host }}{{ arg "--user" }}{{ arg .Username }}', PING]
      - {step: Statement, env: *client, command: [valkey-cli, *remote]}
    configFiles:
    - name: settings.json
      template: |
        {"port": "0", "tls-auth-clients": "no", "tls-replication": "yes", "primaryuser": "agent", "protected-mode": "no"}
        {"appendonly": "yes", "repl-diskless-sync-delay": "0", "shutdown-timeout": "2"}
        {{- range .Component.Parameters }}
        { {{ json .Name }}: {{ json .Plain }} }
        {{- end }}
    parameterSchema:
      parameters:
      - {name: maxmemory-samples, type: Integer, min: "1", max: "64", change: Reload}
  accounts:
    scope: EveryMember
    system:
    - {name: admin, purpose: Admin}
    - {name: agent, purpose: Replication, fixedPassword: true}
    reservedNames: [default]
    statements:
    - step: ListAccounts
      template: '["ACL", "USERS"]'
    - step: ListOwnAccounts
      template: '{"words": ["ACL", "LIST"], "match": "^user (\\S+) .*~ballast:account "}'
    - step: CreateAccount
      template: '{"words": ["-x", "ACL", "SETUSER", {{ .Account }}, "on", "(%R~ballast:account)"], "stdin": [">", {{ .Password }}]}'
    - step: AlterAccount
      template: '{"words": ["-x", "ACL", "SETUSER", {{ .Account }}, "resetpass"], "stdin": [">", {{ .Password }}]}'
    - step: DropAccount
      template: '["ACL", "DELUSER", {{ .Account }}] ["ACL", "SAVE"]'
    - step: GrantOwner
      template: '["ACL", "SETUSER", {{ .Account }}, "allkeys", "+@all", "-@admin"] ["ACL", "SAVE"]'
---
apiVersion: ballast.dev/v1alpha1
kind: ClusterVersion
metadata:
  name: exec-elected-9.1.0
spec:
  definition: exec-elected
  version: 9.1.0
  images:
  - component: store
    image: docker.io/valkey/valkey:9.1.0
