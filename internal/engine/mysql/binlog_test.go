package mysql

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/wire"
)

func eventOf(kind byte, body []byte) []byte {
	header := make([]byte, eventHeaderSize)
	header[4] = kind
	binary.LittleEndian.PutUint32(header[9:], uint32(len(header)+len(body)))
	return append(header, body...)
}

// transaction is committed at that many microseconds.
func transaction(micros uint64) []byte {
	rows := eventOf(30, []byte("rows"))
	body := binary.LittleEndian.AppendUint64(make([]byte, 42), micros)[:49]
	return append(eventOf(gtidEvent, append(body, byte(eventHeaderSize+len(body)+1+len(rows)))), rows...)
}

// headAfter begins a file that follows that many transactions of the source that is all zeros.
func headAfter(count uint64) []byte {
	previous := binary.LittleEndian.AppendUint64(nil, min(count, 1))
	if count > 0 {
		previous = append(previous, make([]byte, 16)...)
		for _, number := range []uint64{1, 1, count + 1} {
			previous = binary.LittleEndian.AppendUint64(previous, number)
		}
	}
	return slices.Concat([]byte(binlogMagic), eventOf(formatEvent, nil), eventOf(previousEvent, previous))
}

func TestStretchesOfAClonesLog(t *testing.T) {
	dir, d, cut := t.TempDir(), &Driver{}, transaction(5)
	d.purged.Store(&gtids{"cloned": {{1, 100}}})
	for name, content := range map[string][]byte{
		"binlog.index":  []byte("./binlog.000001\n./binlog.000002\n./binlog.000003\n"),
		"binlog.000001": slices.Concat(headAfter(0), transaction(1), transaction(2), transaction(3), eventOf(rotateEvent, nil)),
		"binlog.000002": slices.Concat(headAfter(3), eventOf(stopEvent, nil)),
		"binlog.000003": slices.Concat(headAfter(3), transaction(4), cut[:len(cut)-1]),
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
	for _, c := range []struct {
		from, to, reached wire.Position
		want              []byte
	}{
		{101, 102, 102, slices.Concat(headAfter(0), transaction(2))},
		{102, 105, 103, slices.Concat(headAfter(0), transaction(3))},
		{100, 102, 102, slices.Concat(headAfter(0), transaction(1), transaction(2))},
		{103, 105, 104, slices.Concat(headAfter(3), transaction(4))},
	} {
		body, reached, err := d.OpenLog(dir, 1, c.from, c.to)
		require.NoError(t, err)
		content, err := io.ReadAll(body)
		require.NoError(t, errors.Join(err, body.Close()))
		assert.Equal(t, c.reached, reached)
		assert.Equal(t, c.want, content)
	}
	_, _, err := d.OpenLog(dir, 1, 99, 105)
	require.ErrorIs(t, err, engine.ErrLogGone)
	_, _, err = d.OpenLog(dir, 1, 104, 105)
	require.ErrorContains(t, err, "ends before transaction 105")

	first, err := peekEvent(bufio.NewReader(bytes.NewReader(transaction(7))))
	require.NoError(t, err)
	assert.Equal(t, time.UnixMicro(7), first.at)
}

func FuzzBinaryLog(f *testing.F) {
	f.Add(slices.Concat(headAfter(3), transaction(4), transaction(5)))
	f.Fuzz(func(t *testing.T, content []byte) {
		reader := bufio.NewReader(bytes.NewReader(content))
		_, previous, err := readHead(reader)
		if err == nil {
			_, err = parsePrevious(previous[eventHeaderSize:])
		}
		for err == nil {
			var length int64
			if length, err = copyTransaction(io.Discard, reader); err == nil {
				require.Positive(t, length)
			}
		}
	})
}

func TestAnImportDropsDefiners(t *testing.T) {
	const kept = "  `c` text COMMENT 'CREATE DEFINER=`a`@`b`'\n"
	assert.Equal(t, kept+"/*!50013  SQL SECURITY DEFINER */\n/*!50003 CREATE*/ /*!50017 */ /*!50003 TRIGGER x\nCREATE  FUNCTION f\nALTER DATABASE CHARACTER SET latin1 ;",
		string(adapt([]byte(kept+"/*!50013 DEFINER=`a``b`@`%` SQL SECURITY DEFINER */\n"+
			"/*!50003 CREATE*/ /*!50017 DEFINER=`a`@`%`*/ /*!50003 TRIGGER x\nCREATE DEFINER=`a`@`%` FUNCTION f\nALTER DATABASE `old` CHARACTER SET latin1 ;"))))
}
