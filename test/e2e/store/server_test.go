// Package store_test restarts Ballast, destroys its store and uninstalls it. That disturbs every other user of the
// lab, so these tests run one at a time, and each leaves Ballast serving.
package store_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/ballast-db/ballast/test/e2e/api/fixture"
	"github.com/ballast-db/ballast/test/faults"
	"github.com/ballast-db/ballast/test/lab"
)

const (
	statefulSet = faults.Server
	// ledgerRest leaves the cores to Ballast.
	ledgerRest = 50 * time.Millisecond
)

var system = fixture.System

// installation is Ballast with a database under the ledger, and a Cluster named written that takes API writes.
type installation struct {
	*faults.PostgresRig
	// objects are those of the database as they were last, with their UIDs.
	objects []string
}

type step struct {
	name string
	// isLong keeps it to the whole pass.
	isLong bool
	run    func(*installation, *testing.T)
}

func (in *installation) take(t *testing.T, steps ...step) {
	for _, step := range steps {
		if (lab.Whole() || !step.isLong) && !t.Run(step.name, func(t *testing.T) { step.run(in, t) }) {
			t.Log(system.Try("get", "pods,pvc,leases", "-o", "wide").Stdout, "\n", system.Try("logs", faults.ServerPods, "--prefix", "--tail=40").Stdout)
			t.FailNow() // The later steps would fail for the same reason, slowly.
		}
	}
}

func TestThreeReplicas(t *testing.T) {
	in := &installation{PostgresRig: faults.NewPostgresRig(t, "replicas: 3")}
	in.Ledger.SlowDown(ledgerRest)
	in.Apply(t, fixture.PendingCluster("written", 1))
	in.noteObjects(t)
	faults.ScaleBallast(t, 3)
	require.Len(t, sets.New(strings.Fields(system.Get(t, "pods", "{.items[*].spec.nodeName}"))...), 3, "the replicas share a node")
	in.requireUntouched(t)

	in.take(t,
		step{"members from each replica", false, (*installation).agreesOnMembers},
		step{"leader's node powered off", false, (*installation).losesLeadersNode},
		step{"each node powered off", true, (*installation).losesEachNode},
		step{"one volume wiped", true, wipes(0)},
		step{"two volumes wiped", true, wipes(1, 2)},
		step{"all volumes wiped", false, (*installation).losesEverything},
		step{"one volume damaged", true, (*installation).mendsDamage},
		step{"all volumes rolled back", true, (*installation).isRolledBack},
		step{"copy cannot be written", false, (*installation).waitsForCopy},
		step{"snapshot restored", true, (*installation).isRestored},
		step{"front proxy replaced", true, (*installation).trustsNewFrontProxy},
		step{"certificates replaced", true, (*installation).replacesCertificates},
		step{"helm", true, (*installation).isRunByHelm},
	)
}

func (in *installation) children(t testing.TB, field string) []string {
	t.Helper()
	lines := in.Run(t, "get", "statefulsets,services,configmaps,serviceaccounts,pdb,secrets,pvc", "-l", "ballast.dev/cluster=shop",
		"-o", `jsonpath={range .items[*]}{.kind}/{.metadata.name} `+field+`{"\n"}{end}`)
	require.Contains(t, lines, "StatefulSet/shop")
	return strings.Split(lines, "\n")
}

func (in *installation) presentObjects(t testing.TB) []string {
	objects := in.children(t, "{.metadata.uid}")
	for member := range 3 {
		objects = append(objects, in.Get(t, fmt.Sprint("pod/shop-", member), "{.metadata.uid} {.status.containerStatuses[0].restartCount}"))
	}
	return objects
}

func (in *installation) noteObjects(t testing.TB) { in.objects = in.presentObjects(t) }

// requireUntouched checks that the database is managed, has lost no write, and has had nothing replaced or restarted.
func (in *installation) requireUntouched(t *testing.T) {
	t.Helper()
	in.AwaitReady(t, "shop")
	in.RequireWhole(t)
	require.Equal(t, in.objects, in.presentObjects(t))
}

// replacingPod runs a change that replaces Ballast's pod, and waits until the new one serves.
func replacingPod(t *testing.T, change func()) {
	t.Helper()
	old := system.Get(t, fixture.ServerPod, "{.metadata.uid}")
	change()
	system.AwaitReplaced(t, fixture.ServerPod, old)
	faults.AwaitBallast(t)
}

func awaitLog(t *testing.T, pod, text string) {
	t.Helper()
	lab.Eventually(t, func(c *assert.CollectT) { assert.Contains(c, system.Try("logs", pod).Stdout, text) })
}
