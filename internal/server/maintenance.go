package server

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/ballast-db/ballast/internal/server/guard"
	"github.com/ballast-db/ballast/internal/server/leader"
	"github.com/ballast-db/ballast/internal/server/servingcert"
)

// hostCommand is a command that needs only Kubernetes. It runs in one of Ballast's pods, or wherever kubectl does.
func hostCommand(use, short string, run func(*cobra.Command, guard.Host) error) *cobra.Command {
	files, overrides := clientcmd.NewDefaultClientConfigLoadingRules(), &clientcmd.ConfigOverrides{}
	var namespace string
	command := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(command *cobra.Command, _ []string) error {
		loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(files, overrides)
		config, err := loader.ClientConfig()
		if err != nil {
			return err
		}
		config.QPS, config.Timeout = -1, hostRequestTimeout
		host, err := hostClientsFor(config)
		if err != nil {
			return err
		}
		return run(command, host.forGuard(namespace))
	}}
	command.Flags().StringVar(&files.ExplicitPath, "kubeconfig", "", "How to reach Kubernetes. The default is as for kubectl, or the pod's service account.")
	command.Flags().StringVar(&namespace, "namespace", defaultNamespace(), "Ballast's namespace.")
	plain := &cobra.Command{}
	command.SetHelpFunc(plain.HelpFunc())
	command.SetUsageFunc(plain.UsageFunc())
	return command
}

func maintenanceCommands() []*cobra.Command {
	return []*cobra.Command{
		hostCommand("snapshot", "Write every stored object to standard output", snapshot),
		hostCommand("restore", "Replace every stored object with those of the snapshot on standard input", restore),
		hostCommand("uninstall", "Let go of every database, and withdraw the API, so that Ballast can be deleted", uninstall),
	}
}

func snapshot(command *cobra.Command, host guard.Host) error {
	taken, err := guard.TakeSnapshot(command.Context(), host)
	if err != nil {
		return err
	}
	return json.NewEncoder(command.OutOrStdout()).Encode(taken)
}

func restore(command *cobra.Command, host guard.Host) error {
	taken, err := guard.ReadSnapshot(command.InOrStdin(), func(object []byte) error {
		_, _, err := codecs.UniversalDecoder().Decode(object, nil, nil)
		return err
	})
	if err != nil {
		return err
	}
	notes, err := guard.Restore(command.Context(), host, taken, awaitNoLeader(host))
	if err != nil {
		return fmt.Errorf("%w; Ballast may serve nothing until a restore has succeeded", err)
	}
	for _, note := range notes {
		command.Println(note)
	}
	command.Println("the snapshot is restored, and the API is back once the replicas are ready")
	return nil
}

func awaitNoLeader(host guard.Host) func(context.Context) error {
	return func(ctx context.Context) error {
		return leader.AwaitNone(ctx, host.Typed.CoordinationV1().Leases(host.Namespace))
	}
}

// uninstall leaves the garbage collector no owner to miss, and only then removes their kind. It is safe to repeat.
func uninstall(command *cobra.Command, host guard.Host) error {
	ctx, services := command.Context(), servingcert.APIServices(host.Dynamic)
	patch := fmt.Appendf(nil, `{"metadata": {"annotations": {%q: "true"}}}`, annotationUninstalling)
	if _, err := services.Patch(ctx, servingcert.APIService, types.MergePatchType, patch, metav1.PatchOptions{}); err != nil && !apierrors.IsNotFound(err) {
		return err
	}
	if err := awaitNoLeader(host)(ctx); err != nil {
		return err
	}
	if err := guard.Disown(ctx, host.Dynamic, nil); err != nil {
		return fmt.Errorf("%w; run this again", err)
	}
	if err := services.Delete(ctx, servingcert.APIService, metav1.DeleteOptions{}); err != nil && !apierrors.IsNotFound(err) {
		return err
	}
	command.Println("the databases go on serving with nobody to manage them, and Ballast can be deleted")
	return nil
}
