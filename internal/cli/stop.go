package cli

import (
	"fmt"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

func (s *session) newStop() *cobra.Command {
	return s.setStopped(&cobra.Command{Use: "stop CLUSTER", Short: "Remove a Cluster's pods, and keep its volumes"}, true, "stopping", "stopped",
		func(cluster *v1alpha1.Cluster) bool {
			return cluster.Status.ObservedGeneration >= cluster.Generation && cluster.Status.Phase == v1alpha1.ClusterStopped
		})
}

func (s *session) newStart() *cobra.Command {
	return s.setStopped(&cobra.Command{Use: "start CLUSTER", Short: "Start a Cluster that is stopped"}, false, "starting", "started", isUp)
}

func (s *session) setStopped(command *cobra.Command, stopped bool, begun, done string, isDone func(*v1alpha1.Cluster) bool) *cobra.Command {
	command.Args, command.ValidArgsFunction = takes(1, 1), s.completeArguments(s.clusterNames)
	d := newDeed(command, onServer).thatTakesTime(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		ctx, options := command.Context(), d.options()
		cluster, err := s.clusters().Patch(ctx, clusterNamed(args[0]), types.MergePatchType, fmt.Appendf(nil, `{"spec": {"stopped": %t}}`, stopped),
			metav1.PatchOptions{DryRun: options.DryRun, FieldManager: options.FieldManager})
		if err == nil && cluster.Spec.Paused && d.waits() {
			return fmt.Errorf("spec.stopped is now %t, but nothing happens while spec.paused is true", stopped)
		}
		if err == nil && d.waits() {
			err = s.awaitCluster(ctx, d, cluster, isDone)
		}
		if err != nil {
			return err
		}
		return s.result(d.output, cluster, "cluster", "%s", d.outcome(begun, done))
	}
	return command
}
