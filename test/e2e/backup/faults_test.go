package backup_test

import (
	"crypto/tls"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/test/e2e/api/fixture"
	"github.com/ballast-db/ballast/test/faults"
	"github.com/ballast-db/ballast/test/lab"
)

func note(t *testing.T, k lab.Kubectl, text string) {
	t.Helper()
	k.Postgres(t, "shop", "shop").Query(t, "create table if not exists notes (id serial, note text); insert into notes (note) values ('"+text+"')")
}

func notes(t *testing.T, k lab.Kubectl, cluster string) string {
	t.Helper()
	k.AwaitReady(t, cluster)
	return k.Postgres(t, cluster, cluster).Query(t, "select string_agg(note, ' ' order by id) from notes")
}

func metrics(t *testing.T) string {
	t.Helper()
	config := lab.Config(t)
	administrator, err := tls.X509KeyPair(config.CertData, config.KeyData)
	require.NoError(t, err)
	_, body := fixture.NewDirect(t).WithCertificate(administrator).Get(t, "/metrics")
	return strings.Join(regexp.MustCompile(`(?m)^ballast_.*`).FindAllString(body, -1), "\n")
}

// TestTwoLives takes one name through two Clusters, and the second through a store that turns its keys down.
func TestTwoLives(t *testing.T) {
	lab.LeaveToSoak(t)
	k, elsewhere := withStore(t), withStore(t)
	k.Apply(t, single("shop", "postgresql", ""))
	k.AwaitReady(t, "shop")
	note(t, k, "first")
	first := k.BackUp(t, "idle", "shop")
	k.Stdin("{apiVersion: ballast.dev/v1alpha1, kind: Backup, metadata: {name: idle}, spec: {cluster: shop, store: s3}}").Run(t, "replace", "-f", "-")
	assert.Contains(t, k.Get(t, "backup/idle", "{.metadata.annotations}"), first.Location, "a Backup that is replaced is not taken again")
	k.Run(t, "delete", "db/shop", "backup/idle")
	assert.Positive(t, first.StoredBytes)
	assert.Greater(t, first.CopiedBytes, first.StoredBytes)

	k.Apply(t, single("shop", "postgresql", "backup: {store: s3, retention: 1s}"))
	k.AwaitReady(t, "shop")
	k.Await(t, "db/shop", backedUp, "True")
	good := k.Get(t, "backups", "{.items[0].status.location}")
	require.NotEqual(t, path.Dir(first.Location), path.Dir(good))

	keys, bucket := k.Secret(t, "s3"), k.Bucket(t)
	metric := `ballast_cluster_backed_up{cluster="shop",namespace="` + k.Namespace + `"} `
	assert.Contains(t, metrics(t), metric+"1")
	k.StoreSecret(t, "s3", map[string]string{"AWS_ACCESS_KEY_ID": "revoked", "AWS_SECRET_ACCESS_KEY": keys["AWS_SECRET_ACCESS_KEY"]})
	edit(t, k, "backupstore/s3", "s3: {region: us-east-1}") // Or the next check would come within a minute.
	k.Await(t, "backupstore/s3", readyReason, "WrongCredentials")
	k.Await(t, "db/shop", backedUpMessage, "the log is not being archived: cannot use s3://backups/: the store does not know the access key")
	k.AwaitEvent(t, "BackedUp is False: the log is not being archived")
	assert.Contains(t, metrics(t), metric+"0")
	assert.Equal(t, "True", k.Get(t, "db/shop", readyStatus), "the database itself is well")
	assert.NotEmpty(t, k.Get(t, "db/shop", "{.status.backup.restorableUntil}"))

	note(t, k, "second")
	k.StartBackup(t, "doomed", "shop")
	doomed := k.AwaitBackup(t, "doomed")
	assert.Equal(t, v1alpha1.BackupFailed, doomed.Phase)
	assert.Contains(t, doomed.Message, "the store does not know the access key")
	assert.NotEmpty(t, bucket.Keys(t, good+"/manifest.json"), "the last good backup is older than the retention, and stays")

	k.StoreSecret(t, "s3", keys)
	edit(t, k, "backupstore/s3", "s3: {region: null}")
	k.Await(t, "backupstore/s3", readyStatus, "True")
	require.NoError(t, k.Stdin(`{"spec": {"rotate": {}}}`).Try("create", "--raw", "/apis/ballast.dev/v1alpha1/namespaces/"+k.Namespace+"/clusters/shop/credentials", "-f", "-").Err)

	from := "restore: {store: s3, cluster: shop, namespace: " + k.Namespace
	elsewhere.Apply(t, single("old", "postgresql", from+", backup: idle}"))
	elsewhere.Apply(t, single("new", "postgresql", from+"}"))
	assert.Equal(t, "first", notes(t, elsewhere, "old"))
	assert.Equal(t, "second", notes(t, elsewhere, "new"), "what was written while the store was shut is archived once it opens")
	assert.Contains(t, refusal(t, elsewhere, single("other", "postgresql", `version: "17", `+from+"}")), `set the version to "18"`)
	assert.Contains(t, refusal(t, elsewhere, single("other", "postgresql", from+", backup: doomed}")), "has no backup of that name")
}

func TestRetentionAndSchedule(t *testing.T) {
	lab.LeaveToSoak(t)
	k := withStore(t)
	k.Apply(t, single("shop", "postgresql", `backup: {store: s3, retention: 1s}`))
	k.Await(t, "db/shop", backedUp, "True")
	oldest, bucket := k.Get(t, "backups", "{.items[0].status.location}"), k.Bucket(t)
	log := path.Dir(path.Dir(strings.TrimPrefix(oldest, "s3://backups/"))) + "/log/"
	note(t, k, "early")
	var early []string
	lab.Eventually(t, func(c *assert.CollectT) { early = bucket.Keys(t, log); assert.NotEmpty(c, early) })
	k.BackUp(t, "asked", "shop")

	zone := time.FixedZone("Asia/Kolkata", 5*3600+1800)
	edit(t, k, "db/shop", `backup: {schedule: "* `+time.Now().In(zone).Format("15")+","+time.Now().Add(time.Hour).In(zone).Format("15")+` * * *", timeZone: Asia/Kolkata}`)
	k.Await(t, "backup/asked", "{.status.phase}", "Expired")
	assert.Empty(t, bucket.Keys(t, oldest))
	assert.NotContains(t, k.Get(t, "backups", "{.items[*].status.location}"), oldest, "an automatic Backup goes with its data")
	assert.NotContains(t, bucket.Keys(t, log), early[0])
	note(t, k, "late")
	k.Apply(t, single("copy", "postgresql", "restore: {store: s3, cluster: shop}"))
	assert.Equal(t, "early late", notes(t, k, "copy"))
}

func TestDamage(t *testing.T) {
	lab.Share(t)
	k := withStore(t)
	k.Apply(t, single("shop", "postgresql", "backup: {store: s3}"))
	k.Await(t, "db/shop", backedUp, "True")
	location, bucket := k.Get(t, "backups", "{.items[0].status.location}"), k.Bucket(t)
	note(t, k, "kept")
	k.Run(t, "delete", "db/shop")
	piece := bucket.Keys(t, location+"/data.")[0]
	stretch := slices.Max(bucket.Keys(t, path.Dir(path.Dir(path.Dir(piece)))+"/log/"))
	wholePiece, wholeStretch := bucket.Read(t, piece), bucket.Read(t, stretch)
	restored := single("copy", "postgresql", "restore: {store: s3, cluster: shop}")

	bucket.Write(t, stretch, nil)
	assert.Contains(t, refusal(t, k, restored), "the log has a gap")
	bucket.Write(t, stretch, wholeStretch[:len(wholeStretch)/2])
	bucket.Write(t, piece, nil)
	k.Apply(t, restored)
	requireFailedRestore(t, k, "data.000000 is missing")
	if lab.Whole() {
		bucket.Write(t, piece, wholePiece[:len(wholePiece)-1])
		requireFailedRestore(t, k, "bytes, does not match its checksum")
	}
	bucket.Write(t, piece, wholePiece)
	requireFailedRestore(t, k, path.Base(stretch)+" does not match its checksum")
	if !lab.Whole() {
		return
	}
	bucket.Write(t, stretch, nil)
	requireFailedRestore(t, k, "the log has a gap")
	bucket.Write(t, stretch, wholeStretch)
	assert.Equal(t, "kept", notes(t, k, "copy"), "a store that is repaired is all that it takes")
}

func TestSourceIsDeletedAndStoreIsDown(t *testing.T) {
	lab.Share(t)
	k := withStore(t)
	k.Apply(t, faults.Manifest("postgresql", "replicas: 2, deletionPolicy: Delete"))
	k.AwaitReady(t, "shop")
	// The backup begins with a checkpoint, and so stays under way.
	k.Run(t, "exec", "shop-1", "-c", "database", "--", "sh", "-ec", `kill -STOP $(grep -l 'postgres: checkpointe[r]' /proc/[0-9]*/cmdline | cut -d/ -f3)`)
	k.StartBackup(t, "cut", "shop")
	lab.Eventually(t, func(c *assert.CollectT) {
		assert.Contains(c, k.Run(t, "logs", "shop-1", "-c", "database"), "Begins a dump")
	})
	assert.Equal(t, "copies shop-1", k.Await(t, "backup/cut", "{.status.message}", "copies"))
	k.StartBackup(t, "later", "shop")
	k.Await(t, "backup/later", "{.status.message}", "waits for Backup cut")
	k.Run(t, "delete", "pod", "shop-1", "--grace-period=1")
	cut := k.AwaitBackup(t, "cut")
	require.Equal(t, v1alpha1.BackupCompleted, cut.Phase, cut.Message)
	later := k.AwaitBackup(t, "later")
	require.Equal(t, v1alpha1.BackupCompleted, later.Phase, later.Message)

	bucket := k.Bucket(t)
	k.Apply(t, `{apiVersion: v1, kind: Service, metadata: {name: nobody}, spec: {ports: [{port: 9000}]}}`)
	edit(t, k, "backupstore/s3", `s3: {endpoint: "https://nobody.`+k.Namespace+`.svc:9000"}`)
	k.Await(t, "backupstore/s3", readyReason, "Unreachable")
	edit(t, k, "db/shop", "backup: {store: s3}")
	k.StartBackup(t, "stuck", "shop")
	k.Await(t, "backup/stuck", "{.status.startTime}", "Z") // It is Running only for as long as its tries take, which may be no time.
	edit(t, k, "db/shop", "pod: {nodeSelector: {no: where}}")
	began := time.Now()
	k.Run(t, "delete", "namespace", k.Namespace)
	t.Logf("the namespace went in %.0f s", time.Since(began).Seconds())
	assert.NotEmpty(t, bucket.Keys(t, later.Location+"/manifest.json"))
}
