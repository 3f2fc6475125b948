package lab

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// pluginCall has kubectl find the plugin that "make build" wrote. Its flags must come after the plugin's name.
func (k Kubectl) pluginCall(args []string) (program string, allArgs, env []string, err error) {
	lab, err := k.site().settings()
	flags := slices.Clone(k.flags)
	if k.Namespace != "" {
		flags = append(flags, "--namespace="+k.Namespace)
	}
	env = append([]string{"KUBECONFIG=" + lab.kubeconfig, "PATH=" + PluginPath()}, k.env...)
	return lab.kubectl, slices.Concat([]string{"ballast", args[0]}, flags, args[1:]), env, err
}

// PluginPath is a PATH that has the plugin.
func PluginPath() string { return filepath.Join(Root(), "bin") + ":" + os.Getenv("PATH") }

// Plugin runs a command of "kubectl ballast" that may fail.
func (k Kubectl) Plugin(args ...string) Result {
	program, args, env, err := k.pluginCall(args)
	if err != nil {
		return Result{Err: err}
	}
	return execute(k.stdin, env, program, args...)
}

// RunPlugin runs one that must succeed, and returns its output.
func (k Kubectl) RunPlugin(t testing.TB, args ...string) string {
	t.Helper()
	result := k.Plugin(args...)
	require.NoError(t, result.Err, result.Stdout)
	return result.Stdout
}

// StartPlugin runs one until the test ends.
func (k Kubectl) StartPlugin(t testing.TB, args ...string) *Running {
	t.Helper()
	program, args, env, err := k.pluginCall(args)
	require.NoError(t, err)
	command := exec.Command(program, args...)
	command.Env = append(command.Environ(), env...)
	return Start(t, command)
}

// AssertExplained requires that status and doctor each give a Cluster's trouble a cause, and returns what doctor said.
func (k Kubectl) AssertExplained(t testing.TB, cluster, cause string) (diagnosis string) {
	t.Helper()
	// A cause such as a pull that fails is out of sight during each new try.
	Eventually(t, func(c *assert.CollectT) {
		assert.Contains(c, k.Plugin("status", cluster).Stdout, cause)
		result := k.Plugin("doctor", cluster)
		assert.Regexp(c, "FAILED .*"+regexp.QuoteMeta(cause), result.Stdout)
		assert.Equal(c, 1, result.Status)
		diagnosis = result.Stdout
	})
	return diagnosis
}

// Complete returns what kubectl offers a shell for the last of the words.
func (k Kubectl) Complete(t testing.TB, words ...string) string {
	t.Helper()
	program, _, env, err := k.pluginCall(words)
	require.NoError(t, err)
	result := execute("", env, program, append([]string{"__complete"}, words...)...)
	require.NoError(t, result.Err)
	return result.Stdout
}
