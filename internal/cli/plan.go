package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/cli-runtime/pkg/resource"
	"k8s.io/client-go/tools/cache"

	"github.com/ballast-db/ballast/internal/cli/screen"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/pkg/generated/clientset/versioned/scheme"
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
	var how applying
	flags.BoolVar(&how.serverSide, "server-side", false, "Plan a server-side apply")
	flags.StringVar(&how.manager, "field-manager", "kubectl", "Who makes that apply")
	flags.BoolVar(&how.force, "force-conflicts", false, "Have it take fields from other managers")
	command.MarkFlagsOneRequired("filename", "kustomize")
	o := newOutput(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		manifests, err := s.readClusters(files)
		if err != nil {
			return err
		}
		return s.planAll(command.Context(), o, manifests, how)
	}
	return command
}

// readClusters passes over other kinds, so that a whole directory will do.
func (s *session) readClusters(files resource.FilenameOptions) (clusters []*unstructured.Unstructured, _ error) {
	found, err := resource.NewLocalBuilder().Unstructured().ContinueOnError().FilenameParam(false, &files).Flatten().Do().Infos()
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, errors.New("the files have no object")
	}
	for _, info := range found {
		object := info.Object.(*unstructured.Unstructured)
		switch kind, namespace := object.GroupVersionKind(), object.GetNamespace(); {
		case strings.Contains(strings.ToLower(object.GetAPIVersion()), "ballast") && !scheme.Scheme.Recognizes(kind):
			return nil, fmt.Errorf("%s has a %s of %s, and Ballast has no such kind; a Cluster is of %s", info.Source, kind.Kind, object.GetAPIVersion(), v1alpha1.SchemeGroupVersion)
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
		if slices.ContainsFunc(clusters, func(other *unstructured.Unstructured) bool {
			return cache.MetaObjectToName(other) == cache.MetaObjectToName(object)
		}) {
			return nil, fmt.Errorf("the files have Cluster %s twice, the second time in %s", object.GetName(), info.Source)
		}
		clusters = append(clusters, object)
	}
	if len(clusters) == 0 {
		s.tell("There is no Cluster to plan.")
	}
	return clusters, nil
}

func (s *session) planAll(ctx context.Context, o output, manifests []*unstructured.Unstructured, how applying) (verdict error) {
	out := screen.Of(s.Out)
	if o.isAsked() {
		out = screen.Of(s.ErrOut)
	}
	var plans []*v1alpha1.Plan
	for i, manifest := range manifests {
		if i > 0 && !o.isAsked() {
			fmt.Fprintln(out)
		}
		plan, err := s.plan(ctx, manifest, how)
		switch refusal, _ := errors.AsType[*apierrors.StatusError](err); {
		case apierrors.IsInvalid(err), apierrors.IsBadRequest(err), apierrors.IsForbidden(err), apierrors.IsConflict(err),
			apierrors.IsNotFound(err) && !isUnserved(refusal):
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
func (s *session) plan(ctx context.Context, manifest *unstructured.Unstructured, how applying) (*v1alpha1.Plan, error) {
	body, err := s.asApplied(ctx, manifest, how)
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
