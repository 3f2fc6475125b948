package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/client-go/dynamic"

	"github.com/ballast-db/ballast/internal/cli/doctor"
	"github.com/ballast-db/ballast/internal/cli/screen"
)

var verdictStyles = map[doctor.Verdict]screen.Style{doctor.OK: screen.Good, doctor.Warning: screen.Notice, doctor.Failed: screen.Bad}

func (s *session) newDoctor() *cobra.Command {
	command := &cobra.Command{
		Use: "doctor [CLUSTER]", Short: "Check the installation and a Cluster, and say what to do",
		Long: "Checks the installation, and one Cluster or all in the namespace, as far as\nyour rights allow. The exit status is 1 if a check fails.",
		Args: takes(0, 1), ValidArgsFunction: s.completeArguments(s.clusterNames),
	}
	o, bundle := newOutput(command), command.Flags().String("bundle", "", "Also write a support bundle with no secret to this `file`, a .tar.gz")
	command.RunE = func(command *cobra.Command, args []string) error {
		anyKind, err := dynamic.NewForConfig(s.config)
		if err != nil {
			return err
		}
		visit := &doctor.Visit{Host: s.host, Ballast: s.ballast, Dynamic: anyKind, Namespace: s.namespace, Cluster: clusterNamed(optional(args, 0))}
		findings := visit.Examine(command.Context())
		if o.isAsked() {
			err = printList(s, o, findings)
		} else {
			drawFindings(screen.Of(s.Out), findings)
		}
		if err == nil && *bundle != "" {
			err = s.writeBundle(command.Context(), visit, *bundle)
		}
		if err == nil && slices.ContainsFunc(findings, func(f *doctor.Finding) bool { return f.Verdict == doctor.Failed }) {
			return exitError(1)
		}
		return err
	}
	return command
}

func drawFindings(out screen.Screen, findings []*doctor.Finding) {
	subject := ""
	for _, finding := range findings {
		if finding.Subject != subject {
			if subject != "" {
				fmt.Fprintln(out)
			}
			subject = finding.Subject
			out.Line(screen.Bold, "%s", subject)
		}
		out.Item(verdictStyles[finding.Verdict], fmt.Sprintf("  %-9s", finding.Verdict), finding.Message)
		if finding.Advice != "" {
			out.Item(screen.Bold, fmt.Sprintf("%14s", "-> "), finding.Advice)
		}
	}
}

func (s *session) writeBundle(ctx context.Context, visit *doctor.Visit, path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(visit.Bundle(ctx, file), file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	s.tell("Wrote %s. It names your objects, nodes, addresses and users, so read it before you share it.", path)
	return nil
}
