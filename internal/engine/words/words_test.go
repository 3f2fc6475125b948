package words

import (
	"errors"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParse(t *testing.T) {
	commands, err := Parse(`["a", ["b", "c"]] ["d"]`, `{"words": ["e"], "stdin": [">", "f"], "alreadyDonePattern": "exists", "match": "^own:(.*)"}`)
	require.NoError(t, err)
	require.Len(t, commands, 3)
	assert.Equal(t, []string{"a", "bc"}, commands[0].Words)
	last := commands[2]
	assert.Equal(t, ">f", last.Stdin)
	assert.Equal(t, []string{"x"}, last.Pick([]string{"root", "own:x"}))
	require.NoError(t, last.Judge(errors.New("it exists")))
	require.Error(t, last.Judge(errors.New("refused")))
	require.Error(t, commands[0].Judge(errors.New("it exists")))

	for _, wrong := range []string{`[]`, `[1]`, `{"wrods": ["a"]}`, `{"words": ["a"], "match": "("}`, `["a"`, `null`, `"a"`} {
		_, err := Parse(wrong)
		require.Error(t, err, wrong)
	}
}

func FuzzTextStaysOneWord(f *testing.F) {
	f.Add(`"] ["FLUSHALL`)
	f.Add(`["a"]`)
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = Parse(text) // It must not panic.
		if !utf8.ValidString(text) {
			return
		}
		commands, err := Parse("[" + Dialect{}.Name(text) + "]")
		require.NoError(t, err)
		assert.Equal(t, []Command{{Words: []string{text}}}, commands)
	})
}
