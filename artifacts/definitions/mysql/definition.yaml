apiVersion: ballast.dev/v1alpha1
kind: ClusterDefinition
metadata:
  name: mysql
spec:
  defaultVersion: "8.4"
  upgrades:
    advice: create a second Cluster with that version, and have it import this one
  durabilities: [Quorum, Async]
  binding: {type: mysql, database: app, username: app, tlsOptions: ssl-mode=REQUIRED, jdbcType: mysql, jdbcTLSOptions: sslMode=REQUIRED}
  accounts:
    system:
    - {name: root, purpose: Admin}
    - {name: ballast_replication, purpose: Replication}
    - {name: ballast_monitor, purpose: Monitoring}
    maxNameLength: 32
    reservedNames: [ballast_*]
    reservedDatabases: [mysql, sys, information_schema, performance_schema, ballast_import]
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
    # MySQL keeps a password out of its logs only where it knows it for one, so none is in the SELECT.
    - step: CreateLogin
      template: |
        CREATE USER {{ .Account }}@'%' IDENTIFIED BY {{ .Password }} ACCOUNT LOCK;
        SET @attribute = JSON_OBJECT('ballast', 'login', 'expires', {{ .Expires }}, 'requester', {{ .Requester }});
        SELECT CONCAT('ALTER USER ', QUOTE({{ .Account.Literal }}), '@''%'' ACCOUNT UNLOCK ATTRIBUTE ', QUOTE(@attribute)) AS run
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
    - step: CreateDatabase
      template: CREATE DATABASE {{ .Database }}
  topologies:
  - name: replicated
    mainComponent: mysql
    components:
    - name: mysql
  components:
  - name: mysql
    driver: mysql
    runAsUser: 999
    ports:
    - {name: mysql, port: 3306}
    replicas: {min: 1, max: 9, default: 3}
    defaultStorageSize: 10Gi
    defaultResources:
      requests: {cpu: 100m, memory: 768Mi}
    configFiles:
    # The driver adds, after these, the settings that replication and security depend on.
    - name: settings.json
      template: |
        {"require_secure_transport": "{{ if .AllowPlaintext }}OFF{{ else }}ON{{ end }}"}
        {"character_set_server": "utf8mb4", "max_binlog_size": "67108864", "log_bin_trust_function_creators": "ON"}
        {{- range .Component.Parameters }}
        { {{ json .Name }}: {{ json .Plain }} }
        {{- end }}
    # Every member runs this every two seconds, so logins end on time while Ballast is down.
    - name: upkeep.sql
      template: |
        SET @now = DATE_FORMAT(UTC_TIMESTAMP(), '%Y-%m-%dT%H:%i:%sZ');
        SELECT CONCAT('KILL ', p.id) AS run FROM information_schema.processlist p JOIN mysql.user u ON u.user = BINARY p.user AND u.host = '%'
        WHERE u.user_attributes->>'$.metadata.ballast' IS NOT NULL AND (u.account_locked = 'Y' OR u.user_attributes->>'$.metadata.expires' < @now);
        SELECT CONCAT('DROP USER ', QUOTE(user), '@''%''') AS run FROM mysql.user
        WHERE user_attributes->>'$.metadata.ballast' = 'login' AND user_attributes->>'$.metadata.expires' < @now AND NOT @@global.read_only
    # hack/schema writes the list of parameters, from the engine itself.
    parameterSchema:
      trueSpellings: ["ON", "1", "true"]
      falseSpellings: ["OFF", "0", "false"]
      units:
      - {name: K, measure: bytes, factor: 1024}
      - {name: k, measure: bytes, factor: 1024}
      - {name: M, measure: bytes, factor: 1048576}
      - {name: m, measure: bytes, factor: 1048576}
      - {name: G, measure: bytes, factor: 1073741824}
      - {name: g, measure: bytes, factor: 1073741824}
      memoryDefaults:
      - {name: innodb_buffer_pool_size, percent: 40}
      reserved:
      - reason: Ballast decides where the server's files are
        names: [basedir, datadir, "*tmpdir", "*_dir", "*_dirs", "*_directory", "*_path", pid_file, innodb_directories,
          innodb_buffer_pool_filename, innodb_validate_tablespace_paths, ft_stopword_file, secure_file_priv, core_file,
          persist*]
      - reason: Ballast decides where the server listens
        names: [port, socket, bind_address, admin_*, create_admin_listener_thread, mysqlx*, thread_handling]
      - reason: Ballast sets up TLS and accounts
        names: [ssl_*, tls_*, auto_generate_certs, require_secure_transport, authentication_policy,
          caching_sha2_password_*, sha256_password_*, mysql_native_password*, check_proxy_users, partial_revokes,
          mandatory_roles, activate_*, default_password_lifetime, disconnect_on_expired_password, password_*]
      - reason: Ballast runs replication and recovery
        names: [server_id*, server_uuid, gtid_*, enforce_gtid_consistency, log_bin, log_bin_basename, log_bin_index,
          binlog_format, binlog_checksum, binlog_gtid_simple_recovery, binlog_direct_non_transactional_updates,
          binlog_order_commits, relay_log*, log_replica_updates, replica_preserve_commit_order, replica_skip_errors,
          replica_exec_mode, replica_parallel_type, replica_type_conversions, replica_net_timeout,
          replica_max_allowed_packet, replica_compressed_protocol, protocol_compression_algorithms, replication_*,
          rpl_stop_replica_timeout, sql_replica_skip_counter, skip_*, clone_*, report_*, group_replication_*,
          terminology_use_previous, innodb_force_*, ndb*]
      - reason: Ballast decides which member takes writes
        names: [read_only, super_read_only, offline_mode, innodb_read_only, transaction_read_only]
      - reason: acknowledged writes depend on it; spec.durability says when a write is acknowledged
        names: [sync_binlog, sync_relay_log*, sync_source_info, binlog_error_action, rpl_semi_sync_*,
          innodb_flush_log_at_trx_commit, innodb_flush_method, innodb_doublewrite*, innodb_log_checksums,
          innodb_checksum_algorithm]
      - reason: only InnoDB tables survive a crash, and are copied to a new member
        names: [default_storage_engine, disabled_storage_engines, external_table_*]
      - reason: the agent reads the server's log, and passes it on as the pod's
        names: [log_error, log_error_services, log_output, general_log_file, slow_query_log_file, lc_messages]
      - reason: the agent reads the state of replication from it
        names: [performance_schema]
      - reason: it would put passwords in a log
        names: [log_raw]
      - reason: it makes the server run statements or other code
        names: [init_file, init_connect, init_replica, plugin_*]
      - reason: it needs a keyring, which Ballast does not set up
        names: [binlog_encryption, binlog_rotate_encryption_master_key_at_startup, default_table_encryption,
          innodb_*_log_encrypt, keyring_*]
      - reason: Ballast sizes the buffer pool from the memory; set innodb_buffer_pool_size
        names: [innodb_dedicated_server]
      - reason: it is an action, not a setting
        names: [innodb_buffer_pool_*_now, innodb_buffer_pool_load_abort, innodb_monitor_*, innodb_ft_aux_table]
      - reason: it is an old name; use the one with "replica" or "source"
        names: ["*slave*", "*master*"]
      - reason: it is deprecated, and has no effect
        names: [innodb_undo_tablespaces]
      - reason: it is deprecated; set innodb_redo_log_capacity
        names: [innodb_log_file_size, innodb_log_files_in_group]
      # "go run ./hack/schema" writes the rest of this file, from the servers of versions.yaml.
      parameters:
      - {name: auto_increment_increment, type: Integer, min: "1", max: "65535", change: Reload}
      - {name: auto_increment_offset, type: Integer, min: "1", max: "65535", change: Reload}
      - {name: autocommit, type: Boolean, change: Reload}
      - {name: automatic_sp_privileges, type: Boolean, change: Reload}
      - {name: back_log, type: Integer, min: "0", max: "65535", change: Restart}
      - {name: big_tables, type: Boolean, change: Reload}
      - {name: binlog_cache_size, type: Integer, unit: bytes, min: "4096", max: "18446744073709547520", change: Reload}
      - {name: binlog_expire_logs_auto_purge, type: Boolean, change: Reload}
      - {name: binlog_expire_logs_seconds, type: Integer, min: "0", max: "4294967295", change: Reload}
      - {name: binlog_group_commit_sync_delay, type: Integer, min: "0", max: "1000000", change: Reload}
      - {name: binlog_group_commit_sync_no_delay_count, type: Integer, min: "0", max: "100000", change: Reload}
      - {name: binlog_row_event_max_size, type: Integer, unit: bytes, min: "256", max: "18446744073709551360", change: Restart}
      - {name: binlog_row_image, type: Enum, values: ["MINIMAL", "NOBLOB", "FULL"], change: Reload}
      - {name: binlog_row_metadata, type: Enum, values: ["MINIMAL", "FULL"], change: Reload}
      - {name: binlog_row_value_options, type: String, pattern: "(?i)((PARTIAL_JSON)(,(PARTIAL_JSON))*)?", change: Reload}
      - {name: binlog_rows_query_log_events, type: Boolean, change: Reload}
      - {name: binlog_stmt_cache_size, type: Integer, unit: bytes, min: "4096", max: "18446744073709547520", change: Reload}
      - {name: binlog_transaction_compression, type: Boolean, change: Reload}
      - {name: binlog_transaction_compression_level_zstd, type: Integer, min: "1", max: "22", change: Reload}
      - {name: binlog_transaction_dependency_history_size, type: Integer, min: "1", max: "1000000", before: "9.6", change: Reload}
      - {name: binlog_transaction_dependency_history_size, type: Integer, min: "1", max: "100000000", since: "9.6", change: Reload}
      - {name: block_encryption_mode, type: Enum, values: ["aes-128-ecb", "aes-192-ecb", "aes-256-ecb", "aes-128-cbc", "aes-192-cbc", "aes-256-cbc", "aes-128-cfb1", "aes-192-cfb1", "aes-256-cfb1", "aes-128-cfb8", "aes-192-cfb8", "aes-256-cfb8", "aes-128-cfb128", "aes-192-cfb128", "aes-256-cfb128", "aes-128-ofb", "aes-192-ofb", "aes-256-ofb"], change: Reload}
      - {name: bulk_insert_buffer_size, type: Integer, unit: bytes, min: "0", max: "18446744073709551615", change: Reload}
      - {name: character_set_filesystem, type: Enum, values: [armscii8, ascii, big5, binary, cp1250, cp1251, cp1256, cp1257, cp850, cp852, cp866, cp932, dec8, eucjpms, euckr, gb18030, gb2312, gbk, geostd8, greek, hebrew, hp8, keybcs2, koi8r, koi8u, latin1, latin2, latin5, latin7, macce, macroman, sjis, swe7, tis620, ucs2, ujis, utf16, utf16le, utf32, utf8mb3, utf8mb4], change: Reload}
      - {name: character_set_server, type: Enum, values: [armscii8, ascii, big5, binary, cp1250, cp1251, cp1256, cp1257, cp850, cp852, cp866, cp932, dec8, eucjpms, euckr, gb18030, gb2312, gbk, geostd8, greek, hebrew, hp8, keybcs2, koi8r, koi8u, latin1, latin2, latin5, latin7, macce, macroman, sjis, swe7, tis620, ucs2, ujis, utf16, utf16le, utf32, utf8mb3, utf8mb4], change: Reload}
      - {name: collation_server, type: String, pattern: "\\w+", change: Reload}
      - {name: completion_type, type: Enum, values: ["NO_CHAIN", "CHAIN", "RELEASE"], change: Reload}
      - {name: concurrent_insert, type: Enum, values: ["NEVER", "AUTO", "ALWAYS"], change: Reload}
      - {name: connect_timeout, type: Integer, min: "2", max: "31536000", change: Reload}
      - {name: connection_memory_chunk_size, type: Integer, unit: bytes, min: "1", max: "536870912", change: Reload}
      - {name: connection_memory_limit, type: Integer, unit: bytes, min: "2097152", max: "18446744073709551615", change: Reload}
      - {name: connection_memory_status_limit, type: Integer, unit: bytes, min: "2097152", max: "18446744073709551615", since: "9.6", change: Reload}
      - {name: container_aware, type: Boolean, since: "9.6", change: Restart}
      - {name: cte_max_recursion_depth, type: Integer, min: "0", max: "4294967295", change: Reload}
      - {name: default_tmp_storage_engine, type: String, pattern: "(?i)InnoDB|MyISAM|MEMORY", change: Reload}
      - {name: default_week_format, type: Integer, min: "0", max: "7", change: Reload}
      - {name: delay_key_write, type: Enum, values: ["OFF", "ON", "ALL"], change: Reload}
      - {name: div_precision_increment, type: Integer, min: "0", max: "30", change: Reload}
      - {name: enable_secondary_engine_statistics, type: Boolean, since: "9.6", change: Reload}
      - {name: end_markers_in_json, type: Boolean, change: Reload}
      - {name: eq_range_index_dive_limit, type: Integer, min: "0", max: "4294967295", change: Reload}
      - {name: event_scheduler, type: Enum, values: ["OFF", "ON"], change: Reload}
      - {name: explain_format, type: Enum, values: ["TRADITIONAL", "TRADITIONAL_STRICT", "TREE", "JSON"], change: Reload}
      - {name: explain_json_format_version, type: Integer, min: "1", max: "2", change: Reload}
      - {name: explicit_defaults_for_timestamp, type: Boolean, change: Reload}
      - {name: flush, type: Boolean, change: Reload}
      - {name: flush_time, type: Integer, min: "0", max: "31536000", change: Reload}
      - {name: ft_boolean_syntax, type: String, pattern: "[[:punct:] ]{14}", change: Reload}
      - {name: ft_max_word_len, type: Integer, min: "10", max: "84", change: Restart}
      - {name: ft_min_word_len, type: Integer, min: "1", max: "84", change: Restart}
      - {name: ft_query_expansion_limit, type: Integer, min: "0", max: "1000", change: Restart}
      - {name: general_log, type: Boolean, change: Reload}
      - {name: generated_random_password_length, type: Integer, min: "5", max: "255", change: Reload}
      - {name: global_connection_memory_limit, type: Integer, unit: bytes, min: "16777216", max: "18446744073709551615", change: Reload}
      - {name: global_connection_memory_status_limit, type: Integer, unit: bytes, min: "16777216", max: "18446744073709551615", since: "9.6", change: Reload}
      - {name: global_connection_memory_tracking, type: Boolean, change: Reload}
      - {name: group_concat_max_len, type: Integer, unit: bytes, min: "4", max: "18446744073709551615", change: Reload}
      - {name: histogram_generation_max_mem_size, type: Integer, unit: bytes, min: "1000000", max: "18446744073709551615", change: Reload}
      - {name: host_cache_size, type: Integer, min: "0", max: "65536", change: Reload}
      - {name: information_schema_stats_expiry, type: Integer, min: "0", max: "31536000", change: Reload}
      - {name: innodb_adaptive_flushing, type: Boolean, change: Reload}
      - {name: innodb_adaptive_flushing_lwm, type: Integer, min: "0", max: "70", change: Reload}
      - {name: innodb_adaptive_hash_index, type: Boolean, change: Reload}
      - {name: innodb_adaptive_hash_index_parts, type: Integer, min: "1", max: "512", change: Restart}
      - {name: innodb_adaptive_max_sleep_delay, type: Integer, min: "0", max: "1000000", change: Reload}
      - {name: innodb_api_bk_commit_interval, type: Integer, min: "1", max: "1073741824", change: Reload}
      - {name: innodb_api_disable_rowlock, type: Boolean, change: Restart}
      - {name: innodb_api_enable_binlog, type: Boolean, change: Restart}
      - {name: innodb_api_enable_mdl, type: Boolean, change: Restart}
      - {name: innodb_api_trx_level, type: Integer, min: "0", max: "3", change: Reload}
      - {name: innodb_autoextend_increment, type: Integer, min: "1", max: "1000", change: Reload}
      - {name: innodb_autoinc_lock_mode, type: Integer, min: "0", max: "2", change: Restart}
      - {name: innodb_buffer_pool_chunk_size, type: Integer, unit: bytes, min: "1048576", max: "144115188075855871", change: Restart}
      - {name: innodb_buffer_pool_dump_at_shutdown, type: Boolean, change: Reload}
      - {name: innodb_buffer_pool_dump_pct, type: Integer, min: "1", max: "100", change: Reload}
      - {name: innodb_buffer_pool_in_core_file, type: Boolean, change: Reload}
      - {name: innodb_buffer_pool_instances, type: Integer, min: "0", max: "64", change: Restart}
      - {name: innodb_buffer_pool_load_at_startup, type: Boolean, change: Restart}
      - {name: innodb_buffer_pool_size, type: Integer, unit: bytes, min: "5242880", max: "9223372036854775807", change: Reload}
      - {name: innodb_change_buffer_max_size, type: Integer, min: "0", max: "50", change: Reload}
      - {name: innodb_change_buffering, type: Enum, values: [none, inserts, deletes, changes, purges, all], change: Reload}
      - {name: innodb_cmp_per_index_enabled, type: Boolean, change: Reload}
      - {name: innodb_commit_concurrency, type: Integer, min: "0", max: "1000", change: Restart}
      - {name: innodb_compression_failure_threshold_pct, type: Integer, min: "0", max: "100", change: Reload}
      - {name: innodb_compression_level, type: Integer, min: "0", max: "9", change: Reload}
      - {name: innodb_compression_pad_pct_max, type: Integer, min: "0", max: "75", change: Reload}
      - {name: innodb_concurrency_tickets, type: Integer, min: "1", max: "4294967295", change: Reload}
      - {name: innodb_ddl_buffer_size, type: Integer, unit: bytes, min: "65536", max: "4294967295", change: Reload}
      - {name: innodb_ddl_threads, type: Integer, min: "1", max: "64", change: Reload}
      - {name: innodb_deadlock_detect, type: Boolean, change: Reload}
      - {name: innodb_default_row_format, type: Enum, values: [redundant, compact, dynamic], change: Reload}
      - {name: innodb_disable_sort_file_cache, type: Boolean, change: Reload}
      - {name: innodb_extend_and_initialize, type: Boolean, change: Reload}
      - {name: innodb_fast_shutdown, type: Integer, min: "0", max: "2", change: Reload}
      - {name: innodb_file_per_table, type: Boolean, change: Reload}
      - {name: innodb_fill_factor, type: Integer, min: "10", max: "100", change: Reload}
      - {name: innodb_flush_log_at_timeout, type: Integer, min: "0", max: "2700", change: Reload}
      - {name: innodb_flush_neighbors, type: Integer, min: "0", max: "2", change: Reload}
      - {name: innodb_flush_sync, type: Boolean, change: Reload}
      - {name: innodb_flushing_avg_loops, type: Integer, min: "1", max: "1000", change: Reload}
      - {name: innodb_fsync_threshold, type: Integer, unit: bytes, min: "0", max: "18446744073709551615", change: Reload}
      - {name: innodb_ft_cache_size, type: Integer, unit: bytes, min: "1600000", max: "80000000", change: Restart}
      - {name: innodb_ft_enable_diag_print, type: Boolean, change: Reload}
      - {name: innodb_ft_enable_stopword, type: Boolean, change: Reload}
      - {name: innodb_ft_max_token_size, type: Integer, min: "10", max: "84", change: Restart}
      - {name: innodb_ft_min_token_size, type: Integer, min: "0", max: "16", change: Restart}
      - {name: innodb_ft_num_word_optimize, type: Integer, min: "1000", max: "10000", change: Reload}
      - {name: innodb_ft_result_cache_limit, type: Integer, unit: bytes, min: "1000000", max: "4294967295", change: Reload}
      - {name: innodb_ft_server_stopword_table, type: String, pattern: "\\w+/\\w+", change: Reload}
      - {name: innodb_ft_sort_pll_degree, type: Integer, min: "1", max: "16", change: Restart}
      - {name: innodb_ft_total_cache_size, type: Integer, unit: bytes, min: "32000000", max: "1600000000", change: Restart}
      - {name: innodb_ft_user_stopword_table, type: String, pattern: "\\w+/\\w+", change: Reload}
      - {name: innodb_idle_flush_pct, type: Integer, min: "0", max: "100", change: Reload}
      - {name: innodb_io_capacity, type: Integer, min: "100", max: "4294967295", change: Reload}
      - {name: innodb_io_capacity_max, type: Integer, min: "100", max: "4294967295", change: Reload}
      - {name: innodb_lock_wait_timeout, type: Integer, min: "1", max: "1073741824", change: Reload}
      - {name: innodb_log_buffer_size, type: Integer, unit: bytes, min: "262144", max: "4294967295", change: Reload}
      - {name: innodb_log_compressed_pages, type: Boolean, change: Reload}
      - {name: innodb_log_spin_cpu_abs_lwm, type: Integer, min: "0", max: "4294967295", change: Reload}
      - {name: innodb_log_spin_cpu_pct_hwm, type: Integer, min: "0", max: "100", change: Reload}
      - {name: innodb_log_wait_for_flush_spin_hwm, type: Integer, min: "0", max: "4294967295", change: Reload}
      - {name: innodb_log_write_ahead_size, type: Integer, unit: bytes, min: "512", max: "16384", change: Reload}
      - {name: innodb_log_writer_threads, type: Boolean, before: "9.6", change: Reload}
      - {name: innodb_log_writer_threads, type: Enum, values: ["OFF", "ON"], since: "9.6", change: Reload}
      - {name: innodb_lru_scan_depth, type: Integer, min: "100", max: "4294967295", change: Reload}
      - {name: innodb_max_dirty_pages_pct, type: Real, min: "0", max: "99.999", change: Reload}
      - {name: innodb_max_dirty_pages_pct_lwm, type: Real, min: "0", max: "99.999", change: Reload}
      - {name: innodb_max_purge_lag, type: Integer, min: "0", max: "4294967295", change: Reload}
      - {name: innodb_max_purge_lag_delay, type: Integer, min: "0", max: "10000000", change: Reload}
      - {name: innodb_max_undo_log_size, type: Integer, unit: bytes, min: "10485760", max: "18446744073709551615", change: Reload}
      - {name: innodb_native_foreign_keys, type: Boolean, since: "9.6", change: Restart}
      - {name: innodb_old_blocks_pct, type: Integer, min: "5", max: "95", change: Reload}
      - {name: innodb_old_blocks_time, type: Integer, min: "0", max: "4294967295", change: Reload}
      - {name: innodb_online_alter_log_max_size, type: Integer, unit: bytes, min: "65536", max: "18446744073709551615", change: Reload}
      - {name: innodb_open_files, type: Integer, min: "0", max: "2147483647", change: Restart}
      - {name: innodb_optimize_fulltext_only, type: Boolean, change: Reload}
      - {name: innodb_page_cleaners, type: Integer, min: "1", max: "64", change: Restart}
      - {name: innodb_page_size, type: String, pattern: "4096|8192|16384|32768|65536|(4|8|16|32|64)[Kk]", change: Refused, reason: "the data files are made of such pages"}
      - {name: innodb_parallel_read_threads, type: Integer, min: "1", max: "256", change: Reload}
      - {name: innodb_print_all_deadlocks, type: Boolean, change: Reload}
      - {name: innodb_print_ddl_logs, type: Boolean, change: Reload}
      - {name: innodb_purge_batch_size, type: Integer, min: "1", max: "5000", change: Reload}
      - {name: innodb_purge_rseg_truncate_frequency, type: Integer, min: "1", max: "128", change: Reload}
      - {name: innodb_purge_threads, type: Integer, min: "1", max: "32", change: Restart}
      - {name: innodb_random_read_ahead, type: Boolean, change: Reload}
      - {name: innodb_read_ahead_threshold, type: Integer, min: "0", max: "64", change: Reload}
      - {name: innodb_read_io_threads, type: Integer, min: "1", max: "64", change: Restart}
      - {name: innodb_redo_log_capacity, type: Integer, unit: bytes, min: "8388608", max: "549755813888", change: Reload}
      - {name: innodb_replication_delay, type: Integer, min: "0", max: "4294967295", change: Reload}
      - {name: innodb_rollback_on_timeout, type: Boolean, change: Restart}
      - {name: innodb_rollback_segments, type: Integer, min: "1", max: "128", change: Reload}
      - {name: innodb_segment_reserve_factor, type: Real, min: "0.03", max: "40", change: Reload}
      - {name: innodb_sort_buffer_size, type: Integer, unit: bytes, min: "65536", max: "67108864", change: Restart}
      - {name: innodb_spin_wait_delay, type: Integer, min: "0", max: "1000", change: Reload}
      - {name: innodb_spin_wait_pause_multiplier, type: Integer, min: "0", max: "100", change: Reload}
      - {name: innodb_stats_auto_recalc, type: Boolean, change: Reload}
      - {name: innodb_stats_include_delete_marked, type: Boolean, change: Reload}
      - {name: innodb_stats_method, type: Enum, values: [nulls_equal, nulls_unequal, nulls_ignored], change: Reload}
      - {name: innodb_stats_on_metadata, type: Boolean, change: Reload}
      - {name: innodb_stats_persistent, type: Boolean, change: Reload}
      - {name: innodb_stats_persistent_sample_pages, type: Integer, min: "1", max: "18446744073709551615", change: Reload}
      - {name: innodb_stats_transient_sample_pages, type: Integer, min: "1", max: "18446744073709551615", change: Reload}
      - {name: innodb_status_output, type: Boolean, change: Reload}
      - {name: innodb_status_output_locks, type: Boolean, change: Reload}
      - {name: innodb_strict_mode, type: Boolean, change: Reload}
      - {name: innodb_sync_array_size, type: Integer, min: "1", max: "1024", change: Restart}
      - {name: innodb_sync_spin_loops, type: Integer, min: "0", max: "4294967295", change: Reload}
      - {name: innodb_table_locks, type: Boolean, change: Reload}
      - {name: innodb_thread_concurrency, type: Integer, min: "0", max: "1000", change: Reload}
      - {name: innodb_thread_sleep_delay, type: Integer, min: "0", max: "1000000", change: Reload}
      - {name: innodb_undo_log_truncate, type: Boolean, change: Reload}
      - {name: innodb_use_fdatasync, type: Boolean, change: Reload}
      - {name: innodb_use_native_aio, type: Boolean, change: Restart}
      - {name: innodb_write_io_threads, type: Integer, min: "1", max: "64", change: Restart}
      - {name: interactive_timeout, type: Integer, min: "1", max: "31536000", change: Reload}
      - {name: internal_tmp_mem_storage_engine, type: Enum, values: ["MEMORY", "TempTable"], change: Reload}
      - {name: join_buffer_size, type: Integer, unit: bytes, min: "128", max: "18446744073709551488", change: Reload}
      - {name: keep_files_on_create, type: Boolean, change: Reload}
      - {name: key_buffer_size, type: Integer, unit: bytes, min: "0", max: "18446744073709547520", change: Reload}
      - {name: key_cache_age_threshold, type: Integer, min: "100", max: "18446744073709551600", change: Reload}
      - {name: key_cache_block_size, type: Integer, unit: bytes, min: "512", max: "16384", change: Reload}
      - {name: key_cache_division_limit, type: Integer, min: "1", max: "100", change: Reload}
      - {name: large_pages, type: Boolean, change: Restart}
      - {name: lc_time_names, type: Enum, values: ["en_US", "en_GB", "ja_JP", "sv_SE", "de_DE", "fr_FR", "ar_AE", "ar_BH", "ar_JO", "ar_SA", "ar_SY", "be_BY", "bg_BG", "ca_ES", "cs_CZ", "da_DK", "de_AT", "es_ES", "et_EE", "eu_ES", "fi_FI", "fo_FO", "gl_ES", "gu_IN", "he_IL", "hi_IN", "hr_HR", "hu_HU", "id_ID", "is_IS", "it_CH", "ko_KR", "lt_LT", "lv_LV", "mk_MK", "mn_MN", "ms_MY", "nb_NO", "nl_NL", "pl_PL", "pt_BR", "pt_PT", "ro_RO", "ru_RU", "ru_UA", "sk_SK", "sl_SI", "sq_AL", "sr_RS", "ta_IN", "te_IN", "th_TH", "tr_TR", "uk_UA", "ur_PK", "vi_VN", "zh_CN", "zh_TW", "ar_DZ", "ar_EG", "ar_IN", "ar_IQ", "ar_KW", "ar_LB", "ar_LY", "ar_MA", "ar_OM", "ar_QA", "ar_SD", "ar_TN", "ar_YE", "de_BE", "de_CH", "de_LU", "en_AU", "en_CA", "en_IN", "en_NZ", "en_PH", "en_ZA", "en_ZW", "es_AR", "es_BO", "es_CL", "es_CO", "es_CR", "es_DO", "es_EC", "es_GT", "es_HN", "es_MX", "es_NI", "es_PA", "es_PE", "es_PR", "es_PY", "es_SV", "es_US", "es_UY", "es_VE", "fr_BE", "fr_CA", "fr_CH", "fr_LU", "it_IT", "nl_BE", "no_NO", "sv_FI", "zh_HK", "el_GR", "rm_CH"], change: Reload}
      - {name: local_infile, type: Boolean, change: Reload}
      - {name: lock_wait_timeout, type: Integer, min: "1", max: "31536000", change: Reload}
      - {name: log_error_suppression_list, type: String, pattern: "(((MY-)?[0-9]+|ER_\\w+)(,((MY-)?[0-9]+|ER_\\w+))*)?", change: Reload}
      - {name: log_error_verbosity, type: Integer, min: "1", max: "3", change: Reload}
      - {name: log_queries_not_using_indexes, type: Boolean, change: Reload}
      - {name: log_slow_admin_statements, type: Boolean, change: Reload}
      - {name: log_slow_extra, type: Boolean, change: Reload}
      - {name: log_slow_replica_statements, type: Boolean, change: Reload}
      - {name: log_throttle_queries_not_using_indexes, type: Integer, min: "0", max: "18446744073709551615", change: Reload}
      - {name: log_timestamps, type: Enum, values: ["UTC", "SYSTEM"], change: Reload}
      - {name: long_query_time, type: Real, min: "0", max: "31536000", change: Reload}
      - {name: low_priority_updates, type: Boolean, change: Reload}
      - {name: lower_case_table_names, type: Integer, min: "0", max: "2", change: Refused, reason: "the data dictionary is made for it"}
      - {name: max_allowed_packet, type: Integer, unit: bytes, min: "2097152", max: "1073741824", change: Reload}
      - {name: max_binlog_cache_size, type: Integer, unit: bytes, min: "4096", max: "18446744073709547520", change: Reload}
      - {name: max_binlog_size, type: Integer, unit: bytes, min: "4096", max: "1073741824", change: Reload}
      - {name: max_binlog_stmt_cache_size, type: Integer, unit: bytes, min: "4096", max: "18446744073709547520", change: Reload}
      - {name: max_connect_errors, type: Integer, min: "1", max: "18446744073709551615", change: Reload}
      - {name: max_connections, type: Integer, min: "1", max: "100000", change: Reload}
      - {name: max_digest_length, type: Integer, min: "0", max: "1048576", change: Restart}
      - {name: max_error_count, type: Integer, min: "0", max: "65535", change: Reload}
      - {name: max_execution_time, type: Integer, min: "0", max: "18446744073709551615", change: Reload}
      - {name: max_heap_table_size, type: Integer, unit: bytes, min: "16384", max: "18446744073709550592", change: Reload}
      - {name: max_join_size, type: Integer, min: "1", max: "18446744073709551615", change: Reload}
      - {name: max_points_in_geometry, type: Integer, min: "3", max: "1048576", change: Reload}
      - {name: max_prepared_stmt_count, type: Integer, min: "0", max: "4194304", change: Reload}
      - {name: max_relay_log_size, type: Integer, unit: bytes, min: "0", max: "1073741824", change: Reload}
      - {name: max_seeks_for_key, type: Integer, min: "1", max: "18446744073709551615", change: Reload}
      - {name: max_sort_length, type: Integer, min: "4", max: "8388608", change: Reload}
      - {name: max_sp_recursion_depth, type: Integer, min: "0", max: "255", change: Reload}
      - {name: max_user_connections, type: Integer, min: "0", max: "4294967295", change: Reload}
      - {name: max_write_lock_count, type: Integer, min: "1", max: "18446744073709551615", change: Reload}
      - {name: min_examined_row_limit, type: Integer, min: "0", max: "18446744073709551615", change: Reload}
      - {name: myisam_data_pointer_size, type: Integer, min: "2", max: "7", change: Reload}
      - {name: myisam_max_sort_file_size, type: Integer, unit: bytes, min: "0", max: "9223372036854775807", change: Reload}
      - {name: myisam_mmap_size, type: Integer, unit: bytes, min: "7", max: "18446744073709551615", change: Restart}
      - {name: myisam_recover_options, type: String, pattern: "(?i)((OFF|DEFAULT|BACKUP|FORCE|QUICK)(,(OFF|DEFAULT|BACKUP|FORCE|QUICK))*)?", change: Restart}
      - {name: myisam_sort_buffer_size, type: Integer, unit: bytes, min: "4096", max: "18446744073709551615", change: Reload}
      - {name: myisam_stats_method, type: Enum, values: [nulls_unequal, nulls_equal, nulls_ignored], change: Reload}
      - {name: myisam_use_mmap, type: Boolean, change: Reload}
      - {name: net_buffer_length, type: Integer, unit: bytes, min: "1024", max: "1048576", change: Reload}
      - {name: net_read_timeout, type: Integer, min: "1", max: "31536000", change: Reload}
      - {name: net_retry_count, type: Integer, min: "1", max: "18446744073709551615", change: Reload}
      - {name: net_write_timeout, type: Integer, min: "1", max: "31536000", change: Reload}
      - {name: ngram_token_size, type: Integer, min: "1", max: "10", change: Restart}
      - {name: old_alter_table, type: Boolean, change: Reload}
      - {name: open_files_limit, type: Integer, min: "0", max: "4294967295", change: Restart}
      - {name: optimizer_max_subgraph_pairs, type: Integer, min: "1", max: "2147483647", change: Reload}
      - {name: optimizer_prune_level, type: Integer, min: "0", max: "1", change: Reload}
      - {name: optimizer_search_depth, type: Integer, min: "0", max: "62", change: Reload}
      - {name: optimizer_switch, type: String, pattern: "(?i)((default|(index_merge|index_merge_union|index_merge_sort_union|index_merge_intersection|engine_condition_pushdown|index_condition_pushdown|mrr|mrr_cost_based|block_nested_loop|batched_key_access|materialization|semijoin|loosescan|firstmatch|duplicateweedout|subquery_materialization_cost_based|use_index_extensions|condition_fanout_filter|derived_merge|use_invisible_indexes|skip_scan|hash_join|subquery_to_derived|prefer_ordering_index|hypergraph_optimizer|derived_condition_pushdown|hash_set_operations)=(on|off|default))(,(default|(index_merge|index_merge_union|index_merge_sort_union|index_merge_intersection|engine_condition_pushdown|index_condition_pushdown|mrr|mrr_cost_based|block_nested_loop|batched_key_access|materialization|semijoin|loosescan|firstmatch|duplicateweedout|subquery_materialization_cost_based|use_index_extensions|condition_fanout_filter|derived_merge|use_invisible_indexes|skip_scan|hash_join|subquery_to_derived|prefer_ordering_index|hypergraph_optimizer|derived_condition_pushdown|hash_set_operations)=(on|off|default)))*)?", change: Reload}
      - {name: optimizer_trace, type: String, pattern: "(?i)((default|(enabled|one_line)=(on|off|default))(,(default|(enabled|one_line)=(on|off|default)))*)?", change: Reload}
      - {name: optimizer_trace_features, type: String, pattern: "(?i)((default|(greedy_search|range_optimizer|dynamic_range|repeated_subselect)=(on|off|default))(,(default|(greedy_search|range_optimizer|dynamic_range|repeated_subselect)=(on|off|default)))*)?", change: Reload}
      - {name: optimizer_trace_limit, type: Integer, min: "0", max: "9223372036854775807", change: Reload}
      - {name: optimizer_trace_max_mem_size, type: Integer, unit: bytes, min: "0", max: "18446744073709551615", change: Reload}
      - {name: optimizer_trace_offset, type: Integer, min: "-9223372036854775808", max: "9223372036854775807", change: Reload}
      - {name: parser_max_mem_size, type: Integer, unit: bytes, min: "10000000", max: "18446744073709551615", change: Reload}
      - {name: performance_schema_accounts_size, type: Integer, min: "-1", max: "1048576", change: Restart}
      - {name: performance_schema_digests_size, type: Integer, min: "-1", max: "1048576", change: Restart}
      - {name: performance_schema_error_size, type: Integer, min: "0", max: "1048576", change: Restart}
      - {name: performance_schema_events_stages_history_long_size, type: Integer, min: "-1", max: "1048576", change: Restart}
      - {name: performance_schema_events_stages_history_size, type: Integer, min: "-1", max: "1024", change: Restart}
      - {name: performance_schema_events_statements_history_long_size, type: Integer, min: "-1", max: "1048576", change: Restart}
      - {name: performance_schema_events_statements_history_size, type: Integer, min: "-1", max: "1024", change: Restart}
      - {name: performance_schema_events_transactions_history_long_size, type: Integer, min: "-1", max: "1048576", change: Restart}
      - {name: performance_schema_events_transactions_history_size, type: Integer, min: "-1", max: "1024", change: Restart}
      - {name: performance_schema_events_waits_history_long_size, type: Integer, min: "-1", max: "1048576", change: Restart}
      - {name: performance_schema_events_waits_history_size, type: Integer, min: "-1", max: "1024", change: Restart}
      - {name: performance_schema_hosts_size, type: Integer, min: "-1", max: "1048576", change: Restart}
      - {name: performance_schema_max_cond_classes, type: Integer, min: "0", max: "1024", change: Restart}
      - {name: performance_schema_max_cond_instances, type: Integer, min: "-1", max: "1048576", change: Restart}
      - {name: performance_schema_max_digest_length, type: Integer, min: "0", max: "1048576", change: Restart}
      - {name: performance_schema_max_digest_sample_age, type: Integer, min: "0", max: "1048576", change: Reload}
      - {name: performance_schema_max_file_classes, type: Integer, min: "0", max: "1024", change: Restart}
      - {name: performance_schema_max_file_handles, type: Integer, min: "0", max: "1048576", change: Restart}
      - {name: performance_schema_max_file_instances, type: Integer, min: "-1", max: "1048576", change: Restart}
      - {name: performance_schema_max_index_stat, type: Integer, min: "-1", max: "1048576", change: Restart}
      - {name: performance_schema_max_logger_classes, type: Integer, min: "0", max: "200", since: "9.6", change: Restart}
      - {name: performance_schema_max_memory_classes, type: Integer, min: "0", max: "1024", change: Restart}
      - {name: performance_schema_max_metadata_locks, type: Integer, min: "-1", max: "104857600", change: Restart}
      - {name: performance_schema_max_meter_classes, type: Integer, min: "0", max: "64", change: Restart}
      - {name: performance_schema_max_metric_classes, type: Integer, min: "0", max: "11000", change: Restart}
      - {name: performance_schema_max_mutex_classes, type: Integer, min: "0", max: "1024", change: Restart}
      - {name: performance_schema_max_mutex_instances, type: Integer, min: "-1", max: "104857600", change: Restart}
      - {name: performance_schema_max_prepared_statements_instances, type: Integer, min: "-1", max: "4194304", change: Restart}
      - {name: performance_schema_max_program_instances, type: Integer, min: "-1", max: "1048576", change: Restart}
      - {name: performance_schema_max_rwlock_classes, type: Integer, min: "0", max: "1024", change: Restart}
      - {name: performance_schema_max_rwlock_instances, type: Integer, min: "-1", max: "104857600", change: Restart}
      - {name: performance_schema_max_socket_classes, type: Integer, min: "0", max: "1024", change: Restart}
      - {name: performance_schema_max_socket_instances, type: Integer, min: "-1", max: "1048576", change: Restart}
      - {name: performance_schema_max_sql_text_length, type: Integer, min: "0", max: "1048576", change: Restart}
      - {name: performance_schema_max_stage_classes, type: Integer, min: "0", max: "1024", change: Restart}
      - {name: performance_schema_max_statement_classes, type: Integer, min: "0", max: "256", change: Restart}
      - {name: performance_schema_max_statement_stack, type: Integer, min: "1", max: "256", change: Restart}
      - {name: performance_schema_max_table_handles, type: Integer, min: "-1", max: "1048576", change: Restart}
      - {name: performance_schema_max_table_instances, type: Integer, min: "-1", max: "1048576", change: Restart}
      - {name: performance_schema_max_table_lock_stat, type: Integer, min: "-1", max: "1048576", change: Restart}
      - {name: performance_schema_max_thread_classes, type: Integer, min: "0", max: "1024", change: Restart}
      - {name: performance_schema_max_thread_instances, type: Integer, min: "-1", max: "1048576", change: Restart}
      - {name: performance_schema_session_connect_attrs_size, type: Integer, min: "-1", max: "1048576", change: Restart}
      - {name: performance_schema_setup_actors_size, type: Integer, min: "-1", max: "1048576", change: Restart}
      - {name: performance_schema_setup_objects_size, type: Integer, min: "-1", max: "1048576", change: Restart}
      - {name: performance_schema_show_processlist, type: Boolean, change: Reload}
      - {name: performance_schema_users_size, type: Integer, min: "-1", max: "1048576", change: Restart}
      - {name: preload_buffer_size, type: Integer, unit: bytes, min: "1024", max: "1073741824", change: Reload}
      - {name: print_identified_with_as_hex, type: Boolean, change: Reload}
      - {name: query_alloc_block_size, type: Integer, unit: bytes, min: "1024", max: "4294966272", change: Reload}
      - {name: range_alloc_block_size, type: Integer, unit: bytes, min: "4096", max: "4294966272", change: Reload}
      - {name: range_optimizer_max_mem_size, type: Integer, unit: bytes, min: "0", max: "18446744073709551615", change: Reload}
      - {name: read_buffer_size, type: Integer, unit: bytes, min: "8192", max: "2147479552", change: Reload}
      - {name: read_rnd_buffer_size, type: Integer, unit: bytes, min: "1", max: "2147483647", change: Reload}
      - {name: regexp_stack_limit, type: Integer, unit: bytes, min: "0", max: "2147483647", change: Reload}
      - {name: regexp_time_limit, type: Integer, min: "0", max: "2147483647", change: Reload}
      - {name: replica_allow_batching, type: Boolean, change: Reload}
      - {name: replica_checkpoint_group, type: Integer, min: "32", max: "524280", change: Reload}
      - {name: replica_checkpoint_period, type: Integer, min: "1", max: "4294967295", change: Reload}
      - {name: replica_parallel_workers, type: Integer, min: "0", max: "1024", before: "9.6", change: Reload}
      - {name: replica_parallel_workers, type: Integer, min: "1", max: "1024", since: "9.6", change: Reload}
      - {name: replica_pending_jobs_size_max, type: Integer, unit: bytes, min: "1024", max: "18446744073709550592", change: Reload}
      - {name: replica_sql_verify_checksum, type: Boolean, change: Reload}
      - {name: replica_transaction_retries, type: Integer, min: "0", max: "18446744073709551615", change: Reload}
      - {name: restrict_fk_on_non_standard_key, type: Boolean, change: Reload}
      - {name: rpl_read_size, type: Integer, unit: bytes, min: "8192", max: "18446744073709547520", change: Reload}
      - {name: schema_definition_cache, type: Integer, min: "256", max: "524288", change: Reload}
      - {name: secondary_engine_cost_threshold, type: Real, min: "0", change: Reload}
      - {name: select_into_buffer_size, type: Integer, unit: bytes, min: "8192", max: "2147479552", change: Reload}
      - {name: select_into_disk_sync, type: Boolean, change: Reload}
      - {name: select_into_disk_sync_delay, type: Integer, min: "0", max: "31536000", change: Reload}
      - {name: server_memory, type: Integer, unit: bytes, min: "0", max: "18446744073709551615", since: "9.6", change: Restart}
      - {name: session_track_gtids, type: Enum, values: ["OFF", "OWN_GTID", "ALL_GTIDS"], change: Reload}
      - {name: session_track_schema, type: Boolean, change: Reload}
      - {name: session_track_state_change, type: Boolean, change: Reload}
      - {name: session_track_system_variables, type: String, pattern: "\\*|((\\w+)(,(\\w+))*)?", change: Reload}
      - {name: session_track_transaction_info, type: Enum, values: ["OFF", "STATE", "CHARACTERISTICS"], change: Reload}
      - {name: set_operations_buffer_size, type: Integer, unit: bytes, min: "16384", max: "18446744073709551488", before: "9.6", change: Reload}
      - {name: set_operations_buffer_size, type: Integer, unit: bytes, min: "16384", max: "18446744073709550592", since: "9.6", change: Reload}
      - {name: show_create_table_verbosity, type: Boolean, change: Reload}
      - {name: show_gipk_in_create_table_and_information_schema, type: Boolean, change: Reload}
      - {name: slow_launch_time, type: Integer, min: "0", max: "31536000", change: Reload}
      - {name: slow_query_log, type: Boolean, change: Reload}
      - {name: sort_buffer_size, type: Integer, unit: bytes, min: "32768", max: "18446744073709551615", change: Reload}
      - {name: source_verify_checksum, type: Boolean, change: Reload}
      - {name: sql_generate_invisible_primary_key, type: Boolean, change: Reload}
      - {name: sql_mode, type: String, pattern: "(?i)((ALLOW_INVALID_DATES|ANSI|ANSI_QUOTES|ERROR_FOR_DIVISION_BY_ZERO|HIGH_NOT_PRECEDENCE|IGNORE_SPACE|NO_AUTO_VALUE_ON_ZERO|NO_BACKSLASH_ESCAPES|NO_DIR_IN_CREATE|NO_ENGINE_SUBSTITUTION|NO_UNSIGNED_SUBTRACTION|NO_ZERO_DATE|NO_ZERO_IN_DATE|ONLY_FULL_GROUP_BY|PAD_CHAR_TO_FULL_LENGTH|PIPES_AS_CONCAT|REAL_AS_FLOAT|STRICT_ALL_TABLES|STRICT_TRANS_TABLES|TIME_TRUNCATE_FRACTIONAL|TRADITIONAL)(,(ALLOW_INVALID_DATES|ANSI|ANSI_QUOTES|ERROR_FOR_DIVISION_BY_ZERO|HIGH_NOT_PRECEDENCE|IGNORE_SPACE|NO_AUTO_VALUE_ON_ZERO|NO_BACKSLASH_ESCAPES|NO_DIR_IN_CREATE|NO_ENGINE_SUBSTITUTION|NO_UNSIGNED_SUBTRACTION|NO_ZERO_DATE|NO_ZERO_IN_DATE|ONLY_FULL_GROUP_BY|PAD_CHAR_TO_FULL_LENGTH|PIPES_AS_CONCAT|REAL_AS_FLOAT|STRICT_ALL_TABLES|STRICT_TRANS_TABLES|TIME_TRUNCATE_FRACTIONAL|TRADITIONAL))*)?", before: "9.6", change: Reload}
      - {name: sql_mode, type: String, pattern: "(?i)((ALLOW_INVALID_DATES|ANSI|ANSI_QUOTES|ERROR_FOR_DIVISION_BY_ZERO|HIGH_NOT_PRECEDENCE|IGNORE_SPACE|INTERPRET_UTF8_AS_UTF8MB4|NO_AUTO_VALUE_ON_ZERO|NO_BACKSLASH_ESCAPES|NO_DIR_IN_CREATE|NO_ENGINE_SUBSTITUTION|NO_UNSIGNED_SUBTRACTION|NO_ZERO_DATE|NO_ZERO_IN_DATE|ONLY_FULL_GROUP_BY|PAD_CHAR_TO_FULL_LENGTH|PIPES_AS_CONCAT|REAL_AS_FLOAT|STRICT_ALL_TABLES|STRICT_TRANS_TABLES|TIME_TRUNCATE_FRACTIONAL|TRADITIONAL)(,(ALLOW_INVALID_DATES|ANSI|ANSI_QUOTES|ERROR_FOR_DIVISION_BY_ZERO|HIGH_NOT_PRECEDENCE|IGNORE_SPACE|INTERPRET_UTF8_AS_UTF8MB4|NO_AUTO_VALUE_ON_ZERO|NO_BACKSLASH_ESCAPES|NO_DIR_IN_CREATE|NO_ENGINE_SUBSTITUTION|NO_UNSIGNED_SUBTRACTION|NO_ZERO_DATE|NO_ZERO_IN_DATE|ONLY_FULL_GROUP_BY|PAD_CHAR_TO_FULL_LENGTH|PIPES_AS_CONCAT|REAL_AS_FLOAT|STRICT_ALL_TABLES|STRICT_TRANS_TABLES|TIME_TRUNCATE_FRACTIONAL|TRADITIONAL))*)?", since: "9.6", change: Reload}
      - {name: sql_require_primary_key, type: Boolean, change: Reload}
      - {name: stored_program_cache, type: Integer, min: "16", max: "524288", change: Reload}
      - {name: stored_program_definition_cache, type: Integer, min: "256", max: "524288", change: Reload}
      - {name: table_definition_cache, type: Integer, min: "400", max: "524288", change: Reload}
      - {name: table_encryption_privilege_check, type: Boolean, change: Reload}
      - {name: table_open_cache, type: Integer, min: "1", max: "524288", change: Reload}
      - {name: table_open_cache_instances, type: Integer, min: "1", max: "64", change: Restart}
      - {name: table_open_cache_triggers, type: Integer, min: "1", max: "524288", since: "9.6", change: Reload}
      - {name: tablespace_definition_cache, type: Integer, min: "256", max: "524288", change: Reload}
      - {name: temptable_max_mmap, type: Integer, unit: bytes, min: "0", max: "18446744073709551615", change: Reload}
      - {name: temptable_max_ram, type: Integer, unit: bytes, min: "2097152", max: "18446744073709551615", change: Reload}
      - {name: thread_cache_size, type: Integer, min: "0", max: "16384", change: Reload}
      - {name: thread_stack, type: Integer, unit: bytes, min: "131072", max: "18446744073709550592", change: Restart}
      - {name: tmp_table_size, type: Integer, unit: bytes, min: "1024", max: "18446744073709551615", change: Reload}
      - {name: transaction_alloc_block_size, type: Integer, unit: bytes, min: "1024", max: "131072", change: Reload}
      - {name: transaction_isolation, type: Enum, values: ["READ-UNCOMMITTED", "READ-COMMITTED", "REPEATABLE-READ", "SERIALIZABLE"], change: Reload}
      - {name: updatable_views_with_limit, type: Enum, values: ["NO", "YES"], change: Reload}
      - {name: wait_timeout, type: Integer, min: "1", max: "31536000", change: Reload}
      - {name: windowing_use_high_precision, type: Boolean, change: Reload}
      - {name: xa_detach_on_prepare, type: Boolean, change: Reload}
