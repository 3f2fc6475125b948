package postgresql

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/internal/wire"
)

func logWith(t *testing.T, files map[string]string) timelines {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	return timelines{dir}
}

func TestPublishFillsInAncestorsAndSkippedEpochs(t *testing.T) {
	wal := logWith(t, map[string]string{"00000012.history": "1\t0/3000000\tno target\n\n11\t1/A0\tno target\n"})
	history, err := wal.publish(18)
	require.NoError(t, err)
	assert.Equal(t, []wire.Tip{{Epoch: 1, Position: 0x3000000}, {Epoch: 11, Position: 0x1_000000A0}}, history)
	for timeline := int64(2); timeline < 18; timeline++ {
		ends, err := wal.read(timeline)
		require.NoError(t, err)
		if timeline == 11 {
			assert.Equal(t, history[:1], ends)
		} else {
			assert.Empty(t, ends)
		}
	}
}

func TestOnlyTimelinesThatTheLogReachedAreKept(t *testing.T) {
	const genuine = "1\t0/3000000\tno target\n"
	wal := logWith(t, map[string]string{
		"00000002.history": placeholder, "00000003.history": genuine, "00000004.history": placeholder, "00000005.history": genuine,
		"000000040000000000000003": "", "summaries": "", "a": "",
	})
	require.NoError(t, wal.dropUnreached())
	files, _, err := wal.list()
	require.NoError(t, err)
	assert.Equal(t, []int64{2, 3}, files)

	require.NoError(t, wal.skip(3, 6))
	misled, err := wal.dropAbove(3)
	require.NoError(t, err)
	assert.False(t, misled)
	misled, err = wal.dropAbove(1)
	require.NoError(t, err)
	assert.True(t, misled)
}

func TestAcknowledgementsCountInOneEpoch(t *testing.T) {
	assert.Equal(t, []string{cloneName, "m", "m@2"}, []string{standbyName("m", 0), standbyName("m", 1), standbyName("m", 2)})
}
