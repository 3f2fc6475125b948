package postgresql

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/wire"
)

func TestKeptLogIsCapped(t *testing.T) {
	assert.Contains(t, defaultSettings(1<<30), setting{"wal_keep_size", "102MB"})
	assert.Contains(t, defaultSettings(1<<40), setting{"wal_keep_size", "1024MB"})
}

func TestNoApplicationIsAdmittedBeforeTheRuleBinds(t *testing.T) {
	const definition = "host all all all scram-sha-256"
	assert.NotRegexp(t, `(?m)^host\w* all`, rulesText(definition, liveSettings{}))
	assert.Contains(t, rulesText(definition, liveSettings{admitted: true}), "reject\n"+definition)
}

func TestLogStart(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"archive_status", "00000002.history", "000000010000000000000002.00000028.backup", "0000000100000002000000FF", "000000020000000200000003"} {
		require.NoError(t, os.MkdirAll(filepath.Join(dir, "pg_wal", name), 0o700))
	}
	start, err := logStart(dir)
	require.NoError(t, err)
	assert.EqualValues(t, 0x2_03000000, start)
}

func TestReplicationVerifiesItsSource(t *testing.T) {
	d := Driver{options: engine.Options{Port: 5432}}
	info := d.replicationConninfo(engine.Source{Host: "fd00::1"}, cloneName)
	for _, want := range []string{`host='fd00::1'`, `sslmode='require'`, `channel_binding='require'`, `require_auth='scram-sha-256'`} {
		assert.Contains(t, info, want)
	}
	assert.NotContains(t, info, "password")
}

func TestTheServerKnowsTheDriversAccounts(t *testing.T) {
	known := wire.DriverNamed("postgresql")
	assert.Equal(t, wire.Driver{Admin: adminRole, Replication: replicationRole, Dumps: true, Imports: true, Capacities: known.Capacities}, known)
	assert.Equal(t, slices.Sorted(maps.Keys(capacityLabels)), slices.Sorted(maps.Keys(known.Capacities)))
}
