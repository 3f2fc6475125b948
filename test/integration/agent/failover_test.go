package agent_test

import (
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/internal/failover"
	"github.com/ballast-db/ballast/internal/wire"
)

// strayRow is one that a primary commits and no other member gets.
const strayRow = "SELECT count(*) FROM ledger WHERE n = -1"

// strand gives the primary a row that no replica has, and has the fault strike before any gets it.
func (c *cluster) strand(fault func()) {
	c.t.Helper()
	var senders []int
	require.NoError(c.t, c.primary().try("SELECT array_agg(pid) FROM pg_stat_replication", &senders))
	signalAll(c.t, senders, syscall.SIGSTOP)
	c.primary().exec("SET synchronous_commit = local; INSERT INTO ledger VALUES (-1)")
	fault()
}

func (m *member) hasResigned() bool {
	return slices.ContainsFunc(m.reports(), func(r wire.Report) bool { return r.Leads() && r.PrimaryGone })
}

func TestLostPrimaryIsReplacedAndRewound(t *testing.T) {
	t.Parallel()
	for _, version := range []string{"16.14", "18.6"} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t, version, 3)
			c.bringUp()
			a := c.primary()
			c.coordinate()
			ledger := c.startLedger()

			c.strand(a.crash)
			b := c.awaitSuccessor(1)
			ledger.awaitProgress()
			a.start()
			c.awaitVoters(c.members...)
			assert.Contains(t, a.log(), rewound)
			assert.NotContains(t, a.log(), recloning)
			assert.Equal(t, "0", a.value(strayRow))
			assertNoProblem(t, b)

			c.switchOver(a)
			ledger.audit()
		})
	}
}

func TestFrozenPrimaryAcknowledgesNothingOnWaking(t *testing.T) {
	t.Parallel()
	c := startCluster(t, 3)
	a := c.primary()
	c.coordinate()
	ledger := c.startLedger()

	var (
		outcome <-chan error
		thaw    func()
	)
	c.strand(func() {
		outcome = c.blockedWrite(-2)
		thaw = a.freeze()
	})
	c.awaitSuccessor(1)
	ledger.awaitProgress()
	thaw()
	require.Error(t, <-outcome)
	ledger.audit()
	assert.Contains(t, a.log(), rewound)
	assert.Equal(t, "0", a.value(strayRow))
}

func TestPrimaryWhoseEngineFailsResigns(t *testing.T) {
	t.Parallel()
	c := startCluster(t, 3)
	a := c.primary()
	c.coordinate()
	ledger := c.startLedger()

	// An engine that comes straight back would keep its place.
	writeFile(t, a.dataDir(), "postgresql.auto.conf", "work_mem = plenty\n")
	a.killEngine()
	b := c.awaitSuccessor(1)
	assert.True(t, a.hasResigned())
	writeFile(t, a.dataDir(), "postgresql.auto.conf", "")
	c.awaitVoters(c.members...)
	ledger.awaitProgress()

	epoch := c.routed.Load()
	require.NoError(t, syscall.Kill(b.enginePID(), syscall.SIGSTOP))
	c.awaitSuccessor(epoch)
	assert.True(t, b.hasResigned())
	ledger.audit()
}

func TestPrimaryThatCannotBeRewoundIsCloned(t *testing.T) {
	t.Parallel()
	c := startCluster(t, 3)
	a := c.primary()
	c.coordinate()
	ledger := c.startLedger()

	a.exec("ALTER FUNCTION pg_ls_dir(text, boolean, boolean) RENAME TO hidden")
	c.strand(a.crash)
	b := c.awaitSuccessor(1)
	a.start()
	c.awaitVoters(c.members...)
	assert.Contains(t, a.log(), "Could not be rewound")
	assert.Equal(t, "0", a.value(strayRow))
	b.exec("ALTER FUNCTION hidden RENAME TO pg_ls_dir")

	epoch := c.routed.Load()
	c.strand(b.crash)
	c.awaitSuccessor(epoch)
	b.start()
	interrupt(t, b, "pg_rewind")
	ledger.audit()
	assert.NotContains(t, b.log(), rewound)
	assert.Equal(t, "0", b.value(strayRow))
}

func TestWipedPrimaryComesBackAsANewMember(t *testing.T) {
	t.Parallel()
	c := startCluster(t, 3)
	a := c.primary()
	id := a.id()
	c.coordinate()
	ledger := c.startLedger()

	a.crash()
	a.wipe()
	a.start()
	require.NotEqual(t, id, a.id())
	require.NotEqual(t, a.name, c.awaitSuccessor(1).name)
	ledger.audit()
	assert.True(t, a.hasBeen(wire.StateCloning))
}

func TestAsyncCommitsWaitForNoReplica(t *testing.T) {
	t.Parallel()
	c := newCluster(t, defaultVersion, 3)
	c.flags = []string{"--durability=Async"}
	c.bringUp()
	a := c.primary()
	c.coordinate()
	for _, m := range c.members {
		m.awaitValue("0", rowCount)
	}

	c.strand(func() {
		c.write(-2)
		a.crash()
	})
	b := c.awaitSuccessor(1)
	assert.Equal(t, "0", b.value(rowCount), "what no replica had is lost")
	assert.Empty(t, b.value("current_setting('synchronous_standby_names')"))
	a.start()
	c.startLedger().audit()
}

func TestFullPrimaryStays(t *testing.T) {
	t.Parallel()
	c := newCluster(t, defaultVersion, 2)
	c.configure("max_connections = 8")
	c.bringUp()
	a := c.primary()
	conn, err := a.connect(t.Context())
	require.NoError(t, err)
	for next := conn; err == nil; next, err = a.connect(t.Context()) {
		defer next.Close(t.Context())
	}
	require.ErrorContains(t, err, "too many clients")

	seen := len(a.reports())
	// The fault lasts several times as long as an outage may.
	require.Never(t, func() bool { return a.try("SELECT") == nil }, 3*failover.OutageLimit, 100*time.Millisecond)
	for _, report := range a.reports()[seen:] {
		assert.Equal(t, wire.StatePrimary, report.State)
	}
	assert.False(t, a.hasResigned())
}
