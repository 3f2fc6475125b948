package postgresql

import (
	"context"

	"github.com/ballast-db/ballast/internal/engine"
)

// loadQuery leaves out the agent's sessions, and the database in which they ask their questions.
const loadQuery = `
SELECT (SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'client backend' AND application_name <> 'ballast-agent')::float8,
       current_setting('max_connections')::float8,
       (SELECT coalesce(sum(xact_commit + xact_rollback), 0) FROM pg_stat_database WHERE datname <> '` + adminDatabase + `')::float8`

// Measure implements engine.Driver.
func (d *Driver) Measure(ctx context.Context, _ engine.Credentials) (engine.Load, error) {
	conn, err := d.connect(ctx, "local")
	if err != nil {
		return nil, err
	}
	defer hangUp(conn)
	var connections, most, transactions float64
	err = conn.QueryRow(ctx, loadQuery).Scan(&connections, &most, &transactions)
	return engine.Load{engine.Connections: connections, engine.MaxConnections: most, engine.Transactions: transactions}, err
}
