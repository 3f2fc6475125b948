package lab

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Running is a program that runs beside a test.
type Running struct {
	mutex  sync.Mutex
	output strings.Builder
}

// Start runs a program until the test ends.
func Start(t testing.TB, command *exec.Cmd) *Running {
	t.Helper()
	running := &Running{}
	command.Stdout, command.Stderr = running, running
	require.NoError(t, command.Start())
	t.Cleanup(func() { _, _ = command.Process.Kill(), command.Wait() }) // It may have ended by itself.
	return running
}

// Start runs a command of kubectl's until the test ends.
func (k Kubectl) Start(t testing.TB, args ...string) *Running {
	t.Helper()
	lab, err := k.site().settings()
	require.NoError(t, err)
	return Start(t, exec.Command(lab.kubectl, slices.Concat([]string{"--kubeconfig=" + lab.kubeconfig, "--namespace=" + k.Namespace}, k.flags, args)...))
}

func (r *Running) Write(text []byte) (int, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.output.Write(text)
}

// Output is all that it has printed so far.
func (r *Running) Output() string {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.output.String()
}

// Await waits for output that matches a pattern, and returns the match and its groups.
func (r *Running) Await(t testing.TB, pattern string) []string {
	t.Helper()
	Eventually(t, func(c *assert.CollectT) { assert.Regexp(c, pattern, r.Output()) })
	return regexp.MustCompile(pattern).FindStringSubmatch(r.Output())
}
