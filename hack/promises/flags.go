package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/ballast-db/ballast/internal/agent/command"
	"github.com/ballast-db/ballast/internal/cli"
	"github.com/ballast-db/ballast/internal/server"
)

// flagFacts includes the agent's, which the pods of an earlier release have in their specs.
func flagFacts() []string {
	return slices.Concat(flagsOf(server.NewCommand(context.Background())), flagsOf(cli.NewCommand(genericiooptions.NewTestIOStreamsDiscard())), flagsOf(command.New()))
}

func flagsOf(c *cobra.Command) []string {
	facts := []string{c.CommandPath()}
	c.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		facts = append(facts, fmt.Sprintf("%s --%s %s", c.CommandPath(), flag.Name, flag.Value.Type()))
		if flag.Shorthand != "" {
			facts = append(facts, fmt.Sprintf("%s -%s is --%s", c.CommandPath(), flag.Shorthand, flag.Name))
		}
	})
	for _, child := range c.Commands() {
		facts = append(facts, flagsOf(child)...)
	}
	return facts
}
