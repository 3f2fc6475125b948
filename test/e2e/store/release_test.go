package store_test

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/internal/version"
	"github.com/ballast-db/ballast/test/faults"
	"github.com/ballast-db/ballast/test/lab"
	"github.com/ballast-db/ballast/test/manual"
)

const krew = "sigs.k8s.io/krew/cmd/krew@v0.4.3"

var indented = regexp.MustCompile(`(?m)^  .*`)

// TestARelease builds what is committed, and installs it in each way that the docs give, away from any checkout.
func TestARelease(t *testing.T) {
	lab.LeaveToSoak(t)
	k, clone, dir := lab.NewNamespace(t), t.TempDir(), t.TempDir()
	k.Shell(t, clone, "git clone --quiet file://"+lab.Root()+" . && make dist REPLICAS=1")
	require.NoError(t, os.CopyFS(filepath.Join(dir, "bin", "dist"), os.DirFS(filepath.Join(clone, "bin", "dist"))))
	k.Shell(t, dir, "cd bin/dist && sha256sum --check SHA256SUMS && tar -xf ballast-*-linux-*.tar.gz -C ..")
	for _, program := range []string{"ballast-apiserver", "ballast-agent", "kubectl ballast"} {
		assert.Equal(t, program+" version "+version.Number, k.Shell(t, dir, program+" --version"))
	}

	assert.Contains(t, k.Shell(t, dir, "kubectl __complete ballast swi"), "switchover")
	assert.Contains(t, k.Env("KREW_ROOT="+filepath.Join(dir, "krew"), "KREW_NO_UPGRADE_CHECK=1").Shell(t, dir,
		"go run "+krew+" install --manifest bin/dist/krew.yaml --archive bin/dist/ballast-*-linux-*.tar.gz && krew/bin/kubectl-ballast --version"), version.Number)

	lab.InRepository(t, "hack/deploy", "uninstall")
	t.Cleanup(func() { lab.InRepository(t, "env", "REPLICAS=1", "hack/deploy", "install") })
	for _, program := range []string{"ballast-apiserver", "ballast-agent"} {
		lab.Do(t, "load", filepath.Join(dir, "bin", "dist", program+"-"+version.Number+"-image-"+runtime.GOARCH+".tar"))
	}
	script := func(text string) string { return manual.Script(t, "docs/operations.md", text) }
	byHelm, byManifest, _ := strings.Cut(script("--create-namespace"), "\n")
	removeHelm, removeManifest, _ := strings.Cut(script("helm uninstall"), "\n")
	runsACluster := func(name string) {
		faults.AwaitBallast(t)
		k.Shell(t, dir, "kubectl ballast create "+name+" --definition postgresql --replicas 1")
		k.AwaitReady(t, name)
		assert.Equal(t, "1", k.Postgres(t, name, name).Query(t, "select 1"))
	}
	awaitRemoval := func() {
		system.Await(t, "pods", "{.items}", "[]")
		system.Await(t, "pvc", "{.items}", "[]")
	}

	notes := k.Shell(t, dir, byHelm)
	assert.Contains(t, k.Shell(t, dir, strings.Join(indented.FindAllString(notes, -1), "\n")), "shop condition met")
	runsACluster("chart")
	k.Shell(t, dir, script("helm upgrade")+script("snapshot"))
	faults.AwaitBallast(t)
	k.Shell(t, dir, removeHelm)
	awaitRemoval()

	_, etcd := startEtcd(t)
	k.Shell(t, dir, strings.Replace(script("etcd.servers"), "https://etcd.example.com:2379", etcd, 1))
	runsACluster("external")
	k.Shell(t, dir, removeHelm)
	awaitRemoval()

	k.Shell(t, dir, byManifest)
	runsACluster("manifest")
	k.Shell(t, dir, removeManifest)
	awaitRemoval()

	k.Shell(t, clone, "make deploy REPLICAS=1")
	runsACluster("clone")
	for _, earlier := range []string{"chart", "external", "manifest"} {
		k.AwaitReady(t, earlier)
	}
}
