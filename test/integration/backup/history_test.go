package backup_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/internal/backup"
	"github.com/ballast-db/ballast/internal/backup/s3"
	"github.com/ballast-db/ballast/internal/wire"
)

var (
	life    = backup.Life{Namespace: "team", Cluster: "shop", ID: "first"}
	subject = backup.Subject{Name: "nightly", Engine: wire.Engine{Definition: "postgresql", Version: "18.6", Major: "18"}}
)

const folder = "v1/team/shop/first/backups/"

func endlessNoise() io.Reader { return rand.NewChaCha8([32]byte{}) }

// noise does not compress, so its size decides how many pieces there are.
func noise(size int) []byte {
	content := make([]byte, size)
	_, _ = endlessNoise().Read(content)
	return content
}

func history(t testing.TB, bucket *s3.Bucket) *backup.History {
	h, err := backup.Open(bucket, life)
	require.NoError(t, err)
	return h
}

func dump(from io.Reader) backup.Dump {
	return func(_ context.Context, to io.Writer) (wire.Tip, error) {
		_, err := io.Copy(to, from)
		return wire.Tip{}, err
	}
}

func save(t *testing.T, h *backup.History, keys backup.Keys, content []byte) backup.Backup {
	t.Helper()
	var progress backup.Progress
	saved, err := h.Save(t.Context(), subject, keys, &progress, dump(bytes.NewReader(content)))
	require.NoError(t, err)
	require.EqualValues(t, len(content), progress.Load())
	return saved
}

func load(t *testing.T, h *backup.History, saved backup.Backup, keys backup.Keys) (content []byte, err error) {
	err = h.Load(t.Context(), saved, keys, &backup.Progress{}, func(from io.Reader) error {
		if content, err = io.ReadAll(from); err != nil {
			return errors.New("the engine found its input cut short")
		}
		return nil
	})
	return content, err
}

func catalog(t *testing.T, h *backup.History) backup.Catalog {
	t.Helper()
	found, err := h.Catalog(t.Context())
	require.NoError(t, err)
	return found
}

func newKey(t *testing.T) (text string, keys backup.Keys) {
	written, err := exec.Command(filepath.Join(tools, "age-keygen")).Output()
	require.NoError(t, err)
	keys, err = backup.ParseKeys(string(written))
	require.NoError(t, err)
	return string(written), keys
}

func TestTheStoreAloneGivesBackWhatWasSaved(t *testing.T) {
	_, key := newKey(t)
	for _, keys := range []backup.Keys{nil, key} {
		for _, content := range [][]byte{nil, bytes.Repeat([]byte("row\n"), 1<<20), noise(5*backup.PieceSize + 1)} {
			saved := save(t, history(t, open(t, config(t))), keys, content)

			bucket := open(t, config(t))
			lives, err := backup.Lives(t.Context(), bucket, "team", "shop")
			require.NoError(t, err)
			require.Equal(t, []backup.Life{life}, lives)
			found := catalog(t, history(t, bucket)).Backups
			require.Equal(t, saved, found[len(found)-1])
			loaded, err := load(t, history(t, bucket), saved, keys)
			require.NoError(t, err)
			assert.True(t, bytes.Equal(content, loaded))
		}
	}
}

func TestABackupOpensByHand(t *testing.T) {
	bucket, dir, content := open(t, config(t)), t.TempDir(), noise(backup.PieceSize+1)
	text, keys := newKey(t)
	files, err := bucket.Objects(t.Context(), folder+save(t, history(t, bucket), keys, content).ID)
	require.NoError(t, err)
	require.Len(t, files, 4)
	for _, file := range files {
		stored, err := bucket.Get(t.Context(), file.Key, nil)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(dir, path.Base(file.Key)), stored, 0o600))
	}
	require.NoError(t, os.WriteFile(filepath.Join(dir, "KEY"), []byte(text), 0o600))
	command := exec.Command("sh", "-c", "sha256sum -c SHA256SUMS >&2 && cat data.* | age -d -i KEY | zstd -d")
	command.Dir, command.Env = dir, []string{"PATH=" + tools + ":" + os.Getenv("PATH")}
	opened, err := command.Output()
	require.NoError(t, err)
	assert.True(t, bytes.Equal(content, opened))
}

func TestAnOldKeyStillOpensItsBackups(t *testing.T) {
	h := history(t, open(t, config(t)))
	_, old := newKey(t)
	_, next := newKey(t)
	saved := save(t, h, old, []byte("row"))
	for _, keys := range []backup.Keys{nil, next} {
		_, err := load(t, h, saved, keys)
		require.ErrorIs(t, err, backup.ErrWrongKey)
		require.ErrorContains(t, err, old[0].Recipient().String())
	}
	both := backup.Keys{next[0], old[0]}
	_, err := load(t, h, saved, both)
	require.NoError(t, err)
	_, err = load(t, h, save(t, h, both, []byte("row")), next)
	require.NoError(t, err)
}

func TestDamageIsNamed(t *testing.T) {
	bucket := open(t, config(t))
	h := history(t, bucket)
	_, key := newKey(t)
	for _, keys := range []backup.Keys{nil, key} {
		saved := save(t, h, keys, noise(backup.PieceSize+1000))
		for _, file := range []string{"data.000000", "data.000001", "SHA256SUMS"} {
			key := folder + saved.ID + "/" + file
			intact, err := bucket.Get(t.Context(), key, nil)
			require.NoError(t, err)
			flipped := bytes.Clone(intact)
			flipped[len(flipped)/2] ^= 1
			for _, damaged := range [][]byte{intact[:len(intact)/2], flipped, {}} {
				require.NoError(t, bucket.Put(t.Context(), key, damaged))
				_, err = load(t, h, saved, keys)
				require.ErrorIs(t, err, backup.ErrDamaged)
				require.ErrorContains(t, err, file+", which has")
			}
			require.NoError(t, bucket.Delete(t.Context(), key))
			readsNothing := func(io.Reader) error { return nil }
			require.ErrorContains(t, h.Load(t.Context(), saved, keys, &backup.Progress{}, readsNothing), file+" is missing")
			require.NoError(t, bucket.Put(t.Context(), key, intact))
		}
	}
}

func TestAStoreThatFailsIsNotTakenForDamage(t *testing.T) {
	saved := save(t, history(t, open(t, config(t))), nil, []byte("row"))
	denied := refuse(http.StatusForbidden, "AccessDenied")
	_, err := load(t, history(t, faulty(t, each(http.MethodGet, "data.000000"), denied)), saved, nil)
	assert.Equal(t, s3.AccessDenied, s3.ReasonOf(err))
	require.NotErrorIs(t, err, backup.ErrDamaged)
	_, err = history(t, faulty(t, each(http.MethodGet, "manifest.json"), denied)).Catalog(t.Context())
	assert.Equal(t, s3.AccessDenied, s3.ReasonOf(err))
}

func TestABackupThatIsCutOffIsNone(t *testing.T) {
	h := history(t, open(t, config(t)))
	lost := errors.New("the source has gone")
	_, err := h.Save(t.Context(), subject, nil, &backup.Progress{}, func(ctx context.Context, to io.Writer) (wire.Tip, error) {
		end, err := dump(io.LimitReader(endlessNoise(), 2*backup.PieceSize))(ctx, to)
		return end, errors.Join(err, lost)
	})
	require.ErrorIs(t, err, lost)

	stalls := func(ctx context.Context, to io.Writer) (wire.Tip, error) {
		_, _ = dump(io.LimitReader(endlessNoise(), 2*backup.PieceSize))(ctx, to)
		<-ctx.Done()
		return wire.Tip{}, ctx.Err()
	}
	for _, c := range []struct {
		refused string
		dump    backup.Dump
	}{
		{"data.000001", dump(endlessNoise())}, {"data.000000", stalls},
		{"data.000000", dump(&bytes.Buffer{})}, {"SHA256SUMS", dump(&bytes.Buffer{})}, {"manifest.json", dump(&bytes.Buffer{})},
	} {
		bucket := faulty(t, each(http.MethodPut, c.refused), refuse(http.StatusForbidden, "AccessDenied"))
		_, err := history(t, bucket).Save(t.Context(), subject, nil, &backup.Progress{}, c.dump)
		require.ErrorContains(t, err, c.refused+": the credentials do not allow that")
	}
	assert.Empty(t, catalog(t, h).Backups)
}

func TestEachLifeAndTenantIsApart(t *testing.T) {
	bucket, created := open(t, config(t)), time.Date(2026, 9, 30, 23, 0, 0, 0, time.FixedZone("", -2*60*60))
	earlier := backup.Life{Namespace: "team", Cluster: "shop", ID: wire.LifeID(created, "f")}
	later := backup.Life{Namespace: "team", Cluster: "shop", ID: wire.LifeID(created.UTC().Add(time.Second), "a")}
	for _, life := range []backup.Life{later, earlier, {Namespace: "team", Cluster: "shop-2", ID: "x"}, {Namespace: "team-2", Cluster: "shop", ID: "x"}} {
		h, err := backup.Open(bucket, life)
		require.NoError(t, err)
		assert.Equal(t, []backup.Backup{save(t, h, nil, nil)}, catalog(t, h).Backups)
	}
	lives, err := backup.Lives(t.Context(), bucket, "team", "shop")
	require.NoError(t, err)
	assert.Equal(t, []backup.Life{earlier, later}, lives)

	for _, name := range []string{"", "..", "../team-2", "shop/"} {
		_, err := backup.Open(bucket, backup.Life{Namespace: "team", Cluster: name, ID: "x"})
		require.ErrorContains(t, err, "cannot name a folder")
		_, err = backup.Lives(t.Context(), bucket, "team", name)
		require.ErrorContains(t, err, "cannot name a folder")
	}
}
