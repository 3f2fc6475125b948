// Package parameters_test holds the parameter checker, with the shipped schemas, to what real
// servers accept.
package parameters_test

import (
	"maps"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/artifacts/definitions"
	"github.com/ballast-db/ballast/hack/schema/scratch"
	"github.com/ballast-db/ballast/internal/parameter"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

const randomSpellings = 120

var spellings = map[string][]string{
	"work_mem": {"8MB", "8 MB", " 8MB ", "8mb", "8M", "8Mi", "8MiB", "1.5GB", ".5GB", "+.5GB", "63", "64", "63.5", "65536B", "1TB", "2TB",
		"0x100", "0x100kB", "0x1B", "0100", "0800", "08.5MB", "1e3", "1e+06", "1e", "1_000", "1,000", "8MB x", "8 M B", "MB", "1s", "-1", "9999999999999999999999"},
	"shared_buffers":               {"128MB", "16", "15", "124kB", "123kB", "0.0001GB"},
	"statement_timeout":            {"0", "30s", "30sec", "5min", "5m", "1.5h", "24d", "25d", "1500us", "2500us", "0.00001d", "-0", "-0.4"},
	"max_connections":              {"200", "200.5", "201.5", "200MB", "0", "262144", "many", "true"},
	"random_page_cost":             {"1.1", "1,1", "1e3", "0x10", "0x1.8p1", "010", "-1", "1e400", "1e-400", "nan", "inf", "1.1ms", "."},
	"autovacuum_vacuum_cost_delay": {"2ms", "2500us", "0.0025s", "-1", "101", "1s"},
	"jit":                          {"on", "OFF", "of", "o", "t", "Yes", "n", "1", "0", "2", "01", "onn", " on", "enabled"},
	"huge_pages":                   {"try", "TRY", "true", "false", "yes", "0", "t", "tr", "trry"},
	"wal_compression":              {"on", "true", "lz4", "off", "gzip"},
	"client_min_messages":          {"debug", "WARNING", "warn", "false"},
	"log_statement":                {"none", "all", "false", "off"},
	"log_connections":              {"on", "true", "false", "all", "receipt, authorization", "everything"},
	"DateStyle":                    {"ISO, MDY", "german", "iso,european", "yyyy-mm-dd"},
}

type engine struct {
	*scratch.Postgres
	schema  *v1alpha1.ParameterSchema
	entries map[string]*v1alpha1.ParameterDefinition
}

func TestCheckerAgreesWithEachServer(t *testing.T) {
	shipped, err := definitions.Load()
	require.NoError(t, err)
	require.NotEmpty(t, shipped.Versions)
	for name, version := range shipped.Versions {
		if version.Spec.Definition != "postgresql" {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e := newEngine(t, shipped.Definitions["postgresql"].Spec.Components[0].ParameterSchema, version.Spec.Version)
			t.Run("table", e.testTable)
			t.Run("bounds", e.testBounds)
			t.Run("random", func(t *testing.T) { e.testRandom(t, version.Spec.Version) })
		})
	}
}

func TestPostgreSQLSchemaIsUpToDate(t *testing.T) {
	t.Parallel()
	command := exec.CommandContext(t.Context(), "go", "run", "./hack/schema", "-check", "postgresql")
	command.Dir = "../../.."
	output, err := command.CombinedOutput()
	require.NoError(t, err, "%s", output)
}

func newEngine(t *testing.T, schema *v1alpha1.ParameterSchema, version v1alpha1.Version) engine {
	server, err := scratch.NewPostgres(string(version))
	require.NoError(t, err)
	t.Cleanup(server.Close)
	e := engine{Postgres: server, schema: schema, entries: map[string]*v1alpha1.ParameterDefinition{}}
	for i := range schema.Parameters {
		if entry := &schema.Parameters[i]; parameter.AppliesTo(entry, version) {
			e.entries[entry.Name] = entry
		}
	}
	return e
}

func (e engine) testTable(t *testing.T) {
	for name, values := range spellings {
		for _, value := range values {
			e.compare(t, name, value)
		}
	}
}

// testBounds gives the server every setting of the schema at once, at its least and at its greatest.
func (e engine) testBounds(t *testing.T) {
	// The server narrows these further than its catalogue says, by the machine or by a sum of processes.
	narrowed := []string{"huge_page_size", "max_stack_depth", "max_connections", "max_worker_processes", "autovacuum_max_workers"}
	var least, most []string
	for name, entry := range e.entries {
		if entry.Min != "" {
			least = append(least, name+"="+entry.Min)
		}
		if entry.Max != "" && !slices.Contains(narrowed, name) {
			most = append(most, name+"="+entry.Max)
		}
	}
	require.Greater(t, len(most), 100)
	for _, settings := range [][]string{least, most} {
		_, err := e.Show("work_mem", settings...)
		assert.NoError(t, err)
	}
}

func (e engine) testRandom(t *testing.T, version v1alpha1.Version) {
	seed, err := strconv.ParseUint(strings.ReplaceAll(string(version), ".", ""), 10, 64)
	require.NoError(t, err)
	random := rand.New(rand.NewPCG(seed, 0))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	digits := func() string { return strconv.Itoa(random.IntN(1 << random.IntN(14))) }
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(spellings)), func(name string) bool { return e.entries[name].Min == "" })

	accepted := 0
	for range randomSpellings {
		name, units := pick(names...), []string{"", "", "", "", "", "kB", "x"}
		switch e.entries[name].Unit {
		case "kB", "8kB":
			units = []string{"", "B", "kB", "MB", "GB", "TB", "KB", "s"}
		case "ms":
			units = []string{"", "us", "ms", "s", "min", "h", "d", "m", "MB"}
		}
		value := pick("", "", "", " ") + pick("", "", "", "", "+", "-") + pick("", "", "", "0", "0x") + pick(digits(), digits(), digits(), "") +
			pick("", "", ".", "."+digits()) + pick("", "", "", "", "e1", "E-2", "e", "p2") + pick("", "", " ") + pick(units...) + pick("", "", " ")
		if e.compare(t, name, value) {
			accepted++
		}
	}
	assert.InDelta(t, randomSpellings/2, accepted, randomSpellings/3, "the spellings should try both outcomes")
}

// compare asserts that the checker and the server both refuse value, or both read the same from it.
func (e engine) compare(t *testing.T, name, value string) (accepted bool) {
	t.Helper()
	entry := e.entries[name]
	ours, ourErr := parameter.Parse(e.schema, entry, value)
	theirs, theirErr := e.Show(name, name+"="+value)
	if !assert.Equal(t, theirErr == nil, ourErr == nil, "%s=%q: the server says %v, the checker %v", name, value, theirErr, ourErr) || ourErr != nil {
		return false
	}
	switch entry.Type {
	case v1alpha1.ParameterString:
	case v1alpha1.ParameterReal:
		// The server prints six digits.
		number, err := strconv.ParseFloat(ours, 64)
		require.NoError(t, err)
		assert.Equal(t, strings.Replace(theirs+" ", "-0 ", "0 ", 1), strconv.FormatFloat(number, 'g', 6, 64)+" ", "%s=%q", name, value)
	default:
		assert.Equal(t, theirs, ours, "%s=%q", name, value)
	}
	return true
}
