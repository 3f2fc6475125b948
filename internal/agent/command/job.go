package command

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/ballast-db/ballast/internal/agent"
	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/failover"
	"github.com/ballast-db/ballast/internal/imports"
	"github.com/ballast-db/ballast/internal/lifecycle"
	"github.com/ballast-db/ballast/internal/wire"
)

// jobCommand has the flags of every Job that reports.
func jobCommand(use, short string, run func(*cobra.Command, agent.JobConfig) error) *cobra.Command {
	var config agent.JobConfig
	command := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(command *cobra.Command, _ []string) error { return run(command, config) }}
	flags := command.Flags()
	flags.StringVar(&config.Name, "name", "", "the pod's name")
	flags.StringVar(&config.Listen, "listen", "", "the address that the agent listens on (default all)")
	flags.StringVar(&config.TLSDir, "tls-dir", wire.TLSDir, "where the certificates are")
	flags.StringVar(&config.SystemDir, "system-dir", wire.SystemDir, "where the system passwords are")
	flags.StringVar(&config.OutcomePath, "outcome", "/dev/termination-log", "where to say how it went")
	markRequired(command, "name")
	return command
}

// driverCommand is a jobCommand that needs the main component's driver.
func driverCommand(use, short string, run func(*cobra.Command, agent.JobConfig, driver) error) *cobra.Command {
	var name string
	command := jobCommand(use, short, func(command *cobra.Command, config agent.JobConfig) error {
		driver, err := findDriver(name)
		if err != nil {
			return err
		}
		return run(command, config, driver)
	})
	command.Flags().StringVar(&name, "driver", "", "the driver of the Cluster's main component")
	markRequired(command, "driver")
	return command
}

func readOrder[Order wire.Job | wire.Import](into *Order) error {
	if err := json.Unmarshal([]byte(os.Getenv(wire.JobVariable)), into); err != nil {
		return fmt.Errorf("$%s: %w", wire.JobVariable, err)
	}
	return nil
}

func newJob() *cobra.Command {
	return driverCommand("job", "Run the steps in $"+wire.JobVariable+" until they succeed", func(command *cobra.Command, config agent.JobConfig, driver driver) (err error) {
		var job lifecycle.Job
		if err := readOrder(&job.Job); err != nil {
			return err
		}
		if job.Client, err = driver.client(cmp.Or(job.Script, "{}")); err != nil {
			return err
		}
		return agent.RunJob(command.Context(), config, job.Attempt)
	})
}

func newImport() *cobra.Command {
	var job imports.Job
	command := driverCommand("import", "Copy the databases in $"+wire.JobVariable+" from another server", func(command *cobra.Command, config agent.JobConfig, driver driver) error {
		client, err := driver.client("{}")
		if err := errors.Join(err, readOrder(&job.Import)); err != nil {
			return err
		}
		if job.Importer, _ = client.(engine.Importer); job.Importer == nil {
			return errors.New("the driver imports nothing")
		}
		return agent.RunLongJob(command.Context(), config, job.Attempt)
	})
	command.Flags().StringVar(&job.SourceDir, "source-dir", wire.SourceDir, "where the source's Secret is")
	command.Flags().StringVar(&job.AccountsDir, "accounts-dir", wire.AccountsDir, "where the accounts and their passwords are")
	return command
}

func newBackup() *cobra.Command {
	return jobCommand("backup", "Copy a member into a store, as the server orders", func(command *cobra.Command, config agent.JobConfig) error {
		return agent.RunBackup(command.Context(), config)
	})
}

func newDrill() *cobra.Command {
	member := agent.Config{Timing: failover.Timing{PrimaryTimeout: failover.DefaultPrimaryTimeout}, Async: true}
	command := driverCommand("drill", "Restore a backup and start the engine, as the server orders", func(command *cobra.Command, job agent.JobConfig, driver driver) error {
		member.TLSDir, member.SystemDir, member.Engine.Listen = job.TLSDir, job.SystemDir, cmp.Or(job.Listen, "127.0.0.1")
		return agent.RunDrill(command.Context(), job, member, driver.create)
	})
	flags := command.Flags()
	flags.IntVar(&member.Engine.Port, "port", 0, "the engine's port")
	flags.StringVar(&member.VolumeDir, "volume-dir", wire.VolumeDir, "scratch space for the data")
	flags.StringVar(&member.Engine.RunDir, "run-dir", wire.RunDir, "scratch space")
	flags.StringVar(&member.ConfigDir, "config-dir", wire.ConfigDir, "where the definition's config files are")
	markRequired(command, "port")
	return command
}
