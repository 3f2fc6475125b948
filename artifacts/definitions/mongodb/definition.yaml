apiVersion: ballast.dev/v1alpha1
kind: ClusterDefinition
metadata:
  name: mongodb
spec:
  defaultVersion: "8.0"
  upgrades:
    majorParts: 2
    allowDowngrade: true
    advice: create a second Cluster with that version, and copy the data to it with mongodump and mongorestore
  durabilities: [Quorum]
  binding: {type: mongodb, database: app, username: app, tlsOptions: tls=true&directConnection=true&authSource=admin}
  accounts:
    system:
    - {name: root, purpose: Admin}
    # The members' shared key is made from this password.
    - {name: __system, purpose: Replication, fixedPassword: true}
    - {name: ballast_monitor, purpose: Monitoring}
    reservedNames: [ballast_*]
    reservedDatabases: [admin, local, config]
    # Every user is in the database admin. Its customData says that Ballast made it.
    statements:
    - step: ListAccounts
      template: '{"find": "system.users", "filter": {"db": "admin"}, "projection": {"_id": 0, "user": 1}, "batchSize": 100000}'
    - step: ListOwnAccounts
      template: '{"find": "system.users", "filter": {"db": "admin", "customData.ballast": "account"}, "projection": {"_id": 0, "user": 1}, "batchSize": 100000}'
    - step: CreateAccount
      template: |
        {"createUser": {{ .Account }}, "pwd": {{ .Password }}, "mechanisms": ["SCRAM-SHA-256"], "roles": [], "customData": {"ballast": "account"},
          "writeConcern": {"w": "majority"}}
    - step: AlterAccount
      template: '{"updateUser": {{ .Account }}, "pwd": {{ .Password }}, "mechanisms": ["SCRAM-SHA-256"], "writeConcern": {"w": "majority"}}'
    - step: DropAccount
      template: '{"dropUser": {{ .Account }}, "writeConcern": {"w": "majority"}}'
    # The primary's agent drops it when it expires.
    - step: CreateLogin
      template: |
        {"createUser": {{ .Account }}, "pwd": {{ .Password }}, "mechanisms": ["SCRAM-SHA-256"], "roles": [],
          "customData": {"ballast": "login", "expires": {{ .Expires }}, "requester": {{ .Requester }}}, "writeConcern": {"w": "majority"}}
    # The driver folds the grants that follow into this command.
    - step: Revoke
      template: '{"updateUser": {{ .Account }}, "roles": [], "writeConcern": {"w": "majority"}}'
    - step: GrantReadOnly
      template: '{"grantRolesToUser": {{ .Account }}, "roles": [{"role": "read", "db": {{ .Database }}}]}'
    - step: GrantReadWrite
      template: '{"grantRolesToUser": {{ .Account }}, "roles": [{"role": "readWrite", "db": {{ .Database }}}]}'
    - step: GrantOwner
      template: |
        {"grantRolesToUser": {{ .Account }}, "roles": [{"role": "readWrite", "db": {{ .Database }}}, {"role": "dbAdmin", "db": {{ .Database }}},
          {"role": "enableSharding", "db": {{ .Database }}}]}
    - step: GrantMonitoring
      template: '{"grantRolesToUser": {{ .Account }}, "roles": ["clusterMonitor"]}'
    # A database comes to be with its first write.
    - step: ListDatabases
      template: '{"listDatabases": 1, "nameOnly": true}'
  topologies:
  - name: replicated
    mainComponent: mongodb
    components:
    - name: mongodb
  - name: sharded
    mainComponent: router
    components:
    - {name: config, uses: mongodb}
    - name: shard
      uses: mongodb
      updateAfter: [config]
      shards: {max: 64, default: 2}
      jobs:
      - when: AfterFirstStart
        steps:
        - statement: |
            {"addShard": "{{ .Component.Service }}/{{ range $i, $m := .Members }}{{ if $i }},{{ end }}{{ .Host }}:27017{{ end }}", "name": "{{ .Component.Service }}"}
      # The balancer moves the ranges of sharded collections. The rest goes to the first shard: a document's run is a command to run.
      - when: BeforeShardRemoval
        steps:
        - &removeShard
          statement: '{"removeShard": "{{ .Component.Service }}"}'
          alreadyDonePattern: '(?i)shard \S+ does not exist'
        - awaitEmpty: |
            {"aggregate": "chunks", "$db": "config", "cursor": {}, "pipeline": [
              {"$match": {"shard": "{{ .Component.Service }}"}},
              {"$lookup": {"from": "collections", "localField": "uuid", "foreignField": "uuid", "as": "collection"}},
              {"$match": {"collection.unsplittable": {"$ne": true} } },
              {"$group": {"_id": null, "all": {"$sum": 1}, "jumbo": {"$sum": {"$cond": ["$jumbo", 1, 0]} } } },
              {"$project": {"_id": 0, "left": {"$concat": ["ranges left: ", {"$toString": "$all"},
                {"$cond": ["$jumbo", {"$concat": [", of which too large to move: ", {"$toString": "$jumbo"}]}, ""]}]} } }]}
        - statement: |
            {"aggregate": "chunks", "$db": "config", "cursor": {}, "pipeline": [
              {"$match": {"shard": "{{ .Component.Service }}"}},
              {"$lookup": {"from": "collections", "localField": "uuid", "foreignField": "uuid", "as": "collection"}},
              {"$match": {"collection.unsplittable": true}},
              {"$project": {"run": {"moveCollection": {"$first": "$collection._id"}, "toShard": "{{ .Components.shard.Service }}"} } }]}
            {"aggregate": "databases", "$db": "config", "cursor": {}, "pipeline": [
              {"$match": {"primary": "{{ .Component.Service }}"}},
              {"$project": {"run": {"movePrimary": "$_id", "to": "{{ .Components.shard.Service }}"} } }]}
        - *removeShard
        - awaitEmpty: |
            {"aggregate": "shards", "$db": "config", "cursor": {}, "pipeline": [
              {"$match": {"_id": "{{ .Component.Service }}"}}, {"$project": {"_id": "the last of its data is being moved"} }]}
    - {name: router, startAfter: [config], updateAfter: [shard]}
  components:
  - name: router
    driver: mongos
    runAsUser: 999
    ports:
    - {name: mongodb, port: 27017}
    replicas: {min: 1, max: 64, default: 2}
    defaultResources:
      requests: {cpu: 100m, memory: 256Mi}
    configFiles:
    # The config servers' Service stands for them all, so that scaling them restarts no router.
    # A password that is changed through one router must work on the others at once.
    - name: settings.json
      template: |
        {"tlsMode": "{{ if .AllowPlaintext }}preferTLS{{ else }}requireTLS{{ end }}", "userCacheInvalidationIntervalSecs": "1"}
        {"configdb": "{{ .Components.config.Service }}/{{ .Components.config.PeerService }}:27017"}
        {{- range .Component.Parameters }}
        { {{ json .Name }}: {{ json .Plain }} }
        {{- end }}
    parameterSchema:
      parameters: [
        {name: cursorTimeoutMillis, type: Integer, min: "1", change: Reload},
        {name: logLevel, type: Integer, min: "0", max: "5", change: Reload},
        {name: maxSessions, type: Integer, min: "1", change: Restart},
        {name: ShardingTaskExecutorPoolMaxConnecting, type: Integer, min: "1", change: Reload},
        {name: ShardingTaskExecutorPoolMaxSize, type: Integer, min: "1", change: Reload},
        {name: ShardingTaskExecutorPoolMinSize, type: Integer, min: "0", change: Reload},
        {name: taskExecutorPoolSize, type: Integer, min: "0", max: "64", change: Restart}]
  - name: mongodb
    driver: mongodb
    runAsUser: 999
    ports:
    - {name: mongodb, port: 27017}
    # No more than seven members can vote.
    replicas: {min: 1, max: 7, default: 3}
    defaultStorageSize: 10Gi
    defaultResources:
      requests: {cpu: 100m, memory: 512Mi}
    configFiles:
    - name: settings.json
      template: |
        {"tlsMode": "{{ if .AllowPlaintext }}preferTLS{{ else }}requireTLS{{ end }}", "replSet": "{{ .Component.Service }}"}
        {{- if ne .Component.Name "mongodb" }}
        {"clusterRole": "{{ .Component.Name }}svr"}
        {{- end }}
        {{- range .Component.Parameters }}
        { {{ json .Name }}: {{ json .Plain }} }
        {{- end }}
    # hack/schema writes the list of parameters, from the engine itself.
    parameterSchema:
      trueSpellings: ["true"]
      falseSpellings: ["false"]
      reserved:
      - reason: Ballast decides where the server's files are
        names: ["*Path", "*Dir", "*Directory", backtraceLogFile, honorSystemUmask, processUmask]
      - reason: Ballast decides where the server listens
        names: [loadBalancerPort, tcpFastOpen*, proxyProtocol*, disableSplitHorizonIPCheck]
      - reason: Ballast sets up TLS and accounts
        names: [tls*, ssl*, openssl*, ocsp*, "*TLS*", "*SSL*", "*X509*", auth*, clusterAuth*, scram*, sasl*,
          enableLocalhostAuthBypass, enforceUserClusterSeparation, startupAuthSchemaValidation, skipAuthentication*,
          KeysRotationIntervalSec]
      - reason: Ballast runs replication and recovery
        names: [enableElectionHandoff, allowMultipleArbiters, enableDefaultWriteConcernUpdatesForInitiate,
          enableOverrideClusterChainingSetting, replElectionTimeoutOffsetLimitFraction, replicaSetMonitorProtocol,
          initialSyncMethod, initialSyncOplogBuffer, fileBasedInitialSync*, recover*, startupRecoveryForRestore,
          forceRollbackViaRefetch, defaultStartupFCV, takeUnstableCheckpointOnShutdown,
          "*ShutdownTimeoutMillisForSignaledShutdown", shutdownTimeoutMillisForSignaledShutdown, writePeriodicNoops]
      - reason: it can lose or damage data
        names: [allowUnsafeUntimestampedWrites, allowDocumentsGreaterThanMaxUserSize, skipCorruptDocumentsWhenCloning,
          skipShardingConfigurationChecks, wiredTigerSkipTableLoggingChecks*, syncdelay]
      - reason: it is for a service that Ballast does not run
        names: [aws*, mongot*, search*, multitenancySupport, "*enantMigration*", tenant*, "*hardSplit*",
          enableComputeMode]
      - reason: it is for MongoDB's developers
        names: [enableTestCommands, throwLogging*, httpVerboseLogging, heapProfiling*, wiredTigerStressConfig,
          wiredTigerEvictionDebugMode]
      - reason: it is for routers; a member does not read it
        names: [readHedgingMode, ShardingTaskExecutorPoolReplicaSetMatching]
      # "go run ./hack/schema" writes the rest of this file, from the servers of versions.yaml.
      parameters:
      - {name: AbortExpiredTransactionsSessionCheckoutTimeout, type: Integer, change: Reload}
      - {name: aggregateOperationResourceConsumptionMetrics, type: Boolean, change: Restart}
      - {name: allowDiskUseByDefault, type: Boolean, change: Reload}
      - {name: analyzeShardKeyCharacteristicsDefaultSampleSize, type: Integer, min: "1", change: Reload}
      - {name: analyzeShardKeyMonotonicityCorrelationCoefficientThreshold, type: Real, min: "0", max: "1", change: Reload}
      - {name: analyzeShardKeyNumMostCommonValues, type: Integer, min: "1", max: "1000", change: Reload}
      - {name: analyzeShardKeyNumRanges, type: Integer, min: "1", max: "10000", before: "8.0", change: Reload}
      - {name: analyzeShardKeyNumRanges, type: Integer, min: "2", max: "10000", since: "8.0", change: Reload}
      - {name: analyzeShardKeyNumSamplesPerRange, type: Integer, min: "1", max: "10000", change: Reload}
      - {name: analyzeShardKeySplitPointExpirationSecs, type: Integer, min: "1", change: Reload}
      - {name: autoMergerIntervalSecs, type: Integer, change: Reload}
      - {name: autoMergerMaxTimeProcessingChunksMS, type: Integer, before: "8.0", change: Reload}
      - {name: autoMergerThrottlingMS, type: Integer, min: "0", change: Reload}
      - {name: balancerChunksSelectionTimeoutMs, type: Integer, change: Reload}
      - {name: balancerMigrationsThrottlingMs, type: Integer, change: Reload}
      - {name: batchedDeletesTargetBatchDocs, type: Integer, min: "0", change: Reload}
      - {name: batchedDeletesTargetBatchTimeMS, type: Integer, min: "0", change: Reload}
      - {name: batchedDeletesTargetStagedDocBytes, type: Integer, min: "0", max: "2147483647", change: Reload}
      - {name: batchUserMultiDeletes, type: Boolean, change: Reload}
      - {name: bgSyncOplogFetcherBatchSize, type: Integer, change: Restart}
      - {name: bulkWriteMaxRepliesSize, type: Integer, since: "8.0", change: Reload}
      - {name: capMemoryConsumptionForPreAuthBuffers, type: Integer, change: Restart}
      - {name: catalogCacheCollectionMaxEntries, type: Integer, change: Restart}
      - {name: catalogCacheDatabaseMaxEntries, type: Integer, change: Restart}
      - {name: catalogCacheIndexMaxEntries, type: Integer, change: Restart}
      - {name: changeCollectionExpiredDocumentsRemoverJobSleepSeconds, type: Integer, change: Restart}
      - {name: changeCollectionTruncateMarkersMinBytes, type: Integer, since: "8.0", change: Restart}
      - {name: changeSyncSourceThresholdMillis, type: Integer, min: "0", change: Reload}
      - {name: chunkDefragmentationThrottlingMS, type: Integer, min: "0", change: Reload}
      - {name: chunkMigrationConcurrency, type: Integer, change: Reload}
      - {name: chunkMigrationFetcherMaxBufferedSizeBytesPerThread, type: Integer, change: Reload}
      - {name: clientCursorMonitorFrequencySecs, type: Integer, change: Reload}
      - {name: clusterServerParameterRefreshIntervalSecs, type: Integer, min: "1", max: "86400", since: "8.0", change: Reload}
      - {name: collectionBulkLoaderBatchSizeInBytes, type: Integer, change: Restart}
      - {name: collectionClonerBatchSize, type: Integer, change: Restart}
      - {name: collectionClonerUsesExhaust, type: Boolean, change: Restart}
      - {name: collectionSamplingLogIntervalSeconds, type: Integer, min: "0", change: Reload}
      - {name: collectionTruncationCheckPeriodSeconds, type: Integer, before: "8.0", change: Restart}
      - {name: connectTimeoutMs, type: Integer, change: Restart}
      - {name: connPoolMaxConnsPerHost, type: Integer, change: Restart}
      - {name: connPoolMaxInUseConnsPerHost, type: Integer, change: Restart}
      - {name: coordinateCommitReturnImmediatelyAfterPersistingDecision, type: Boolean, change: Reload}
      - {name: createRollbackDataFiles, type: Boolean, change: Reload}
      - {name: cursorTimeoutMillis, type: Integer, change: Reload}
      - {name: dbCheckHealthLogEveryNBatches, type: Integer, min: "1", max: "10000", change: Reload}
      - {name: dbCheckMaxConsecutiveIdenticalIndexKeysPerSnapshot, type: Integer, min: "1", since: "8.0", change: Reload}
      - {name: dbCheckMaxInternalRetries, type: Integer, min: "0", since: "8.0", change: Reload}
      - {name: dbCheckMaxRunsOnQueue, type: Integer, min: "1", max: "100", since: "8.0", change: Reload}
      - {name: dbCheckMaxTotalIndexKeysPerSnapshot, type: Integer, min: "1", since: "8.0", change: Reload}
      - {name: dbCheckSecondaryBatchMaxTimeMs, type: Integer, min: "1", max: "50000", since: "8.0", change: Reload}
      - {name: defaultConfigCommandTimeoutMS, type: Integer, min: "0", since: "8.0", change: Reload}
      - {name: deprioritizeUnboundedUserCollectionScans, type: Boolean, change: Reload}
      - {name: deprioritizeUnboundedUserIndexScans, type: Boolean, change: Reload}
      - {name: diagnosticDataCollectionDirectorySizeMB, type: Integer, min: "10", change: Reload}
      - {name: diagnosticDataCollectionEnabled, type: Boolean, change: Reload}
      - {name: diagnosticDataCollectionEnableLatencyHistograms, type: Boolean, change: Reload}
      - {name: diagnosticDataCollectionFileSizeMB, type: Integer, min: "1", change: Reload}
      - {name: diagnosticDataCollectionMetadataCaptureFrequency, type: Integer, min: "1", since: "8.0", change: Reload}
      - {name: diagnosticDataCollectionPeriodMillis, type: Integer, min: "100", change: Reload}
      - {name: diagnosticDataCollectionSamplesPerChunk, type: Integer, min: "2", change: Reload}
      - {name: diagnosticDataCollectionSamplesPerInterimUpdate, type: Integer, min: "2", change: Reload}
      - {name: diagnosticDataCollectionVerboseTCMalloc, type: Boolean, change: Reload}
      - {name: directConnectionChecksWithSingleShard, type: Boolean, change: Reload}
      - {name: disableJavaScriptJIT, type: Boolean, change: Reload}
      - {name: disableLogicalSessionCacheRefresh, type: Boolean, change: Restart}
      - {name: disableResumableRangeDeleter, type: Boolean, before: "8.0", change: Restart}
      - {name: disableResumableRangeDeleter, type: Boolean, since: "8.0", change: Reload}
      - {name: documentUnitSizeBytes, type: Integer, change: Restart}
      - {name: enableAccessToUserRoles, type: Boolean, change: Reload}
      - {name: enableAutoCompaction, type: Boolean, since: "8.0", change: Restart}
      - {name: enableCompoundWildcardIndexLog, type: Boolean, since: "8.0", change: Reload}
      - {name: enableDetailedConnectionHealthMetricLogLines, type: Boolean, change: Reload}
      - {name: enableDiagnosticLogging, type: Boolean, since: "8.0", change: Reload}
      - {name: enableFinerGrainedCatalogCacheRefresh, type: Boolean, change: Restart}
      - {name: enableFlowControl, type: Boolean, change: Reload}
      - {name: enableSearchMeta, type: Boolean, change: Reload}
      - {name: enableShardedIndexConsistencyCheck, type: Boolean, change: Reload}
      - {name: enableTemporarilyUnavailableExceptions, type: Boolean, change: Reload}
      - {name: enableTimeoutOfInactiveSessionCursors, type: Boolean, change: Reload}
      - {name: enableUnionWithVectorSearch, type: Boolean, since: "8.0", change: Reload}
      - {name: expiredChangeStreamPreImageRemovalJobSleepSecs, type: Integer, change: Restart}
      - {name: fassertOnLockTimeoutForStepUpDown, type: Integer, min: "0", change: Reload}
      - {name: findChunksOnConfigTimeoutMS, type: Integer, change: Reload}
      - {name: fixedServiceExecutorThreadLimit, type: Integer, change: Restart}
      - {name: flowControlDecayConstant, type: Real, min: "0", max: "1", change: Reload}
      - {name: flowControlFudgeFactor, type: Real, min: "0", max: "1", change: Reload}
      - {name: flowControlMaxSamples, type: Integer, change: Restart}
      - {name: flowControlMinTicketsPerSecond, type: Integer, min: "0", change: Reload}
      - {name: flowControlSamplePeriod, type: Integer, min: "1", change: Reload}
      - {name: flowControlTargetLagSeconds, type: Integer, min: "1", change: Reload}
      - {name: flowControlThresholdLagPercentage, type: Real, min: "0", max: "1", change: Reload}
      - {name: flowControlTicketAdderConstant, type: Integer, min: "1", change: Reload}
      - {name: flowControlTicketMultiplierConstant, type: Real, min: "1", change: Reload}
      - {name: flowControlWarnThresholdSeconds, type: Integer, min: "0", change: Reload}
      - {name: globalConnPoolIdleTimeoutMinutes, type: Integer, change: Restart}
      - {name: globalIndexClonerServiceFetchBatchMaxSizeBytes, type: Integer, change: Restart}
      - {name: globalIndexClonerServiceMaxThreadCount, type: Integer, change: Restart}
      - {name: heartBeatFrequencyMs, type: Integer, change: Restart}
      - {name: importQuorumTimeoutSeconds, type: Integer, min: "0", since: "8.0", change: Reload}
      - {name: indexBuildMinAvailableDiskSpaceMB, type: Integer, min: "0", max: "8796093022207", change: Reload}
      - {name: indexEntryUnitSizeBytes, type: Integer, change: Restart}
      - {name: indexMaxNumGeneratedKeysPerDocument, type: Integer, change: Restart}
      - {name: ingressAdmissionControlEnabled, type: Boolean, since: "8.0", change: Reload}
      - {name: ingressAdmissionControllerTicketPoolSize, type: Integer, min: "0", since: "8.0", change: Reload}
      - {name: ingressConnectionEstablishmentBurstCapacitySecs, type: Real, min: "0", change: Reload}
      - {name: ingressConnectionEstablishmentMaxQueueDepth, type: Integer, min: "0", change: Reload}
      - {name: ingressConnectionEstablishmentRateLimiterEnabled, type: Boolean, change: Reload}
      - {name: ingressConnectionEstablishmentRatePerSec, type: Integer, min: "1", change: Reload}
      - {name: ingressRequestAdmissionBurstCapacitySecs, type: Real, min: "0", since: "8.0", change: Reload}
      - {name: ingressRequestAdmissionRatePerSec, type: Integer, min: "1", since: "8.0", change: Reload}
      - {name: ingressRequestRateLimiterEnabled, type: Boolean, since: "8.0", change: Reload}
      - {name: initialServiceExecutorUseDedicatedThread, type: Boolean, change: Restart}
      - {name: initialSyncIndexBuildMemoryMaxMB, type: Integer, min: "50", max: "10000000", change: Reload}
      - {name: initialSyncIndexBuildMemoryMinMB, type: Integer, min: "50", max: "10000000", change: Reload}
      - {name: initialSyncIndexBuildMemoryPercentage, type: Real, min: "0", max: "80", change: Reload}
      - {name: initialSyncOplogBufferPeekCacheSize, type: Integer, change: Restart}
      - {name: initialSyncOplogFetcherBatchSize, type: Integer, change: Restart}
      - {name: initialSyncSourceReadPreference, type: String, pattern: "(primary|primaryPreferred|secondary|secondaryPreferred|nearest)?", change: Restart}
      - {name: initialSyncTransientErrorRetryPeriodSeconds, type: Integer, min: "0", change: Reload}
      - {name: javascriptProtection, type: Boolean, change: Reload}
      - {name: joinIngressSessionsOnShutdown, type: Boolean, change: Restart}
      - {name: journalCommitInterval, type: Integer, min: "1", max: "500", change: Reload}
      - {name: jsHeapLimitMB, type: Integer, change: Reload}
      - {name: jsUseLegacyMemoryTracking, type: Boolean, change: Reload}
      - {name: KillSessionsMaxConcurrency, type: Integer, since: "8.0", change: Restart}
      - {name: KillSessionsPerHostTimeoutMS, type: Integer, since: "8.0", change: Restart}
      - {name: loadRoutingTableOnStartup, type: Boolean, change: Restart}
      - {name: localLogicalSessionTimeoutMinutes, type: Integer, change: Restart}
      - {name: localThresholdMs, type: Integer, change: Restart}
      - {name: lockCodeSegmentsInMemory, type: Boolean, change: Restart}
      - {name: logicalSessionRefreshMillis, type: Integer, change: Restart}
      - {name: logLevel, type: Integer, change: Reload}
      - {name: lowPriorityAdmissionBypassThreshold, type: Integer, change: Restart}
      - {name: maintainValidCursorsAcrossSBEReadCommands, type: Boolean, change: Restart}
      - {name: maintainValidCursorsAcrossSBEYield, type: Boolean, change: Restart}
      - {name: maxAcceptableLogicalClockDriftSecs, type: Integer, change: Restart}
      - {name: maxBSONDepth, type: Integer, change: Restart}
      - {name: maxCatchUpPercentageBeforeBlockingWrites, type: Integer, min: "0", max: "100", change: Reload}
      - {name: maxDbCheckMBperSec, type: Integer, min: "0", since: "8.0", change: Reload}
      - {name: maxIndexBuildDrainBatchSize, type: Integer, min: "1", change: Reload}
      - {name: maxIndexBuildDrainMemoryUsageMegabytes, type: Integer, min: "16", max: "2047", change: Reload}
      - {name: maxIndexBuildMemoryUsageMegabytes, type: Integer, min: "50", change: Reload}
      - {name: maxIteratorsMemoryUsagePercentage, type: Real, min: "0", max: "1", change: Reload}
      - {name: maxLogSizeKB, type: Integer, min: "0", change: Reload}
      - {name: maxNumActiveUserIndexBuilds, type: Integer, min: "0", change: Reload}
      - {name: maxNumberOfBatchedOperationsInSingleOplogEntry, type: Integer, change: Restart}
      - {name: maxNumberOfInsertsBatchInsertsForRenameAcrossDatabases, type: Integer, min: "1", max: "16777216", change: Reload}
      - {name: maxNumberOfTransactionOperationsInSingleOplogEntry, type: Integer, change: Restart}
      - {name: maxNumSyncSourceChangesPerHour, type: Integer, min: "1", change: Reload}
      - {name: maxOplogTruncationPointsAfterStartup, type: Integer, change: Restart}
      - {name: maxOplogTruncationPointsDuringStartup, type: Integer, change: Restart}
      - {name: maxSessions, type: Integer, change: Restart}
      - {name: maxSizeOfBatchedInsertsForRenameAcrossDatabasesBytes, type: Integer, min: "1", max: "16777216", change: Reload}
      - {name: maxSizeOfBatchedOperationsInSingleOplogEntryBytes, type: Integer, change: Restart}
      - {name: maxSyncSourceLagSecs, type: Integer, change: Restart}
      - {name: maxTimeMSForHedgedReads, type: Integer, min: "0", change: Reload}
      - {name: maxTransactionLockRequestTimeoutMillis, type: Integer, change: Reload}
      - {name: maxValidateMBperSec, type: Integer, min: "0", change: Reload}
      - {name: maxValidateMemoryUsageMB, type: Integer, min: "1", change: Reload}
      - {name: messageSizeErrorRateSec, type: Integer, change: Restart}
      - {name: metadataRefreshInTransactionMaxWaitBehindCritSecMS, type: Integer, min: "0", change: Reload}
      - {name: migrateCloneInsertionBatchDelayMS, type: Integer, min: "0", change: Reload}
      - {name: migrateCloneInsertionBatchSize, type: Integer, min: "0", change: Reload}
      - {name: migrationLockAcquisitionMaxWaitMS, type: Integer, change: Reload}
      - {name: minimalWriteConflictRetryCountForStateDump, type: Integer, min: "10000", since: "8.0", change: Reload}
      - {name: minNumChunksForSessionsCollection, type: Integer, min: "1", max: "1000000", change: Reload}
      - {name: minOplogEntriesPerThread, type: Integer, min: "1", max: "32", change: Reload}
      - {name: minOplogTruncationPoints, type: Integer, change: Restart}
      - {name: minSnapshotHistoryWindowInSeconds, type: Integer, min: "0", change: Reload}
      - {name: mrEnableSingleReduceOptimization, type: Boolean, change: Restart}
      - {name: multiUpdateCoordinatorServiceMaxThreadCount, type: Integer, since: "8.0", change: Restart}
      - {name: multiUpdateCoordinatorServiceMinThreadCount, type: Integer, since: "8.0", change: Restart}
      - {name: newShardExistingClusterTimeKeysExpirationSecs, type: Integer, min: "1", change: Reload}
      - {name: noCatalogCachePurgeOnShardRemoval, type: Boolean, before: "8.0", change: Restart}
      - {name: notablescan, type: Boolean, change: Reload}
      - {name: numInitialSyncAttempts, type: Integer, change: Reload}
      - {name: numInitialSyncConnectAttempts, type: Integer, change: Reload}
      - {name: numInitialSyncOplogFindAttempts, type: Integer, change: Reload}
      - {name: operationMemoryPoolBlockInitialSizeKB, type: Integer, min: "1", change: Reload}
      - {name: operationMemoryPoolBlockMaxSizeKB, type: Integer, min: "1", change: Reload}
      - {name: oplogApplicationEnforcesSteadyStateConstraints, type: Boolean, change: Restart}
      - {name: oplogBatchDelayMillis, type: Integer, change: Restart}
      - {name: oplogFetcherInitialSyncMaxFetcherRestarts, type: Integer, min: "0", change: Reload}
      - {name: oplogFetcherSteadyStateMaxFetcherRestarts, type: Integer, min: "0", change: Reload}
      - {name: oplogFetcherUsesExhaust, type: Boolean, change: Restart}
      - {name: oplogInitialFindMaxSeconds, type: Integer, change: Reload}
      - {name: oplogNetworkTimeoutBufferSeconds, type: Integer, change: Restart}
      - {name: oplogRetriedFindMaxSeconds, type: Integer, change: Reload}
      - {name: oplogSamplingAsyncEnabled, type: Boolean, since: "8.0", change: Restart}
      - {name: oplogSamplingAsyncYieldIntervalMs, type: Integer, since: "8.0", change: Restart}
      - {name: oplogSamplingLogIntervalSeconds, type: Integer, min: "0", change: Reload}
      - {name: oplogTruncationCheckPeriodSeconds, type: Integer, since: "8.0", change: Restart}
      - {name: oplogTruncationPointSizeMB, type: Integer, change: Restart}
      - {name: opportunisticSecondaryTargeting, type: Boolean, change: Reload}
      - {name: orphanCleanupDelaySecs, type: Integer, change: Reload}
      - {name: performTimeseriesCompressionIntermediateDataIntegrityCheckOnInsert, type: Boolean, since: "8.0", change: Reload}
      - {name: performTimeseriesCompressionIntermediateDataIntegrityCheckOnReopening, type: Boolean, since: "8.0", change: Reload}
      - {name: periodicNoopIntervalSecs, type: Integer, change: Restart}
      - {name: persistedChunkCacheUpdateMaxBatchSize, type: Integer, min: "1", change: Reload}
      - {name: pessimisticConnectivityCheckForAcceptedConnections, type: Boolean, change: Reload}
      - {name: pinTaskExecCursorConns, type: Boolean, since: "8.0", change: Reload}
      - {name: planCacheSize, type: String, pattern: "[0-9]+(\\.[0-9]+)?(%|MB|GB)", change: Reload}
      - {name: preAuthMaximumMessageSizeBytes, type: Integer, min: "1024", change: Reload}
      - {name: preImagesCollectionTruncateMarkersMinBytes, type: Integer, since: "8.0", change: Restart}
      - {name: priorityTakeoverFreshnessWindowSeconds, type: Integer, change: Restart}
      - {name: procFileSizeLimit, type: Integer, since: "8.0", change: Restart}
      - {name: profileOperationResourceConsumptionMetrics, type: Boolean, change: Restart}
      - {name: queryAnalysisQueryStatsSmoothingFactor, type: Real, min: "0", max: "1", change: Reload}
      - {name: queryAnalysisSampleExpirationSecs, type: Integer, min: "1", change: Reload}
      - {name: queryAnalysisSamplerBurstMultiplier, type: Real, min: "1", change: Reload}
      - {name: queryAnalysisSamplerConfigurationRefreshSecs, type: Integer, min: "1", change: Reload}
      - {name: queryAnalysisSamplerInActiveThresholdSecs, type: Integer, min: "1", change: Reload}
      - {name: queryAnalysisWriterIntervalSecs, type: Integer, min: "1", change: Reload}
      - {name: queryAnalysisWriterMaxBatchSize, type: Integer, min: "1", max: "100000", change: Reload}
      - {name: queryAnalysisWriterMaxMemoryUsageBytes, type: Integer, min: "1", change: Reload}
      - {name: queryAnalysisWriterMaxThreadPoolSize, type: Integer, change: Restart}
      - {name: queryAnalysisWriterMinThreadPoolSize, type: Integer, change: Restart}
      - {name: quiet, type: Boolean, change: Reload}
      - {name: rangeDeleterBatchDelayMS, type: Integer, min: "0", change: Reload}
      - {name: rangeDeleterBatchSize, type: Integer, min: "0", change: Reload}
      - {name: rangeDeleterHighPriority, type: Boolean, change: Reload}
      - {name: receiveChunkWaitForRangeDeleterTimeoutMS, type: Integer, min: "0", change: Reload}
      - {name: redactEncryptedFields, type: Boolean, change: Reload}
      - {name: remainingReshardingOperationTimeThresholdMillis, type: Integer, min: "0", change: Reload}
      - {name: replBatchLimitBytes, type: Integer, min: "16777216", max: "104857600", change: Reload}
      - {name: replBatchLimitOperations, type: Integer, min: "1", max: "1000000", change: Reload}
      - {name: replWriterMinThreadCount, type: Integer, change: Restart}
      - {name: replWriterThreadCount, type: Integer, change: Restart}
      - {name: reportOpWriteConcernCountersInServerStatus, type: Boolean, change: Restart}
      - {name: reshardingCollectionClonerBatchSizeCount, type: Integer, min: "1", since: "8.0", change: Reload}
      - {name: reshardingCollectionClonerBatchSizeInBytes, type: Integer, min: "1", change: Reload}
      - {name: reshardingCoordinatorQuiescePeriodMillis, type: Integer, since: "8.0", change: Restart}
      - {name: reshardingCoordinatorServiceMaxThreadCount, type: Integer, change: Restart}
      - {name: reshardingCriticalSectionTimeoutMillis, type: Integer, min: "0", change: Reload}
      - {name: reshardingDelayBeforeRemainingOperationTimeQueryMillis, type: Integer, min: "0", change: Reload}
      - {name: reshardingDonorServiceMaxThreadCount, type: Integer, change: Restart}
      - {name: reshardingMinimumOperationDurationMillis, type: Integer, min: "0", change: Reload}
      - {name: reshardingOplogApplierMaxLockRequestTimeoutMillis, type: Integer, change: Reload}
      - {name: reshardingOplogBatchLimitBytes, type: Integer, min: "16777216", max: "104857600", change: Reload}
      - {name: reshardingOplogBatchLimitOperations, type: Integer, min: "1", max: "1000000", change: Reload}
      - {name: reshardingOplogBatchTaskCount, type: Integer, min: "1", max: "256", change: Reload}
      - {name: reshardingOplogFetcherSleepMillis, type: Integer, min: "0", since: "8.0", change: Reload}
      - {name: reshardingRecipientServiceMaxThreadCount, type: Integer, change: Restart}
      - {name: reshardingRemainingTimeEstimateAccountsForRecipientReplicationLag, type: Boolean, since: "8.0", change: Reload}
      - {name: reshardingTxnClonerProgressBatchSize, type: Integer, min: "1", change: Reload}
      - {name: resumableIndexBuildMajorityOpTimeTimeoutMillis, type: Integer, change: Restart}
      - {name: rewriteStateChangeErrors, type: Boolean, change: Restart}
      - {name: rollbackRemoteOplogQueryBatchSize, type: Integer, change: Reload}
      - {name: rollbackTimeLimitSecs, type: Integer, min: "1", change: Reload}
      - {name: routingTableCacheChunkBucketSize, type: Integer, change: Restart}
      - {name: scriptingEngineInterruptIntervalMS, type: Integer, change: Reload}
      - {name: sessionMaxBatchSize, type: Integer, min: "100", max: "10000", change: Reload}
      - {name: sessionWriteConcernTimeoutSystemMillis, type: Integer, min: "0", change: Reload}
      - {name: shardedIndexConsistencyCheckIntervalMS, type: Integer, change: Restart}
      - {name: ShardingTaskExecutorPoolHostTimeoutMS, type: Integer, change: Reload}
      - {name: ShardingTaskExecutorPoolMaxConnecting, type: Integer, min: "1", change: Reload}
      - {name: ShardingTaskExecutorPoolMaxSize, type: Integer, min: "1", change: Reload}
      - {name: ShardingTaskExecutorPoolMaxSizeForConfigServers, type: Integer, min: "-1", change: Reload}
      - {name: ShardingTaskExecutorPoolMinSize, type: Integer, min: "0", change: Reload}
      - {name: ShardingTaskExecutorPoolMinSizeForConfigServers, type: Integer, min: "-1", change: Reload}
      - {name: ShardingTaskExecutorPoolRefreshRequirementMS, type: Integer, min: "1", change: Reload}
      - {name: ShardingTaskExecutorPoolRefreshTimeoutMS, type: Integer, min: "1", change: Reload}
      - {name: signalHandlerUsesDiagnosticLogging, type: Boolean, since: "8.0", change: Reload}
      - {name: skipApplyingDbCheckBatchOnSecondary, type: Boolean, change: Reload}
      - {name: skipDroppingHashedShardKeyIndex, type: Boolean, change: Reload}
      - {name: skipOplogSampling, type: Boolean, change: Restart}
      - {name: skipShellCursorFinalize, type: Boolean, change: Restart}
      - {name: slowConnectionThresholdMillis, type: Integer, change: Reload}
      - {name: slowServiceOnStepDownThresholdMS, type: Integer, min: "0", change: Reload}
      - {name: slowServiceOnStepUpBeginThresholdMS, type: Integer, min: "0", change: Reload}
      - {name: slowServiceOnStepUpCompleteThresholdMS, type: Integer, min: "0", change: Reload}
      - {name: slowTotalOnStepUpBeginThresholdMS, type: Integer, min: "0", change: Reload}
      - {name: slowTotalOnStepUpCompleteThresholdMS, type: Integer, min: "0", change: Reload}
      - {name: storageEngineConcurrencyAdjustmentAlgorithm, type: String, pattern: "throughputProbing|fixedConcurrentTransactions", change: Restart}
      - {name: storageEngineConcurrencyAdjustmentIntervalMillis, type: Integer, change: Restart}
      - {name: storageEngineConcurrentReadTransactions, type: Integer, change: Restart}
      - {name: storageEngineConcurrentWriteTransactions, type: Integer, change: Restart}
      - {name: storeFindAndModifyImagesInSideCollection, type: Boolean, before: "8.0", change: Reload}
      - {name: taskExecutorPoolSize, type: Integer, change: Restart}
      - {name: tcmallocAggressiveMemoryDecommit, type: Integer, before: "8.0", change: Reload}
      - {name: tcmallocEnableBackgroundThread, type: Boolean, since: "8.0", change: Restart}
      - {name: tcmallocMaxPerCPUCacheSize, type: Integer, since: "8.0", change: Reload}
      - {name: tcmallocMaxTotalThreadCacheBytes, type: Integer, before: "8.0", change: Reload}
      - {name: tcmallocReleaseRate, type: Real, before: "8.0", change: Reload}
      - {name: tcmallocReleaseRate, type: Integer, since: "8.0", change: Reload}
      - {name: temporarilyUnavailableBackoffBaseMs, type: Integer, min: "0", change: Reload}
      - {name: temporarilyUnavailableMaxRetries, type: Integer, min: "0", change: Reload}
      - {name: throughputProbingConcurrencyMovingAverageWeight, type: Real, min: "0", max: "1", change: Reload}
      - {name: throughputProbingInitialConcurrency, type: Integer, change: Restart}
      - {name: throughputProbingMaxConcurrency, type: Integer, change: Reload}
      - {name: throughputProbingMinConcurrency, type: Integer, change: Restart}
      - {name: throughputProbingReadWriteRatio, type: Real, min: "0", max: "1", change: Reload}
      - {name: throughputProbingStallDetectionTimeoutMs, type: Integer, min: "1", since: "8.0", change: Reload}
      - {name: throughputProbingStepMultiple, type: Real, min: "0.1", max: "0.5", before: "8.0", change: Reload}
      - {name: throughputProbingStepMultiple, type: Real, min: "0.01", max: "0.5", since: "8.0", change: Reload}
      - {name: timeseriesBucketMaxCount, type: Integer, change: Restart}
      - {name: timeseriesBucketMaxSize, type: Integer, change: Restart}
      - {name: timeseriesBucketMinCount, type: Integer, change: Restart}
      - {name: timeseriesBucketMinSize, type: Integer, min: "1", change: Reload}
      - {name: timeseriesIdleBucketExpiryMaxCountPerAttempt, type: Integer, change: Restart}
      - {name: timeseriesIdleBucketExpiryMemoryUsageThreshold, type: Integer, change: Reload}
      - {name: timeseriesInsertMaxRetriesOnDuplicates, type: Integer, min: "1", change: Reload}
      - {name: timeseriesLargeMeasurementThreshold, type: Integer, min: "0", since: "8.0", change: Reload}
      - {name: timeseriesSideBucketCatalogMemoryUsageThreshold, type: Integer, since: "8.0", change: Reload}
      - {name: timeseriesValidateCompressedBuckets, type: Boolean, change: Reload}
      - {name: totalUnitWriteSizeBytes, type: Integer, change: Restart}
      - {name: traceWriteConflictExceptions, type: Boolean, change: Reload}
      - {name: transactionLifetimeLimitSeconds, type: Integer, min: "1", change: Reload}
      - {name: TransactionRecordMinimumLifetimeMinutes, type: Integer, change: Restart}
      - {name: transactionSizeLimitBytes, type: Integer, change: Reload}
      - {name: transactionTooLargeForCacheThreshold, type: Real, min: "0", max: "1", change: Reload}
      - {name: ttlCollLowPrioritySubpassLimit, type: Integer, min: "1", change: Reload}
      - {name: ttlIndexDeleteTargetDocs, type: Integer, min: "0", change: Reload}
      - {name: ttlIndexDeleteTargetTimeMS, type: Integer, min: "0", change: Reload}
      - {name: ttlMonitorBatchDeletes, type: Boolean, change: Reload}
      - {name: ttlMonitorEnabled, type: Boolean, change: Reload}
      - {name: ttlMonitorMaxMetadataRecoveryThreads, type: Integer, since: "8.0", change: Restart}
      - {name: ttlMonitorSleepSecs, type: Integer, min: "1", change: Reload}
      - {name: ttlMonitorSubPassTargetSecs, type: Integer, min: "0", change: Reload}
      - {name: upsertMaxRetryAttemptsOnDuplicateKeyError, type: Integer, change: Reload}
      - {name: userCacheInvalidationIntervalSecs, type: Integer, min: "1", max: "86400", since: "8.0", change: Reload}
      - {name: useReadOnceCursorsForIndexBuilds, type: Boolean, change: Reload}
      - {name: useSlowCollectionTruncateMarkerScanning, type: Boolean, since: "8.0", change: Restart}
      - {name: waitForSecondaryBeforeNoopWriteMS, type: Integer, change: Reload}
      - {name: warmMinConnectionsInShardingTaskExecutorPoolOnStartup, type: Boolean, change: Restart}
      - {name: warmMinConnectionsInShardingTaskExecutorPoolOnStartupWaitMS, type: Integer, change: Restart}
      - {name: watchdogPeriodSeconds, type: Integer, change: Restart}
      - {name: wiredTigerConcurrentReadTransactions, type: Integer, change: Restart}
      - {name: wiredTigerConcurrentWriteTransactions, type: Integer, change: Restart}
      - {name: wiredTigerCursorCacheSize, type: Integer, change: Reload}
      - {name: wiredTigerEvictionDirtyMaxGB, type: Real, change: Restart}
      - {name: wiredTigerEvictionDirtyTargetGB, type: Real, change: Restart}
      - {name: wiredTigerFileHandleCloseIdleTime, type: Integer, change: Restart}
      - {name: wiredTigerFileHandleCloseMinimum, type: Integer, change: Restart}
      - {name: wiredTigerFileHandleCloseScanInterval, type: Integer, change: Restart}
      - {name: wiredTigerSessionCloseIdleTimeSecs, type: Integer, min: "0", change: Reload}
      - {name: wiredTigerSizeStorerPeriodicSyncHits, type: Integer, since: "8.0", change: Restart}
      - {name: wiredTigerSizeStorerPeriodicSyncPeriodMillis, type: Integer, since: "8.0", change: Restart}
      - {name: writeConflictRetryCountForDumpState, type: Integer, min: "1000", since: "8.0", change: Reload}
      - {name: writeConflictRetryLimit, type: Integer, min: "0", since: "8.0", change: Reload}
