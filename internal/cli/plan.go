package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/cli-runtime/pkg/resource"

	"github.com/ballast-db/ballast/internal/cli/screen"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

func (s *session) newPlan() *cobra.Command {
	command := &cobra.Command{
		Use:   "plan -f FILE",
		Short: "Show what applying a Cluster would do, and change nothing",
		Long:  "Shows what \"kubectl apply\" of the same files would do to their Clusters.\nThe exit status is 1 if a change would be refused, and otherwise 0.",
		Args:  takes(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
	}
	var files resource.FilenameOptions
	flags := command.Flags()
	flags.StringSliceVarP(&files.Filenames, "filename", "f", nil, "A file, a directory or a URL, or - for standard input")
	flags.StringVarP(&files.Kustomize, "kustomize", "k", "", "A kustomization directory")
	flags.BoolVarP(&files.Recursive, "recursive", "R", false, "Go into the directories below too")
	manager := flags.String("field-manager", "", "Plan a server-side apply by this manager, such as kubectl")
	command.MarkFlagsOneRequired("filename", "kustomize")
	o := newOutput(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		manifests, err := s.readClusters(files)
		if err != nil {
			return err
		}
		return s.planAll(command.Context(), o, manifests, *manager)
	}
	return command
}

// readClusters passes over other kinds, so that a whole directory will do.
func (s *session) readClusters(files resource.FilenameOptions) (clusters []*unstructured.Unstructured, _ error) {
	found, err := resource.NewLocalBuilder().Unstructured().ContinueOnError().FilenameParam(false, &files).Flatten().Do().Infos()
	if err != nil {
		return nil, err
	}
	for _, info := range found {
		object := info.Object.(*unstructured.Unstructured)
		switch kind, namespace := object.GroupVersionKind(), object.GetNamespace(); {
		case kind.Group != v1alpha1.GroupName || kind.Kind != "Cluster":
			s.tell("Not planned: %s %s of %s", kind.Kind, object.GetName(), kind.GroupVersion())
			continue
		case object.GetName() == "":
			return nil, fmt.Errorf("a Cluster in %s has no metadata.name", info.Source)
		case namespace == "":
			object.SetNamespace(s.namespace)
		case s.isNamespaceGiven && namespace != s.namespace:
			return nil, fmt.Errorf("Cluster %s in %s is for namespace %q, and the flag says %q", object.GetName(), info.Source, namespace, s.namespace) //nolint:staticcheck // It is a kind.
		}
		clusters = append(clusters, object)
	}
	if len(clusters) == 0 {
		s.tell("There is no Cluster to plan.")
	}
	return clusters, nil
}

func (s *session) planAll(ctx context.Context, o output, manifests []*unstructured.Unstructured, manager string) (verdict error) {
	out := screen.Of(s.Out)
	if o.isAsked() {
		out = screen.Of(s.ErrOut)
	}
	var plans []*v1alpha1.Plan
	for i, manifest := range manifests {
		if i > 0 && !o.isAsked() {
			fmt.Fprintln(out)
		}
		plan, err := s.plan(ctx, manifest, manager)
		switch refusal, _ := errors.AsType[*apierrors.StatusError](err); {
		case apierrors.IsInvalid(err), apierrors.IsBadRequest(err), apierrors.IsForbidden(err):
			drawRefusal(out, manifest.GetNamespace()+"/"+manifest.GetName(), refusal.Status())
			verdict = exitError(1)
		case err != nil:
			return err
		case o.isAsked():
			plans = append(plans, plan)
		default:
			drawPlan(out, plan)
		}
	}
	switch {
	case len(manifests) == 1 && len(plans) == 1:
		return s.print(o, plans[0])
	case len(manifests) != 1 && o.isAsked():
		return errors.Join(printList(s, o, plans), verdict)
	default:
		return verdict
	}
}

// plan sends the manifest as it was written, so that the server judges all that it would in an apply.
func (s *session) plan(ctx context.Context, manifest *unstructured.Unstructured, manager string) (*v1alpha1.Plan, error) {
	body, err := s.asApplied(ctx, manifest, manager)
	if err != nil {
		return nil, err
	}
	return s.post(ctx, manifest, body)
}

func (s *session) post(ctx context.Context, manifest *unstructured.Unstructured, body []byte) (*v1alpha1.Plan, error) {
	plan := &v1alpha1.Plan{}
	return plan, s.ballast.RESTClient().Post().Namespace(manifest.GetNamespace()).Resource("clusters").Name(manifest.GetName()).
		SubResource("plan").SetHeader("Content-Type", runtime.ContentTypeJSON).Body(body).Do(ctx).Into(plan)
}
