package images_test

import (
	"debug/buildinfo"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/internal/version"
	"github.com/ballast-db/ballast/test/lab"
	"github.com/ballast-db/ballast/test/manual"
)

// TestAPublishedRelease builds what is committed for every platform. test/e2e/store installs a release.
func TestAPublishedRelease(t *testing.T) {
	lab.LeaveToSoak(t)
	host, clone := startRegistry(t), t.TempDir()
	w := workspace{t: t, out: filepath.Join(clone, "bin", "images"), dockerConfig: t.TempDir()}
	w.logIn(host)
	shell := func(script string) {
		output, err := w.run(nil, "env", "--chdir", clone, "bash", "-euo", "pipefail", "-c", script)
		require.NoError(t, err, output)
	}
	read := func(name string) string {
		text, err := os.ReadFile(filepath.Join(clone, "bin", "dist", name))
		require.NoError(t, err)
		return string(text)
	}
	shell("git clone --quiet file://" + lab.Root() + " .")

	shell(strings.Replace(manual.Script(t, "docs/operations.md", "make dist"), "registry.example.com", host, 1))

	shell("cd bin/dist && sha256sum --check SHA256SUMS")
	for _, arch := range []string{"amd64", "arm64"} {
		for _, system := range []string{"linux", "darwin"} {
			archive, unpacked := "ballast-"+version.Number+"-"+system+"-"+arch+".tar.gz", t.TempDir()
			assert.Contains(t, read("krew.yaml"), archive)
			shell("tar -xf bin/dist/" + archive + " -C " + unpacked)
			built, err := buildinfo.ReadFile(filepath.Join(unpacked, "kubectl-ballast"))
			require.NoError(t, err)
			assert.Subset(t, built.Settings, []debug.BuildSetting{{Key: "GOOS", Value: system}, {Key: "GOARCH", Value: arch}, {Key: "-trimpath", Value: "true"}})
			if system == "linux" {
				assertRunsOnly(t, w.pull(server, arch), arch, filepath.Join(unpacked, server))
				assertRunsOnly(t, w.pull(agent, arch), arch, filepath.Join(unpacked, agent))
			}
		}
	}
	assert.Contains(t, read("ballast.yaml"), w.tag(server).String())
	assert.Contains(t, read("ballast.yaml"), w.tag(agent).String())
	assert.NotContains(t, read("ballast.yaml"), "lab.")
}
