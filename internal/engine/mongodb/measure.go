package mongodb

import (
	"context"

	"github.com/ballast-db/ballast/internal/engine"
)

// Measure implements engine.Driver. Each operation on documents counts as a transaction.
func (d *Driver) Measure(ctx context.Context, credentials engine.Credentials) (engine.Load, error) {
	admin, err := d.connect(credentials)
	if err != nil {
		return nil, err
	}
	defer admin.Close()
	var status struct {
		Connections struct{ Current, Available float64 }
		Opcounters  struct{ Insert, Query, Update, Delete float64 }
	}
	err = admin.ask(ctx, command("serverStatus", 1)).Decode(&status)
	connections, done := status.Connections, status.Opcounters
	return engine.Load{
		engine.Connections: connections.Current, engine.MaxConnections: connections.Current + connections.Available,
		engine.Transactions: done.Insert + done.Query + done.Update + done.Delete,
	}, err
}
