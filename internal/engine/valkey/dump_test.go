package valkey

import (
	"bufio"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"
)

func FuzzPayload(f *testing.F) {
	const mark = "0123456789012345678901234567890123456789"
	f.Add("")
	f.Add(strings.Repeat("REDIS"+mark[:39]+"x", 5))
	f.Fuzz(func(t *testing.T, payload string) {
		if strings.Index(payload+mark, mark) < len(payload) {
			t.Skip("the server makes up a mark that its data does not have")
		}
		var copied strings.Builder
		require.NoError(t, copyPayload(&copied, bufio.NewReaderSize(iotest.HalfReader(strings.NewReader(payload+mark)), 64), "$EOF:"+mark))
		require.Equal(t, payload, copied.String())
		require.Error(t, copyPayload(&copied, bufio.NewReader(strings.NewReader(payload+mark[:39])), "$EOF:"+mark))
	})
}
