// Command ballast-agent is PID 1 of each member of a Cluster, and the program of its Jobs.
package main

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"

	_ "golang.org/x/crypto/x509roots/fallback" // An engine's image may have no public authorities, and a store needs them.

	"github.com/ballast-db/ballast/internal/agent/command"
	"github.com/ballast-db/ballast/internal/wire"
)

func main() {
	slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stderr, nil)).With("cluster", os.Getenv(wire.ClusterVariable)))
	// The official postgres image makes SIGINT the container's stop signal.
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	err := command.New().ExecuteContext(ctx)
	stop()
	if err != nil {
		// A failed Job is explained by its last line.
		slog.Error(strings.Join(strings.Fields(err.Error()), " "))
		os.Exit(1)
	}
}
