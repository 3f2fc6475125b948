package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/cli-runtime/pkg/genericclioptions"

	"github.com/ballast-db/ballast/pkg/generated/clientset/versioned/scheme"
)

// output is kubectl's flag -o.
type output struct{ *genericclioptions.PrintFlags }

func newOutput(command *cobra.Command) output {
	o := output{genericclioptions.NewPrintFlags("").WithTypeSetter(scheme.Scheme)}
	o.AddFlags(command)
	command.Flag("output").Usage = "Print as kubectl does: json, yaml, name, jsonpath=... or go-template=..."
	for _, rare := range []string{"template", "allow-missing-template-keys", "show-managed-fields"} {
		command.Flag(rare).Hidden = true
	}
	completeFlag(command, "output", cobra.FixedCompletions(o.AllowedFormats(), cobra.ShellCompDirectiveNoFileComp))
	// A format that is misspelt must not be found out after the deed.
	command.Args = cobra.MatchAll(command.Args, func(*cobra.Command, []string) error {
		_, err := o.ToPrinter()
		return err
	})
	return o
}

// isAsked is false of the zero output.
func (o output) isAsked() bool {
	return o.PrintFlags != nil && (*o.OutputFormat != "" || *o.TemplatePrinterFlags.TemplateArgument != "")
}

func (s *session) print(o output, object runtime.Object) error {
	printer, err := o.ToPrinter()
	if err != nil {
		return err
	}
	return printer.PrintObj(object, s.Out)
}

// printList writes API objects, or plain values, as one List.
func printList[T any](s *session, o output, items []T) error {
	list := &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": "v1", "kind": "List"}, Items: []unstructured.Unstructured{}}
	for _, item := range items {
		if object, ok := any(item).(runtime.Object); ok {
			kinds, _, err := scheme.Scheme.ObjectKinds(object)
			if err != nil {
				return err
			}
			object.GetObjectKind().SetGroupVersionKind(kinds[0])
		} else if *o.OutputFormat == "name" {
			return errors.New("these are no API objects, so -o name has nothing to print")
		}
		fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(item)
		if err != nil {
			return err
		}
		list.Items = append(list.Items, unstructured.Unstructured{Object: fields})
	}
	return s.print(o, list)
}

// result writes the object if a format is asked for, and otherwise what has become of it.
func (s *session) result(o output, object runtime.Object, resource, outcome string, args ...any) error {
	if o.isAsked() {
		return s.print(o, object)
	}
	accessor, err := meta.Accessor(object)
	if err == nil {
		_, err = fmt.Fprintf(s.Out, "%s.ballast.dev/%s %s\n", resource, accessor.GetName(), fmt.Sprintf(outcome, args...))
	}
	return err
}
