package mysql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/failover"
	"github.com/ballast-db/ballast/internal/wire"
)

// primaryQuery reads no table. A statement about accounts that waits for replicas holds a lock that those need.
const primaryQuery = `SELECT @@global.gtid_owned, @@global.gtid_executed, @@global.gtid_purged,
  @@global.rpl_semi_sync_source_enabled * @@global.rpl_semi_sync_source_wait_for_replica_count, @@global.read_only`

const replicaQuery = `
SELECT @@global.gtid_executed, @@server_uuid, @@global.super_read_only,
       coalesce(max(c.received_transaction_set), ''), coalesce(max(c.service_state), 'OFF'), coalesce(max(c.last_error_message), ''),
       coalesce((SELECT max(service_state) FROM performance_schema.replication_applier_status), 'OFF'),
       coalesce((SELECT max(last_error_message) FROM performance_schema.replication_applier_status_by_worker), '')
FROM performance_schema.replication_connection_status c`

func (s *server) Observe(ctx context.Context) (status engine.Status, err error) {
	observe := s.observeReplica
	if s.writable {
		observe = s.observePrimary
	}
	err = s.Ask(ctx, func() error {
		hadSession := s.admin != nil
		if status, err = observe(ctx); err != nil && hadSession && ctx.Err() == nil {
			status, err = observe(ctx) // Someone may have ended the session, which says nothing about the server.
		}
		return err
	})
	status.Pending = s.pending()
	return status, err
}

func (s *server) pending() engine.Pending {
	if s.hasOldCertificate {
		return engine.Pending{Withheld: []string{"the certificate"}, RestartDue: true}
	}
	return engine.Pending{}
}

// primaryState is what a writable server says.
type primaryState struct {
	// logged counts the transactions that are in the log, and still wait to commit.
	logged, executed, purged gtids
	copies                   int
	readOnly                 bool
}

func (s *server) readPrimary(ctx context.Context) (state primaryState, err error) {
	err = s.use(ctx, func(admin *session) error {
		state, err = readPrimary(ctx, admin)
		return err
	})
	return state, err
}

func readPrimary(ctx context.Context, admin *session) (state primaryState, err error) {
	var owned, executed, purged string
	if err := admin.QueryRowContext(ctx, primaryQuery).Scan(&owned, &executed, &purged, &state.copies, &state.readOnly); err != nil {
		return state, err
	}
	var errs [3]error
	state.logged, errs[0] = parseGTIDs(owned, executed)
	state.executed, errs[1] = parseGTIDs(executed)
	state.purged, errs[2] = parseGTIDs(purged)
	return state, errors.Join(errs[:]...)
}

func (s *server) observePrimary(ctx context.Context) (engine.Status, error) {
	state, err := s.readPrimary(ctx)
	if err != nil {
		return engine.Status{}, err
	}
	if s.gate.isShutOut(s.rule, !state.executed.contains(state.logged)) {
		return engine.Status{}, fmt.Errorf("%w: commits wait for replicas, and keep those from logging in or cloning", engine.ErrUnresponsive)
	}
	if s.rule != nil && state.copies != s.rule.Copies {
		err = s.waitFor(ctx, s.rule.Copies)
	}
	s.driver.purged.Store(&state.purged)
	history := state.logged.history()
	return engine.Status{
		Log: wire.LogRange{Start: state.purged.count() + 1, End: state.logged.count()}, History: history[:len(history)-1], Settled: state.executed.count(),
	}, cmp.Or(err, s.openIfAble(ctx))
}

// replicaState is what a read-only server says. Its sets leave out the errant transactions.
type replicaState struct {
	executed, synced, errant    gtids
	readOnly                    bool
	receiver, applier           string
	receiverError, applierError string
}

// readReplica takes what bears the server's own id for errant. A promotion has the next run take another id.
func (s *server) readReplica(ctx context.Context) (state replicaState, err error) {
	var executed, uuid, received string
	err = s.scan(ctx, replicaQuery, &executed, &uuid, &state.readOnly, &received, &state.receiver, &state.receiverError, &state.applier, &state.applierError)
	if err != nil {
		return state, err
	}
	applied, appliedErr := parseGTIDs(executed)
	synced, syncedErr := parseGTIDs(executed, received)
	state.errant, state.executed = applied.split(uuid)
	_, state.synced = synced.split(uuid)
	return state, errors.Join(appliedErr, syncedErr)
}

func (s *server) observeReplica(ctx context.Context) (engine.Status, error) {
	state, err := s.readReplica(ctx)
	if err != nil {
		return engine.Status{}, err
	}
	s.following.observed(state)
	if !state.readOnly {
		err = s.exec(ctx, "SET GLOBAL super_read_only = ON")
	}
	return engine.Status{
		Progress:    failover.Progress{Streaming: s.following.streams, Applied: state.executed.count(), Synced: state.synced.count(), Needs: state.synced.count() + 1},
		StreamError: steady(cmp.Or(state.applierError, state.receiverError)), Errant: state.errant.String(),
	}, err
}

var unsteady = regexp.MustCompile(`This was attempt .*? attempts\. |:\d{4,5}\b|Worker \d+ `)

// steady drops what differs between two reports of one cause.
func steady(message string) string { return unsteady.ReplaceAllString(message, "") }
