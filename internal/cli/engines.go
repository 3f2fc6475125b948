package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ballast-db/ballast/internal/cli/screen"
	"github.com/ballast-db/ballast/internal/release"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

func (s *session) newEngines() *cobra.Command {
	command := &cobra.Command{
		Use: "engines", Short: "List the engines, with their versions and topologies",
		Long: "Lists the engines. The default comes first in each column. With -o it prints\na List of the ClusterDefinitions and ClusterVersions.",
		Args: takes(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
	}
	o := newOutput(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		definitions, err := s.ballast.ClusterDefinitions().List(command.Context(), metav1.ListOptions{})
		if err != nil {
			return err
		}
		versions, err := s.ballast.ClusterVersions().List(command.Context(), metav1.ListOptions{})
		if err != nil {
			return err
		}
		if o.isAsked() {
			engines, _ := meta.ExtractList(definitions) // Both are lists.
			releases, _ := meta.ExtractList(versions)
			return printList(s, o, append(engines, releases...))
		}
		drawEngines(screen.Of(s.Out), definitions.Items, versions.Items)
		return nil
	}
	return command
}

func drawEngines(out screen.Screen, definitions []v1alpha1.ClusterDefinition, versions []v1alpha1.ClusterVersion) {
	table, notes := screen.Table{Header: []string{"ENGINE", "VERSIONS", "TOPOLOGIES", "DURABILITY"}, Yielding: 1}, [][2]string{}
	for _, definition := range definitions {
		var topologies []string
		for _, topology := range definition.Spec.Topologies {
			topologies = append(topologies, topology.Name)
		}
		table.Add(definition.Name, joined(releasesOf(&definition, versions, definition.Spec.DefaultVersion.Version)), joined(topologies), joined(definition.Spec.Durabilities))
		if available := meta.FindStatusCondition(definition.Status.Conditions, v1alpha1.ConditionAvailable); available != nil && available.Status != metav1.ConditionTrue {
			notes = append(notes, [2]string{definition.Name, available.Message})
		} else if definition.Spec.Warning != "" {
			notes = append(notes, [2]string{definition.Name, definition.Spec.Warning})
		}
	}
	out.Table(table)
	for i, note := range notes {
		if i == 0 {
			fmt.Fprintln(out)
		}
		out.Item(screen.Notice, note[0]+": ", strings.TrimPrefix(note[1], note[0]+" is "))
	}
}

// releasesOf has the newest that begins with the prefix first, and then the others from the newest.
func releasesOf(definition *v1alpha1.ClusterDefinition, versions []v1alpha1.ClusterVersion, prefix v1alpha1.Version) (releases []v1alpha1.Version) {
	for _, version := range versions {
		if version.Spec.Definition == definition.Name {
			releases = append(releases, version.Spec.Version)
		}
	}
	slices.SortFunc(releases, func(a, b v1alpha1.Version) int { return release.Compare(b, a) })
	if at := slices.IndexFunc(releases, func(r v1alpha1.Version) bool { return release.HasPrefix(r, prefix) }); at > 0 {
		return slices.Concat(releases[at:at+1], releases[:at], releases[at+1:])
	}
	return releases
}

func joined[T ~string](words []T) string {
	var texts []string
	for _, word := range words {
		texts = append(texts, string(word))
	}
	return strings.Join(texts, ",")
}
