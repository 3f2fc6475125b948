package backup_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/test/lab"
)

func TestImportPostgreSQL16Into17(t *testing.T) {
	lab.Share(t)
	k := lab.NewNamespace(t)
	k.Apply(t, single("old", "postgresql", `version: "16", databases: [{name: app, extensions: [pg_stat_statements]}, {name: "my-reports"}]`))
	k.AwaitReady(t, "old")
	old := k.Postgres(t, "old", "old")
	old.Query(t, `create schema tools; create extension citext schema tools; create extension pgcrypto;
		create table people (id bigserial primary key, name tools.citext unique, token bytea default gen_random_bytes(4));
		insert into people (name) select 'Näme ' || n from generate_series(1, 1000) n; delete from people where id > 990;
		create view few as select * from people where id < 4; comment on table people is 'kept'`)
	old.Config.Database = "my-reports"
	old.Query(t, "create table totals as select 7 as total")

	source := k.Secret(t, "old-app")
	password := source["password"]
	source["password"] = "mistyped"
	k.StoreSecret(t, "source", source)
	k.Apply(t, single("new", "postgresql", `version: "17", import: {secretName: source, databases: ["my-reports"]}, databases: [{name: "my-reports"}], accounts: [{name: reader, role: readonly}]`))
	k.Await(t, "db/new", readyMessage, "password authentication failed")
	require.Error(t, k.Try("get", "secret", "new-app").Err, "nobody logs in to half a database")
	source["password"] = password + "\n"
	k.StoreSecret(t, "source", source)
	k.AwaitReady(t, "new")

	imported := k.Postgres(t, "new", "new")
	assert.Equal(t, "17 990 3 kept", imported.Query(t, `select concat_ws(' ', current_setting('server_version_num')::int / 10000, count(*), (select count(*) from few), obj_description('people'::regclass)) from people`))
	assert.Equal(t, "1001", imported.Query(t, "insert into people (name) values ('next') returning id"))
	assert.Equal(t, "citext pg_stat_statements pgcrypto plpgsql", imported.Query(t, "select string_agg(extname, ' ' order by extname) from pg_extension"))
	assert.Equal(t, "1", imported.Query(t, `select id from people where name operator(tools.=) 'näME 1'`))
	assert.Equal(t, "991", k.PostgresAs(t, "new-reader", "new").Query(t, "select count(*) from people"))
	if lab.Whole() { // Neither the source nor the record of the import is needed any more.
		k.Run(t, "delete", "secret", "source", "new-members-accounts")
		k.Await(t, "secret/new-members-accounts", "{.metadata.annotations}", "ballast.dev/applied")
		k.AwaitReady(t, "new")
		assert.Equal(t, "991", k.PostgresAs(t, "new-reader", "new").Query(t, "select count(*) from people"))
	}
	imported.Config.Database = "my-reports"
	assert.Equal(t, "7", imported.Query(t, "select total from totals"))
}

func TestImportMySQL(t *testing.T) {
	lab.LeaveToSoak(t)
	lab.Do(t, "engine", "docker.io/library/mysql:8.4.2")
	lab.Do(t, "engine", "docker.io/library/mysql:9.6.0")
	k := lab.NewNamespace(t)
	k.Apply(t, single("old", "mysql", "databases: [{name: legacy, owner: clerk}], accounts: [{name: clerk, role: owner}]"))
	k.AwaitReady(t, "old")
	mysql(t, k, "old", k.Secret(t, "old-clerk"), strings.Join([]string{
		"create table people (id int auto_increment primary key, name text, seen int)", "create trigger see before insert on people for each row set new.seen = 1",
		"insert into people (name) values ('Näme'), ('x\\nCREATE DEFINER=`a`@`b` y'), ('gone')", "delete from people where id = 3",
		"create view few as select * from people where id = 1", "create function twice(n int) returns int deterministic return 2 * n",
		"create event tidy on schedule every 1 day do delete from people where id < 0", "alter database legacy collate utf8mb4_bin",
	}, ";\n"))
	k.Apply(t, single("new", "mysql", `version: "9", import: {secretName: old-clerk}`))
	k.AwaitReady(t, "new")
	assert.Equal(t, "Näme\t4\t1\n1\n4\t1", mysql(t, k, "new", k.Secret(t, "new-app"), "select name, twice(2), (select count(*) from information_schema.events) from few; "+
		"select name like '%DEFINER=`a`@`b`%' from people where id = 2; insert into people (name) values ('next'); select id, seen from people where name = 'next'"))
}
