package lab

import (
	"cmp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// Kubectl runs stock kubectl against the lab. Its methods return changed copies.
type Kubectl struct {
	// Namespace is where commands act, when it is set.
	Namespace string

	flags, env []string
	stdin      string
	remote     *site
}

func (k Kubectl) site() *site { return cmp.Or(k.remote, mainSite) }

// With adds flags, such as "--as=somebody", to every command.
func (k Kubectl) With(flags ...string) Kubectl {
	k.flags = slices.Concat(k.flags, flags)
	return k
}

// Env adds NAME=value settings to kubectl's environment.
func (k Kubectl) Env(settings ...string) Kubectl {
	k.env = slices.Concat(k.env, settings)
	return k
}

// Stdin gives kubectl text to read.
func (k Kubectl) Stdin(text string) Kubectl {
	k.stdin = text
	return k
}

// Try runs a command that may fail.
func (k Kubectl) Try(args ...string) Result {
	lab, err := k.site().settings()
	if err != nil {
		return Result{Err: err}
	}
	flags := []string{"--kubeconfig=" + lab.kubeconfig}
	if k.Namespace != "" {
		flags = append(flags, "--namespace="+k.Namespace)
	}
	return execute(k.stdin, k.env, lab.kubectl, slices.Concat(flags, k.flags, args)...)
}

// Run runs a command that must succeed, and returns its output.
func (k Kubectl) Run(t testing.TB, args ...string) string {
	t.Helper()
	result := k.Try(args...)
	require.NoError(t, result.Err)
	return result.Stdout
}

// Refused runs a command that must fail, and returns its complaint.
func (k Kubectl) Refused(t testing.TB, args ...string) string {
	t.Helper()
	result := k.Try(args...)
	require.Error(t, result.Err, "kubectl %v printed: %s", args, result.Stdout)
	return result.Stderr
}

// Apply applies a manifest, which must be accepted.
func (k Kubectl) Apply(t testing.TB, manifest string) string {
	t.Helper()
	return k.Stdin(manifest).Run(t, "apply", "-f", "-")
}

// Get returns a JSONPath, such as "{.status.phase}", of an object, such as "db/shop".
func (k Kubectl) Get(t testing.TB, object, jsonPath string) string {
	t.Helper()
	return k.Run(t, "get", object, "-o", "jsonpath="+jsonPath)
}

// ApplyForTest applies objects that are in no namespace, for the length of a test.
func ApplyForTest(t testing.TB, manifest string) {
	t.Helper()
	kubectl := Kubectl{}.Stdin(manifest)
	kubectl.Run(t, "apply", "-f", "-")
	t.Cleanup(func() { kubectl.Run(t, "delete", "--wait=false", "-f", "-") })
}
