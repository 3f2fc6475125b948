package lab

import (
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd"
)

var exampleNamespace = regexp.MustCompile(`/namespaces/(default|demo)/`)

// Shell runs a user's script in a directory, with kubectl set to this namespace, and returns its output.
// The directory's bin comes first on PATH, and then the lab's tools and the plugin.
func (k Kubectl) Shell(t testing.TB, dir, script string) string {
	t.Helper()
	lab, err := k.site().settings()
	require.NoError(t, err)
	config, err := clientcmd.LoadFromFile(lab.kubeconfig)
	require.NoError(t, err)
	require.NoError(t, clientcmd.ResolveLocalPaths(config))
	config.Contexts[config.CurrentContext].Namespace = k.Namespace
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	require.NoError(t, clientcmd.WriteToFile(*config, kubeconfig))

	path := filepath.Join(dir, "bin") + ":" + filepath.Dir(lab.kubectl) + ":" + InRepository(t, "hack/tools", "helm") + ":" + PluginPath()
	result := execute(k.stdin, append([]string{"KUBECONFIG=" + kubeconfig, "PATH=" + path}, k.env...),
		"env", "--chdir", dir, "bash", "-euo", "pipefail", "-c", exampleNamespace.ReplaceAllString(script, "/namespaces/"+k.Namespace+"/"))
	require.NoError(t, result.Err, result.Stdout)
	return result.Stdout
}
