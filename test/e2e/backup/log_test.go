package backup_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/ballast-db/ballast/test/faults"
	"github.com/ballast-db/ballast/test/lab"
)

func TestMuchMySQLLog(t *testing.T) {
	lab.LeaveToSoak(t)
	lab.Do(t, "engine", "docker.io/library/mysql:8.4.2")
	k := withStore(t)
	k.Apply(t, single("shop", "mysql", "backup: {store: s3}"))
	k.Await(t, "db/shop", backedUp, "True")
	root := mysqlRoot(t, k, "shop")
	// One transaction is larger than a part, a stretch and a batch. Later files begin with a set that has a tag.
	mysql(t, k, "shop", root, `create table blobs (id int auto_increment primary key, content longblob);
		set gtid_next = 'AUTOMATIC:tagged'; insert into blobs (content) values ('tagged'); set gtid_next = 'AUTOMATIC'; flush binary logs;
		set cte_max_recursion_depth = 100000;
		insert into blobs (content) with recursive n (i) as (select 1 union all select i + 1 from n where i < 70000) select random_bytes(1024) from n;
		flush binary logs; flush binary logs; create user later identified by 'password'; alter table blobs add column note text;
		set binlog_transaction_compression = on; update blobs set note = 'compressed' where id < 100`)
	const summary = "select count(*), sum(crc32(content)), count(note) from blobs"
	want, until := mysql(t, k, "shop", root, summary), time.Now()
	mysql(t, k, "shop", root, "drop table blobs")
	k.Apply(t, single("copy", "mysql", "restore: {store: s3, cluster: shop, time: "+moment(until)+"}"))
	k.AwaitReady(t, "copy")
	assert.Equal(t, want, mysql(t, k, "copy", k.Secret(t, "copy-app"), summary))
}

const fill = "create table if not exists filler (content text); insert into filler select md5(n::text) || repeat('x', 900) from generate_series(1, 100000) n"

// TestLogIsKeptWhileTheStoreIsShut has the members drop their log at once, but for what is not archived.
func TestLogIsKeptWhileTheStoreIsShut(t *testing.T) {
	lab.LeaveToSoak(t)
	r := faults.NewPostgresRig(t, "deletionPolicy: Delete, parameters: {wal_keep_size: 32MB, max_wal_size: 32MB, min_wal_size: 32MB}")
	r.OfferStore(t)
	edit(t, r.Kubectl, "db/shop", "backup: {store: s3}")
	r.Await(t, "db/shop", backedUp, "True")
	from := r.Get(t, "db/shop", "{.status.backup.restorableFrom}")
	shut := func() {
		edit(t, r.Kubectl, "backupstore/s3", "s3: {bucket: absent}")
		r.Await(t, "db/shop", backedUpMessage, "the bucket does not exist")
		r.Client().Query(t, fill)
		for range 2 {
			for _, pod := range append([]string{r.Primary(t)}, r.Replicas(t)...) {
				r.Exec(t, pod, `psql -h /ballast/run/postgresql -U postgres -c "select pg_switch_wal() where not pg_is_in_recovery()" -c checkpoint`)
			}
		}
	}
	reopen := func() { edit(t, r.Kubectl, "backupstore/s3", "s3: {bucket: backups}") }

	shut()
	r.Survive(t, faults.KillEngine)
	history, meanwhile := r.Ledger.History(), time.Now()
	reopen()
	r.Await(t, "db/shop", backedUp, "True")
	assert.Equal(t, from, r.Get(t, "db/shop", "{.status.backup.restorableFrom}"))
	r.Apply(t, single("copy", "postgresql", "restore: {store: s3, cluster: shop, time: "+moment(meanwhile)+"}"))
	r.AwaitReady(t, "copy")
	r.RequireHolds(t, history, r.Target(t, "copy-app", "copy"))
	assert.Equal(t, "100000", r.Postgres(t, "copy", "copy").Query(t, "select count(*) from filler"))
	r.Run(t, "delete", "db/copy")

	edit(t, r.Kubectl, "db/shop", "parameters: {max_slot_wal_keep_size: 32MB}")
	r.AwaitReady(t, "shop")
	shut()
	lost := time.Now()
	reopen()
	r.Await(t, "db/shop", backedUpMessage, "the archived log does not go on from any backup")
	assert.Empty(t, r.Get(t, "db/shop", "{.status.backup.restorableFrom}"))
	assert.Contains(t, refusal(t, r.Kubectl, single("copy", "postgresql", "restore: {store: s3, cluster: shop, time: "+moment(lost)+"}")), "the log has a gap")
	r.BackUp(t, "base", "shop")
	r.Await(t, "db/shop", backedUp, "True")

	edit(t, r.Kubectl, "db/shop", "backup: null")
	for _, pod := range r.Members(t) {
		lab.Eventually(t, func(c *assert.CollectT) {
			assert.Equal(c, "0", r.Exec(t, pod, `psql -At -h /ballast/run/postgresql -U postgres -c "select count(*) from pg_replication_slots"`))
		})
	}
}
