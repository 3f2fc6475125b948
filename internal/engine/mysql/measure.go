package mysql

import (
	"context"

	"github.com/ballast-db/ballast/internal/engine"
)

const loadQuery = `
SELECT (SELECT variable_value FROM performance_schema.global_status WHERE variable_name = 'Threads_connected'), @@global.max_connections,
       (SELECT coalesce(sum(count_star), 0) FROM performance_schema.events_transactions_summary_global_by_event_name)`

// Measure implements engine.Driver.
func (d *Driver) Measure(ctx context.Context, _ engine.Credentials) (engine.Load, error) {
	admin, err := d.connect(ctx)
	if err != nil {
		return nil, err
	}
	defer admin.Close()
	var connections, most, transactions float64
	err = admin.QueryRowContext(ctx, loadQuery).Scan(&connections, &most, &transactions)
	return engine.Load{engine.Connections: connections, engine.MaxConnections: most, engine.Transactions: transactions}, err
}
