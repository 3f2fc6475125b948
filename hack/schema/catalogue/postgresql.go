package catalogue

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/ballast-db/ballast/hack/schema/scratch"
	"github.com/ballast-db/ballast/internal/parameter"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

const settingsQuery = `SELECT json_agg(json_build_object('name', name, 'type', vartype, 'unit', unit, 'min', min_val,
	'max', max_val, 'values', enumvals, 'context', context, 'category', category)) FROM pg_settings`

// largestReal is how the catalogue prints the bound of a real that has none.
const largestReal = "1.79769e+308"

var postgresTypes = map[string]v1alpha1.ParameterType{
	"bool": v1alpha1.ParameterBoolean, "integer": v1alpha1.ParameterInteger, "real": v1alpha1.ParameterReal,
	"enum": v1alpha1.ParameterEnum, "string": v1alpha1.ParameterString,
}

// postgresPatterns narrow the strings whose form the catalogue does not give. A library is named without a
// path, so that only the image's own can be loaded.
var postgresPatterns = map[string]string{
	"shared_preload_libraries":  listOf(`[A-Za-z0-9_-]+`),
	"session_preload_libraries": listOf(`[A-Za-z0-9_-]+`),
	"local_preload_libraries":   listOf(`[A-Za-z0-9_-]+`),
	"DateStyle":                 `(?i)` + listOf(`(iso|sql|postgres(ql)?|german|ymd|dmy|mdy|us|(non)?euro(pean)?|default)`),
	"log_connections":           `(?i)on|off|true|false|yes|no|1|0|` + listOf(`(receipt|authentication|authorization|setup_durations|all)`),
}

func listOf(item string) string { return fmt.Sprintf(` *(%s( *, *%[1]s)*)? *`, item) }

// postgresSetting is a row of pg_settings.
type postgresSetting struct {
	Name, Type, Unit, Min, Max, Context, Category string
	Values                                        []string
}

type postgres struct{ *scratch.Postgres }

func (p postgres) Read(schema *v1alpha1.ParameterSchema) (Entries, error) {
	rows, err := p.Query(settingsQuery)
	if err != nil {
		return nil, err
	}
	var settings []postgresSetting
	if err := json.Unmarshal(rows, &settings); err != nil {
		return nil, err
	}
	entries := Entries{}
	for _, s := range settings {
		if _, reserved := parameter.Reserved(schema, s.Name); reserved {
			continue
		}
		if s.looksUnsafe() {
			return nil, fmt.Errorf("%s (%s) needs a place in the definition's reserved list", s.Name, s.Category)
		}
		entry := s.entry()
		entry.Aliases = p.probeAliases(s)
		entry.Values = slices.DeleteFunc(entry.Values, func(value string) bool { return entry.Aliases[value] != "" })
		entries[s.Name] = entry
	}
	return entries, nil
}

// looksUnsafe stops a new release's settings from being offered before somebody has thought about them.
func (s postgresSetting) looksUnsafe() bool {
	namesOutside := func(suffix string) bool { return s.Type == "string" && strings.HasSuffix(s.Name, suffix) }
	return s.Context == "internal" || s.Category == "Developer Options" ||
		postgresPatterns[s.Name] == "" && slices.ContainsFunc([]string{"command", "file", "dir", "directory", "library_path", "control_path", "library", "libraries"}, namesOutside)
}

func (s postgresSetting) entry() v1alpha1.ParameterDefinition {
	entry := v1alpha1.ParameterDefinition{Name: s.Name, Type: postgresTypes[s.Type], Unit: s.Unit, Min: s.Min, Max: s.Max, Values: s.Values, Change: v1alpha1.ParameterChangeReload}
	if s.Max == largestReal {
		entry.Max = ""
	}
	if s.Context == "postmaster" {
		entry.Change = v1alpha1.ParameterChangeRestart
	}
	if entry.Type == v1alpha1.ParameterString {
		entry.Pattern = postgresPatterns[s.Name]
	}
	return entry
}

// probeAliases tries the words that the catalogue hides, or lists as values of their own, on the
// enums that may take them.
func (p postgres) probeAliases(s postgresSetting) map[string]string {
	var words []string
	if slices.Contains(s.Values, "off") {
		words = append(words, "on", "true", "false", "yes", "no", "1", "0")
	}
	if slices.Contains(s.Values, "debug2") {
		words = append(words, "debug")
	}
	aliases := map[string]string{}
	for _, word := range words {
		if meaning, err := p.Show(s.Name, s.Name+"="+word); err == nil && meaning != word {
			aliases[word] = meaning
		}
	}
	return aliases
}
