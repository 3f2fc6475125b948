package backup_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"filippo.io/age"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/test/clients"
	"github.com/ballast-db/ballast/test/faults"
	"github.com/ballast-db/ballast/test/lab"
	"github.com/ballast-db/ballast/test/ledger"
)

type loggedEngine struct {
	definition, version, image string
	client                     clients.Client
	isSlow                     bool
}

var loggedEngines = []loggedEngine{
	{"mysql", "8.4", "mysql:8.4.2", clients.MySQL, false},
	{"postgresql", "18", "postgres:18.6", clients.PostgreSQL, false},
	{"mysql", "9", "mysql:9.6.0", clients.MySQL, true},
	{"postgresql", "16", "postgres:16.14", clients.PostgreSQL, true},
}

func TestRestoreToAMoment(t *testing.T) {
	lab.Share(t)
	for _, engine := range loggedEngines {
		t.Run(engine.definition+"-"+engine.version, func(t *testing.T) {
			if engine.isSlow {
				lab.LeaveToSoak(t)
			}
			lab.Share(t)
			engine.restoreToAMoment(t)
		})
	}
}

func (e loggedEngine) restoreToAMoment(t *testing.T) {
	lab.Do(t, "engine", "docker.io/library/"+e.image)
	version := `version: "` + e.version + `"`
	r, elsewhere := faults.NewRig(t, e.definition, e.client, version+", deletionPolicy: Delete"), withStore(t)
	r.Ledger.SlowDown(40 * time.Millisecond)
	r.OfferStore(t)
	key, err := age.GenerateX25519Identity()
	require.NoError(t, err)
	for _, k := range []lab.Kubectl{r.Kubectl, elsewhere} {
		k.StoreSecret(t, "cipher", map[string]string{"key": key.String() + "\n"})
		edit(t, k, "backupstore/s3", "encryptionSecretName: cipher")
	}
	pods := r.Get(t, "pods", `{.items[?(@.metadata.labels.ballast\.dev/role)].metadata.uid}`)
	edit(t, r.Kubectl, "db/shop", "backup: {store: s3}")
	r.Await(t, "db/shop", backedUp, "True")
	assert.Contains(t, r.Replicas(t), r.Get(t, "backups", "{.items[0].status.member}"))
	assert.Equal(t, pods, r.Get(t, "pods", `{.items[?(@.metadata.labels.ballast\.dev/role)].metadata.uid}`), "turning backups on restarts nothing")
	from := r.Get(t, "db/shop", "{.status.backup.restorableFrom}")

	mark := func() ledger.Write {
		r.AwaitWrite(t)
		last := r.Ledger.Latest(faults.ThroughService)
		r.AwaitWrite(t)
		return last
	}
	before := mark()
	// A killed engine ships nothing more, so its successor must.
	r.Survive(t, faults.KillEngine)
	after := mark()
	r.StopWriting()
	all := e.read(t, r.Service())
	if lab.Whole() {
		require.NoError(t, r.Post("credentials", `{"rotate": {}}`).Err)
	}

	restore := func(name, fields string) string {
		return single(name, e.definition, version+", restore: {store: s3, cluster: shop, namespace: "+r.Namespace+", "+fields+"}")
	}
	upTo := func(last ledger.Write) []int64 {
		return slices.DeleteFunc(slices.Clone(all), func(number int64) bool { return number > last.Number })
	}
	assert.Regexp(t, `spec.restore.time.*the window is from `+from[:len("2026-12-01T")], refusal(t, elsewhere, restore("early", `time: "2001-01-01T00:00:00Z"`)))
	assert.Contains(t, refusal(t, elsewhere, restore("vague", `time: "2026-12-01 09:30:00"`)), "it lacks the zone")
	elsewhere.Apply(t, restore("after", "time: "+moment(after.Ended.In(time.FixedZone("", 5*3600+1800)))))

	// The last writes are still on their way when the Cluster is deleted.
	r.Rebind(t)
	r.StopWriting()
	history := r.Ledger.History()
	r.Run(t, "delete", "db/shop")
	elsewhere.Apply(t, restore("latest", ""))

	elsewhere.AwaitReady(t, "after")
	require.Less(t, len(upTo(after)), len(all))
	assert.Equal(t, upTo(after), e.read(t, elsewhere.Target(t, "after-app", "after")))
	elsewhere.AwaitReady(t, "latest")
	r.RequireHolds(t, history, elsewhere.Target(t, "latest-app", "latest"))
	if !lab.Whole() {
		return
	}
	elsewhere.Run(t, "delete", "db/after", "db/latest")
	elsewhere.Apply(t, restore("before", "time: "+moment(before.Ended)))
	elsewhere.AwaitReady(t, "before")
	assert.Equal(t, upTo(before), e.read(t, elsewhere.Target(t, "before-app", "before")))
	e.livesOn(t, elsewhere, "before", upTo(before))
}

// livesOn has a restored Cluster grow, fail over, and be restored in its turn.
func (e loggedEngine) livesOn(t *testing.T, k lab.Kubectl, cluster string, rows []int64) {
	edit(t, k, "db/"+cluster, "replicas: 3, backup: {store: s3, drill: true}")
	k.AwaitReady(t, cluster)
	k.Await(t, "db/"+cluster, backedUp, "True")
	phase, message := k.AwaitDrill(t, k.Get(t, "backups", "{.items[0].metadata.name}"))
	assert.Equal(t, "Passed", phase, message)
	k.Run(t, "delete", "pod", cluster+"-0")
	lab.Eventually(t, func(c *assert.CollectT) {
		assert.NotContains(c, []string{"", cluster + "-0"}, k.Get(t, "db/"+cluster, "{.status.primary}"))
	})
	k.AwaitReady(t, cluster)
	const last = 1 << 40
	require.NoError(t, e.client.To(k.Target(t, cluster+"-app", cluster)).Use(t.Context(), func(session ledger.Session) error {
		_, err := session.Write(t.Context(), last)
		return err
	}))
	// No commit follows that moment, and stopping ships the last of the log.
	idle := time.Now()
	edit(t, k, "db/"+cluster, "stopped: true")
	k.Await(t, "db/"+cluster, "{.status.phase}", "Stopped")
	assert.NotEmpty(t, k.Get(t, "db/"+cluster, "{.status.backup.restorableUntil}"))
	k.Apply(t, single("again", e.definition, `version: "`+e.version+`", restore: {store: s3, cluster: `+cluster+", time: "+moment(idle)+"}"))
	k.AwaitReady(t, "again")
	assert.Equal(t, append(rows, last), e.read(t, k.Target(t, "again-app", "again")))
}

func (e loggedEngine) read(t *testing.T, target lab.Target) []int64 {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), lab.Patience)
	defer cancel()
	numbers, err := e.client.To(target).Read(ctx)
	require.NoError(t, err)
	slices.Sort(numbers)
	return numbers
}
