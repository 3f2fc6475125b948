// Package formats_test holds every release to reading what earlier ones wrote. Each directory in testdata has one
// value of each type, with every field set. A release adds its own with -write, and none is ever changed.
package formats_test

import (
	"encoding/json"
	"flag"
	"math/rand"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apifuzzer "k8s.io/apimachinery/pkg/api/apitesting/fuzzer"
	metafuzzer "k8s.io/apimachinery/pkg/apis/meta/fuzzer"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"sigs.k8s.io/randfill"

	"github.com/ballast-db/ballast/internal/backup"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

var write = flag.String("write", "", "write fixtures into this new directory of testdata")

var types = []any{
	v1alpha1.Cluster{}, v1alpha1.ClusterDefinition{}, v1alpha1.ClusterVersion{}, render.Lifecycle{},
	wire.Record{}, wire.Report{}, wire.Found{}, wire.Roster{}, wire.Fence{}, wire.Promote{}, wire.Resign{}, wire.Reload{}, wire.Restart{},
	wire.CreateLogin{}, wire.Heartbeat{}, wire.Stream{}, wire.Job{}, wire.Accounts{}, wire.Outcome{},
	v1alpha1.Backup{}, v1alpha1.BackupStore{}, render.BackupRecord{}, backup.Manifest{}, backup.Drill{}, backup.Head{},
	wire.Stores{}, wire.Dump{}, wire.Dumped{}, wire.BackupOutcome{}, wire.Import{},
	v1alpha1.Site{},
}

func TestEveryFieldOfAnEarlierReleaseIsKept(t *testing.T) {
	if *write != "" {
		writeFixtures(t, filepath.Join("testdata", *write))
	}
	byFile := map[string]reflect.Type{}
	for _, value := range types {
		byFile[fileOf(value)] = reflect.TypeOf(value)
	}
	files, err := filepath.Glob("testdata/*/*.json")
	require.NoError(t, err)
	require.GreaterOrEqual(t, len(files), len(types))
	for _, file := range files {
		written, err := os.ReadFile(file)
		require.NoError(t, err)
		require.Contains(t, byFile, filepath.Base(file))
		value := reflect.New(byFile[filepath.Base(file)]).Interface()
		require.NoError(t, json.Unmarshal(written, value), file)
		rewritten, err := json.Marshal(value)
		require.NoError(t, err)
		var was, is any
		require.NoError(t, json.Unmarshal(written, &was))
		require.NoError(t, json.Unmarshal(rewritten, &is))
		assert.Equal(t, was, withoutAdditions(is, was), file)
	}
}

// withoutAdditions removes from one JSON value the fields that another lacks.
func withoutAdditions(is, was any) any {
	switch now := is.(type) {
	case map[string]any:
		before, _ := was.(map[string]any)
		for name := range now {
			if old, had := before[name]; had {
				now[name] = withoutAdditions(now[name], old)
			} else {
				delete(now, name)
			}
		}
	case []any:
		before, _ := was.([]any)
		for i := range min(len(now), len(before)) {
			now[i] = withoutAdditions(now[i], before[i])
		}
	}
	return is
}

func fileOf(value any) string { return reflect.TypeOf(value).String() + ".json" }

func writeFixtures(t *testing.T, dir string) {
	require.NoError(t, os.Mkdir(dir, 0o755))
	filler := apifuzzer.FuzzerFor(metafuzzer.Funcs, rand.NewSource(1), serializer.CodecFactory{}).NilChance(0).NumElements(1, 1).Funcs(
		func(text *string, c randfill.Continue) { *text = string(rune('a' + c.Intn(26))) },
		func(at *time.Time, c randfill.Continue) { *at = time.Unix(int64(c.Int31()), 0).UTC() },
		func(holds *bool, _ randfill.Continue) { *holds = true },
	)
	for _, example := range types {
		value := reflect.New(reflect.TypeOf(example)).Interface()
		filler.Fill(value)
		text, err := json.Marshal(value)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(dir, fileOf(example)), append(text, '\n'), 0o644))
	}
}
