package backup_test

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/test/lab"
)

const everyType = `
set sql_mode = '';
create table kinds (
  id int auto_increment primary key, f float, scaled float(9, 3), d double, n decimal(30, 10), big bigint unsigned, y year, bits bit(10), filled int(5) zerofill,
  day date, at datetime(6), stamp timestamp(3) null, span time(2), old varchar(9) charset latin1, wide varchar(9) charset utf16, words text, raw varbinary(9), padded binary(4),
  choice enum('2', '1', 'ü'), some set('a', 'b'), doc json, place geometry, twice int as (filled * 2) stored, hidden int invisible, ` + "`a b``c`" + ` int);
insert into kinds (f, scaled, d, n, big, y, bits, filled, day, at, stamp, span, old, wide, words, raw, padded, choice, some, doc, place, hidden) values
  (1234567, 1234.567, 0.1e0 + 0.2e0, 12345678901234567890.0123456789, 18446744073709551615, 0, b'1000000001', 7, '0000-00-00', '2026-03-29 02:30:00.000001', '2026-10-25 00:30:00.5',
   '-838:59:59', 'äö', '😀', 'it''s \\ \n 😀', x'00ff27', x'61', '1', 'a,b', '{"a": [1.5, "ü", null]}', st_geomfromtext('POINT(1 2)', 4326), 5),
  (3.402823466e38, 0, 5e-324, 0, 0, 2155, 0, 0, null, null, null, null, '', '', '', '', '', '', '', 'null', null, null),
  (52.520008, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null, 'ü', null, null, null, null);
update kinds set id = 0 where id = 2;
create table child (id int primary key, foreign key (id) references kinds (id)); insert into child values (1);
create table audit (id int); create trigger noted after insert on child for each row insert into audit values (new.id);
create table computed (one int as (1)); insert into computed values (), ();
create view few as select id from kinds where id > 0`

const everyValue = `set time_zone = '+03:00';
select id, cast(f as double), cast(scaled as double), d, n, big, y, hex(bits), filled, day, at, stamp, span, hex(old), hex(wide), hex(words), hex(raw), hex(padded),
  choice + 0, some, doc, hex(place), twice, hidden from kinds order by id;
select (select count(*) from audit), (select count(*) from computed), (select count(*) from few), (select count(*) from information_schema.triggers where trigger_schema = 'app')`

func TestMySQLKeepsEveryValue(t *testing.T) {
	lab.LeaveToSoak(t)
	lab.Do(t, "engine", "docker.io/library/mysql:8.4.2")
	k := withStore(t)
	k.Apply(t, single("shop", "mysql", ""))
	k.AwaitReady(t, "shop")
	mysql(t, k, "shop", mysqlRoot(t, k, "shop"), "set global time_zone = '+01:00'")
	mysql(t, k, "shop", k.Secret(t, "shop-app"), everyType)
	want := mysql(t, k, "shop", k.Secret(t, "shop-app"), everyValue)
	require.Contains(t, want, "\t1234567\t")
	k.BackUp(t, "kinds", "shop")
	k.Apply(t, single("restored", "mysql", "restore: {store: s3, cluster: shop}"))
	k.Apply(t, single("imported", "mysql", "import: {secretName: shop-app}"))
	for _, cluster := range []string{"restored", "imported"} {
		k.AwaitReady(t, cluster)
		assert.Equal(t, want, mysql(t, k, cluster, k.Secret(t, cluster+"-app"), everyValue), cluster)
	}
}

// TestMySQLDumpUnderLoad dumps between commits and then with no moment between them, and last changes a table that the dump holds.
func TestMySQLDumpUnderLoad(t *testing.T) {
	lab.LeaveToSoak(t)
	lab.Do(t, "engine", "docker.io/library/mysql:8.4.2")
	k := withStore(t)
	k.Apply(t, single("shop", "mysql", "backup: {store: s3}"))
	k.Await(t, "db/shop", backedUp, "True")
	root := mysqlRoot(t, k, "shop")
	// Each writer counts for itself. With one sequence, a moment could fall between two commits that are out of order.
	setup := `create table counts (writer int, n int, primary key (writer, n)); create table running (yes int); insert into running values (1);
		set global binlog_group_commit_sync_delay = 20000;
		delimiter //
		create procedure churn(writer int, n int) while (select yes from running) do insert into counts values (writer, n); set n = n + 1; end while//
		delimiter ;
		`
	for i := range 8 {
		setup += fmt.Sprintf("create event churn%[1]d on schedule at now() do call churn(%[1]d, 1);\n", i)
	}
	mysql(t, k, "shop", root, setup)
	const flushes = "select variable_value from performance_schema.global_status where variable_name = 'Flush_commands'"
	before := mysql(t, k, "shop", root, flushes)
	k.BackUp(t, "lull", "shop")
	afterLull := time.Now()
	require.Equal(t, before, mysql(t, k, "shop", root, flushes), "the dump found no lull, and took a lock")
	// While a session owns a GTID, a commit always seems to be under way.
	k.Stdin(root["password"]).Run(t, "exec", "-i", "shop-0", "-c", "database", "--", "sh", "-c", `export MYSQL_PWD=$(cat)
		mysql --no-defaults -h 127.0.0.1 -u root -e "set gtid_next = '11111111-1111-1111-1111-111111111111:1'; system sleep 20" >/dev/null 2>&1 &`)
	lab.Eventually(t, func(c *assert.CollectT) {
		assert.Contains(c, mysql(t, k, "shop", root, "select @@global.gtid_owned"), "11111111")
	})
	k.BackUp(t, "locked", "shop")
	require.NotEqual(t, before, mysql(t, k, "shop", root, flushes))
	mysql(t, k, "shop", root, "update running set yes = 0")
	lab.Eventually(t, func(c *assert.CollectT) {
		assert.Equal(c, "0", mysql(t, k, "shop", root, "select count(*) from information_schema.processlist where db = 'app' and id <> connection_id()"))
	})
	// If the log did not go on from just where a dump ends, a row would be missing, or its replay would fail.
	const rows = "select sum(found) = sum(last), sum(found) from (select count(*) found, max(n) last from counts group by writer) each_writer"
	k.Apply(t, single("early", "mysql", "restore: {store: s3, cluster: shop, time: "+moment(afterLull)+"}"))
	k.Apply(t, single("late", "mysql", "restore: {store: s3, cluster: shop}"))
	k.AwaitReady(t, "early")
	k.AwaitReady(t, "late")
	assert.Regexp(t, `^1\t`, mysql(t, k, "early", k.Secret(t, "early-app"), rows))
	assert.Equal(t, mysql(t, k, "shop", root, rows), mysql(t, k, "late", k.Secret(t, "late-app"), rows))
	k.Run(t, "delete", "db/early", "db/late")

	mysql(t, k, "shop", root, `set cte_max_recursion_depth = 200000; create table blobs (id int primary key, content blob); set sql_log_bin = 0;
		insert into blobs with recursive n (i) as (select 1 union all select i + 1 from n where i < 150000) select i, random_bytes(1024) from n`)
	stalled, release := stallUploads(t, k)
	k.StartBackup(t, "stalled", "shop")
	<-stalled
	mysql(t, k, "shop", root, "truncate blobs")
	release()
	assert.Equal(t, v1alpha1.BackupCompleted, k.AwaitBackup(t, "stalled").Phase)
	assert.Contains(t, k.Run(t, "logs", "shop-0", "-c", "database"), "it gave way to a change")
}

// stallUploads puts a proxy before the store, which takes no piece of a backup until it is released.
func stallUploads(t *testing.T, k lab.Kubectl) (stalled <-chan struct{}, release func()) {
	const node = lab.Node("node1")
	upstream, err := url.Parse(k.Get(t, "backupstore/s3", "{.spec.s3.endpoint}"))
	require.NoError(t, err)
	proxy := httputil.NewSingleHostReverseProxy(upstream)
	proxy.Transport = &http.Transport{DialContext: node.Dial, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}
	hit, stall := context.WithTimeout(t.Context(), lab.Patience)
	released, release := context.WithCancel(t.Context())
	listener, err := node.Listen()
	require.NoError(t, err)
	t.Cleanup(func() { stall(); listener.Close() })
	go http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { //nolint:errcheck // It ends with the listener.
		if r.Method == http.MethodPut && strings.Contains(r.URL.Path, "/data.") {
			stall()
			<-released.Done()
		}
		proxy.ServeHTTP(w, r)
	}))
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	address := net.JoinHostPort(k.Get(t, "node/"+string(node), "{.status.addresses[0].address}"), port)
	edit(t, k, "backupstore/s3", `s3: {endpoint: "http://`+address+`", caCertificate: null}`)
	return hit.Done(), release
}
