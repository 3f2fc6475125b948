package definitions_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/ballast-db/ballast/artifacts/definitions"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

var rewrite = flag.Bool("rewrite", false, "write the renderings anew; review them as a diff")

// sample is a Cluster, and the members of each group that its Jobs have taken in so far.
type sample struct {
	Spec   v1alpha1.ClusterSpec `json:"spec"`
	Joined map[string][]string  `json:"joined"`
}

// TestRenderings holds the config files and the Jobs of each testdata/NAME.yaml to NAME.txt.
func TestRenderings(t *testing.T) {
	shipped, err := definitions.Load()
	require.NoError(t, err)
	files, err := filepath.Glob("testdata/*.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			got, golden := rendering(t, blueprintOf(t, shipped, file)), strings.TrimSuffix(file, ".yaml")+".txt"
			if *rewrite {
				require.NoError(t, os.WriteFile(golden, []byte(got), 0o644))
			}
			want, err := os.ReadFile(golden)
			require.NoError(t, err)
			require.Equal(t, string(want), got)
		})
	}
}

func blueprintOf(t *testing.T, shipped definitions.Shipped, file string) *render.Blueprint {
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	var given sample
	require.NoError(t, yaml.UnmarshalStrict(text, &given))
	cluster := &v1alpha1.Cluster{Spec: given.Spec}
	cluster.Name, cluster.Namespace = "shop", "team"
	version := shipped.Versions[given.Spec.Definition+"-"+string(given.Spec.Version.Version)]
	require.NotNil(t, version, "spec.version must be a shipped release in full")
	blueprint, err := render.NewBlueprint(cluster, render.Engine{Definition: &shipped.Definitions[given.Spec.Definition].Spec, Version: version})
	require.NoError(t, err)
	blueprint.Joined = given.Joined
	return blueprint
}

func rendering(t *testing.T, blueprint *render.Blueprint) string {
	var out strings.Builder
	shown := map[string]string{}
	for _, group := range blueprint.Groups() {
		config, err := group.Config()
		require.NoError(t, err)
		delete(config.Files, wire.ScriptFile)
		for _, name := range slices.Sorted(maps.Keys(config.Files)) {
			title, content := group.Group()+" "+name, config.Files[name]
			if earlier, isRepeated := shown[content]; isRepeated {
				fmt.Fprintf(&out, "=== %s is %s\n", title, earlier)
				continue
			}
			shown[content] = title
			fmt.Fprintf(&out, "=== %s\n%s", title, content)
		}
		for i := range group.Placed.Jobs {
			out.WriteString(renderJob(t, group, &group.Placed.Jobs[i], blueprint.Joined[group.Group()]))
		}
	}
	return out.String()
}

// renderJob is about the members that have yet to join.
func renderJob(t *testing.T, group render.Component, job *v1alpha1.LifecycleJob, joined []string) string {
	occasion := render.Occasion{Job: job, Seats: group.Counts().Seats()}
	for _, seat := range occasion.Seats {
		if pod := group.Names().PodAt(seat); !slices.Contains(joined, pod) {
			occasion.Members = append(occasion.Members, pod)
		}
	}
	if (job.When == v1alpha1.JobAfterScaleOut) != (len(joined) > 0) {
		return ""
	}
	steps, err := group.JobSteps(occasion)
	require.NoError(t, err)
	text := fmt.Sprintf("=== %s %s\n", group.Group(), job.When)
	for _, step := range steps {
		if len(step.Args) > 0 {
			text += fmt.Sprintf("%q\n", step.Args)
		} else {
			text += strings.TrimSpace(step.Statement+step.AwaitEmpty) + "\n"
		}
	}
	return text
}
