package agent

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/wire"
)

const (
	// loadShelfLife limits how much work whoever reaches the port can give the engine.
	loadShelfLife  = 2 * time.Second
	measureTimeout = 3 * time.Second
)

type metric struct{ name, kind, help string }

var loadMetrics = []struct {
	engine.Figure
	metric
}{
	{engine.Connections, metric{"connections", "gauge", "Clients that are connected to the engine."}},
	{engine.MaxConnections, metric{"max_connections", "gauge", "Clients that may be connected at once."}},
	{engine.Transactions, metric{"transactions_total", "counter", "Transactions that have ended, or commands in an engine that has none."}},
}

// loadCache is the last that the engine said of its load.
type loadCache struct {
	mu   sync.Mutex
	load engine.Load
	at   time.Time
}

// serveMetrics writes Prometheus' text format itself, as the client library would add megabytes to every member.
func (a *agent) serveMetrics(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4")
	report, owner := a.reportWithLag(a.member.report.get()), a.config.Owner
	write := func(m metric, value float64) {
		fmt.Fprintf(w, "# HELP %[1]s %[2]s\n# TYPE %[1]s %[3]s\n%[1]s{cluster=%[4]q,component=%[5]q,member=%[6]q} %[7]v\n",
			"ballast_member_"+m.name, m.help, m.kind, owner.Cluster, owner.Component, report.Name, value)
	}
	number := map[bool]float64{true: 1}
	write(metric{"ready", "gauge", "1 while the engine takes connections and its data is complete."}, number[a.member.ready()])
	write(metric{"primary", "gauge", "1 while the member is the primary and takes writes."}, number[report.State == wire.StatePrimary])
	if report.LagSeconds != nil {
		write(metric{"lag_seconds", "gauge", "How long a replica has known of a write that it has not applied."}, float64(*report.LagSeconds))
	}
	if space := report.Space; space.Size > 0 {
		write(metric{"disk_size_bytes", "gauge", "The size of the volume's file system."}, float64(space.Size))
		write(metric{"disk_used_bytes", "gauge", "How much of it is used."}, float64(space.Size-space.Free))
	}
	load := a.currentLoad()
	for _, m := range loadMetrics {
		if value, known := load[m.Figure]; known {
			write(m.metric, value)
		}
	}
}

func (a *agent) currentLoad() engine.Load {
	if !a.member.ready() {
		return nil
	}
	a.load.mu.Lock()
	defer a.load.mu.Unlock()
	if time.Since(a.load.at) > loadShelfLife {
		ctx, cancel := context.WithTimeout(context.Background(), measureTimeout)
		defer cancel()
		load, err := a.driver.Measure(ctx, a.secrets.credentials())
		if err != nil {
			slog.Warn("Cannot measure the engine's load", "cause", a.secrets.redact(err.Error()))
			load = nil
		}
		a.load.load, a.load.at = load, time.Now()
	}
	return a.load.load
}

// reportWithLag adds what changes too often to wake the supervisor for.
func (a *agent) reportWithLag(report wire.Report) wire.Report {
	report.LagSeconds = a.lag.seconds(report, time.Now())
	return report
}
