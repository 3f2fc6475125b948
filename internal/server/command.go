// Package server assembles ballast-apiserver: its options, store, API and controllers.
package server

import (
	"context"
	"errors"
	"os"
	"syscall"

	"github.com/spf13/cobra"
	cliflag "k8s.io/component-base/cli/flag"
	"k8s.io/component-base/cli/globalflag"
	"k8s.io/component-base/logs"
	logsapi "k8s.io/component-base/logs/api/v1"
	"k8s.io/klog/v2"

	"github.com/ballast-db/ballast/internal/server/replica"
	"github.com/ballast-db/ballast/internal/version"
)

const usageColumns = 100

// NewCommand returns the command that runs the server until ctx ends.
func NewCommand(ctx context.Context) *cobra.Command {
	options := NewOptions()
	command := &cobra.Command{
		Use: "ballast-apiserver",
		Long: "Serves the ballast.dev API to a Kubernetes cluster, and runs the databases that it describes.\n" +
			"The commands snapshot, restore and uninstall act on an installation; each has its own --help.",
		Version: version.Number,
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			options.Complete()
			if err := errors.Join(options.Validate(), logsapi.ValidateAndApply(options.logging, nil)); err != nil {
				return err
			}
			err := Run(ctx, options)
			if errors.Is(err, replica.ErrRestart) {
				return restart(err)
			}
			return err
		},
	}
	sections := options.Flags()
	globalflag.AddGlobalFlags(sections.FlagSet("global"), command.Name(), logs.SkipLoggingConfigurationFlags())
	sections.FlagSet("global").Bool("version", false, "Print the version, and exit.")
	for _, flags := range sections.FlagSets {
		command.Flags().AddFlagSet(flags)
	}
	cliflag.SetUsageAndHelpFunc(command, sections, usageColumns)
	command.SetContext(ctx)
	command.CompletionOptions.DisableDefaultCmd = true
	command.AddCommand(maintenanceCommands()...)
	return command
}

// restart replaces the process in place. An exit would have the kubelet wait, longer each time.
func restart(cause error) error {
	klog.InfoS("Starting again", "cause", cause)
	klog.Flush()
	program, err := os.Executable()
	if err != nil {
		return err
	}
	return syscall.Exec(program, os.Args, os.Environ())
}
