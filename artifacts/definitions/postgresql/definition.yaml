apiVersion: ballast.dev/v1alpha1
kind: ClusterDefinition
metadata:
  name: postgresql
spec:
  defaultVersion: "18"
  upgrades:
    allowDowngrade: true
    advice: create a second Cluster with that version, and have it import this one
  durabilities: [Quorum, Async]
  binding: {type: postgresql, database: app, username: app, tlsOptions: sslmode=require, jdbcType: postgresql}
  accounts:
    system:
    - {name: postgres, purpose: Admin}
    - {name: ballast_replication, purpose: Replication}
    - {name: ballast_monitor, purpose: Monitoring}
    - {name: ballast_backup, purpose: Backup}
    reservedNames: [public, none, pg_*, ballast_*]
    reservedDatabases: [postgres, template0, template1, ballast_import]
    # A role's comment says that Ballast made it. Names reach a DO block as settings, never as a part of its text.
    statements:
    - step: ListAccounts
      template: SELECT rolname FROM pg_roles
    - step: ListOwnAccounts
      template: SELECT rolname FROM pg_roles WHERE shobj_description(oid, 'pg_authid') = 'ballast account'
    - step: CreateAccount
      template: |
        CREATE ROLE {{ .Account }} LOGIN PASSWORD {{ .Password }};
        COMMENT ON ROLE {{ .Account }} IS 'ballast account'
    - step: AlterAccount
      template: ALTER ROLE {{ .Account }} LOGIN PASSWORD {{ .Password }} VALID UNTIL 'infinity'
    # The role stays, as it may own data. upkeep.sql ends its sessions on every member.
    - step: DropAccount
      template: ALTER ROLE {{ .Account }} NOLOGIN NOREPLICATION PASSWORD NULL
    - step: CreateLogin
      template: |
        CREATE ROLE {{ .Account }} LOGIN PASSWORD {{ .Password }} VALID UNTIL {{ .Expires }};
        SELECT set_config('ballast.account', {{ .Account.Literal }}, true), set_config('ballast.requester', {{ .Requester }}, true);
        DO $$ BEGIN
          EXECUTE format('COMMENT ON ROLE %I IS %L', current_setting('ballast.account'), 'ballast login for ' || current_setting('ballast.requester'));
        END $$
    - step: Revoke
      template: |
        SELECT set_config('ballast.account', {{ .Account.Literal }}, true);
        DO $$ DECLARE
          account regrole := quote_ident(current_setting('ballast.account'));
          held regrole;
          database name;
        BEGIN
          FOR held IN SELECT roleid FROM pg_auth_members WHERE member = account AND shobj_description(roleid, 'pg_authid') LIKE 'ballast %' LOOP
            EXECUTE format('REVOKE %s FROM %s', held, account);
            PERFORM set_config('ballast.was_owner', 'yes', true) WHERE shobj_description(held, 'pg_authid') = 'ballast account';
          END LOOP;
          FOR database IN SELECT datname FROM pg_db_role_setting JOIN pg_database ON oid = setdatabase WHERE setrole = account LOOP
            EXECUTE format('ALTER ROLE %s IN DATABASE %I RESET role', account, database);
          END LOOP;
        END $$
    # The sessions of an account that was an owner would go on acting as one.
    - step: GrantReadOnly
      template: |
        GRANT {{ .Readers }} TO {{ .Account }};
        SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = {{ .Account.Literal }} AND current_setting('ballast.was_owner', true) = 'yes'
    - step: GrantReadWrite
      template: |
        GRANT {{ .Writers }} TO {{ .Account }};
        SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = {{ .Account.Literal }} AND current_setting('ballast.was_owner', true) = 'yes'
    # A further owner acts as the database's, so that the other accounts have rights to what it makes.
    - step: GrantOwner
      template: |
        {{- if ne .Account .Owner }}
        GRANT {{ .Owner }} TO {{ .Account }};
        ALTER ROLE {{ .Account }} IN DATABASE {{ .Database }} SET role = {{ .Owner.Literal }}
        {{- end }}
    - step: GrantMonitoring
      template: GRANT pg_monitor TO {{ .Account }}
    - step: GrantBackup
      template: ALTER ROLE {{ .Account }} REPLICATION
    - step: ListDatabases
      template: SELECT datname FROM pg_database
    # Nobody can be connected to template0, which would make the copy fail. AlterDatabase opens the new one.
    - step: CreateDatabase
      template: CREATE DATABASE {{ .Database }} TEMPLATE template0 OWNER {{ .Owner }} ALLOW_CONNECTIONS false
    - step: AlterDatabase
      template: |
        SELECT set_config('ballast.database', {{ .Database.Literal }}, true),
          set_config('ballast.readers', {{ .Readers.Literal }}, true), set_config('ballast.writers', {{ .Writers.Literal }}, true);
        DO $$ DECLARE
          database text := current_setting('ballast.database');
          holder text;
        BEGIN
          FOREACH holder IN ARRAY ARRAY[current_setting('ballast.readers'), current_setting('ballast.writers')] LOOP
            IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = holder) THEN
              EXECUTE format('CREATE ROLE %I; COMMENT ON ROLE %1$I IS %L', holder, 'ballast group');
            END IF;
          END LOOP;
          IF NOT (SELECT datallowconn FROM pg_database WHERE datname = database) THEN
            EXECUTE format('REVOKE ALL ON DATABASE %I FROM PUBLIC; ALTER DATABASE %1$I ALLOW_CONNECTIONS true', database);
          END IF;
        END $$;
        ALTER DATABASE {{ .Database }} OWNER TO {{ .Owner }};
        GRANT {{ .Readers }} TO {{ .Writers }};
        GRANT CONNECT ON DATABASE {{ .Database }} TO {{ .Readers }}, pg_monitor;
        GRANT TEMPORARY ON DATABASE {{ .Database }} TO {{ .Writers }}
    # What exists is granted once, so that a later REVOKE stands. The note of that is where no owner can change it.
    - step: PrepareDatabase
      template: |
        SELECT set_config('ballast.owner', {{ .Owner.Literal }}, true),
          set_config('ballast.readers', {{ .Readers.Literal }}, true), set_config('ballast.writers', {{ .Writers.Literal }}, true);
        DO $$ DECLARE
          owner regrole := quote_ident(current_setting('ballast.owner'));
          readers regrole := quote_ident(current_setting('ballast.readers'));
          writers regrole := quote_ident(current_setting('ballast.writers'));
          space name;
        BEGIN
          EXECUTE format('
            ALTER DEFAULT PRIVILEGES FOR ROLE %1$s GRANT USAGE ON SCHEMAS TO %2$s;
            ALTER DEFAULT PRIVILEGES FOR ROLE %1$s GRANT SELECT ON TABLES TO %2$s;
            ALTER DEFAULT PRIVILEGES FOR ROLE %1$s GRANT SELECT ON SEQUENCES TO %2$s;
            ALTER DEFAULT PRIVILEGES FOR ROLE %1$s GRANT INSERT, UPDATE, DELETE ON TABLES TO %3$s;
            ALTER DEFAULT PRIVILEGES FOR ROLE %1$s GRANT USAGE, UPDATE ON SEQUENCES TO %3$s', owner, readers, writers);
          IF shobj_description(readers, 'pg_authid') <> 'ballast group' THEN
            RETURN;
          END IF;
          EXECUTE format('COMMENT ON ROLE %s IS %L', readers, 'ballast group, granted what there was');
          FOR space IN SELECT nspname FROM pg_namespace WHERE nspname !~ '^pg_' AND nspname <> 'information_schema' LOOP
            EXECUTE format('
              GRANT USAGE ON SCHEMA %1$I TO %2$s;
              GRANT SELECT ON ALL TABLES IN SCHEMA %1$I TO %2$s;
              GRANT SELECT ON ALL SEQUENCES IN SCHEMA %1$I TO %2$s;
              GRANT INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA %1$I TO %3$s;
              GRANT USAGE, UPDATE ON ALL SEQUENCES IN SCHEMA %1$I TO %3$s', space, readers, writers);
          END LOOP;
        END $$
    - step: CreateExtension
      template: |
        SET LOCAL search_path = public;
        CREATE EXTENSION IF NOT EXISTS {{ .Extension }} CASCADE
  topologies:
  - name: replicated
    mainComponent: postgresql
    components:
    - name: postgresql
  components:
  - name: postgresql
    driver: postgresql
    runAsUser: 999
    ports:
    - {name: postgresql, port: 5432}
    replicas: {min: 1, max: 9, default: 3}
    defaultStorageSize: 10Gi
    defaultResources:
      requests: {cpu: 100m, memory: 256Mi}
    configFiles:
    # The driver adds, after these, the settings that replication and security depend on.
    - name: postgresql.conf
      template: |
        log_line_prefix = '%m [%p] %q%u@%d '
        {{- range .Component.Parameters }}
        {{ .Name }} = {{ singleQuote .Value }}
        {{- end }}
    # The driver adds, before these, the rules for its own accounts.
    - name: pg_hba.conf
      template: |
        {{- $kind := "hostssl" }}{{ if .AllowPlaintext }}{{ $kind = "host" }}{{ end -}}
        hostnossl all ballast_monitor,ballast_backup all reject
        hostssl replication ballast_backup all scram-sha-256
        {{- range $account := .LimitedAccounts }}
        {{- range .SourceRanges }}
        {{ $kind }} all {{ doubleQuote $account.Name }} {{ . }} scram-sha-256
        {{- end }}
        host all {{ doubleQuote .Name }} all reject
        {{- end }}
        {{ $kind }} all all all scram-sha-256
    # Every member runs this every two seconds, so logins end on time while Ballast is down.
    - name: upkeep.sql
      template: |
        DO $$ DECLARE
          login regrole;
        BEGIN
          PERFORM pg_terminate_backend(pid) FROM pg_stat_activity JOIN pg_roles ON oid = usesysid
          WHERE (NOT rolcanlogin OR rolvaliduntil < now()) AND backend_type IN ('client backend', 'walsender')
            AND shobj_description(oid, 'pg_authid') LIKE 'ballast %';
          FOR login IN SELECT oid FROM pg_roles WHERE rolvaliduntil < now() - interval '1 minute'
            AND shobj_description(oid, 'pg_authid') LIKE 'ballast login %' AND NOT pg_is_in_recovery()
          LOOP
            BEGIN
              EXECUTE format('DROP ROLE %s', login);
            EXCEPTION WHEN dependent_objects_still_exist THEN NULL;
            END;
          END LOOP;
        END $$
    parameterSchema:
      caseInsensitiveNames: true
      extensionPattern: '[A-Za-z_][A-Za-z0-9_]*\.[A-Za-z_][A-Za-z0-9_]*'
      numberSyntax: C
      trueSpellings: ["on", "true", "yes", "1", t, tr, tru, "y", ye]
      falseSpellings: ["off", "false", "no", "0", f, fa, fal, fals, "n", of]
      units:
      - {name: B, measure: memory, factor: 1}
      - {name: kB, measure: memory, factor: 1024}
      - {name: MB, measure: memory, factor: 1048576}
      - {name: GB, measure: memory, factor: 1073741824}
      - {name: TB, measure: memory, factor: 1099511627776}
      - {name: us, measure: time, factor: 1}
      - {name: ms, measure: time, factor: 1000}
      - {name: s, measure: time, factor: 1000000}
      - {name: min, measure: time, factor: 60000000}
      - {name: h, measure: time, factor: 3600000000}
      - {name: d, measure: time, factor: 86400000000}
      memoryDefaults:
      - {name: shared_buffers, percent: 25}
      - {name: effective_cache_size, percent: 75}
      - {name: maintenance_work_mem, percent: 6}
      reserved:
      - reason: Ballast decides where the server's files are
        names: [data_directory, config_file, hba_file, ident_file, external_pid_file, dynamic_library_path,
          extension_control_path, krb_server_keyfile, include, include_if_exists, include_dir, allow_alter_system]
      - reason: Ballast decides where the server listens
        names: [listen_addresses, port, unix_socket_*, bonjour*]
      - reason: Ballast sets up TLS and passwords, and keeps connections for its agent
        names: [ssl*, password_encryption, db_user_namespace, superuser_reserved_connections]
      - reason: Ballast runs replication and recovery
        names: [wal_level, wal_log_hints, hot_standby, primary_*, max_wal_senders, max_replication_slots, cluster_name,
          recovery_*, restart_after_crash, sync_replication_slots, synchronized_standby_slots, session_replication_role,
          wal_receiver_create_temp_slot, wal_receiver_status_interval, wal_retrieve_retry_interval, archive_*]
      - reason: acknowledged writes depend on it; spec.durability says when a write is acknowledged
        names: [synchronous_*, fsync, full_page_writes, data_sync_retry]
      - reason: the agent reads the server's log, and passes it on as the pod's
        names: [logging_collector, log_destination, log_directory, log_filename, log_file_mode, log_rotation_*,
          log_truncate_on_rotation, syslog_*, event_source, lc_messages, log_min_messages]
      - reason: it makes the server run a command or other code
        names: [restore_command, jit_provider, oauth_validator_libraries, output_plugin_libraries,
          basebackup_to_shell.*, basic_archive.*, plperl.on_*, pltcl.start_proc, pltclu.start_proc]
      - reason: it holds for one transaction only; set the one that starts with "default_"
        names: [transaction_isolation, transaction_read_only, transaction_deferrable]
      - reason: it is fixed when the server is built or its data is made
        names: [block_size, data_checksums, data_directory_mode, debug_assertions, huge_pages_status, in_hot_standby,
          integer_datetimes, max_function_args, max_identifier_length, max_index_keys, num_os_semaphores, segment_size,
          server_encoding, server_version*, shared_memory_size*, wal_block_size, wal_segment_size]
      - reason: it is for PostgreSQL's developers, and some of its kind damage data
        names: [allow_in_place_tablespaces, allow_system_table_mods, backtrace_functions, debug_discard_caches,
          debug_io_direct, debug_logical_replication_streaming, debug_parallel_query, ignore_*, jit_debugging_support,
          jit_dump_bitcode, jit_expressions, jit_profiling_support, jit_tuple_deforming, post_auth_delay, pre_auth_delay,
          remove_temp_files_after_crash, send_abort_for_*, trace_*, wal_consistency_checking, zero_damaged_pages]
      # "go run ./hack/schema" writes the rest of this file, from the servers of versions.yaml.
      parameters:
      - {name: application_name, type: String, change: Reload}
      - {name: array_nulls, type: Boolean, change: Reload}
      - {name: authentication_timeout, type: Integer, unit: s, min: "1", max: "600", change: Reload}
      - {name: autovacuum, type: Boolean, change: Reload}
      - {name: autovacuum_analyze_scale_factor, type: Real, min: "0", max: "100", change: Reload}
      - {name: autovacuum_analyze_threshold, type: Integer, min: "0", max: "2147483647", change: Reload}
      - {name: autovacuum_freeze_max_age, type: Integer, min: "100000", max: "2000000000", change: Restart}
      - {name: autovacuum_max_workers, type: Integer, min: "1", max: "262143", before: "18", change: Restart}
      - {name: autovacuum_max_workers, type: Integer, min: "1", max: "262143", since: "18", change: Reload}
      - {name: autovacuum_multixact_freeze_max_age, type: Integer, min: "10000", max: "2000000000", change: Restart}
      - {name: autovacuum_naptime, type: Integer, unit: s, min: "1", max: "2147483", change: Reload}
      - {name: autovacuum_vacuum_cost_delay, type: Real, unit: ms, min: "-1", max: "100", change: Reload}
      - {name: autovacuum_vacuum_cost_limit, type: Integer, min: "-1", max: "10000", change: Reload}
      - {name: autovacuum_vacuum_insert_scale_factor, type: Real, min: "0", max: "100", change: Reload}
      - {name: autovacuum_vacuum_insert_threshold, type: Integer, min: "-1", max: "2147483647", change: Reload}
      - {name: autovacuum_vacuum_max_threshold, type: Integer, min: "-1", max: "2147483647", since: "18", change: Reload}
      - {name: autovacuum_vacuum_scale_factor, type: Real, min: "0", max: "100", change: Reload}
      - {name: autovacuum_vacuum_threshold, type: Integer, min: "0", max: "2147483647", change: Reload}
      - {name: autovacuum_work_mem, type: Integer, unit: kB, min: "-1", max: "2147483647", change: Reload}
      - {name: autovacuum_worker_slots, type: Integer, min: "1", max: "262143", since: "18", change: Restart}
      - {name: backend_flush_after, type: Integer, unit: 8kB, min: "0", max: "256", change: Reload}
      - {name: backslash_quote, type: Enum, values: [safe_encoding, "on", "off"], aliases: {"0": "off", "1": "on", "false": "off", "no": "off", "true": "on", "yes": "on"}, change: Reload}
      - {name: bgwriter_delay, type: Integer, unit: ms, min: "10", max: "10000", change: Reload}
      - {name: bgwriter_flush_after, type: Integer, unit: 8kB, min: "0", max: "256", change: Reload}
      - {name: bgwriter_lru_maxpages, type: Integer, min: "0", max: "1073741823", change: Reload}
      - {name: bgwriter_lru_multiplier, type: Real, min: "0", max: "10", change: Reload}
      - {name: bytea_output, type: Enum, values: [escape, hex], change: Reload}
      - {name: check_function_bodies, type: Boolean, change: Reload}
      - {name: checkpoint_completion_target, type: Real, min: "0", max: "1", change: Reload}
      - {name: checkpoint_flush_after, type: Integer, unit: 8kB, min: "0", max: "256", change: Reload}
      - {name: checkpoint_timeout, type: Integer, unit: s, min: "30", max: "86400", change: Reload}
      - {name: checkpoint_warning, type: Integer, unit: s, min: "0", max: "2147483647", change: Reload}
      - {name: client_connection_check_interval, type: Integer, unit: ms, min: "0", max: "2147483647", change: Reload}
      - {name: client_encoding, type: String, change: Reload}
      - {name: client_min_messages, type: Enum, values: [debug5, debug4, debug3, debug2, debug1, log, notice, warning, error], aliases: {debug: debug2}, change: Reload}
      - {name: commit_delay, type: Integer, min: "0", max: "100000", change: Reload}
      - {name: commit_siblings, type: Integer, min: "0", max: "1000", change: Reload}
      - {name: commit_timestamp_buffers, type: Integer, unit: 8kB, min: "0", max: "131072", since: "17", change: Restart}
      - {name: compute_query_id, type: Enum, values: [auto, regress, "on", "off"], aliases: {"0": "off", "1": "on", "false": "off", "no": "off", "true": "on", "yes": "on"}, change: Reload}
      - {name: constraint_exclusion, type: Enum, values: [partition, "on", "off"], aliases: {"0": "off", "1": "on", "false": "off", "no": "off", "true": "on", "yes": "on"}, change: Reload}
      - {name: cpu_index_tuple_cost, type: Real, min: "0", change: Reload}
      - {name: cpu_operator_cost, type: Real, min: "0", change: Reload}
      - {name: cpu_tuple_cost, type: Real, min: "0", change: Reload}
      - {name: createrole_self_grant, type: String, change: Reload}
      - {name: cursor_tuple_fraction, type: Real, min: "0", max: "1", change: Reload}
      - {name: DateStyle, type: String, pattern: "(?i) *((iso|sql|postgres(ql)?|german|ymd|dmy|mdy|us|(non)?euro(pean)?|default)( *, *(iso|sql|postgres(ql)?|german|ymd|dmy|mdy|us|(non)?euro(pean)?|default))*)? *", change: Reload}
      - {name: deadlock_timeout, type: Integer, unit: ms, min: "1", max: "2147483647", change: Reload}
      - {name: debug_pretty_print, type: Boolean, change: Reload}
      - {name: debug_print_parse, type: Boolean, change: Reload}
      - {name: debug_print_plan, type: Boolean, change: Reload}
      - {name: debug_print_rewritten, type: Boolean, change: Reload}
      - {name: default_statistics_target, type: Integer, min: "1", max: "10000", change: Reload}
      - {name: default_table_access_method, type: String, change: Reload}
      - {name: default_tablespace, type: String, change: Reload}
      - {name: default_text_search_config, type: String, change: Reload}
      - {name: default_toast_compression, type: Enum, values: [pglz], before: "17", change: Reload}
      - {name: default_toast_compression, type: Enum, values: [pglz, lz4], since: "17", change: Reload}
      - {name: default_transaction_deferrable, type: Boolean, change: Reload}
      - {name: default_transaction_isolation, type: Enum, values: [serializable, "repeatable read", "read committed", "read uncommitted"], change: Reload}
      - {name: default_transaction_read_only, type: Boolean, change: Reload}
      - {name: dynamic_shared_memory_type, type: Enum, values: [posix, sysv, mmap], change: Restart}
      - {name: effective_cache_size, type: Integer, unit: 8kB, min: "1", max: "2147483647", change: Reload}
      - {name: effective_io_concurrency, type: Integer, min: "0", max: "1000", change: Reload}
      - {name: enable_async_append, type: Boolean, change: Reload}
      - {name: enable_bitmapscan, type: Boolean, change: Reload}
      - {name: enable_distinct_reordering, type: Boolean, since: "18", change: Reload}
      - {name: enable_gathermerge, type: Boolean, change: Reload}
      - {name: enable_group_by_reordering, type: Boolean, since: "17", change: Reload}
      - {name: enable_hashagg, type: Boolean, change: Reload}
      - {name: enable_hashjoin, type: Boolean, change: Reload}
      - {name: enable_incremental_sort, type: Boolean, change: Reload}
      - {name: enable_indexonlyscan, type: Boolean, change: Reload}
      - {name: enable_indexscan, type: Boolean, change: Reload}
      - {name: enable_material, type: Boolean, change: Reload}
      - {name: enable_memoize, type: Boolean, change: Reload}
      - {name: enable_mergejoin, type: Boolean, change: Reload}
      - {name: enable_nestloop, type: Boolean, change: Reload}
      - {name: enable_parallel_append, type: Boolean, change: Reload}
      - {name: enable_parallel_hash, type: Boolean, change: Reload}
      - {name: enable_partition_pruning, type: Boolean, change: Reload}
      - {name: enable_partitionwise_aggregate, type: Boolean, change: Reload}
      - {name: enable_partitionwise_join, type: Boolean, change: Reload}
      - {name: enable_presorted_aggregate, type: Boolean, change: Reload}
      - {name: enable_self_join_elimination, type: Boolean, since: "18", change: Reload}
      - {name: enable_seqscan, type: Boolean, change: Reload}
      - {name: enable_sort, type: Boolean, change: Reload}
      - {name: enable_tidscan, type: Boolean, change: Reload}
      - {name: escape_string_warning, type: Boolean, change: Reload}
      - {name: event_triggers, type: Boolean, since: "17", change: Reload}
      - {name: exit_on_error, type: Boolean, change: Reload}
      - {name: extra_float_digits, type: Integer, min: "-15", max: "3", change: Reload}
      - {name: file_copy_method, type: Enum, values: [copy], since: "18", change: Reload}
      - {name: file_extend_method, type: Enum, values: [posix_fallocate, write_zeros], change: Reload}
      - {name: from_collapse_limit, type: Integer, min: "1", max: "2147483647", change: Reload}
      - {name: geqo, type: Boolean, change: Reload}
      - {name: geqo_effort, type: Integer, min: "1", max: "10", change: Reload}
      - {name: geqo_generations, type: Integer, min: "0", max: "2147483647", change: Reload}
      - {name: geqo_pool_size, type: Integer, min: "0", max: "2147483647", change: Reload}
      - {name: geqo_seed, type: Real, min: "0", max: "1", change: Reload}
      - {name: geqo_selection_bias, type: Real, min: "1.5", max: "2", change: Reload}
      - {name: geqo_threshold, type: Integer, min: "2", max: "2147483647", change: Reload}
      - {name: gin_fuzzy_search_limit, type: Integer, min: "0", max: "2147483647", change: Reload}
      - {name: gin_pending_list_limit, type: Integer, unit: kB, min: "64", max: "2147483647", change: Reload}
      - {name: gss_accept_delegation, type: Boolean, change: Reload}
      - {name: hash_mem_multiplier, type: Real, min: "1", max: "1000", change: Reload}
      - {name: hot_standby_feedback, type: Boolean, change: Reload}
      - {name: huge_page_size, type: Integer, unit: kB, min: "0", max: "2147483647", change: Restart}
      - {name: huge_pages, type: Enum, values: ["off", "on", try], aliases: {"0": "off", "1": "on", "false": "off", "no": "off", "true": "on", "yes": "on"}, change: Restart}
      - {name: icu_validation_level, type: Enum, values: [disabled, debug5, debug4, debug3, debug2, debug1, log, notice, warning, error], aliases: {debug: debug2}, change: Reload}
      - {name: idle_in_transaction_session_timeout, type: Integer, unit: ms, min: "0", max: "2147483647", change: Reload}
      - {name: idle_replication_slot_timeout, type: Integer, unit: s, min: "0", max: "2147483647", since: "18", change: Reload}
      - {name: idle_session_timeout, type: Integer, unit: ms, min: "0", max: "2147483647", change: Reload}
      - {name: IntervalStyle, type: Enum, values: [postgres, postgres_verbose, sql_standard, iso_8601], change: Reload}
      - {name: io_combine_limit, type: Integer, unit: 8kB, min: "1", max: "32", since: "17", before: "18", change: Reload}
      - {name: io_combine_limit, type: Integer, unit: 8kB, min: "1", max: "128", since: "18", change: Reload}
      - {name: io_max_combine_limit, type: Integer, unit: 8kB, min: "1", max: "128", since: "18", change: Restart}
      - {name: io_max_concurrency, type: Integer, min: "-1", max: "1024", since: "18", change: Restart}
      - {name: io_method, type: Enum, values: [sync, worker, io_uring], since: "18", change: Restart}
      - {name: io_workers, type: Integer, min: "1", max: "32", since: "18", change: Reload}
      - {name: jit, type: Boolean, change: Reload}
      - {name: jit_above_cost, type: Real, min: "-1", change: Reload}
      - {name: jit_inline_above_cost, type: Real, min: "-1", change: Reload}
      - {name: jit_optimize_above_cost, type: Real, min: "-1", change: Reload}
      - {name: join_collapse_limit, type: Integer, min: "1", max: "2147483647", change: Reload}
      - {name: krb_caseins_users, type: Boolean, change: Reload}
      - {name: lc_monetary, type: String, change: Reload}
      - {name: lc_numeric, type: String, change: Reload}
      - {name: lc_time, type: String, change: Reload}
      - {name: lo_compat_privileges, type: Boolean, change: Reload}
      - {name: local_preload_libraries, type: String, pattern: " *([A-Za-z0-9_-]+( *, *[A-Za-z0-9_-]+)*)? *", change: Reload}
      - {name: lock_timeout, type: Integer, unit: ms, min: "0", max: "2147483647", change: Reload}
      - {name: log_autovacuum_min_duration, type: Integer, unit: ms, min: "-1", max: "2147483647", change: Reload}
      - {name: log_checkpoints, type: Boolean, change: Reload}
      - {name: log_connections, type: Boolean, before: "18", change: Reload}
      - {name: log_connections, type: String, pattern: "(?i)on|off|true|false|yes|no|1|0| *((receipt|authentication|authorization|setup_durations|all)( *, *(receipt|authentication|authorization|setup_durations|all))*)? *", since: "18", change: Reload}
      - {name: log_disconnections, type: Boolean, change: Reload}
      - {name: log_duration, type: Boolean, change: Reload}
      - {name: log_error_verbosity, type: Enum, values: [terse, default, verbose], change: Reload}
      - {name: log_executor_stats, type: Boolean, change: Reload}
      - {name: log_hostname, type: Boolean, change: Reload}
      - {name: log_line_prefix, type: String, change: Reload}
      - {name: log_lock_failures, type: Boolean, since: "18", change: Reload}
      - {name: log_lock_waits, type: Boolean, change: Reload}
      - {name: log_min_duration_sample, type: Integer, unit: ms, min: "-1", max: "2147483647", change: Reload}
      - {name: log_min_duration_statement, type: Integer, unit: ms, min: "-1", max: "2147483647", change: Reload}
      - {name: log_min_error_statement, type: Enum, values: [debug5, debug4, debug3, debug2, debug1, info, notice, warning, error, log, fatal, panic], aliases: {debug: debug2}, change: Reload}
      - {name: log_parameter_max_length, type: Integer, unit: B, min: "-1", max: "1073741823", change: Reload}
      - {name: log_parameter_max_length_on_error, type: Integer, unit: B, min: "-1", max: "1073741823", change: Reload}
      - {name: log_parser_stats, type: Boolean, change: Reload}
      - {name: log_planner_stats, type: Boolean, change: Reload}
      - {name: log_recovery_conflict_waits, type: Boolean, change: Reload}
      - {name: log_replication_commands, type: Boolean, change: Reload}
      - {name: log_startup_progress_interval, type: Integer, unit: ms, min: "0", max: "2147483647", change: Reload}
      - {name: log_statement, type: Enum, values: [none, ddl, mod, all], change: Reload}
      - {name: log_statement_sample_rate, type: Real, min: "0", max: "1", change: Reload}
      - {name: log_statement_stats, type: Boolean, change: Reload}
      - {name: log_temp_files, type: Integer, unit: kB, min: "-1", max: "2147483647", change: Reload}
      - {name: log_timezone, type: String, change: Reload}
      - {name: log_transaction_sample_rate, type: Real, min: "0", max: "1", change: Reload}
      - {name: logical_decoding_work_mem, type: Integer, unit: kB, min: "64", max: "2147483647", change: Reload}
      - {name: maintenance_io_concurrency, type: Integer, min: "0", max: "1000", change: Reload}
      - {name: maintenance_work_mem, type: Integer, unit: kB, min: "1024", max: "2147483647", before: "17", change: Reload}
      - {name: maintenance_work_mem, type: Integer, unit: kB, min: "64", max: "2147483647", since: "17", change: Reload}
      - {name: max_active_replication_origins, type: Integer, min: "0", max: "262143", since: "18", change: Restart}
      - {name: max_connections, type: Integer, min: "1", max: "262143", change: Restart}
      - {name: max_files_per_process, type: Integer, min: "64", max: "2147483647", change: Restart}
      - {name: max_locks_per_transaction, type: Integer, min: "10", max: "2147483647", change: Restart}
      - {name: max_logical_replication_workers, type: Integer, min: "0", max: "262143", change: Restart}
      - {name: max_notify_queue_pages, type: Integer, min: "64", max: "2147483647", since: "17", change: Restart}
      - {name: max_parallel_apply_workers_per_subscription, type: Integer, min: "0", max: "1024", change: Reload}
      - {name: max_parallel_maintenance_workers, type: Integer, min: "0", max: "1024", change: Reload}
      - {name: max_parallel_workers, type: Integer, min: "0", max: "1024", change: Reload}
      - {name: max_parallel_workers_per_gather, type: Integer, min: "0", max: "1024", change: Reload}
      - {name: max_pred_locks_per_page, type: Integer, min: "0", max: "2147483647", change: Reload}
      - {name: max_pred_locks_per_relation, type: Integer, min: "-2147483648", max: "2147483647", change: Reload}
      - {name: max_pred_locks_per_transaction, type: Integer, min: "10", max: "2147483647", change: Restart}
      - {name: max_prepared_transactions, type: Integer, min: "0", max: "262143", change: Restart}
      - {name: max_slot_wal_keep_size, type: Integer, unit: MB, min: "-1", max: "2147483647", change: Reload}
      - {name: max_stack_depth, type: Integer, unit: kB, min: "100", max: "2147483647", change: Reload}
      - {name: max_standby_archive_delay, type: Integer, unit: ms, min: "-1", max: "2147483647", change: Reload}
      - {name: max_standby_streaming_delay, type: Integer, unit: ms, min: "-1", max: "2147483647", change: Reload}
      - {name: max_sync_workers_per_subscription, type: Integer, min: "0", max: "262143", change: Reload}
      - {name: max_wal_size, type: Integer, unit: MB, min: "2", max: "2147483647", change: Reload}
      - {name: max_worker_processes, type: Integer, min: "0", max: "262143", change: Restart}
      - {name: md5_password_warnings, type: Boolean, since: "18", change: Reload}
      - {name: min_dynamic_shared_memory, type: Integer, unit: MB, min: "0", max: "2147483647", change: Restart}
      - {name: min_parallel_index_scan_size, type: Integer, unit: 8kB, min: "0", max: "715827882", change: Reload}
      - {name: min_parallel_table_scan_size, type: Integer, unit: 8kB, min: "0", max: "715827882", change: Reload}
      - {name: min_wal_size, type: Integer, unit: MB, min: "2", max: "2147483647", change: Reload}
      - {name: multixact_member_buffers, type: Integer, unit: 8kB, min: "16", max: "131072", since: "17", change: Restart}
      - {name: multixact_offset_buffers, type: Integer, unit: 8kB, min: "16", max: "131072", since: "17", change: Restart}
      - {name: notify_buffers, type: Integer, unit: 8kB, min: "16", max: "131072", since: "17", change: Restart}
      - {name: old_snapshot_threshold, type: Integer, unit: min, min: "-1", max: "86400", before: "17", change: Restart}
      - {name: parallel_leader_participation, type: Boolean, change: Reload}
      - {name: parallel_setup_cost, type: Real, min: "0", change: Reload}
      - {name: parallel_tuple_cost, type: Real, min: "0", change: Reload}
      - {name: plan_cache_mode, type: Enum, values: [auto, force_generic_plan, force_custom_plan], change: Reload}
      - {name: quote_all_identifiers, type: Boolean, change: Reload}
      - {name: random_page_cost, type: Real, min: "0", change: Reload}
      - {name: recursive_worktable_factor, type: Real, min: "0.001", max: "1e+06", change: Reload}
      - {name: reserved_connections, type: Integer, min: "0", max: "262143", change: Restart}
      - {name: restrict_nonsystem_relation_kind, type: String, change: Reload}
      - {name: row_security, type: Boolean, change: Reload}
      - {name: scram_iterations, type: Integer, min: "1", max: "2147483647", change: Reload}
      - {name: search_path, type: String, change: Reload}
      - {name: seq_page_cost, type: Real, min: "0", change: Reload}
      - {name: serializable_buffers, type: Integer, unit: 8kB, min: "16", max: "131072", since: "17", change: Restart}
      - {name: session_preload_libraries, type: String, pattern: " *([A-Za-z0-9_-]+( *, *[A-Za-z0-9_-]+)*)? *", change: Reload}
      - {name: shared_buffers, type: Integer, unit: 8kB, min: "16", max: "1073741823", change: Restart}
      - {name: shared_memory_type, type: Enum, values: [sysv, mmap], change: Restart}
      - {name: shared_preload_libraries, type: String, pattern: " *([A-Za-z0-9_-]+( *, *[A-Za-z0-9_-]+)*)? *", change: Restart}
      - {name: standard_conforming_strings, type: Boolean, change: Reload}
      - {name: statement_timeout, type: Integer, unit: ms, min: "0", max: "2147483647", change: Reload}
      - {name: stats_fetch_consistency, type: Enum, values: [none, cache, snapshot], change: Reload}
      - {name: subtransaction_buffers, type: Integer, unit: 8kB, min: "0", max: "131072", since: "17", change: Restart}
      - {name: summarize_wal, type: Boolean, since: "17", change: Reload}
      - {name: synchronize_seqscans, type: Boolean, change: Reload}
      - {name: tcp_keepalives_count, type: Integer, min: "0", max: "2147483647", change: Reload}
      - {name: tcp_keepalives_idle, type: Integer, unit: s, min: "0", max: "2147483647", change: Reload}
      - {name: tcp_keepalives_interval, type: Integer, unit: s, min: "0", max: "2147483647", change: Reload}
      - {name: tcp_user_timeout, type: Integer, unit: ms, min: "0", max: "2147483647", change: Reload}
      - {name: temp_buffers, type: Integer, unit: 8kB, min: "100", max: "1073741823", change: Reload}
      - {name: temp_file_limit, type: Integer, unit: kB, min: "-1", max: "2147483647", change: Reload}
      - {name: temp_tablespaces, type: String, change: Reload}
      - {name: TimeZone, type: String, change: Reload}
      - {name: timezone_abbreviations, type: String, change: Reload}
      - {name: track_activities, type: Boolean, change: Reload}
      - {name: track_activity_query_size, type: Integer, unit: B, min: "100", max: "1048576", change: Restart}
      - {name: track_commit_timestamp, type: Boolean, change: Restart}
      - {name: track_cost_delay_timing, type: Boolean, since: "18", change: Reload}
      - {name: track_counts, type: Boolean, change: Reload}
      - {name: track_functions, type: Enum, values: [none, pl, all], change: Reload}
      - {name: track_io_timing, type: Boolean, change: Reload}
      - {name: track_wal_io_timing, type: Boolean, change: Reload}
      - {name: transaction_buffers, type: Integer, unit: 8kB, min: "0", max: "131072", since: "17", change: Restart}
      - {name: transaction_timeout, type: Integer, unit: ms, min: "0", max: "2147483647", since: "17", change: Reload}
      - {name: transform_null_equals, type: Boolean, change: Reload}
      - {name: update_process_title, type: Boolean, change: Reload}
      - {name: vacuum_buffer_usage_limit, type: Integer, unit: kB, min: "0", max: "16777216", change: Reload}
      - {name: vacuum_cost_delay, type: Real, unit: ms, min: "0", max: "100", change: Reload}
      - {name: vacuum_cost_limit, type: Integer, min: "1", max: "10000", change: Reload}
      - {name: vacuum_cost_page_dirty, type: Integer, min: "0", max: "10000", change: Reload}
      - {name: vacuum_cost_page_hit, type: Integer, min: "0", max: "10000", change: Reload}
      - {name: vacuum_cost_page_miss, type: Integer, min: "0", max: "10000", change: Reload}
      - {name: vacuum_failsafe_age, type: Integer, min: "0", max: "2100000000", change: Reload}
      - {name: vacuum_freeze_min_age, type: Integer, min: "0", max: "1000000000", change: Reload}
      - {name: vacuum_freeze_table_age, type: Integer, min: "0", max: "2000000000", change: Reload}
      - {name: vacuum_max_eager_freeze_failure_rate, type: Real, min: "0", max: "1", since: "18", change: Reload}
      - {name: vacuum_multixact_failsafe_age, type: Integer, min: "0", max: "2100000000", change: Reload}
      - {name: vacuum_multixact_freeze_min_age, type: Integer, min: "0", max: "1000000000", change: Reload}
      - {name: vacuum_multixact_freeze_table_age, type: Integer, min: "0", max: "2000000000", change: Reload}
      - {name: vacuum_truncate, type: Boolean, since: "18", change: Reload}
      - {name: wal_buffers, type: Integer, unit: 8kB, min: "-1", max: "262143", change: Restart}
      - {name: wal_compression, type: Enum, values: [pglz, "off"], aliases: {"0": "off", "1": pglz, "false": "off", "no": "off", "on": pglz, "true": pglz, "yes": pglz}, before: "17", change: Reload}
      - {name: wal_compression, type: Enum, values: [pglz, lz4, zstd, "off"], aliases: {"0": "off", "1": pglz, "false": "off", "no": "off", "on": pglz, "true": pglz, "yes": pglz}, since: "17", change: Reload}
      - {name: wal_decode_buffer_size, type: Integer, unit: B, min: "65536", max: "1073741823", change: Restart}
      - {name: wal_init_zero, type: Boolean, change: Reload}
      - {name: wal_keep_size, type: Integer, unit: MB, min: "0", max: "2147483647", change: Reload}
      - {name: wal_receiver_timeout, type: Integer, unit: ms, min: "0", max: "2147483647", change: Reload}
      - {name: wal_recycle, type: Boolean, change: Reload}
      - {name: wal_sender_timeout, type: Integer, unit: ms, min: "0", max: "2147483647", change: Reload}
      - {name: wal_skip_threshold, type: Integer, unit: kB, min: "0", max: "2147483647", change: Reload}
      - {name: wal_summary_keep_time, type: Integer, unit: min, min: "0", max: "35791394", since: "17", change: Reload}
      - {name: wal_sync_method, type: Enum, values: [fsync, fdatasync, open_sync, open_datasync], change: Reload}
      - {name: wal_writer_delay, type: Integer, unit: ms, min: "1", max: "10000", change: Reload}
      - {name: wal_writer_flush_after, type: Integer, unit: 8kB, min: "0", max: "2147483647", change: Reload}
      - {name: work_mem, type: Integer, unit: kB, min: "64", max: "2147483647", change: Reload}
      - {name: xmlbinary, type: Enum, values: [base64, hex], change: Reload}
      - {name: xmloption, type: Enum, values: [content, document], change: Reload}
