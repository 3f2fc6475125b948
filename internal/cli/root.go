// Package cli is the plugin "kubectl ballast". It uses only the API, with the rights of whoever runs it.
package cli

import (
	"errors"
	"flag"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/klog/v2"

	"github.com/ballast-db/ballast/internal/version"
)

// exitError ends the program with a status, and with nothing more to say.
type exitError int

func (e exitError) Error() string { return fmt.Sprint("exit status ", int(e)) }

// Run takes the program's arguments, and returns its exit status.
func Run(args []string, streams genericiooptions.IOStreams) int {
	root := NewCommand(streams)
	root.SetArgs(args)
	err := root.Execute()
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitError](err); ok {
		return int(status)
	}
	fmt.Fprintln(streams.ErrOut, explain(err))
	return 1
}

// explain words an error as kubectl does.
func explain(err error) string {
	answer, ok := errors.AsType[*apierrors.StatusError](err)
	switch {
	case !ok:
		return "error: " + err.Error()
	case apierrors.IsServiceUnavailable(err), isUnserved(answer):
		return fmt.Sprintf("Error from server (%s): %v\n\"kubectl ballast doctor\" checks the installation.", answer.Status().Reason, err)
	case answer.Status().Reason == "":
		return "Error from server: " + err.Error()
	default:
		return fmt.Sprintf("Error from server (%s): %v", answer.Status().Reason, err)
	}
}

// isUnserved tells a kind that the host does not know from an object that is missing.
func isUnserved(answer *apierrors.StatusError) bool {
	return apierrors.IsNotFound(answer) && strings.Contains(answer.Error(), "could not find the requested resource")
}

// NewCommand returns the plugin's tree of commands.
func NewCommand(streams genericiooptions.IOStreams) *cobra.Command {
	s := &session{IOStreams: streams, flags: genericclioptions.NewConfigFlags(true)}
	root := &cobra.Command{
		Use:           "kubectl-ballast",
		Short:         "Look at, change and connect to the databases that Ballast runs",
		Version:       version.Number,
		Annotations:   map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl ballast"},
		SilenceUsage:  true,
		SilenceErrors: true,
		// kubectl's own completion asks the plugin.
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	root.SetIn(s.In)
	root.SetOut(s.Out)
	root.SetErr(s.ErrOut)
	root.SetFlagErrorFunc(withHelp)
	s.flags.AddFlags(root.PersistentFlags())
	logging := flag.NewFlagSet("", flag.ContinueOnError)
	klog.InitFlags(logging)
	root.PersistentFlags().AddGoFlag(logging.Lookup("v"))
	s.completeGlobalFlags(root)
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"See", []*cobra.Command{s.newStatus(), s.newLogs(), s.newDoctor(), s.newEngines(), s.newParameters()}},
		{"Change", []*cobra.Command{s.newCreate(), s.newPlan(), s.newStop(), s.newStart(), s.newBackup(), s.newRestore()}},
		{"Operate", []*cobra.Command{s.newSwitchover(), s.newFailover(), s.newRestart(), s.newRebuild(), s.newRotate()}},
		{"Connect", []*cobra.Command{s.newConnect(), s.newPortForward()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title + ":"})
		for _, command := range group.commands {
			command.GroupID, command.PreRunE = group.title, func(*cobra.Command, []string) error { return s.open() }
			root.AddCommand(command)
		}
	}
	root.AddCommand(&cobra.Command{Use: "options", Short: "List the flags of kubectl that every command takes", Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) { fmt.Fprint(s.Out, root.PersistentFlags().FlagUsagesWrapped(helpWidth)) }})
	root.SetUsageTemplate(usage)
	return root
}

const helpWidth = 80

// usage leaves kubectl's thirty flags to the command options, as kubectl does.
const usage = `Usage:
  {{ if .Runnable }}{{ .UseLine }}{{ else }}{{ .CommandPath }} COMMAND{{ end }}
{{- with .Example }}

Examples:
{{ . }}{{ end }}
{{- range $group := .Groups }}

{{ .Title }}{{ range $.Commands }}{{ if eq .GroupID $group.ID }}
  {{ rpad .Name 13 }}{{ .Short }}{{ end }}{{ end }}{{ end }}
{{- if .HasParent }}

Flags:
{{ .LocalFlags.FlagUsagesWrapped 80 | trimTrailingWhitespaces }}{{ end }}

"kubectl ballast options" lists the flags of kubectl that every command takes.
`

func withHelp(command *cobra.Command, err error) error {
	return fmt.Errorf("%w\nSee '%s --help' for usage", err, command.CommandPath())
}

// takes checks the number of arguments.
func takes(least, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return withHelp(command, fmt.Errorf("the form is %q, and the number of arguments was %d", command.Use, len(args)))
		}
		return nil
	}
}
