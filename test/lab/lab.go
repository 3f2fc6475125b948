// Package lab lets tests use the Kubernetes that hack/lab runs, as a user would: through stock
// kubectl, or client-go. "make test" starts the lab and installs Ballast first.
package lab

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/ballast-db/ballast/pkg/generated/clientset/versioned"
)

// Patience bounds every command and every wait. It is generous, as it only matters when a test fails.
const Patience = 3 * time.Minute

// Root returns the top directory of the repository.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

type settings struct{ kubeconfig, kubectl string }

// site is one Kubernetes of the lab.
type site struct {
	settings func() (settings, error)
	poller   func() (*poller, error)
	// node is where its clients are, unless a test chooses.
	node Node
}

func newSite(node Node, read func() (settings, error)) *site {
	s := &site{node: node, settings: sync.OnceValues(read)}
	s.poller = sync.OnceValues(s.newPoller)
	return s
}

// mainSite asks the lab and not the environment, so that no test can reach a real cluster.
var mainSite = newSite("node1", func() (settings, error) {
	found, err := readSettings(`"$0" status >&2; eval "$("$0" env)"`)
	if err != nil {
		return found, fmt.Errorf(`the lab is not up; "make test" starts it: %w`, err)
	}
	return found, nil
})

// readSettings returns what shell commands export. Their $0 is hack/lab.
func readSettings(commands string) (settings, error) {
	output, err := run("bash", "-ec", commands+`; echo "$KUBECONFIG"; command -v kubectl`, script())
	kubeconfig, kubectl, _ := strings.Cut(output, "\n")
	return settings{kubeconfig: kubeconfig, kubectl: kubectl}, err
}

func script() string { return filepath.Join(Root(), "hack", "lab") }

// Do runs a verb of hack/lab, and returns what it printed.
func Do(t testing.TB, args ...string) string {
	t.Helper()
	output, err := run(script(), args...)
	require.NoError(t, err)
	return output
}

// InRepository runs a program in the repository's top directory, with the lab as its Kubernetes, and returns what it printed.
func InRepository(t testing.TB, program string, args ...string) string {
	t.Helper()
	result := execute("", []string{"KUBECONFIG=" + Kubeconfig(t)}, "env", append([]string{"--chdir", Root(), program}, args...)...)
	require.NoError(t, result.Err)
	return result.Stdout
}

// Kubeconfig returns the path of the administrator's kubeconfig.
func Kubeconfig(t testing.TB) string {
	t.Helper()
	lab, err := mainSite.settings()
	require.NoError(t, err)
	return lab.kubeconfig
}

// Config returns the administrator's client configuration.
func Config(t testing.TB) *rest.Config {
	t.Helper()
	config, err := mainSite.adminConfig()
	require.NoError(t, err)
	return config
}

func (s *site) adminConfig() (*rest.Config, error) {
	lab, err := s.settings()
	if err != nil {
		return nil, err
	}
	config, err := clientcmd.BuildConfigFromFlags("", lab.kubeconfig)
	if err != nil {
		return nil, err
	}
	config.QPS = -1
	return config, nil
}

// Host returns the administrator's client for built-in kinds.
func Host(t testing.TB) kubernetes.Interface {
	t.Helper()
	return kubernetes.NewForConfigOrDie(Config(t))
}

// Ballast returns the administrator's client for Ballast's kinds.
func Ballast(t testing.TB) versioned.Interface {
	t.Helper()
	return versioned.NewForConfigOrDie(Config(t))
}

// run returns a command's trimmed output. Its error holds what the command wrote to stderr.
func run(program string, args ...string) (string, error) {
	result := execute("", nil, program, args...)
	return result.Stdout, result.Err
}

// Result is how a command ended.
type Result struct {
	// Stdout and Stderr are trimmed of white space.
	Stdout, Stderr string
	// Status is the exit status.
	Status int
	// Err is nil on exit status 0. Otherwise its text includes Stderr.
	Err error
}

func execute(stdin string, env []string, program string, args ...string) Result {
	// Not the test's context, which ends before its clean-up runs.
	ctx, cancel := context.WithTimeout(context.Background(), Patience+10*time.Second)
	defer cancel()
	var stdout, stderr bytes.Buffer
	command := exec.CommandContext(ctx, program, args...)
	command.Env = append(command.Environ(), env...)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(stdin), &stdout, &stderr
	command.WaitDelay = time.Second
	err := command.Run()
	result := Result{Stdout: strings.TrimSpace(stdout.String()), Stderr: strings.TrimSpace(stderr.String()), Status: command.ProcessState.ExitCode()}
	if err != nil {
		result.Err = fmt.Errorf("%s %s: %w: %s", filepath.Base(program), strings.Join(args, " "), err, result.Stderr)
	}
	return result
}
