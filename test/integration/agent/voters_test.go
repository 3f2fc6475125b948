package agent_test

import (
	"fmt"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/internal/wire"
)

func TestCommitsWaitForAMajority(t *testing.T) {
	t.Parallel()
	c := newCluster(t, defaultVersion, 3)
	c.flags = []string{"--primary-timeout=1m"} // Or the primary would end its sessions.
	c.bringUp()
	a, b, last := c.members[0], c.members[1], c.members[2]
	b.stop()
	c.write(1)
	last.stop()

	outcome := c.blockedWrite(2)
	// A smaller roster is no way round the missing majority.
	c.sendRoster(a)
	a.awaitProblem("commits wait until a majority of the voters is back: waiting for shop-")
	require.Empty(t, outcome)
	assert.Len(t, a.report().Record.Voters.Members, 3)
	c.sendRoster(c.members...)

	b.start()
	require.NoError(t, <-outcome)
	b.awaitValue("2", rowCount)

	// The dead voter must go first. Then a commit that waits for the other is let go with it.
	c.scale(a, b)
	b.stop()
	outcome = c.blockedWrite(3)
	c.scale(a)
	require.NoError(t, <-outcome)
}

func TestScaleDownAndUpUnderLoad(t *testing.T) {
	t.Parallel()
	c := newCluster(t, defaultVersion, 3)
	a, replicas := c.members[0], c.members[1:]
	a.start()
	c.found()
	c.scale(a)
	a.exec("CREATE TABLE ledger (n int PRIMARY KEY)")

	finish := c.keepWriting(1)
	for _, m := range replicas {
		m.start()
	}
	c.scale(c.members...)
	c.scale(a)
	rows := finish()
	assert.Empty(t, a.value("current_setting('synchronous_standby_names')"))
	for _, m := range replicas {
		eventually(t, func(t *assert.CollectT) {
			assert.NotContains(t, m.report().Record.Voters.Members, wire.Member{ID: m.id(), Name: m.name}, "it is told")
		})
		m.stop()
	}

	c.write(0)
	for _, m := range replicas {
		m.start()
	}
	c.scale(c.members...)
	for _, m := range replicas {
		assert.Equal(t, fmt.Sprint(rows+1), m.value(rowCount), "a Replica has caught up")
		assert.False(t, m.hasBeen(wire.StateCloning))
	}
	assertOneChangeAtATime(t, a.reports())
	assert.EqualValues(t, 7, a.report().Record.Voters.Version)
}

func assertOneChangeAtATime(t *testing.T, reports []wire.Report) {
	t.Helper()
	var last wire.Voters
	for _, report := range reports {
		voters := report.Record.Voters
		assert.InDelta(t, len(last.Members), len(voters.Members), float64(voters.Version-last.Version))
		last = voters
	}
}

func TestReplicaThatLostItsDataOrItsPlace(t *testing.T) {
	t.Parallel()
	c := newCluster(t, defaultVersion, 3)
	c.configure("wal_keep_size = 32MB")
	c.bringUp()
	a, b := c.members[0], c.members[1]
	first := b.id()

	b.stop()
	segment := a.value("pg_walfile_name(pg_current_wal_insert_lsn())")
	for n := range 5 {
		c.write(n)
		a.exec("SELECT pg_switch_wal()")
		c.members[2].awaitValue(fmt.Sprint(n+1), rowCount)
	}
	a.exec("CHECKPOINT")
	require.NoFileExists(t, a.dataDir()+"/pg_wal/"+segment, "the log that it needs is gone")
	b.start()
	c.awaitVoters(c.members...)
	assert.True(t, b.hasBeen(wire.StateCloning))
	assert.Equal(t, first, b.id())
	assert.Equal(t, "5", b.value(rowCount))
	assert.NoDirExists(t, b.dataDir()+".old")
	for _, report := range b.reports() {
		if report.State == wire.StateCloning {
			assert.Equal(t, wire.DataIncomplete, report.Record.Data)
		}
	}

	b.stop()
	b.wipe()
	finish := c.keepWriting(5)
	b.start()
	require.NotEqual(t, first, b.id())
	c.awaitVoters(c.members...)
	b.awaitValue(fmt.Sprint(5+finish()), rowCount)
	assert.NotContains(t, a.value("current_setting('synchronous_standby_names')"), first)
}

func TestAReplicasFrozenEngineIsRestarted(t *testing.T) {
	t.Parallel()
	c := startCluster(t, 2)
	replica := c.members[1]
	frozen := replica.enginePID()
	require.NoError(t, syscall.Kill(frozen, syscall.SIGSTOP))
	replica.awaitState(wire.StateStarting)
	c.awaitVoters(c.members...)
	assert.NotEqual(t, frozen, replica.enginePID())
	assert.Contains(t, replica.log(), "the engine has stopped answering")
}

func TestHungReplicaDoesNotHoldUpThePrimary(t *testing.T) {
	t.Parallel()
	c := newCluster(t, defaultVersion, 3)
	c.configure("wal_sender_timeout = 0")
	c.bringUp()
	c.members[2].hangReceiver()
	c.write(1)

	// The hung member would be half of the next list, and lacks a write.
	c.sendRoster(c.members[0], c.members[2])
	c.write(2)
	assert.Len(t, c.primary().report().Record.Voters.Members, 3)

	// This is more than the hung member's socket holds.
	c.primary().exec("SELECT pg_logical_emit_message(true, 'test', repeat('x', 1 << 20)) FROM generate_series(1, 48)")
	c.primary().awaitValue("1", "SELECT count(*) FROM pg_stat_replication WHERE pg_current_wal_lsn() - sent_lsn > (8 << 20)")
	c.primary().stop()
	require.Contains(t, c.primary().log(), "Ends the WAL senders that do not keep up")
	assert.NotContains(t, c.primary().log(), "received immediate shutdown request")
	c.primary().start()
	c.primary().awaitState(wire.StatePrimary)
	assert.NotContains(t, c.primary().log(), "automatic recovery")
}
