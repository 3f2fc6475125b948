package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

func (s *session) newRestore() *cobra.Command {
	command := &cobra.Command{
		Use: "restore NEW --from CLUSTER", Short: "Create a Cluster from another's backups",
		Long: "Creates a Cluster from another's backups, and leaves that one alone. The new\n" +
			"one is set up like it but for the flags, its Services and its certificate.\n" +
			"If it is gone, give --definition and --version.",
		Example: "  kubectl ballast restore shop-2 --from shop --time 2026-12-01T09:30:00Z",
		Args:    takes(1, 1), ValidArgsFunction: cobra.NoFileCompletions,
	}
	d, store, settings := newDeed(command, onClient, onServer).thatTakesTime(command), s.storeFlags(command), s.specFlags(command)
	var source v1alpha1.RestoreSource
	flags := command.Flags()
	flags.StringVar(&source.Cluster, "from", "", "The Cluster that was backed up")
	flags.StringVar(&source.Namespace, "from-namespace", "", "Where that was, if not in this namespace")
	flags.StringVar(&source.Backup, "backup", "", "One Backup, in place of the latest state")
	flags.StringVar(&source.Time, "time", "", "A moment with its zone, in place of the latest state")
	flags.StringVar(&source.Life, "life", "", "One of several Clusters that have had that name")
	cobra.CheckErr(command.MarkFlagRequired("from"))
	completeFlag(command, "from", s.complete(s.clusterNames))
	completeFlag(command, "backup", s.complete(s.backupNames))
	command.RunE = func(command *cobra.Command, args []string) error {
		ctx := command.Context()
		source.Cluster = clusterNamed(source.Cluster)
		model, err := s.modelFor(ctx, source)
		if err != nil {
			return err
		}
		if source.StoreReference, err = s.chooseStore(ctx, s.storeOf(ctx, source, *store), model.Backup); err != nil {
			return err
		}
		spec := settings.appliedTo(model)
		if spec.Restore = &source; spec.Definition == "" {
			return fmt.Errorf("there is no Cluster %s for you to read the engine from, so give --definition", source.Cluster)
		}
		return s.create(ctx, d, args[0], spec, "is restored and ready")
	}
	return command
}

// storeOf prefers the store that a named Backup went to, unless one is asked for.
func (s *session) storeOf(ctx context.Context, source v1alpha1.RestoreSource, asked v1alpha1.StoreReference) v1alpha1.StoreReference {
	if asked.Store == "" && source.Backup != "" && source.Namespace == "" {
		if backup, err := s.ballast.Backups(s.namespace).Get(ctx, source.Backup, metav1.GetOptions{}); err == nil {
			return backup.Spec.StoreReference
		}
	}
	return asked
}

// modelFor is the source's spec without what two Clusters cannot share. It is empty if that cannot be read.
func (s *session) modelFor(ctx context.Context, source v1alpha1.RestoreSource) (v1alpha1.ClusterSpec, error) {
	old, err := s.ballast.Clusters(cmp.Or(source.Namespace, s.namespace)).Get(ctx, source.Cluster, metav1.GetOptions{})
	if apierrors.IsNotFound(err) || apierrors.IsForbidden(err) {
		return v1alpha1.ClusterSpec{}, nil
	} else if err != nil {
		return v1alpha1.ClusterSpec{}, err
	}
	spec := old.Spec
	spec.Version.Version = cmp.Or(v1alpha1.Version(old.Status.Version), spec.Version.Version)
	spec.Import, spec.Stopped, spec.Paused, spec.Services, spec.TLS.SecretName = nil, false, false, v1alpha1.Services{}, ""
	for i := range spec.Accounts {
		spec.Accounts[i].SecretName = ""
	}
	for i := range spec.Components {
		spec.Components[i].Services = v1alpha1.Services{}
	}
	if spec.Backup != nil && old.Namespace != s.namespace {
		spec.Backup.StoreNamespace = spec.Backup.In(old.Namespace)
	}
	return spec, nil
}
