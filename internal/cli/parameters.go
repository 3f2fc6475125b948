package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ballast-db/ballast/internal/cli/screen"
	"github.com/ballast-db/ballast/internal/parameter"
	"github.com/ballast-db/ballast/internal/release"
	"github.com/ballast-db/ballast/internal/suggest"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// setting is one parameter of one component, in one release.
type setting struct {
	v1alpha1.ParameterDefinition `json:",inline"`
	Component                    string `json:"component"`
	// Reserved is why no Cluster may set it, and Value what the Cluster that was asked about sets it to.
	Reserved string `json:"reserved,omitempty"`
	Value    string `json:"value,omitempty"`
}

// lookup is whose parameters are asked for. cluster is nil for an engine's.
type lookup struct {
	definition *v1alpha1.ClusterDefinition
	version    v1alpha1.Version
	cluster    *v1alpha1.Cluster
}

func (s *session) newParameters() *cobra.Command {
	command := &cobra.Command{
		Use: "parameters ENGINE|CLUSTER [TEXT]", Short: "Look up what can be set, and what a change takes",
		Long: "Lists the parameters of an engine or a Cluster that have TEXT in their names.\nWrite db/NAME for a Cluster that has an engine's name.",
		Args: takes(1, 2),
		ValidArgsFunction: s.completeArguments(func(ctx context.Context, args []string) ([]string, error) {
			clusters, _ := s.clusterNames(ctx, args) // Whoever may not list those can still ask about an engine.
			engines, err := s.definitionNames(ctx, args)
			return append(clusters, engines...), err
		}, s.parameterNames),
	}
	o, version := newOutput(command), command.Flags().String("version", "", "A release, or the start of one, in place of the default or the Cluster's")
	command.RunE = func(command *cobra.Command, args []string) error {
		subject, err := s.lookUp(command.Context(), args[0], v1alpha1.Version(*version))
		if err != nil {
			return err
		}
		settings, err := subject.matching(optional(args, 1))
		if err != nil {
			return err
		}
		if o.isAsked() {
			return printList(s, o, settings)
		}
		subject.draw(screen.Of(s.Out), settings)
		return nil
	}
	return command
}

func (s *session) lookUp(ctx context.Context, name string, prefix v1alpha1.Version) (l lookup, err error) {
	engines, err := s.definitionNames(ctx, nil)
	if err != nil {
		return l, err
	}
	if !slices.Contains(engines, name) {
		if l.cluster, err = s.clusters().Get(ctx, clusterNamed(name), metav1.GetOptions{}); err != nil {
			return l, fmt.Errorf("%w, and the engines are %s", err, strings.Join(engines, ", "))
		}
		name, prefix = l.cluster.Spec.Definition, cmp.Or(prefix, v1alpha1.Version(l.cluster.Status.Version), l.cluster.Spec.Version.Version)
	}
	if l.definition, err = s.ballast.ClusterDefinitions().Get(ctx, name, metav1.GetOptions{}); err != nil {
		return l, err
	}
	if l.cluster != nil && l.cluster.Status.DefinitionRevision != l.definition.Status.Revision {
		s.tell("Warning: this is the newest revision of %s, and the Cluster has another. A plan has the last word.", name)
	}
	versions, err := s.ballast.ClusterVersions().List(ctx, metav1.ListOptions{})
	if err != nil {
		return l, err
	}
	prefix = cmp.Or(prefix, l.definition.Spec.DefaultVersion.Version)
	releases := releasesOf(l.definition, versions.Items, prefix)
	if len(releases) == 0 || !release.HasPrefix(releases[0], prefix) {
		return l, fmt.Errorf("%s has no version %s; it has %s", name, prefix, joined(releases))
	}
	l.version = releases[0]
	return l, nil
}

func (l lookup) settings() (settings []*setting) {
	for _, component := range l.definition.Spec.Components {
		given, isUsed := l.givenTo(component.Name)
		if component.ParameterSchema == nil || !isUsed {
			continue
		}
		schema := component.ParameterSchema
		values := map[string]string{}
		for name, value := range given {
			if entry := parameter.Find(schema, l.version, name); entry != nil {
				values[entry.Name] = string(value)
			}
		}
		for _, entry := range schema.Parameters {
			if parameter.AppliesTo(&entry, l.version) {
				reason, _ := parameter.Reserved(schema, entry.Name)
				settings = append(settings, &setting{ParameterDefinition: entry, Component: component.Name, Reserved: reason, Value: values[entry.Name]})
			}
		}
	}
	return settings
}

// givenTo returns the Cluster's parameters for the first of its components that is of a kind.
func (l lookup) givenTo(kind string) (_ v1alpha1.Parameters, isUsed bool) {
	if l.cluster == nil {
		return nil, true
	}
	topology := cmp.Or(l.definition.Spec.Topology(l.cluster.Spec.Topology), &v1alpha1.Topology{})
	for _, placed := range topology.Components {
		at := slices.IndexFunc(l.cluster.Spec.Components, func(c v1alpha1.ClusterComponent) bool { return c.Name == placed.Name })
		switch {
		case placed.Used() != kind:
		case placed.Name == topology.MainComponent:
			return l.cluster.Spec.Parameters, true
		case at >= 0:
			return l.cluster.Spec.Components[at].Parameters, true
		default:
			return nil, true
		}
	}
	return nil, false
}

// matching gives only the parameter of that very name, if there is one.
func (l lookup) matching(text string) ([]*setting, error) {
	var exact, partial []*setting
	var names []string
	for _, s := range l.settings() {
		if names = append(names, s.Name); strings.EqualFold(s.Name, text) {
			exact = append(exact, s)
		} else if strings.Contains(strings.ToLower(s.Name), strings.ToLower(text)) && s.Reserved == "" {
			partial = append(partial, s)
		}
	}
	if len(exact) > 0 {
		return exact, nil
	} else if len(partial) > 0 {
		return partial, nil
	}
	for _, component := range l.definition.Spec.Components {
		if reason, isReserved := parameter.Reserved(cmp.Or(component.ParameterSchema, &v1alpha1.ParameterSchema{}), text); isReserved {
			return nil, fmt.Errorf("%s cannot be set: %s", text, reason)
		}
	}
	if nearest, found := suggest.Nearest(text, names); found {
		return nil, fmt.Errorf("%s %s has no parameter like %q; did you mean %q?", l.definition.Name, l.version, text, nearest)
	}
	return nil, fmt.Errorf("%s %s has no parameter like %q", l.definition.Name, l.version, text)
}
