package cli

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

func (s *session) newSwitchover() *cobra.Command {
	command := &cobra.Command{
		Use: "switchover CLUSTER [MEMBER]", Short: "Move the primary to a replica, and lose nothing",
		Args: takes(1, 2), ValidArgsFunction: s.completeArguments(s.clusterNames, s.memberNames),
	}
	d, component := newDeed(command, onServer), s.componentFlag(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		if d.isReal() {
			s.tell("Waiting for the write Service to reach the new primary...")
		}
		request := &v1alpha1.Switchover{Spec: v1alpha1.SwitchoverSpec{Member: optional(args, 1), Component: *component}}
		answer, err := s.clusters().Switchover(command.Context(), clusterNamed(args[0]), request, d.options())
		if err != nil {
			return err
		}
		return s.result(d.output, answer, "cluster", "%s", d.outcome(fmt.Sprintf("switched over from %s to %s", answer.Status.From, answer.Status.To), ""))
	}
	return command
}

func (s *session) newFailover() *cobra.Command {
	command := &cobra.Command{
		Use: "failover CLUSTER", Short: "Make a primary without a majority, which can lose writes",
		Long: "Makes a primary although most voters are gone, and asks first. It is for when\nthey will never return: with a majority Ballast fails over by itself.",
		Args: takes(1, 1), ValidArgsFunction: s.completeArguments(s.clusterNames),
	}
	d, component, yes := newDeed(command, onServer), s.componentFlag(command), yesFlag(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		ctx, name, request := command.Context(), clusterNamed(args[0]), &v1alpha1.Failover{Spec: v1alpha1.FailoverSpec{Component: *component}}
		answer, err := s.clusters().Failover(ctx, name, request, rehearsal)
		if err != nil {
			return err
		}
		if !d.isReal() {
			return s.result(d.output, answer, "cluster", "%s: %s", d.outcome("failed over", ""), answer.Status.Loss)
		}
		if err := s.confirm(*yes, "In Cluster %s/%s, %s.", s.namespace, name, answer.Status.Loss); err != nil {
			return err
		}
		s.tell("Waiting for the write Service to reach the new primary...")
		request.Spec.AcceptDataLoss = true
		if answer, err = s.clusters().Failover(ctx, name, request, d.options()); err != nil {
			return err
		}
		return s.result(d.output, answer, "cluster", "failed over to %s", answer.Status.To)
	}
	return command
}

func (s *session) newRestart() *cobra.Command {
	command := &cobra.Command{
		Use: "restart CLUSTER [MEMBER]", Short: "Restart the members one at a time, the primary last",
		Args: takes(1, 2), ValidArgsFunction: s.completeArguments(s.clusterNames, s.memberNames),
	}
	d, component := newDeed(command, onServer).thatTakesTime(command), s.componentFlag(command)
	now := command.Flags().Bool("now", false, "Do not wait for the maintenance window")
	command.RunE = func(command *cobra.Command, args []string) error {
		ctx, name := command.Context(), clusterNamed(args[0])
		replaced, err := s.watchReplacement(ctx, d, name, func(m *v1alpha1.Member) types.UID { return m.Status.PodUID })
		if err != nil {
			return err
		}
		request := &v1alpha1.Restart{Spec: v1alpha1.RestartSpec{Member: optional(args, 1), Component: *component, Now: *now}}
		answer, err := s.clusters().Restart(ctx, name, request, d.options())
		if err != nil {
			return err
		}
		members := strings.Join(answer.Status.Members, ", ")
		if opens := answer.Status.NotBefore; opens != nil {
			d.wait, members = false, members+" once the maintenance window opens, at "+opens.UTC().Format(time.RFC3339)
		}
		if err := replaced(answer.Status.Members...); err != nil {
			return err
		}
		return s.result(d.output, answer, "cluster", "%s", d.outcome("will restart "+members, "restarted "+members))
	}
	return command
}

func (s *session) newRebuild() *cobra.Command {
	command := &cobra.Command{
		Use: "rebuild CLUSTER MEMBER", Short: "Delete a replica's volume, and copy the primary to a new one",
		Args: takes(2, 2), ValidArgsFunction: s.completeArguments(s.clusterNames, s.memberNames),
	}
	d, yes := newDeed(command, onServer).thatTakesTime(command), yesFlag(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		ctx, name, member := command.Context(), clusterNamed(args[0]), args[1]
		request := &v1alpha1.Rebuild{Spec: v1alpha1.RebuildSpec{Member: member}}
		answer, err := s.clusters().Rebuild(ctx, name, request, rehearsal)
		if err != nil {
			return err
		}
		if err := s.confirm(*yes || !d.isReal(), "This deletes claim %s in namespace %s, and all that only %s has.", answer.Status.ClaimName, s.namespace, member); err != nil {
			return err
		}
		replaced, err := s.watchReplacement(ctx, d, name, (*v1alpha1.Member).GetUID)
		if err != nil {
			return err
		}
		if answer, err = s.clusters().Rebuild(ctx, name, request, d.options()); err != nil {
			return err
		}
		if err := replaced(member); err != nil {
			return err
		}
		return s.result(d.output, answer, "cluster", "%s", d.outcome("will rebuild "+member, "rebuilt "+member))
	}
	return command
}

func (s *session) newRotate() *cobra.Command {
	command := &cobra.Command{
		Use: "rotate CLUSTER [ACCOUNT...]", Short: "Give accounts new passwords",
		Long: "Gives the accounts, or all whose passwords Ballast makes, new ones in their\nSecrets. Open sessions go on, and the old passwords stop working.",
		Args: takes(1, math.MaxInt), ValidArgsFunction: s.completeArguments(s.clusterNames, s.accountNames),
	}
	d := newDeed(command, onServer)
	command.Flags().DurationVar(&d.timeout, "timeout", 0, "Give up waiting after this long, such as 10m")
	command.RunE = func(command *cobra.Command, args []string) error {
		ctx, name := command.Context(), clusterNamed(args[0])
		request := &v1alpha1.Credentials{Spec: v1alpha1.CredentialsSpec{Rotate: &v1alpha1.RotationRequest{Accounts: args[1:]}}}
		answer, err := s.clusters().Credentials(ctx, name, request, rehearsal)
		if err == nil && d.isReal() {
			s.tell("Waiting for the Secrets to log in with the new passwords...")
			if _, err = s.clusters().Credentials(ctx, name, request, d.options()); apierrors.HasStatusCause(err, v1alpha1.CauseUnderWay) {
				err = s.awaitCluster(ctx, d, &v1alpha1.Cluster{ObjectMeta: metav1.ObjectMeta{Name: name}}, isUp)
			}
		}
		if err != nil {
			return err
		}
		return s.result(d.output, answer, "cluster", "%s", d.outcome("rotated "+strings.Join(answer.Status.Rotated, ", "), ""))
	}
	return command
}

var rehearsal = metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}}

func yesFlag(command *cobra.Command) *bool {
	return command.Flags().BoolP("yes", "y", false, "Do not ask first")
}

func (s *session) componentFlag(command *cobra.Command) *string {
	component := command.Flags().String("component", "", "A component, or a shard such as shard-0")
	completeFlag(command, "component", s.complete(s.componentNames))
	return component
}

func optional(args []string, at int) string {
	if at < len(args) {
		return args[at]
	}
	return ""
}
