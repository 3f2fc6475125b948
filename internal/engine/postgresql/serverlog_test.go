package postgresql

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/ballast-db/ballast/internal/engine"
)

func TestExitCause(t *testing.T) {
	now := time.Now()
	for want, lines := range map[string]string{
		`FATAL: could not write to file "pg_wal/xlogtemp": No space left on device`: `
			FATAL:  could not write to file "pg_wal/xlogtemp.123": No space left on device
			FATAL:  the database system is starting up
			LOG:  database system is shut down`,
		`LOG: server process was terminated by signal 9: Killed`: `
			LOG:  server process (PID 77) was terminated by signal 9: Killed
			FATAL:  something that follows from it`,
		`PANIC: first`: `
			PANIC:  first
			LOG:  checkpointer process (PID 7) was terminated by signal 6: Aborted`,
		`FATAL: could not load /run/pg_hba.conf: invalid connection type "hots"`: `
			LOG:  invalid connection type "hots"
			CONTEXT:  line 4 of configuration file
			FATAL:  could not load /run/pg_hba.conf`,
		``: `
			STATEMENT:  SELECT 'FATAL:  a secret'
			FATAL:  password authentication failed for user "app"
			FATAL:  could not connect to the primary server: refused`,
	} {
		var log serverLog
		for line := range strings.Lines(lines) {
			log.note("2026-01-02 03:04:05.678 UTC [42] "+strings.TrimLeft(line, "\t"), now)
		}
		assert.Equal(t, want, log.exitCause(now))
	}
}

func TestAnOldComplaintIsNoCause(t *testing.T) {
	var log serverLog
	now := time.Now()
	log.note("FATAL:  sorry, too many clients already", now)
	assert.Empty(t, log.exitCause(now.Add(time.Hour)))
}

func TestAStandbyThatNeedsLogIsSeenAtAnyVerbosity(t *testing.T) {
	for _, code := range []string{"", "00000: "} {
		var log serverLog
		for range 3 {
			log.note("LOG:  "+code+"waiting for WAL to become available at 0/3000018", time.Now())
		}
		assert.ErrorIs(t, log.whyNotReady(), engine.ErrNeedsLog, code)
	}
}
