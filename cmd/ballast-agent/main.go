// Command ballast-agent is PID 1 of each member of a Cluster, and the program of its Jobs.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"
	"strings"
	"syscall"

	_ "golang.org/x/crypto/x509roots/fallback" // The images that this runs in may have no authorities of their own.

	"github.com/ballast-db/ballast/internal/agent/command"
)

func main() {
	log.SetFlags(log.LstdFlags | log.Lmicroseconds | log.LUTC) // slog writes through it.
	// The official postgres image makes SIGINT the container's stop signal.
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	err := command.New().ExecuteContext(ctx)
	stop()
	if err != nil {
		// A failed Job is explained by its last line.
		fmt.Fprintln(os.Stderr, strings.Join(strings.Fields(err.Error()), " "))
		os.Exit(1)
	}
}
