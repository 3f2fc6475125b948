package exec

import (
	"context"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/script"
)

// Measure implements engine.Driver.
func (d *driver) Measure(ctx context.Context, credentials engine.Credentials) (engine.Load, error) {
	laid := d.laid.Load()
	if laid == nil {
		return nil, engine.ErrStarting
	}
	view, fetcher := *laid, newFetcher(d.files)
	defer fetcher.CloseIdleConnections()
	view.AdminPassword, view.ReplicationPassword = credentials.AdminPassword, credentials.ReplicationPassword
	results, err := d.do(ctx, fetcher, script.Measure, view)
	if err != nil {
		return nil, err
	}
	figures, err := script.ParseFigures(results)
	load := engine.Load{}
	for name, value := range figures {
		load[engine.Figure(name)] = value
	}
	return load, err
}
