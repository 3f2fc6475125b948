package postgresql

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/engine/process"
	"github.com/ballast-db/ballast/internal/wire"
)

const primaryQuery = `
SELECT current_setting('synchronous_standby_names'),
       (pg_current_wal_flush_lsn() - '0/0')::bigint,
       coalesce(array_agg(application_name), '{}'),
       coalesce(array_agg((flush_lsn - '0/0')::bigint), '{}')
FROM pg_stat_replication
WHERE usename = '` + replicationRole + `' AND state = 'streaming' AND flush_lsn IS NOT NULL`

// pg_last_wal_receive_lsn is null until the server has read all of its own log and asked for more.
const standbyQuery = `
SELECT current_setting('primary_conninfo'),
       pg_get_wal_replay_pause_state() <> 'not paused',
       EXISTS (SELECT FROM pg_stat_wal_receiver WHERE status = 'streaming'),
       coalesce(pg_last_wal_replay_lsn() - '0/0', 0)::bigint,
       coalesce((SELECT latest_end_lsn FROM pg_stat_wal_receiver) - '0/0', 0)::bigint,
       CASE WHEN pg_last_wal_receive_lsn() IS NULL THEN 0
            ELSE greatest(pg_last_wal_receive_lsn(), pg_last_wal_replay_lsn()) - '0/0' END::bigint`

func (s *server) Observe(ctx context.Context) (engine.Status, error) {
	// A session outlives a postmaster that is frozen, but nobody else can connect.
	if process.Frozen(s.process.PID()) {
		return engine.Status{}, engine.ErrUnresponsive
	}
	status, err := s.observe(ctx)
	if err != nil && ctx.Err() == nil && s.conn != nil && s.conn.IsClosed() {
		status, err = s.observe(ctx) // Someone ended the session, which says nothing about the server.
	}
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) && !s.isBusy() {
		return status, engine.ErrUnresponsive
	}
	if err == nil {
		s.keepUp(ctx)
	}
	return status, err
}

// isBusy reports whether the processes that owe the agent an answer are only waiting for a CPU.
func (s *server) isBusy() bool {
	return process.Runnable(s.process.PID()) || s.conn != nil && process.Runnable(int(s.conn.PgConn().PID()))
}

func (s *server) observe(ctx context.Context) (engine.Status, error) {
	conn, err := s.session(ctx)
	if err != nil {
		return engine.Status{}, err
	}
	if s.launch.Writable {
		return s.observePrimary(ctx, conn)
	}
	return s.observeStandby(ctx, conn)
}

func (s *server) observePrimary(ctx context.Context, conn *pgx.Conn) (engine.Status, error) {
	var (
		status  = engine.Status{History: s.history, Flushed: map[wire.MemberID]wire.Position{}}
		rule    string
		names   []string
		flushed []uint64
	)
	err := conn.QueryRow(ctx, primaryQuery).Scan(&rule, &status.Log.End, &names, &flushed)
	if err != nil {
		return status, err
	}
	status.Settled = status.Log.End
	for i, name := range names {
		prefix, _, _ := strings.Cut(name, "@")
		if id := wire.MemberID(prefix); name == standbyName(id, s.launch.Epoch) {
			status.Flushed[id] = max(status.Flushed[id], wire.Position(flushed[i]))
		}
	}
	if status.Log.Start, err = logStart(s.launch.Dir); err != nil {
		return status, err
	}
	if err := s.observePrimarySize(ctx, conn, &status); err != nil {
		return status, err
	}
	return status, s.restore(rule, s.live.standbyNames)
}

func (s *server) observeStandby(ctx context.Context, conn *pgx.Conn) (engine.Status, error) {
	var source string
	var paused bool
	status := engine.Status{StreamError: s.log.streamError()}
	p := &status.Progress
	if err := conn.QueryRow(ctx, standbyQuery).Scan(&source, &paused, &p.Streaming, &p.Applied, &p.Offered, &p.Needs); err != nil {
		return status, err
	}
	if source != "" {
		s.tip = nil
	}
	if err := s.observeStandbySize(ctx, &status, paused); err != nil {
		return status, err
	}
	return status, s.restore(source, s.live.primaryConninfo)
}

// restore reloads if a live setting is not as wanted, or the volume has grown.
func (s *server) restore(actual, wanted string) error {
	defaults, err := defaultsFor(s.launch.Dir)
	if err != nil || actual == wanted && slices.Equal(defaults, s.defaults) {
		return err
	}
	s.defaults = defaults
	return s.reload(s.live)
}

// logStart returns where the oldest segment begins, or zero if there is none.
func logStart(dataDir string) (wire.Position, error) {
	entries, err := os.ReadDir(filepath.Join(dataDir, walDir))
	var start wire.Position
	for _, entry := range entries {
		if s, ok := parseSegment(entry.Name()); ok && (start == 0 || s.start() < start) {
			start = s.start()
		}
	}
	return start, err
}
