package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/signal"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/client-go/transport/spdy"
	"k8s.io/streaming/pkg/httpstream"

	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/pkg/generated/clientset/versioned/scheme"
)

func (s *session) newPortForward() *cobra.Command {
	command := &cobra.Command{
		Use: "port-forward CLUSTER [LOCAL_PORT]", Short: "Forward a local port to the primary, for a client of your own",
		Long: "Forwards a port on loopback to the engine. Each connection goes to the primary\nof that moment. The local port is the engine's unless given; 0 picks a free one.",
		Args: takes(1, 2), ValidArgsFunction: s.completeArguments(s.clusterNames),
	}
	options, component := &v1alpha1.ClusterPortForwardOptions{}, s.componentFlag(command)
	s.memberFlag(command, &options.Member)
	command.RunE = func(command *cobra.Command, args []string) error {
		ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt)
		defer stop()
		cluster := clusterNamed(args[0])
		options.Component = *component
		port, err := s.portOf(ctx, cluster, options)
		if err != nil {
			return err
		}
		local, ended, err := s.forward(ctx, cluster, options, cmp.Or(optional(args, 1), fmt.Sprint(port)), port)
		if err != nil {
			return err
		}
		fmt.Fprintf(s.Out, "Forwarding from %s:%d -> %d\n", loopback, local, port)
		return <-ended
	}
	return command
}

func (s *session) memberFlag(command *cobra.Command, member *string) {
	command.Flags().StringVar(member, "member", "", "A member, in place of the primary")
	completeFlag(command, "member", s.complete(s.memberNames))
}

// portOf leaves it to the server to say what is wrong with a member or a component that does not exist.
func (s *session) portOf(ctx context.Context, name string, options *v1alpha1.ClusterPortForwardOptions) (int32, error) {
	cluster, err := s.clusters().Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return 0, err
	}
	which := ofCluster(name)
	switch {
	case options.Member != "":
		which.FieldSelector += ",metadata.name=" + fields.EscapeValue(options.Member)
	case options.Component != "":
		which.FieldSelector += ",spec.component=" + fields.EscapeValue(options.Component)
	default:
		which.LabelSelector = cluster.Status.Selector
	}
	members, err := s.ballast.Members(s.namespace).List(ctx, which)
	if err != nil || len(members.Items) == 0 {
		return 1, err
	}
	return members.Items[0].Spec.Port, nil
}

const loopback = "127.0.0.1"

// forward returns once the local port listens. It forwards until ctx ends, or ended says why not.
func (s *session) forward(ctx context.Context, cluster string, options *v1alpha1.ClusterPortForwardOptions, local string, remote int32) (port uint16, _ <-chan error, _ error) {
	url := s.ballast.RESTClient().Post().Namespace(s.namespace).Resource("clusters").Name(cluster).SubResource("portforward").
		VersionedParams(options, scheme.ParameterCodec).URL()
	overWebSocket, err := portforward.NewSPDYOverWebsocketDialerForStreaming(url, s.config)
	if err != nil {
		return 0, nil, err
	}
	transport, upgrader, err := spdy.RoundTripperFor(s.config)
	if err != nil {
		return 0, nil, err
	}
	dialer := portforward.NewFallbackDialerForStreaming(overWebSocket, spdy.NewDialerForStreaming(upgrader, &http.Client{Transport: transport}, http.MethodPost, url),
		func(err error) bool { return httpstream.IsUpgradeFailure(err) || httpstream.IsHTTPSProxyError(err) })
	ready, ended := make(chan struct{}), make(chan error, 1)
	forwarder, err := portforward.NewOnAddressesForStreamingWithContext(ctx, dialer, []string{loopback}, []string{fmt.Sprint(local, ":", remote)}, ready, io.Discard, s.ErrOut)
	if err != nil {
		return 0, nil, err
	}
	go func() { ended <- forwarder.ForwardPorts() }()
	select {
	case err := <-ended:
		return 0, nil, cmp.Or(err, ctx.Err())
	case <-ready:
	}
	ports, err := forwarder.GetPorts()
	if err != nil {
		return 0, nil, err
	}
	return ports[0].Local, ended, nil
}
