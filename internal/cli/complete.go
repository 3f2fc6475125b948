package cli

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// completionTimeout keeps a server that is down from hanging the shell.
const completionTimeout = 3 * time.Second

// namer lists what may come next, given the arguments so far.
type namer func(ctx context.Context, args []string) ([]string, error)

func completeFlag(command *cobra.Command, flag string, complete cobra.CompletionFunc) {
	cobra.CheckErr(command.RegisterFlagCompletionFunc(flag, complete))
}

func (s *session) complete(list namer) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, begun string) ([]string, cobra.ShellCompDirective) {
		ctx, cancel := context.WithTimeout(command.Context(), completionTimeout)
		defer cancel()
		var names []string
		if s.open() == nil {
			names, _ = list(ctx, args) // A shell has no place for an error.
		}
		return slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, begun) }), cobra.ShellCompDirectiveNoFileComp
	}
}

// completeArguments takes a namer for each position.
func (s *session) completeArguments(lists ...namer) cobra.CompletionFunc {
	return s.complete(func(ctx context.Context, args []string) ([]string, error) {
		if len(args) >= len(lists) {
			return nil, nil
		}
		return lists[len(args)](ctx, args)
	})
}

func (s *session) completeGlobalFlags(root *cobra.Command) {
	completeFlag(root, "namespace", s.complete(func(ctx context.Context, _ []string) ([]string, error) {
		return namesIn(s.host.CoreV1().Namespaces().List(ctx, metav1.ListOptions{}))
	}))
	completeFlag(root, "context", s.complete(func(context.Context, []string) ([]string, error) {
		config, err := s.flags.ToRawKubeConfigLoader().RawConfig()
		return slices.Sorted(maps.Keys(config.Contexts)), err
	}))
}

func namesIn(list runtime.Object, err error) (names []string, _ error) {
	if err != nil {
		return nil, err
	}
	err = meta.EachListItem(list, func(item runtime.Object) error {
		names = append(names, item.(metav1.Object).GetName())
		return nil
	})
	return names, err
}

func (s *session) clusterNames(ctx context.Context, _ []string) ([]string, error) {
	return namesIn(s.clusters().List(ctx, metav1.ListOptions{}))
}

func (s *session) definitionNames(ctx context.Context, _ []string) ([]string, error) {
	return namesIn(s.ballast.ClusterDefinitions().List(ctx, metav1.ListOptions{}))
}

func (s *session) storeNames(ctx context.Context, _ []string) ([]string, error) {
	return namesIn(s.ballast.BackupStores(s.namespace).List(ctx, metav1.ListOptions{}))
}

func (s *session) backupNames(ctx context.Context, _ []string) ([]string, error) {
	return namesIn(s.ballast.Backups(s.namespace).List(ctx, metav1.ListOptions{}))
}

func (s *session) memberNames(ctx context.Context, args []string) ([]string, error) {
	return namesIn(s.ballast.Members(s.namespace).List(ctx, ofCluster(clusterNamed(optional(args, 0)))))
}

func (s *session) componentNames(ctx context.Context, args []string) (names []string, _ error) {
	members, err := s.members(ctx, s.namespace, clusterNamed(optional(args, 0)))
	for _, member := range members {
		names = append(names, member.Spec.Component)
	}
	return slices.Compact(names), err
}

func (s *session) accountNames(ctx context.Context, args []string) (names []string, _ error) {
	cluster, err := s.clusters().Get(ctx, clusterNamed(optional(args, 0)), metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	for _, account := range cluster.Status.Accounts {
		names = append(names, account.Name)
	}
	return names, nil
}

func (s *session) parameterNames(ctx context.Context, args []string) (names []string, _ error) {
	subject, err := s.lookUp(ctx, args[0], "")
	if err != nil {
		return nil, err
	}
	for _, setting := range subject.settings() {
		names = append(names, setting.Name)
	}
	return names, nil
}
