package script

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestInvoke(t *testing.T) {
	view := View{Name: "a b", Settings: []Variable{{"x", ""}, {"y", "--z\n"}}, Passwords: Passwords{Password: "secret"}}
	invocation, err := Command{
		Args:  []string{"run", "--name={{ .Name }}", "{{ if .Founding }}--new{{ end }}", "{{ range .Settings }}{{ arg .Name }}{{ arg .Value }}{{ end }}", "-{{ print $ | find `secret` }}"},
		Env:   []Variable{{"AUTH", "{{ .Password }}"}},
		Stdin: ">{{ .Password }}",
	}.Invoke(view)
	require.NoError(t, err)
	assert.Equal(t, Invocation{Args: []string{"run", "--name=a b", "x", "", "y", "--z\n", "-"}, Env: []string{"AUTH=secret"}, Stdin: ">secret"}, invocation)

	invocation, err = Command{Args: []string{"{{ if .Founding }}run{{ end }}", "rm"}}.Invoke(view)
	require.NoError(t, err)
	assert.Empty(t, invocation.Args, "an argument became the program")
}

func TestAResultKeepsEveryDigit(t *testing.T) {
	result, err := Command{Result: `voter a {{ hex (fromJSON .Output).id }}`}.Interpret(View{}, `{"id": 18446744073709551615}`)
	require.NoError(t, err)
	facts, err := ParseFacts(result + "\n\n term 7\nleads\nlearner b")
	require.NoError(t, err)
	assert.Equal(t, Facts{Leads: true, Term: 7, Seats: []SeatFact{{Name: "a", Handle: "ffffffffffffffff", Votes: true}, {Name: "b", Handle: "b"}}}, facts)
}

func TestCheckTemplate(t *testing.T) {
	for text, want := range map[string]string{
		"{{ range .Seats }}{{ .Handle }}{{ $.Port }}{{ else }}{{ .Host }}{{ end }}": "",
		"{{ if .Leads }}{{ .Hots }}{{ end }}":                                       "no .Hots",
		"{{ with .Seat }}{{ sha256 $.AdminPassword }}{{ end }}":                     "give .AdminPassword in env or stdin",
		"{{ shell .Name }}":           `"shell" not defined`,
		`{{ define "x" }}x{{ end }}.`: "not supported",
	} {
		if err := CheckTemplate(text, true); want == "" {
			require.NoError(t, err, text)
		} else {
			require.ErrorContains(t, err, want, text)
		}
	}
	require.NoError(t, CheckTemplate("{{ .Password }}", false))
}

func FuzzParsers(f *testing.F) {
	for _, seed := range []string{"position 12\nstreaming", "term x", "voter", "{{ (.Seat).Name }}", "{{ template `x` }}", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_ = CheckTemplate(text, true) // It must not panic.
		figures, _ := ParseFigures(text)
		assert.LessOrEqual(t, len(figures), 3)
		if facts, err := ParseFacts(text); err != nil {
			assert.Zero(t, facts)
		} else {
			assert.LessOrEqual(t, len(facts.Seats), strings.Count(text, "\n")+1)
		}
	})
}
