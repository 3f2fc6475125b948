package backup_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/internal/backup"
	"github.com/ballast-db/ballast/internal/backup/s3"
	"github.com/ballast-db/ballast/internal/wire"
)

const logFolder = "v1/team/shop/first/log"

// archive writes a History by hand. Its moments are hours from now, so that they are after its backups.
type archive struct {
	*backup.History
	t      *testing.T
	bucket *s3.Bucket
	start  time.Time
}

func newArchive(t *testing.T) archive {
	bucket := open(t, config(t))
	return archive{history(t, bucket), t, bucket, time.Now().UTC().Truncate(time.Second)}
}

func (a archive) hour(n int) time.Time { return a.start.Add(time.Duration(n) * time.Hour) }

func (a archive) backUp(name string, epoch int64, position wire.Position) backup.Backup {
	of := subject
	of.Name = name
	saved, err := a.Save(a.t.Context(), of, nil, &backup.Progress{}, func(context.Context, io.Writer) (wire.Tip, error) {
		return wire.Tip{Epoch: epoch, Position: position}, nil
	})
	require.NoError(a.t, err)
	return saved
}

func (a archive) ship(epoch int64, from, to wire.Position, hour int) {
	stretch := backup.Stretch{Epoch: epoch, From: from, To: to}
	if hour > 0 {
		stretch.Until = a.hour(hour)
	}
	require.NoError(a.t, a.SaveStretch(a.t.Context(), stretch, nil, strings.NewReader("log")))
}

func (a archive) head(epoch int64, position wire.Position, hour int, history ...wire.Tip) {
	require.NoError(a.t, a.SaveHead(a.t.Context(), backup.Head{Epoch: epoch, History: history, Since: 100, Position: position, Until: a.hour(hour), Saved: a.hour(hour)}))
}

// choose returns the backup and the stretches, or the refusal.
func (a archive) choose(order wire.Restore, now time.Time) string {
	order.From, order.Engine = backup.Life{Namespace: "team", Cluster: "shop"}, subject.Engine
	choice, err := backup.Choose(a.t.Context(), a.bucket, order, now)
	if err != nil {
		return err.Error()
	}
	text := choice.Backup.Name
	for _, s := range choice.Stretches {
		text += fmt.Sprintf(" %d:%d-%d", s.Epoch, s.From, s.To)
	}
	return text
}

func TestTheLogIsFollowedThroughAFailover(t *testing.T) {
	a := newArchive(t)
	a.backUp("base", 1, 110)
	a.ship(1, 100, 120, 1)
	a.ship(1, 120, 130, 2)
	// The old primary ships writes that were never acknowledged, and goes on saying that there are no others.
	a.ship(1, 130, 170, 6)
	a.head(1, 170, 9)
	a.backUp("unacknowledged", 1, 160)
	a.ship(3, 150, 165, 4)
	a.ship(3, 165, 180, 5)
	a.head(3, 180, 7, wire.Tip{Epoch: 1, Position: 150})

	at := func(hour int) string { return a.choose(wire.Restore{Time: a.hour(hour)}, a.hour(10)) }
	const whole = "base 1:100-120 1:120-130 1:130-150 3:150-165 3:165-180"
	assert.Equal(t, "base 1:100-120 1:120-130", at(2))
	assert.Equal(t, "base 1:100-120 1:120-130 1:130-150 3:150-165", at(3))
	assert.Equal(t, whole, at(7), "nothing was committed after the last stretch")
	assert.Equal(t, whole, a.choose(wire.Restore{}, a.hour(10)))
	assert.Equal(t, "unacknowledged", a.choose(wire.Restore{Backup: "unacknowledged"}, a.hour(10)))
	assert.Regexp(t, `the window is from \S+ to `+a.hour(7).Format(time.RFC3339), at(8))
	assert.Contains(t, at(-1), "the window is from")
	assert.Contains(t, at(11), "that is in the future")

	soon := a.hour(7).Add(time.Second)
	assert.Equal(t, backup.ErrNotYet.Error(), a.choose(wire.Restore{Time: soon}, soon))
	assert.Equal(t, backup.ErrNotYet.Error(), a.choose(wire.Restore{Asked: soon}, soon))

	behind, err := a.Head(t.Context())
	require.NoError(t, err)
	behind.Saved = a.hour(8)
	require.NoError(t, a.SaveHead(t.Context(), behind))
	assert.Equal(t, backup.ErrNotYet.Error(), a.choose(wire.Restore{Asked: a.hour(8)}, a.hour(8)), "an archive that is an hour behind is still alive")

	files, err := a.bucket.Objects(t.Context(), logFolder)
	require.NoError(t, err)
	require.NoError(t, a.bucket.Delete(t.Context(), files[1].Key))
	assert.Equal(t, "base 1:100-120", at(1))
	assert.Regexp(t, `the log has a gap.*a time from \S+ to `+a.hour(1).Format(time.RFC3339), at(2))
	assert.Contains(t, a.choose(wire.Restore{}, a.hour(10)), "the log has a gap")
}

func TestABackupAfterTheLogHasEndedIsTheLatest(t *testing.T) {
	a := newArchive(t)
	a.backUp("old", 1, 110)
	assert.Equal(t, "old", a.choose(wire.Restore{}, a.hour(10)))
	assert.Contains(t, a.choose(wire.Restore{Time: a.hour(1)}, a.hour(10)), "no log is archived after a backup, so name a backup, such as old")
	a.ship(1, 100, 120, 1)
	a.head(1, 120, 1)
	newest := a.backUp("new", 2, 500)
	assert.Equal(t, "new", a.choose(wire.Restore{}, a.hour(10)))

	require.NoError(t, a.bucket.Put(t.Context(), folder+"9"+newest.ID+"/manifest.json", []byte("{")))
	assert.Contains(t, a.choose(wire.Restore{}, a.hour(10)), "the backup is damaged", "an older one must not pass for the latest")
}

func TestRetentionKeepsTheLogThatAKeptBackupNeeds(t *testing.T) {
	a := newArchive(t)
	a.backUp("expired", 1, 105)
	base := a.backUp("base", 1, 125)
	givenUp := a.backUp("given-up", 1, 160)
	a.ship(1, 100, 120, 1)
	a.ship(1, 120, 150, 2)
	a.ship(2, 150, 180, 3)
	a.head(2, 180, 3, wire.Tip{Epoch: 1, Position: 150})

	kept, err := a.Prune(t.Context(), time.Now().Add(year), time.Hour)
	require.NoError(t, err)
	assert.Equal(t, []backup.Backup{base, givenUp}, kept)
	files, err := a.bucket.Objects(t.Context(), logFolder)
	require.NoError(t, err)
	assert.Len(t, files, 2)
	assert.Equal(t, "base 1:120-150 2:150-180", a.choose(wire.Restore{}, a.hour(10)))
}

func TestAStretchOfAnySizeComesBackWholeOrFails(t *testing.T) {
	_, key := newKey(t)
	_, otherKey := newKey(t)
	for name, keys := range map[string]backup.Keys{"plain": nil, "encrypted": key} {
		t.Run(name, func(t *testing.T) {
			a, content := newArchive(t), noise(9<<20)
			a.backUp("base", 1, 100)
			require.NoError(t, a.SaveStretch(t.Context(), backup.Stretch{Epoch: 1, From: 100, To: 101}, keys, bytes.NewReader(content)))
			a.head(1, 101, -1)
			choice, err := backup.Choose(t.Context(), a.bucket, wire.Restore{From: life, Engine: subject.Engine}, time.Now())
			require.NoError(t, err)
			replay := func(keys backup.Keys) ([]byte, error) {
				for stretch, err := range choice.Replay(t.Context(), choice.Stretches, keys) {
					if err != nil {
						return nil, err
					}
					return io.ReadAll(stretch.Body)
				}
				return nil, nil
			}
			read, err := replay(append(otherKey, keys...))
			require.NoError(t, err)
			assert.True(t, bytes.Equal(content, read))
			if _, err = replay(otherKey); keys != nil {
				require.ErrorIs(t, err, backup.ErrWrongKey)
			}

			parts, err := a.bucket.Objects(t.Context(), logFolder)
			require.NoError(t, err)
			require.Len(t, parts, 3)
			for _, part := range parts {
				whole, err := a.bucket.Get(t.Context(), part.Key, nil)
				require.NoError(t, err)
				flipped := bytes.Clone(whole)
				flipped[len(flipped)/2] ^= 1
				for _, damaged := range [][]byte{{}, whole[:len(whole)-1], flipped} {
					require.NoError(t, a.bucket.Put(t.Context(), part.Key, damaged))
					_, err = replay(keys)
					require.ErrorIs(t, err, backup.ErrDamaged)
				}
				require.NoError(t, a.bucket.Put(t.Context(), part.Key, whole))
			}
		})
	}
}

func TestAConnectionThatEndsIsNotTheEndOfTheLog(t *testing.T) {
	closing := faulty(t, each(http.MethodGet, "stretch"), func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	_, err := closing.Get(t.Context(), "stretch", nil)
	require.Error(t, err)
	assert.NotErrorIs(t, err, io.EOF)
}
