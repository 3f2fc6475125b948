package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ballast-db/ballast/internal/display"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

func (s *session) newBackup() *cobra.Command {
	command := &cobra.Command{Use: "backup CLUSTER", Short: "Take a Backup", Args: takes(1, 1), ValidArgsFunction: s.completeArguments(s.clusterNames)}
	d, store, backup := newDeed(command, onClient, onServer).thatTakesTime(command), s.storeFlags(command), &v1alpha1.Backup{}
	command.Flags().StringVar(&backup.Name, "name", "", "The Backup's name. The default has the time in it")
	command.Flags().BoolVar(&backup.Spec.Drill, "drill", false, "Also restore it into scratch space, and start the engine")
	command.RunE = func(command *cobra.Command, args []string) error {
		ctx := command.Context()
		cluster, err := s.clusters().Get(ctx, clusterNamed(args[0]), metav1.GetOptions{})
		if err != nil {
			return err
		}
		backup.Name, backup.Spec.Cluster = cmp.Or(backup.Name, fmt.Sprintf("%.47s-%s", cluster.Name, time.Now().UTC().Format("20060102-150405"))), cluster.Name
		if backup.Spec.StoreReference, err = s.chooseStore(ctx, *store, cluster.Spec.Backup); err == nil && d.dryRun != onClient {
			backup, err = s.ballast.Backups(s.namespace).Create(ctx, backup, d.options())
		}
		if err == nil && d.waits() {
			err = s.awaitBackup(ctx, d, backup)
		}
		if err != nil {
			return err
		}
		return s.result(d.output, backup, "backup", "%s", d.outcome("created", "completed: "+display.Bytes(backup.Status.CopiedBytes)+" in "+backup.Status.Location))
	}
	return command
}

func (s *session) awaitBackup(ctx context.Context, d *deed, backup *v1alpha1.Backup) error {
	err := s.await(ctx, d, func(ctx context.Context) (string, error) {
		now, err := s.ballast.Backups(s.namespace).Get(ctx, backup.Name, metav1.GetOptions{})
		if err != nil {
			return "", err
		}
		*backup = *now
		drill := now.Status.Drill
		isDrilling := now.Status.Phase == v1alpha1.BackupCompleted && (drill == nil && now.Spec.Drill || drill != nil && drill.Phase == v1alpha1.DrillRunning)
		if now.Status.CompletionTime == nil || isDrilling {
			return describeBackup(now, time.Time{}), nil
		}
		return "", nil
	})
	if status := backup.Status; err == nil && (status.Phase == v1alpha1.BackupFailed || status.Drill != nil && status.Drill.Phase == v1alpha1.DrillFailed) {
		return errors.New(describeBackup(backup, time.Time{}))
	}
	return err
}

func (s *session) storeFlags(command *cobra.Command) *v1alpha1.StoreReference {
	var store v1alpha1.StoreReference
	command.Flags().StringVar(&store.Store, "store", "", "The BackupStore. The default is the Cluster's, or the only one")
	command.Flags().StringVar(&store.StoreNamespace, "store-namespace", "", "Where that is, if it is shared from another namespace")
	completeFlag(command, "store", s.complete(s.storeNames))
	return &store
}

func (s *session) chooseStore(ctx context.Context, asked v1alpha1.StoreReference, policy *v1alpha1.BackupPolicy) (v1alpha1.StoreReference, error) {
	if asked.Store == "" && policy != nil {
		return policy.StoreReference, nil
	} else if asked.Store != "" {
		return asked, nil
	}
	names, err := s.storeNames(ctx, nil)
	if err == nil && (len(names) != 1 || asked.StoreNamespace != "") {
		err = fmt.Errorf("name a BackupStore with --store; namespace %s has %s", s.namespace, cmp.Or(strings.Join(names, ", "), "none"))
	}
	return v1alpha1.StoreReference{Store: optional(names, 0)}, err
}
