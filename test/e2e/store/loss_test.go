package store_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/ballast-db/ballast/test/e2e/api/fixture"
	"github.com/ballast-db/ballast/test/faults"
	"github.com/ballast-db/ballast/test/lab"
)

func (in *installation) clusters(t *testing.T) string {
	return in.Get(t, "db", "{range .items[*]}{.metadata.name} {.metadata.uid} {.metadata.generation} {.spec}; {end}")
}

func wipes(replicas ...int) func(*installation, *testing.T) {
	return func(in *installation, t *testing.T) {
		before, began := in.clusters(t), time.Now()
		faults.WipeStore(t, replicas...)
		faults.AwaitBallast(t)
		t.Logf("all replicas serve after %.0f s", time.Since(began).Seconds())
		assert.Equal(t, before, in.clusters(t))
		in.requireUntouched(t)
	}
}

func (in *installation) losesEverything(t *testing.T) {
	in.Apply(t, fixture.PendingCluster("control", 1))
	in.Await(t, "pod/control-0", "{.status.phase}", "Pending")
	controlsCopy := system.Get(t, "secrets", `{.items[?(@.metadata.annotations.ballast\.dev/uid=="`+in.Get(t, "db/control", "{.metadata.uid}")+`")].metadata.name}`)
	in.Apply(t, fixture.PendingCluster("deleted", 1))
	in.Await(t, "pod/deleted-0", "{.status.phase}", "Pending")
	in.Run(t, "delete", "db/deleted")
	version := in.Get(t, "db/shop", "{.metadata.resourceVersion}")

	start := faults.StopBallast(t)
	// The control does without the guard: it has no copy, and its StatefulSet is not known as Ballast's.
	system.Run(t, "delete", "secret", controlsCopy)
	in.Run(t, "label", "statefulset/control", "app.kubernetes.io/managed-by-")
	system.Run(t, "delete", faults.StoreClaim(0), faults.StoreClaim(1), faults.StoreClaim(2))
	began := time.Now()
	lab.Do(t, "controllers-restart")
	start()
	t.Logf("all replicas serve after %.0f s", time.Since(began).Seconds())

	// A running collector may never notice that an owner has gone. A new one looks at every object.
	lab.Do(t, "controllers-restart")
	in.AwaitGone(t, "statefulset/control", "pod/control-0")
	assert.Equal(t, "shop written", in.Get(t, "db", "{.items[*].metadata.name}"))
	assert.Contains(t, in.children(t, "{.metadata.ownerReferences[0].uid}"), "StatefulSet/shop "+in.Get(t, "db/shop", "{.metadata.uid}"))
	in.requireUntouched(t)
	in.requireRelist(t, version)
}

func (in *installation) requireRelist(t *testing.T, version string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), lab.Patience)
	defer cancel()
	watcher, err := lab.Ballast(t).BallastV1alpha1().Clusters(in.Namespace).Watch(ctx, metav1.ListOptions{ResourceVersion: version})
	if err == nil {
		defer watcher.Stop()
		event := <-watcher.ResultChan()
		require.Equal(t, watch.Error, event.Type)
		err = apierrors.FromObject(event.Object)
	}
	require.True(t, apierrors.IsResourceExpired(err), err)
}

// volumeOf is where a replica's volume is on this machine.
func volumeOf(t *testing.T, replica int) string {
	volume := system.Get(t, faults.StoreClaim(replica), "{.spec.volumeName}")
	found, err := filepath.Glob(filepath.Join(filepath.Dir(lab.Kubeconfig(t)), "node*", "volumes", volume))
	require.NoError(t, err)
	require.Len(t, found, 1)
	return found[0]
}

func (in *installation) mendsDamage(t *testing.T) {
	logs, err := filepath.Glob(filepath.Join(volumeOf(t, 1), "store", "etcd-*", "member", "wal", "*.wal"))
	require.NoError(t, err)
	require.NotEmpty(t, logs)
	require.NoError(t, os.Rename(logs[0], logs[0]+".lost"))
	require.NoError(t, os.WriteFile(logs[0], []byte("not a log"), 0o666))
	system.Run(t, "delete", "pod/ballast-1")
	awaitLog(t, "ballast-1", "Setting this replica's data aside")
	faults.AwaitBallast(t)
	in.requireUntouched(t)
}

func (in *installation) isRolledBack(t *testing.T) {
	backup := t.TempDir()
	eachVolume := func(script string) {
		defer faults.StopBallast(t)()
		for replica := range 3 {
			output, err := exec.Command("sh", "-ec", script, volumeOf(t, replica)+"/store", filepath.Join(backup, fmt.Sprint(replica))).CombinedOutput()
			require.NoError(t, err, "%s", output)
		}
	}
	in.Apply(t, fixture.PendingCluster("deleted", 1))
	eachVolume(`cp -a "$0" "$1"`)
	in.Run(t, "delete", "db/deleted")
	in.Apply(t, fixture.PendingCluster("newer", 1))
	in.Await(t, "pod/newer-0", "{.status.phase}", "Pending")
	before, version := in.clusters(t), in.Get(t, "db/newer", "{.metadata.resourceVersion}")

	eachVolume(`rm -r "$0"; cp -a "$1" "$0"`)
	assert.Contains(t, system.Run(t, "logs", faults.ServerPods, "--tail=-1"), "The store is older than its copy")
	assert.Equal(t, before, in.clusters(t))
	in.requireUntouched(t)
	in.requireRelist(t, version)
	in.Run(t, "delete", "db/newer")
}

func (in *installation) waitsForCopy(t *testing.T) {
	system.Run(t, "create", "quota", "none", "--hard=secrets=0")
	system.Await(t, "quota/none", "{.status.hard.secrets}", "0")
	defer system.Try("delete", "quota/none")
	in.Apply(t, fixture.PendingCluster("unsafe", 1))
	assert.Contains(t, in.AwaitFault(t, "unsafe", "RecoveryCopyFailing"), "exceeded quota")
	assert.Empty(t, in.Run(t, "get", "statefulsets,secrets,services", "-l", "ballast.dev/cluster=unsafe", "-o", "name"))

	system.Run(t, "delete", "quota/none")
	in.Await(t, "pod/unsafe-0", "{.status.phase}", "Pending")
	in.Run(t, "delete", "db/unsafe")
}

func inServer(stdin string, args ...string) lab.Result {
	return system.Stdin(stdin).Try(append([]string{"exec", "-i", "ballast-0", "--", "/ballast-apiserver"}, args...)...)
}

func takeSnapshot(t *testing.T) string {
	t.Helper()
	result := inServer("", "snapshot")
	require.NoError(t, result.Err)
	return result.Stdout
}

func restore(t *testing.T, snapshot string) {
	t.Helper()
	require.NoError(t, inServer(snapshot, "restore").Err)
	faults.AwaitBallast(t)
}

func (in *installation) isRestored(t *testing.T) {
	snapshot, before := takeSnapshot(t), in.clusters(t)
	in.Run(t, "scale", "db/written", "--replicas=3")
	in.Apply(t, fixture.PendingCluster("newer", 1))
	in.Await(t, "pod/newer-0", "{.status.phase}", "Pending")
	require.ErrorContains(t, inServer(snapshot[:len(snapshot)/2], "restore").Err, "the snapshot cannot be read")

	restore(t, snapshot)
	assert.Equal(t, before, in.clusters(t))
	assert.Equal(t, "newer", in.Get(t, "statefulset/newer", "{.metadata.name}{.metadata.ownerReferences}"))
	in.requireUntouched(t)
}

func TestAServerThatWaitsForItsStoreIsLiveAndSaysWhy(t *testing.T) {
	record := system.Get(t, "configmap/ballast-store", "{.data.format}")
	format := func(format string) {
		system.Run(t, "patch", "configmap/ballast-store", "-p", `data: {format: "`+format+`"}`)
	}
	t.Cleanup(func() { format(record); faults.AwaitBallast(t) })
	format("2")
	system.Run(t, "delete", "pods", faults.ServerPods, "--grace-period=1")
	awaitLog(t, "ballast-0", "use a newer Ballast")

	assert.Contains(t, system.Refused(t, "get", "--raw="+fixture.GroupPath+"/clusters"), "(ServiceUnavailable)")
	direct := fixture.NewDirect(t).Unverified()
	for path, want := range map[string]int{"/livez": http.StatusOK, "/readyz": http.StatusServiceUnavailable, "/apis": http.StatusServiceUnavailable} {
		status, _ := direct.Get(t, path)
		assert.Equal(t, want, status, path)
	}
}
