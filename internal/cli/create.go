package cli

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

func (s *session) newCreate() *cobra.Command {
	command := &cobra.Command{
		Use: "create NAME --definition ENGINE", Short: "Create a Cluster, or print its YAML",
		Example: "  kubectl ballast create shop --definition postgresql --replicas 3\n" +
			"  kubectl ballast create shop --definition mysql --dry-run -o yaml",
		Args: takes(1, 1), ValidArgsFunction: cobra.NoFileCompletions,
	}
	d, settings := newDeed(command, onClient, onServer).thatTakesTime(command), s.specFlags(command)
	cobra.CheckErr(command.MarkFlagRequired("definition"))
	command.RunE = func(command *cobra.Command, args []string) error {
		return s.create(command.Context(), d, args[0], settings.appliedTo(v1alpha1.ClusterSpec{}), "is ready")
	}
	return command
}

func (s *session) create(ctx context.Context, d *deed, name string, spec v1alpha1.ClusterSpec, done string) (err error) {
	cluster := &v1alpha1.Cluster{Spec: spec}
	if cluster.Name = clusterNamed(name); s.isNamespaceGiven {
		cluster.Namespace = s.namespace
	}
	if d.dryRun != onClient {
		cluster, err = s.clusters().Create(ctx, cluster, d.options())
	}
	if err == nil && d.waits() {
		err = s.awaitCluster(ctx, d, cluster, isReady)
	}
	if err != nil {
		return err
	}
	return s.result(d.output, cluster, "cluster", "%s", d.outcome("created", done))
}

// edits are what the flags that were given do to a spec.
type edits []func(*v1alpha1.ClusterSpec)

func (e *edits) appliedTo(spec v1alpha1.ClusterSpec) v1alpha1.ClusterSpec {
	for _, edit := range *e {
		edit(&spec)
	}
	return spec
}

// specFlag adds a flag whose value, once parsed, is set in the spec.
func specFlag[T any](e *edits, flags *pflag.FlagSet, name, usage string, parse func(string) (T, error), set func(*v1alpha1.ClusterSpec, T)) {
	flags.Func(name, usage, func(text string) error {
		value, err := parse(text)
		*e = append(*e, func(spec *v1alpha1.ClusterSpec) { set(spec, value) })
		return err
	})
}

func asText[T ~string](text string) (T, error) { return T(text), nil }

func asSetting(text string) ([2]string, error) {
	name, value, found := strings.Cut(text, "=")
	if !found {
		return [2]string{}, fmt.Errorf("write it as %s=VALUE", name)
	}
	return [2]string{name, value}, nil
}

func (s *session) specFlags(command *cobra.Command) *edits {
	type spec = v1alpha1.ClusterSpec
	e, flags := &edits{}, command.Flags()
	request := func(name corev1.ResourceName) func(*spec, resource.Quantity) {
		return func(to *spec, amount resource.Quantity) {
			if to.Resources.Requests == nil {
				to.Resources.Requests = corev1.ResourceList{}
			}
			to.Resources.Requests[name] = amount
		}
	}
	backup := func(of *spec) *v1alpha1.BackupPolicy {
		of.Backup = cmp.Or(of.Backup, &v1alpha1.BackupPolicy{})
		return of.Backup
	}
	specFlag(e, flags, "definition", "The `engine`, from \"kubectl ballast engines\"", asText, func(to *spec, v string) { to.Definition = v })
	specFlag(e, flags, "version", "A `release`, or the start of one", asText, func(to *spec, v v1alpha1.Version) { to.Version.Version = v })
	specFlag(e, flags, "topology", "The `name` of one of the engine's", asText, func(to *spec, v string) { to.Topology = v })
	specFlag(e, flags, "replicas", "The `number` of members", func(text string) (int64, error) { return strconv.ParseInt(text, 10, 32) },
		func(to *spec, v int64) { to.Replicas = new(int32(v)) })
	specFlag(e, flags, "storage", "The `size` of each volume, such as 10Gi", resource.ParseQuantity, func(to *spec, v resource.Quantity) { to.Storage.Size = &v })
	specFlag(e, flags, "storage-class", "The `name` of the volumes' class", asText, func(to *spec, v string) { to.Storage.StorageClassName = &v })
	specFlag(e, flags, "cpu", "The `amount` that each member requests", resource.ParseQuantity, request(corev1.ResourceCPU))
	specFlag(e, flags, "memory", "The `amount` that each member requests", resource.ParseQuantity, request(corev1.ResourceMemory))
	specFlag(e, flags, "parameter", "A setting of the engine, as `name=value`; repeat it for more", asSetting, func(to *spec, v [2]string) {
		if to.Parameters == nil {
			to.Parameters = v1alpha1.Parameters{}
		}
		to.Parameters[v[0]] = v1alpha1.ParameterValue(v[1])
	})
	specFlag(e, flags, "durability", "The `mode`: Quorum or Async", asText, func(to *spec, v v1alpha1.Durability) { to.Durability = v })
	specFlag(e, flags, "deletion-policy", "The `policy`: Retain, Delete or Protect", asText, func(to *spec, v v1alpha1.DeletionPolicy) { to.DeletionPolicy = v })
	specFlag(e, flags, "backup-store", "The `name` of a BackupStore to back up to", asText, func(to *spec, v string) { backup(to).Store = v })
	specFlag(e, flags, "backup-schedule", "When to back up, in `cron` format", asText, func(to *spec, v string) { backup(to).Schedule = v })
	completeFlag(command, "definition", s.complete(s.definitionNames))
	completeFlag(command, "backup-store", s.complete(s.storeNames))
	return e
}
