package command

import (
	"fmt"
	"net/netip"

	"github.com/spf13/cobra"

	"github.com/ballast-db/ballast/internal/agent"
	"github.com/ballast-db/ballast/internal/failover"
	"github.com/ballast-db/ballast/internal/wire"
)

func newRun() *cobra.Command {
	var (
		config     agent.Config
		driverName string
		durability string
	)
	command := &cobra.Command{
		Use:   "run",
		Short: "Supervise one member",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			driver, err := findDriver(driverName)
			if err != nil {
				return err
			}
			if _, err := netip.ParseAddr(config.IP); err != nil {
				return fmt.Errorf("--ip: %w", err)
			}
			if config.Async = durability == "Async"; !config.Async && durability != "Quorum" {
				return fmt.Errorf("--durability: %q is neither Quorum nor Async", durability)
			}
			if config.Timing.PrimaryTimeout < failover.MinPrimaryTimeout {
				return fmt.Errorf("--primary-timeout: the least is %s", failover.MinPrimaryTimeout)
			}
			return agent.Run(command.Context(), config, driver.create)
		},
	}
	flags := command.Flags()
	flags.StringVar(&driverName, "driver", "", "the engine's driver")
	flags.StringVar(&config.Owner.Namespace, "namespace", "", "the Cluster's namespace")
	flags.StringVar(&config.Owner.Cluster, "cluster", "", "the Cluster's name")
	flags.StringVar(&config.Owner.Component, "component", "", "the member's component")
	flags.StringVar(&config.Engine.Name, "name", "", "the pod's name")
	flags.StringVar(&config.IP, "ip", "", "the pod's address")
	flags.StringVar(&config.Engine.PeerDomain, "peer-domain", "", "what follows a member's name in DNS")
	flags.IntVar(&config.Engine.Port, "port", 0, "the engine's port")
	markRequired(command, "driver", "namespace", "cluster", "component", "name", "ip", "peer-domain", "port")

	flags.StringVar(&durability, "durability", "Quorum", "Quorum, or Async for commits that wait for no replica")
	flags.BoolVar(&config.Restores, "restore", false, "as the founder, restore a backup and never start an empty database")
	flags.DurationVar(&config.Timing.PrimaryTimeout, "primary-timeout", failover.DefaultPrimaryTimeout,
		"how long a primary may be silent before it counts as gone; the same for every member")
	flags.StringVar(&config.Engine.Listen, "listen", "", "the address that agent and engine listen on (default all)")
	flags.StringVar(&config.VolumeDir, "volume-dir", wire.VolumeDir, "the member's volume")
	flags.StringVar(&config.Engine.RunDir, "run-dir", wire.RunDir, "scratch space")
	flags.StringVar(&config.ConfigDir, "config-dir", wire.ConfigDir, "where the definition's config files are")
	flags.StringVar(&config.TLSDir, "tls-dir", wire.TLSDir, "where the certificates are")
	flags.StringVar(&config.SystemDir, "system-dir", wire.SystemDir, "where the system passwords are")
	return command
}
