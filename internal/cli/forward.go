package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/signal"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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
	var member string
	s.memberFlag(command, &member)
	command.RunE = func(command *cobra.Command, args []string) error {
		ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt)
		defer stop()
		cluster := clusterNamed(args[0])
		port, err := s.portOf(ctx, cluster)
		if err != nil {
			return err
		}
		local, remote, hasBoth := strings.Cut(cmp.Or(optional(args, 1), fmt.Sprint(port)), ":")
		if hasBoth && remote != fmt.Sprint(port) {
			return fmt.Errorf("only the engine's port, %d, can be reached", port)
		}
		if local, err = s.keepForwarding(ctx, route{cluster, member, port}, cmp.Or(local, "0")); err != nil {
			return err
		}
		fmt.Fprintf(s.Out, "Forwarding from %s:%s -> %d\n", loopback, local, port)
		<-ctx.Done()
		return nil
	}
	return command
}

func (s *session) memberFlag(command *cobra.Command, member *string) {
	command.Flags().StringVar(member, "member", "", "A member, in place of the primary")
	completeFlag(command, "member", s.complete(s.memberNames))
}

func (s *session) portOf(ctx context.Context, name string) (int32, error) {
	cluster, err := s.clusters().Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return 0, err
	}
	which := ofCluster(name)
	which.LabelSelector = cluster.Status.Selector
	members, err := s.ballast.Members(s.namespace).List(ctx, which)
	if err != nil || len(members.Items) == 0 {
		return 0, cmp.Or(err, fmt.Errorf("%s has no member: %s", name, readiness(cluster).Message))
	}
	return members.Items[0].Spec.Port, nil
}

// route is the far end of a forwarded port.
type route struct {
	cluster, member string
	port            int32
}

// keepForwarding returns the local port once it listens. Until ctx ends it begins a new session whenever one is lost,
// as happens when a connection comes during a failover.
func (s *session) keepForwarding(ctx context.Context, to route, local string) (string, error) {
	local, ended, err := s.forward(ctx, to, local)
	if err != nil {
		return "", err
	}
	go func() {
		for <-ended; ctx.Err() == nil; time.Sleep(progressInterval) {
			if _, ended, err := s.forward(ctx, to, local); err == nil {
				<-ended
			}
		}
	}()
	return local, nil
}

const loopback = "127.0.0.1"

// forward returns once the local port listens. It forwards until ctx ends, or ended says why not.
func (s *session) forward(ctx context.Context, to route, local string) (port string, _ <-chan error, _ error) {
	url := s.ballast.RESTClient().Post().Namespace(s.namespace).Resource("clusters").Name(to.cluster).SubResource("portforward").
		VersionedParams(&v1alpha1.ClusterPortForwardOptions{Member: to.member}, scheme.ParameterCodec).URL()
	overWebSocket, err := portforward.NewSPDYOverWebsocketDialerForStreaming(url, s.config)
	if err != nil {
		return "", nil, err
	}
	transport, upgrader, err := spdy.RoundTripperFor(s.config)
	if err != nil {
		return "", nil, err
	}
	dialer := portforward.NewFallbackDialerForStreaming(overWebSocket, spdy.NewDialerForStreaming(upgrader, &http.Client{Transport: transport}, http.MethodPost, url),
		func(err error) bool { return httpstream.IsUpgradeFailure(err) || httpstream.IsHTTPSProxyError(err) })
	ready, ended := make(chan struct{}), make(chan error, 1)
	forwarder, err := portforward.NewOnAddressesForStreamingWithContext(ctx, dialer, []string{loopback}, []string{fmt.Sprint(local, ":", to.port)}, ready, io.Discard, s.ErrOut)
	if err != nil {
		return "", nil, err
	}
	go func() { ended <- forwarder.ForwardPorts() }()
	select {
	case err := <-ended:
		return "", nil, cmp.Or(err, ctx.Err())
	case <-ready:
	}
	ports, err := forwarder.GetPorts()
	if err != nil {
		return "", nil, err
	}
	return fmt.Sprint(ports[0].Local), ended, nil
}
