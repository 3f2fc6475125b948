package agent_test

import (
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"golang.org/x/sys/unix"

	"github.com/ballast-db/ballast/internal/failover"
)

// slowWrite outlasts a primary's lease, and a coordinator's first patience.
const slowWrite = failover.DefaultPrimaryTimeout + time.Second

// slowDown makes each write of the member's record take slowWrite, and counts those that it held up.
// The kernel keeps whoever opens a leased file waiting until the lease is given up.
func (m *member) slowDown() *atomic.Int32 {
	held, ctx := new(atomic.Int32), m.t.Context()
	draft := filepath.Join(m.volume, "member.json.new")
	arm := func() *os.File {
		for ; ; time.Sleep(time.Millisecond) {
			file, err := os.OpenFile(draft, os.O_RDONLY|os.O_CREATE|os.O_EXCL, 0o666)
			if err != nil {
				continue // The last write has yet to take its draft away.
			}
			modeErr := file.Chmod(0o666) // The agent is another user.
			if _, err := unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_RDLCK); err == nil && modeErr == nil {
				return file
			}
			file.Close()
		}
	}
	var running sync.WaitGroup
	file := arm()
	running.Go(func() {
		defer func() { file.Close() }()
		for ; ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
			if lease, _ := unix.FcntlInt(file.Fd(), unix.F_GETLEASE, 0); lease == unix.F_UNLCK {
				time.Sleep(slowWrite)
				held.Add(1)
				file.Close()
				file = arm()
			}
		}
	})
	m.t.Cleanup(running.Wait)
	return held
}

func TestSlowVolumesCauseNoElection(t *testing.T) {
	t.Parallel()
	c := startCluster(t, 3)
	a, b := c.members[0], c.members[1]
	c.scale(a, b)
	held := []*atomic.Int32{b.slowDown(), c.members[2].slowDown()}

	c.scale(c.members...)
	eventually(t, func(t *assert.CollectT) { assert.Positive(t, min(held[0].Load(), held[1].Load())) })
	assert.False(t, a.hasResigned())
	assert.NotContains(t, a.log(), "Ends its sessions")
}

func TestAnElectionEndsOnSlowVolumes(t *testing.T) {
	t.Parallel()
	c := startCluster(t, 3)
	a := c.primary()
	c.coordinate()
	ledger := c.startLedger()
	held := c.members[1].slowDown()
	c.members[2].slowDown()

	a.crash()
	c.awaitSuccessor(1)
	ledger.awaitProgress()
	assert.GreaterOrEqual(t, held.Load(), int32(2))
	a.start()
	ledger.audit()
}
