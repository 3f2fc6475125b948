apiVersion: ballast.dev/v1alpha1
kind: ClusterDefinition
metadata:
  name: ydb
spec:
  defaultVersion: "26.2"
  warning: ydb is a preview that has never run against the real engine; it takes any client with no password or TLS, so set spec.networkPolicy
  upgrades:
    majorParts: 2
  durabilities: [Quorum]
  binding: {type: ydb, uriScheme: grpc, username: any}
  topologies:
  - name: dedicated
    mainComponent: database
    components:
    - name: storage
      jobs:
      - when: AfterFirstStart
        steps:
        - command:
          # ydbd has the file capability SYS_RAWIO, so a pod that drops it can run the program only through the loader.
          - &loader /lib64/ld-linux-x86-64.so.2
          - &ydbd /opt/ydb/bin/ydbd
          - -s
          - &first 'grpc://{{ (index .Component.Members 0).Host }}:2135'
          - admin
          - blobstorage
          - config
          - init
          - --yaml-file
          - /ballast/config/config.yaml
          alreadyDonePattern: ItemConfigGeneration mismatch
        - command:
          # ydbd exits with 0 even when the cluster refuses this request.
          - sh
          - -c
          - 'answer=$("$@"); echo "$answer"; echo "$answer" | grep -qx OK'
          - sh
          - *loader
          - *ydbd
          - -s
          - *first
          - admin
          - database
          - /Root/app
          - create
          - 'ssd:{{ number (or (index .Component.Values "storageGroups") "1") }}'
          alreadyDonePattern: Database '/Root/app' already exists
      - when: AfterScaleOut
        steps:
        # The greatest generation turns off the check of it, so this can be repeated and needs no count of earlier growth.
        - command:
          - *loader
          - *ydbd
          - -s
          - *first
          - admin
          - blobstorage
          - config
          - invoke
          - --proto
          - >-
            {{ $last := 0 }}{{ range .Members }}{{ $last = .Index }}{{ end -}}
            Command { DefineBox { BoxId: 1 ItemConfigGeneration: 18446744073709551615
            {{- range .Component.Members }}{{ if le .Index $last }}
            Host { Key { NodeId: {{ add .Index 1 }} Fqdn: {{ json .Name }} IcPort: 19001 } HostConfigId: 1 }
            {{- end }}{{ end }} } }
    - name: database
      startAfter: [storage]
  components:
  - name: storage
    driver: exec
    exec:
      elector: None
      commands:
      # YDB formats a disk that is all zeros.
      - step: Initialize
        command: [truncate, '{{ range .Settings }}{{ arg "-s" }}{{ arg .Value }}{{ arg $.DataDir "/" .Name }}{{ end }}']
      - step: Start
        command: [*loader, *ydbd, server, --yaml-config, '{{ .ConfigDir }}/config.yaml', --node, static,
          --grpc-port, "2135", --ic-port, "19001", --mon-port, "8765"]
      # This page asks only the node's own gRPC server, so it answers before the cluster is initialised.
      - &observe
        step: Observe
        httpGet: {port: 8765, path: /status, plaintext: true}
        result: serving
    runAsUser: 999
    ports:
    - {name: grpc, port: 2135}
    replicas:
      min: 3
      max: 60
      default: 3
      multipleOf: 3
      nodeSets: 3
      growOnly: true
      cases:
      - {parameter: erasure, value: none, min: 1, default: 1, multipleOf: 1, nodeSets: 0}
      - {parameter: erasure, value: block-4-2, min: 8, default: 8, multipleOf: 1, nodeSets: 0}
      - {parameter: failDomain, value: node, min: 9, default: 9}
    # Room for three disks, and for the file system.
    defaultStorageSize: 260Gi
    defaultResources:
      requests: {cpu: 500m, memory: 2Gi}
    configFiles:
    - name: settings.json
      template: |
        {{- $values := .Component.Values }}
        {{- $disks := 1 }}
        {{- if and (eq (index $values "erasure") "" "mirror-3-dc") (ne (index $values "failDomain") "node") }}{{ $disks = 3 }}{{ end }}
        {{- range $disk := $disks -}}
        {"disk-{{ add $disk 1 }}": "{{ number (or (index $values "diskSizeGiB") "80") }}G"}
        {{ end -}}
    # The static group and state storage are on the first $founders nodes, whatever the component grows to.
    # A node finds itself by "host", which must be its pod's host name, and others reach it by "interconnect_host".
    - &config
      name: config.yaml
      template: |
        {{- $storage := .Components.storage }}
        {{- $erasure := or (index $storage.Values "erasure") "mirror-3-dc" }}
        {{- $zones := 1 }}{{ $domains := 1 }}{{ $disks := 1 }}{{ $founders := 1 }}{{ $select := 1 }}
        {{- if eq $erasure "block-4-2" }}{{ $domains = 8 }}{{ $founders = 8 }}{{ $select = 5 }}
        {{- else if eq $erasure "mirror-3-dc" }}{{ $zones = 3 }}{{ $domains = 3 }}
          {{- if eq (index $storage.Values "failDomain") "node" }}{{ $founders = 9 }}{{ $select = 9 }}
          {{- else }}{{ $disks = 3 }}{{ $founders = 3 }}{{ $select = 3 }}{{ end }}
        {{- end -}}
        static_erasure: {{ json $erasure }}
        host_configs:
        - host_config_id: 1
          drive:
          {{- range $disk := $disks }}
          - {path: /ballast/volume/data/disk-{{ add $disk 1 }}, type: SSD}
          {{- end }}
        hosts:
        {{- range $storage.Members }}{{ $id := add .Index 1 }}
        - {node_id: {{ $id }}, host: {{ json .Name }}, interconnect_host: {{ json .Host }}, port: 19001, host_config_id: 1,
          {{- "" }} walle_location: {data_center: dc-{{ add (mod .Index $zones) 1 }}, rack: "{{ $id }}", body: {{ $id }}}}
        {{- end }}
        domains_config:
          domain:
          - name: Root
            storage_pool_types:
            - kind: ssd
              pool_config:
                box_id: 1
                kind: ssd
                erasure_species: {{ json $erasure }}
                vdisk_kind: Default
                pdisk_filter: [{property: [{type: SSD}]}]
                {{- if gt $disks 1 }}
                geometry: {realm_level_begin: 10, realm_level_end: 20, domain_level_begin: 10, domain_level_end: 256}
                {{- end }}
          state_storage:
          - {ssid: 1, ring: {nto_select: {{ $select }}, node: [{{ range $i := $founders }}{{ if $i }}, {{ end }}{{ add $i 1 }}{{ end }}]}}
        blob_storage_config:
          service_set:
            groups:
            - erasure_species: {{ json $erasure }}
              rings:
              {{- range $zone := $zones }}
              - fail_domains:
                {{- range $domain := $domains }}
                {{- $node := add (mul (div $domain $disks) $zones) $zone }}
                - vdisk_locations: [{node_id: {{ add $node 1 }}, path: /ballast/volume/data/disk-{{ add (mod $domain $disks) 1 }}, pdisk_category: SSD}]
                {{- end }}
              {{- end }}
        channel_profile_config:
          profile:
          - profile_id: 0
            channel:
            {{- range 3 }}
            - {erasure_species: {{ json $erasure }}, pdisk_category: 1, storage_pool_kind: ssd}
            {{- end }}
        grpc_config: {port: 2135}
        {{- $own := .Component.Values }}
        actor_system_config:
          use_auto_config: true
          node_type: {{ if eq .Component.Name "storage" }}STORAGE{{ else }}COMPUTE{{ end }}
          cpu_count: {{ number (or (index $own "cpu_count") "2") }}
        log_config: {default_level: {{ number (or (index $own "default_level") "5") }}}
        {{- $begun := false }}
        {{- range .Component.Parameters }}
        {{- if eq .Name "hard_limit_bytes" "shared_cache_min_percent" "shared_cache_max_percent" "query_execution_limit_percent" }}
        {{- if not $begun }}{{ $begun = true }}
        memory_controller_config:
        {{- end }}
          {{ .Name }}: {{ number .Plain }}
        {{- end }}
        {{- end }}
    parameterSchema:
      parameters:
      - {name: erasure, type: Enum, values: [none, mirror-3-dc, block-4-2], change: Refused, reason: the data is laid out by it}
      - {name: failDomain, type: Enum, values: [disk, node], change: Refused, reason: the data is laid out by it}
      - {name: diskSizeGiB, type: Integer, min: "80", max: "65536", change: Refused, reason: a disk keeps the size that it was formatted with}
      - {name: storageGroups, type: Integer, min: "1", max: "64", change: Refused, reason: it is read only when the database is created}
      - &cpus {name: cpu_count, type: Integer, min: "1", max: "256", change: Restart}
      - &level {name: default_level, type: Integer, min: "0", max: "8", change: Restart}
      - &memory {name: hard_limit_bytes, type: Integer, min: "1073741824", max: "17592186044416", change: Restart}
  - name: database
    driver: exec
    exec:
      elector: None
      commands:
      - step: Start
        command: [*loader, *ydbd, server, --yaml-config, '{{ .ConfigDir }}/config.yaml', --tenant, /Root/app,
          --grpc-port, "2135", --ic-port, "19001", --mon-port, "8765", --node-host, '{{ .Host }}', --node-resolve-host, '{{ .Host }}',
          '{{ range .Settings }}{{ if eq .Name "domain" }}{{ arg "--grpc-public-host" }}{{ arg $.Host "." .Value }}{{ else }}{{ arg "--node-broker" }}{{ arg .Value }}{{ end }}{{ end }}']
      - *observe
    runAsUser: 999
    # Clients may reach every port that is listed, and the status port has pages that change the cluster.
    ports:
    - {name: grpc, port: 2135}
    replicas: {min: 1, max: 100, default: 2}
    defaultResources:
      requests: {cpu: 500m, memory: 2Gi}
    configFiles:
    # Discovery hands out pods' names, which must resolve in other namespaces too.
    - name: settings.json
      template: |
        {"domain": {{ json (printf "%s.svc" .Namespace) }}}
        {{- range .Components.storage.Members }}{{ if lt .Index 3 }}
        {"broker-{{ add .Index 1 }}": {{ json (printf "grpc://%s:2135" .Host) }}}
        {{- end }}{{ end }}
    - *config
    parameterSchema:
      parameters:
      - *cpus
      - *level
      - *memory
      - {name: shared_cache_min_percent, type: Integer, min: "0", max: "100", change: Restart}
      - {name: shared_cache_max_percent, type: Integer, min: "1", max: "100", change: Restart}
      - {name: query_execution_limit_percent, type: Integer, min: "1", max: "100", change: Restart}
