// Package command is the command line of ballast-agent, and the one place that knows every driver.
package command

import (
	"context"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ballast-db/ballast/internal/accounts"
	"github.com/ballast-db/ballast/internal/agent"
	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/engine/exec"
	"github.com/ballast-db/ballast/internal/engine/mongodb"
	"github.com/ballast-db/ballast/internal/engine/mysql"
	"github.com/ballast-db/ballast/internal/engine/postgresql"
	"github.com/ballast-db/ballast/internal/engine/valkey"
	"github.com/ballast-db/ballast/internal/version"
	"github.com/ballast-db/ballast/internal/wire"
)

type driver struct {
	create agent.DriverFactory
	client accounts.ClientFactory
}

var drivers = map[string]driver{
	wire.ExecDriver: {create: exec.New, client: exec.NewClient},
	"mongodb":       {create: mongodb.New, client: always(mongodb.Client{})},
	"mongos":        {create: mongodb.NewRouter, client: always(mongodb.Client{})},
	"mysql-front":   {create: mysql.NewFront, client: always(mysql.Client{})},
	"mysql":         {create: mysql.New, client: always(mysql.Client{})},
	"postgresql":    {create: postgresql.New, client: always(postgresql.Client{})},
	"valkey":        {create: valkey.New, client: always(valkey.Client{})},
}

func always(client engine.Client) accounts.ClientFactory {
	return func(string) (engine.Client, error) { return client, nil }
}

func findDriver(name string) (driver, error) {
	found, ok := drivers[name]
	if !ok {
		return found, fmt.Errorf("unknown driver %q: choose from %s", name, strings.Join(wire.Drivers(), ", "))
	}
	return found, nil
}

// New returns the root command. It leaves printing an error to its caller.
func New() *cobra.Command {
	root := &cobra.Command{
		Use:               wire.AgentProgram,
		Short:             "Runs inside the pods of a Ballast Cluster",
		Version:           version.Number,
		SilenceUsage:      true,
		SilenceErrors:     true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	root.PersistentFlags().Func("dns-server", "`host:port` to look names up at (default the system's)", useDNSServer)
	root.AddCommand(newInstall(), newRun(), newAccounts(), newJob(), newBackup(), newDrill(), newImport())
	return root
}

func useDNSServer(server string) error {
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, server)
	}}
	_, _, err := net.SplitHostPort(server)
	return err
}

func newInstall() *cobra.Command {
	return &cobra.Command{
		Use:   "install DIR",
		Short: "Copy this program and a passwd file into DIR",
		Args:  cobra.ExactArgs(1),
		RunE:  func(_ *cobra.Command, args []string) error { return agent.Install(args[0]) },
	}
}

func newAccounts() *cobra.Command {
	var (
		job        accounts.Job
		driverName string
	)
	command := &cobra.Command{
		Use:   "accounts",
		Short: "Make the engine's accounts and databases",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			driver, err := findDriver(driverName)
			if err != nil {
				return err
			}
			return job.Run(command.Context(), driver.client)
		},
	}
	flags := command.Flags()
	flags.StringVar(&driverName, "driver", "", "the engine's driver")
	flags.StringVar(&job.Generation, "generation", "", "the generation of the files to work from")
	flags.StringVar(&job.Dir, "dir", wire.AccountsDir, "where those files are")
	flags.StringVar(&job.OutcomePath, "outcome", "/dev/termination-log", "where to say what failed")
	flags.DurationVar(&job.Timeout, "timeout", 2*time.Minute, "how long to keep trying")
	markRequired(command, "driver", "generation")
	return command
}

func markRequired(command *cobra.Command, flags ...string) {
	for _, flag := range flags {
		cobra.CheckErr(command.MarkFlagRequired(flag))
	}
}
