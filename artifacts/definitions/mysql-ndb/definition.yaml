apiVersion: ballast.dev/v1alpha1
kind: ClusterDefinition
metadata:
  name: mysql-ndb
spec:
  defaultVersion: "8.4"
  warning: mysql-ndb is a preview that has never run against the real engine; traffic between its nodes is neither encrypted nor authenticated, so set spec.networkPolicy
  upgrades:
    majorParts: 2
    advice: create a second Cluster with that version, and copy the data to it with mysqldump
  durabilities: [Quorum]
  binding: {type: mysql, database: app, username: app, tlsOptions: ssl-mode=REQUIRED, jdbcType: mysql, jdbcTLSOptions: sslMode=REQUIRED}
  accounts:
    scope: EveryMember
    system:
    - {name: root, purpose: Admin}
    - {name: ballast_replication, purpose: Replication}
    - {name: ballast_monitor, purpose: Monitoring}
    maxNameLength: 32
    reservedNames: [ballast_*]
    reservedDatabases: [mysql, sys, information_schema, performance_schema, ndbinfo]
    # An account's attribute says that Ballast made it. The values of a column named run are statements, and are run in turn.
    statements:
    - step: ListAccounts
      template: SELECT user FROM mysql.user
    - step: ListOwnAccounts
      template: SELECT user FROM mysql.user WHERE host = '%' AND user_attributes->>'$.metadata.ballast' = 'account'
    - step: CreateAccount
      template: |
        CREATE USER {{ .Account }}@'%' IDENTIFIED BY {{ .Password }} PASSWORD EXPIRE NEVER PASSWORD HISTORY 0 PASSWORD REUSE INTERVAL 0 DAY
        ATTRIBUTE '{"ballast": "account"}'
    - step: AlterAccount
      template: ALTER USER {{ .Account }}@'%' IDENTIFIED BY {{ .Password }} ACCOUNT UNLOCK
    # The account stays, as views and routines may be its own. upkeep.sql ends its sessions on every member.
    - step: DropAccount
      template: ALTER USER {{ .Account }}@'%' ACCOUNT LOCK
    # No transaction covers rights, so those that stay are granted first, and noted.
    - step: Revoke
      template: SET @granted = JSON_ARRAY()
    - step: GrantReadOnly
      template: |
        GRANT SELECT, SHOW VIEW ON {{ .Database }}.* TO {{ .Account }}@'%';
        REVOKE IF EXISTS INSERT, UPDATE, DELETE, EXECUTE, LOCK TABLES, CREATE TEMPORARY TABLES,
          CREATE, DROP, REFERENCES, INDEX, ALTER, CREATE VIEW, CREATE ROUTINE, ALTER ROUTINE, EVENT, TRIGGER ON {{ .Database }}.* FROM {{ .Account }}@'%';
        SET @granted = JSON_ARRAY_APPEND(@granted, '$', {{ .Database.Literal }})
    - step: GrantReadWrite
      template: |
        GRANT SELECT, SHOW VIEW, INSERT, UPDATE, DELETE, EXECUTE, LOCK TABLES, CREATE TEMPORARY TABLES ON {{ .Database }}.* TO {{ .Account }}@'%';
        REVOKE IF EXISTS CREATE, DROP, REFERENCES, INDEX, ALTER, CREATE VIEW, CREATE ROUTINE, ALTER ROUTINE, EVENT, TRIGGER ON {{ .Database }}.* FROM {{ .Account }}@'%';
        SET @granted = JSON_ARRAY_APPEND(@granted, '$', {{ .Database.Literal }})
    - step: GrantOwner
      template: |
        GRANT ALL ON {{ .Database }}.* TO {{ .Account }}@'%';
        SET @granted = JSON_ARRAY_APPEND(@granted, '$', {{ .Database.Literal }})
    - step: GrantMonitoring
      template: |
        ALTER USER {{ .Account }}@'%' REQUIRE SSL;
        GRANT PROCESS, REPLICATION CLIENT ON *.* TO {{ .Account }}@'%';
        GRANT SELECT ON performance_schema.* TO {{ .Account }}@'%';
        SET @granted = JSON_ARRAY('performance_schema')
    - step: RevokeRest
      template: |
        SELECT CONCAT('REVOKE ALL ON ', sys.quote_identifier(db), '.* FROM ', QUOTE(user), '@''%''') AS run
        FROM mysql.db WHERE user = {{ .Account.Literal }} AND host = '%' AND NOT JSON_CONTAINS(@granted, JSON_QUOTE(CONVERT(db USING utf8mb4)))
    - step: ListDatabases
      template: SHOW DATABASES
    # NDB passes a database on to the other SQL nodes, so it may have come since the list was read.
    - step: CreateDatabase
      template: CREATE DATABASE IF NOT EXISTS {{ .Database }}
  topologies:
  - name: cluster
    mainComponent: sql
    components:
    - name: management
    - name: data
      startAfter: [management]
      restartWith: [management]
      jobs:
      - when: AfterScaleOut
        steps:
        - perBatch: true
          command:
          - ndb_mgm
          - --no-defaults
          - --ndb-connectstring={{ range $i, $m := .Components.management.Members }}{{ if $i }},{{ end }}{{ .Host }}:1186{{ end }}
          - --connect-retries=1
          - --execute=CREATE NODEGROUP {{ range $i, $m := .Members }}{{ if $i }},{{ end }}{{ add (len $.Components.management.Members) (add .Index 1) }}{{ end }}
          alreadyDonePattern: node already in nodegroup
        # REORGANIZE does not work on a table with MAX_ROWS. OPTIMIZE frees the room of the rows that have moved.
        - statement: |
            SELECT CONCAT(step.head, sys.quote_identifier(t.table_schema), '.', sys.quote_identifier(t.table_name), step.tail) AS run
            FROM information_schema.tables t
            JOIN (SELECT 1 AS turn, 'ALTER TABLE ' AS head, ' ALGORITHM=INPLACE, REORGANIZE PARTITION' AS tail UNION ALL SELECT 2, 'OPTIMIZE TABLE ', '') step
            WHERE t.engine = 'ndbcluster' AND t.table_schema <> 'mysql' AND IFNULL(t.create_options, '') NOT LIKE '%max_rows=%'
            ORDER BY t.table_schema, t.table_name, step.turn
    - name: sql
      startAfter: [data]
      restartWith: [management]
  components:
  - name: management
    driver: exec
    exec:
      elector: None
      commands:
      # With no cache, each start serves the file as it is, and waits for no peer to agree.
      - step: Start
        command:
        - ndb_mgmd
        - --no-defaults
        - --config-file={{ .ConfigDir }}/config.ini
        - --initial
        - --nodaemon
        - --config-cache=0
        - &settings '{{ range .Settings }}{{ arg "--" .Name "=" .Value }}{{ end }}'
      - step: Observe
        command:
        - ndb_mgm
        - --no-defaults
        - --ndb-connectstring={{ .Local }}:{{ .Port }}
        - --connect-retries=1
        - &ownStatus '{{ range .Settings }}{{ if eq .Name "ndb-nodeid" }}--execute={{ .Value }} STATUS{{ end }}{{ end }}'
        result: '{{ if find "Node [0-9]+: connected" .Output }}serving{{ end }}'
    runAsUser: 999
    ports:
    - {name: management, port: 1186}
    replicas:
      min: 2
      max: 2
      default: 2
      nodeSets: 0
      cases:
      - {component: data, parameter: NoOfReplicas, value: "1", min: 1, max: 1, default: 1}
    defaultResources:
      requests: {cpu: 100m, memory: 256Mi}
    configFiles:
    - name: settings.json
      template: |
        {{- range .Component.Members -}}
        {"{{ .Name }}/ndb-nodeid": "{{ add .Index 1 }}"}
        {{ end -}}
    # NDB refuses a key that is given twice. Every SQL node that there can be is listed, so that scaling them restarts nothing.
    - name: config.ini
      template: |
        {{- $data := .Components.data }}
        {{- $sql := .Components.sql }}
        {{- $pool := number (or (index $sql.Values "ndb_cluster_connection_pool") "1") -}}
        [system]
        Name={{ .Cluster }}
        ConfigGenerationNumber={{ .Serial }}

        [tcp default]
        AllowUnresolvedHostnames=1

        [ndb_mgmd default]
        DataDir=/tmp

        [ndbd default]
        DataDir=/ballast/volume/data
        ServerPort=1186
        {{- if not (index $data.Values "NoOfReplicas") }}
        NoOfReplicas=2
        {{- end }}
        {{- if not (index $data.Values "DataMemory") }}
        DataMemory=512M
        {{- end }}
        {{- range $data.Parameters }}
        {{ .Name }}={{ .Plain }}
        {{- end }}
        {{- range .Component.Members }}

        [ndb_mgmd]
        NodeId={{ add .Index 1 }}
        HostName={{ .Host }}
        {{- end }}
        {{- range $data.Members }}

        [ndbd]
        NodeId={{ add (len $.Component.Members) (add .Index 1) }}
        HostName={{ .Host }}
        {{- if .Joining }}
        NodeGroup=65536
        {{- end }}
        {{- end }}
        {{- range $pod := 16 }}
        {{- range $connection := $pool }}

        [mysqld]
        NodeId={{ add 148 (add (mul $pod $pool) $connection) }}
        HostName={{ $sql.Service }}-{{ $pod }}.{{ $sql.PeerService }}
        {{- end }}
        {{- end }}
  - name: data
    driver: exec
    exec:
      elector: None
      commands:
      # --foreground leaves out NDB's own supervisor, so the agent sees the node exit.
      - step: Start
        command: [ndbmtd, --no-defaults, --foreground, *settings]
      - step: Observe
        command:
        - ndb_mgm
        - --no-defaults
        - '{{ range .Settings }}{{ if eq .Name "ndb-connectstring" }}--ndb-connectstring={{ .Value }}{{ end }}{{ end }}'
        - --connect-retries=1
        - *ownStatus
        result: '{{ if find "Node [0-9]+: started" .Output }}serving{{ end }}'
    runAsUser: 999
    ports:
    - {name: data, port: 1186}
    # A data node's id is at most 144, and the management nodes have the first ids.
    replicas:
      min: 2
      max: 142
      default: 2
      multipleOf: 2
      nodeSets: 0
      growOnly: true
      restartInWaves: true
      cases:
      - {parameter: NoOfReplicas, value: "1", min: 1, max: 143, default: 1, multipleOf: 1}
      - {parameter: NoOfReplicas, value: "3", min: 3, max: 141, default: 3, multipleOf: 3}
      - {parameter: NoOfReplicas, value: "4", min: 4, max: 140, default: 4, multipleOf: 4}
    defaultStorageSize: 10Gi
    # A node takes all its memory as it starts: DataMemory, and up to about 1Gi of buffers.
    defaultResources:
      requests: {cpu: 500m, memory: 2Gi}
    configFiles:
    - name: settings.json
      template: |
        {"ndb-connectstring": "{{ range $i, $m := .Components.management.Members }}{{ if $i }},{{ end }}{{ .Host }}:1186{{ end }}"}
        {{- range .Component.Members }}
        {"{{ .Name }}/ndb-nodeid": "{{ add (len $.Components.management.Members) (add .Index 1) }}"}
        {{- end }}
    # These go into config.ini, which has no quoting, so none may be a String.
    parameterSchema:
      caseInsensitiveNames: true
      trueSpellings: ["true", "1"]
      falseSpellings: ["false", "0"]
      units: &units
      - {name: K, measure: bytes, factor: 1024}
      - {name: k, measure: bytes, factor: 1024}
      - {name: M, measure: bytes, factor: 1048576}
      - {name: m, measure: bytes, factor: 1048576}
      - {name: G, measure: bytes, factor: 1073741824}
      - {name: g, measure: bytes, factor: 1073741824}
      reserved:
      - reason: the topology decides it
        names: [NodeId, Id, HostName, ExecuteOnComputer, ServerPort, NodeGroup]
      - reason: Ballast decides where the node's files are
        names: ["*DataDir", FileSystemPath*]
      - reason: acknowledged writes depend on it
        names: [Diskless, Arbitration]
      - reason: the agent restarts a node that fails
        names: [StopOnError]
      parameters:
      - {name: CompressedLCP, type: Boolean, change: Restart}
      - {name: DataMemory, type: Integer, unit: bytes, min: "1048576", max: "17592186044416", change: Restart}
      - {name: DiskPageBufferMemory, type: Integer, unit: bytes, min: "4194304", max: "17592186044416", change: Restart}
      - {name: FragmentLogFileSize, type: Integer, unit: bytes, min: "4194304", max: "1073741824", change: Refused, reason: &emptied each data node would have to start again with no files}
      - {name: HeartbeatIntervalDbApi, type: Integer, min: "100", max: "4294967039", change: Restart}
      - {name: HeartbeatIntervalDbDb, type: Integer, min: "10", max: "4294967039", change: Restart}
      - {name: LongMessageBuffer, type: Integer, unit: bytes, min: "524288", max: "4294967039", change: Restart}
      - {name: MaxDiskWriteSpeed, type: Integer, unit: bytes, min: "1048576", max: "1099511627776", change: Restart}
      - {name: MaxNoOfAttributes, type: Integer, min: "32", max: "4294967039", change: Restart}
      - {name: MaxNoOfConcurrentOperations, type: Integer, min: "32", max: "4294967039", change: Restart}
      - {name: MaxNoOfConcurrentScans, type: Integer, min: "2", max: "500", change: Restart}
      - {name: MaxNoOfConcurrentTransactions, type: Integer, min: "32", max: "4294967039", change: Restart}
      - {name: MaxNoOfExecutionThreads, type: Integer, min: "2", max: "72", change: Refused, reason: *emptied}
      - {name: MaxNoOfOrderedIndexes, type: Integer, min: "0", max: "4294967039", change: Restart}
      - {name: MaxNoOfTables, type: Integer, min: "8", max: "20320", change: Restart}
      - {name: MaxNoOfTriggers, type: Integer, min: "0", max: "4294967039", change: Restart}
      - {name: MaxNoOfUniqueHashIndexes, type: Integer, min: "0", max: "4294967039", change: Restart}
      - {name: NoOfFragmentLogFiles, type: Integer, min: "3", max: "4294967039", change: Refused, reason: *emptied}
      - {name: NoOfReplicas, type: Integer, min: "1", max: "4", change: Refused, reason: the node groups are made for it}
      - {name: RedoBuffer, type: Integer, unit: bytes, min: "1048576", max: "4294967039", change: Restart}
      - {name: SharedGlobalMemory, type: Integer, unit: bytes, min: "0", max: "70368744177664", change: Restart}
      - {name: TimeBetweenGlobalCheckpoints, type: Integer, min: "20", max: "32000", change: Restart}
      - {name: TransactionDeadlockDetectionTimeout, type: Integer, min: "50", max: "4294967039", change: Restart}
      - {name: TransactionInactiveTimeout, type: Integer, min: "0", max: "4294967039", change: Restart}
      - {name: TransactionMemory, type: Integer, unit: bytes, min: "0", max: "17592186044416", change: Restart}
  - name: sql
    driver: mysql-front
    runAsUser: 999
    ports:
    - {name: mysql, port: 3306}
    replicas: {min: 1, max: 16, default: 2, nodeSets: 0}
    defaultStorageSize: 5Gi
    defaultResources:
      requests: {cpu: 100m, memory: 1Gi}
    configFiles:
    # ndb-wait-setup is at its most, as after it the server would take clients while NDB's tables are read-only.
    - name: settings.json
      template: |
        {{- $pool := number (or (index .Component.Values "ndb_cluster_connection_pool") "1") -}}
        {"require_secure_transport": "{{ if .AllowPlaintext }}OFF{{ else }}ON{{ end }}", "character_set_server": "utf8mb4"}
        {"ndbcluster": "ON", "default_storage_engine": "ndbcluster", "ndb-wait-setup": "31536000"}
        {"ndb-connectstring": "{{ range $i, $m := .Components.management.Members }}{{ if $i }},{{ end }}{{ .Host }}:1186{{ end }}"}
        {{- range $pod := 16 }}
        {"{{ $.Component.Service }}-{{ $pod }}/ndb-cluster-connection-pool-nodeids": "{{ range $i := $pool }}{{ if $i }},{{ end }}{{ add 148 (add (mul $pod $pool) $i) }}{{ end }}"}
        {{- end }}
        {{- range .Component.Parameters }}
        { {{ json .Name }}: {{ json .Plain }} }
        {{- end }}
    # NDB's setup makes this table, and only a data node can answer for it.
    - name: ready.sql
      template: |
        SELECT COUNT(*) FROM mysql.ndb_apply_status WHERE server_id = 0
    - name: upkeep.sql
      template: |
        SELECT CONCAT('KILL ', p.id) AS run FROM information_schema.processlist p JOIN mysql.user u ON u.user = BINARY p.user AND u.host = '%'
        WHERE u.user_attributes->>'$.metadata.ballast' IS NOT NULL AND u.account_locked = 'Y'
    parameterSchema:
      trueSpellings: ["ON", "1", "true"]
      falseSpellings: ["OFF", "0", "false"]
      units: *units
      reserved:
      - reason: the topology decides it
        names: [ndbcluster, ndb_connectstring, ndb_mgmd_host, ndb_nodeid, ndb_cluster_connection_pool_nodeids, ndb_wait_*]
      - reason: only NDB tables are shared between the SQL nodes
        names: [default_storage_engine]
      - reason: Ballast decides where the server listens, and where its files are
        names: [port, socket, bind_address, datadir]
      - reason: Ballast sets up TLS and accounts
        names: [ssl_*, tls_*, require_secure_transport]
      parameters:
      - {name: interactive_timeout, type: Integer, min: "1", max: "31536000", change: Reload}
      - {name: join_buffer_size, type: Integer, unit: bytes, min: "128", max: "18446744073709551488", change: Reload}
      - {name: lock_wait_timeout, type: Integer, min: "1", max: "31536000", change: Reload}
      - {name: long_query_time, type: Real, min: "0", max: "31536000", change: Reload}
      - {name: max_allowed_packet, type: Integer, unit: bytes, min: "2097152", max: "1073741824", change: Reload}
      - {name: max_connections, type: Integer, min: "1", max: "100000", change: Reload}
      - {name: max_execution_time, type: Integer, min: "0", max: "18446744073709551615", change: Reload}
      - {name: ndb_allow_copying_alter_table, type: Boolean, change: Reload}
      - {name: ndb_batch_size, type: Integer, unit: bytes, min: "0", max: "2147483648", change: Reload}
      - {name: ndb_blob_read_batch_bytes, type: Integer, unit: bytes, min: "0", max: "4294967295", change: Reload}
      - {name: ndb_blob_write_batch_bytes, type: Integer, unit: bytes, min: "0", max: "4294967295", change: Reload}
      # With 7, the ids of 16 SQL nodes would pass 255.
      - {name: ndb_cluster_connection_pool, type: Integer, min: "1", max: "6", change: Refused, reason: the ids of the SQL nodes follow from it}
      - {name: ndb_default_column_format, type: Enum, values: [FIXED, DYNAMIC], change: Reload}
      - {name: ndb_schema_dist_timeout, type: Integer, min: "5", max: "1200", change: Restart}
      - {name: slow_query_log, type: Boolean, change: Reload}
      - {name: sort_buffer_size, type: Integer, unit: bytes, min: "32768", max: "18446744073709551615", change: Reload}
      - {name: sql_require_primary_key, type: Boolean, change: Reload}
      - {name: table_open_cache, type: Integer, min: "1", max: "524288", change: Reload}
      - {name: thread_cache_size, type: Integer, min: "0", max: "16384", change: Reload}
      - {name: tmp_table_size, type: Integer, unit: bytes, min: "1024", max: "18446744073709551615", change: Reload}
      - {name: wait_timeout, type: Integer, min: "1", max: "31536000", change: Reload}
