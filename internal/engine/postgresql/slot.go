package postgresql

import (
	"context"

	"github.com/ballast-db/ballast/internal/wire"
)

// The slot keeps the log that is not archived yet, through restarts too. Past max_slot_wal_keep_size the server gives it
// up, as a gap in the archive is better than a full volume.
const (
	ofSlot      = ` FROM pg_replication_slots WHERE slot_name = 'ballast_archive'`
	dropSlot    = `SELECT pg_drop_replication_slot(slot_name)` + ofSlot
	makeSlot    = `SELECT pg_create_physical_replication_slot('ballast_archive', true) WHERE NOT EXISTS (SELECT` + ofSlot + `)`
	advanceSlot = `SELECT pg_replication_slot_advance(slot_name, '0/0'::pg_lsn + $1::bigint)` + ofSlot + ` AND restart_lsn < '0/0'::pg_lsn + $1::bigint`
)

// KeepLog implements engine.LogKeeper.
func (s *server) KeepLog(ctx context.Context, from wire.Position) error {
	conn, err := s.session(ctx)
	if err != nil {
		return err
	}
	if _, err := conn.Exec(ctx, dropSlot+` AND (wal_status = 'lost' OR restart_lsn IS NULL); `+makeSlot); err != nil {
		return err
	}
	_, err = conn.Exec(ctx, advanceSlot, int64(from))
	return err
}

// ReleaseLog implements engine.LogKeeper.
func (s *server) ReleaseLog(ctx context.Context) error {
	conn, err := s.session(ctx)
	if err == nil {
		_, err = conn.Exec(ctx, dropSlot)
	}
	return err
}
