package backup_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/internal/backup"
)

const year = 365 * 24 * time.Hour

func TestTheLastGoodBackupOutlastsTheRetention(t *testing.T) {
	bucket := open(t, config(t))
	h := history(t, bucket)
	old, good, bad := save(t, h, nil, []byte("old")), save(t, h, nil, []byte("good")), save(t, h, nil, []byte("bad"))
	require.NoError(t, h.RecordDrill(t.Context(), bad, backup.Drill{Ended: time.Now(), Failure: "the engine did not start"}))

	kept, err := h.Prune(t.Context(), time.Now(), time.Hour)
	require.NoError(t, err)
	assert.Len(t, kept, 3)
	kept, err = h.Prune(t.Context(), time.Now().Add(year), time.Hour)
	require.NoError(t, err)
	assert.Len(t, kept, 2)
	assert.NotContains(t, kept, old)

	folders, err := bucket.Folders(t.Context(), folder[:len(folder)-1])
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{good.ID, bad.ID}, folders)
	content, err := load(t, h, good, nil)
	require.NoError(t, err)
	assert.Equal(t, "good", string(content))
}

func TestARemovalThatIsCutOffLeavesNoBackupAndIsFinishedLater(t *testing.T) {
	h := history(t, open(t, config(t)))
	saved := save(t, h, nil, []byte("row"))
	failing := faulty(t, each(http.MethodDelete, "data.000000"), refuse(http.StatusForbidden, "AccessDenied"))
	require.Error(t, history(t, failing).Remove(t.Context(), saved))
	assert.Empty(t, catalog(t, h).Backups)

	_, err := h.Prune(t.Context(), time.Now().Add(time.Hour), 0)
	require.NoError(t, err)
	assert.Equal(t, []string{saved.ID}, catalog(t, h).Unfinished, "it may be one that is being written")
	_, err = h.Prune(t.Context(), time.Now().Add(year), 0)
	require.NoError(t, err)
	assert.Empty(t, catalog(t, h).Unfinished)
}

func TestWhatCannotBeReadIsNamedAndKept(t *testing.T) {
	bucket := open(t, config(t))
	h := history(t, bucket)
	good := save(t, h, nil, []byte("row"))
	require.NoError(t, bucket.Put(t.Context(), folder+good.ID+"/drill.json", []byte("{")))
	manifests := map[string]string{"cut": `{"format": 1, "na`, "blank": `{}`, "newer": `{"format": 2, "size": "large"}`}
	for id, text := range manifests {
		require.NoError(t, bucket.Put(t.Context(), folder+id+"/manifest.json", []byte(text)))
	}
	_, err := h.Prune(t.Context(), time.Now().Add(year), 0)
	require.NoError(t, err)

	found := catalog(t, h)
	assert.Equal(t, []backup.Backup{good}, found.Backups)
	require.ErrorIs(t, found.Unreadable["cut"], backup.ErrDamaged)
	require.ErrorIs(t, found.Unreadable["blank"], backup.ErrDamaged)
	require.ErrorIs(t, found.Unreadable["newer"], backup.ErrNewerFormat)
}
