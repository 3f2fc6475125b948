package cli

import (
	"bufio"
	"errors"
	"fmt"
	"strings"

	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/ballast-db/ballast/internal/cli/screen"
	"github.com/ballast-db/ballast/pkg/generated/clientset/versioned"
	ballastclient "github.com/ballast-db/ballast/pkg/generated/clientset/versioned/typed/ballast/v1alpha1"
)

// session is one run of the plugin.
type session struct {
	genericiooptions.IOStreams
	flags *genericclioptions.ConfigFlags

	// The rest is set by open.
	config    *rest.Config
	namespace string
	// isNamespaceGiven is set when a flag names it.
	isNamespaceGiven bool
	ballast          ballastclient.BallastV1alpha1Interface
	host             kubernetes.Interface
}

// open sends no request.
func (s *session) open() (err error) {
	if s.namespace, s.isNamespaceGiven, err = s.flags.ToRawKubeConfigLoader().Namespace(); err != nil {
		return err
	}
	if s.config, err = s.flags.ToRESTConfig(); err != nil {
		return err
	}
	s.config.QPS = -1
	s.config.WarningHandler = rest.NewWarningWriter(s.ErrOut, rest.WarningWriterOptions{Deduplicate: true, Color: screen.Of(s.ErrOut).Colour})
	clients, err := versioned.NewForConfig(s.config)
	if err != nil {
		return err
	}
	s.ballast = clients.BallastV1alpha1()
	s.host, err = kubernetes.NewForConfig(s.config)
	return err
}

func (s *session) clusters() ballastclient.ClusterInterface { return s.ballast.Clusters(s.namespace) }

// tell writes what is not the command's result.
func (s *session) tell(format string, args ...any) {
	screen.Of(s.ErrOut).Line(screen.Plain, format, args...)
}

// confirm fails unless the answer is yes. With no input it is no.
func (s *session) confirm(yes bool, format string, args ...any) error {
	if yes {
		return nil
	}
	screen.Of(s.ErrOut).Line(screen.Notice, format, args...)
	fmt.Fprint(s.ErrOut, "Go ahead? (y/N) ")
	answer, err := bufio.NewReader(s.In).ReadString('\n')
	if err != nil {
		fmt.Fprintln(s.ErrOut)
	}
	if answer = strings.ToLower(strings.TrimSpace(answer)); answer != "y" && answer != "yes" {
		return errors.New("nothing was done; --yes answers the question")
	}
	return nil
}

// clusterNamed takes "shop", or a form such as "db/shop".
func clusterNamed(argument string) string {
	if kind, name, found := strings.Cut(argument, "/"); found {
		switch kind, _, _ = strings.Cut(strings.ToLower(kind), "."); kind {
		case "db", "cluster", "clusters":
			return name
		}
	}
	return argument
}
