package valkey

import (
	"context"
	"strconv"

	"github.com/ballast-db/ballast/internal/engine"
)

var figureFields = map[engine.Figure]string{
	engine.Connections: "connected_clients", engine.MaxConnections: "maxclients", engine.Transactions: "total_commands_processed",
}

// Measure implements engine.Driver.
func (d *Driver) Measure(ctx context.Context, _ engine.Credentials) (engine.Load, error) {
	admin, err := d.connect(ctx)
	if err != nil {
		return nil, err
	}
	defer admin.Close()
	state, err := admin.sections(ctx, "clients", "stats")
	load := engine.Load{}
	for figure, field := range figureFields {
		if value, err := strconv.ParseFloat(state[field], 64); err == nil {
			load[figure] = value
		}
	}
	return load, err
}
