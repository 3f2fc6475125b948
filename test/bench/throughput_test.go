package bench_test

import (
	_ "embed"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/test/faults"
	"github.com/ballast-db/ballast/test/lab"
)

//go:embed testdata/by-hand.yaml
var byHand string

// tunedSettings prints those that are not the default, but for what names a file, a peer or a role.
const tunedSettings = `select string_agg(format('%s = %L', name, setting), E'\n') from pg_settings
	where source in ('configuration file', 'command line') and category !~ 'File Locations|Connections and Authentication|Standby|Primary Server'`

// login is where pgbench connects, as variables of its environment.
type login []string

func (l login) pgbench(b *testing.B, version string, args ...string) (transactionsASecond float64) {
	command := lab.Node("node1").Command(b.Context(), filepath.Join(lab.Do(b, "engine-path", "postgres", version), "pgbench"), args...)
	command.Env = append(command.Environ(), l...)
	output, err := command.CombinedOutput()
	require.NoError(b, err, "%s", output)
	if found := regexp.MustCompile(`tps = ([\d.]+)`).FindSubmatch(output); found != nil {
		transactionsASecond, err = strconv.ParseFloat(string(found[1]), 64)
		require.NoError(b, err)
	}
	return transactionsASecond
}

func loginOf(client lab.Postgres) login {
	config := client.Config
	return login{"PGHOST=" + config.Host, "PGUSER=" + config.User, "PGPASSWORD=" + config.Password, "PGDATABASE=" + config.Database}
}

// BenchmarkThroughput takes turns of pgbench between a Cluster and the same set up by hand.
func BenchmarkThroughput(b *testing.B) { once(measureThroughput)(b) }

func measureThroughput(b *testing.B) {
	const turns = 9
	kubectl := lab.NewNamespace(b)
	kubectl.Apply(b, faults.Manifest("postgresql", "replicas: 3"))
	kubectl.AwaitReady(b, "shop")
	system, version := kubectl.Secret(b, "shop-system"), kubectl.Get(b, "db/shop", "{.status.version}")
	admin, err := kubectl.Target(b, "shop-app", "shop").As(system["admin-username"], system["admin-password"]).Postgres()
	require.NoError(b, err)
	kubectl.StoreSecret(b, "hand-settings", map[string]string{"postgresql.conf": admin.Query(b, tunedSettings) + "\n"})
	kubectl.Apply(b, byHand)
	kubectl.Await(b, "statefulset/hand", "{.status.readyReplicas}", "3")

	managed := loginOf(kubectl.Postgres(b, "shop", "shop"))
	unmanaged := login{"PGHOST=" + kubectl.Get(b, "pod/hand-0", "{.status.podIP}"), "PGUSER=postgres"}
	rates := make([][]float64, 2)
	for turn := range turns + 1 {
		for i, target := range []login{managed, unmanaged} {
			if turn == 0 {
				target.pgbench(b, version, "--initialize", "--scale=10")
			} else {
				rates[i] = append(rates[i], target.pgbench(b, version, "--client=8", "--jobs=2", "--time=10"))
			}
		}
	}
	b.Logf("transactions a second, by turn: %.0f", rates)
	median := func(all []float64) float64 { return slices.Sorted(slices.Values(all))[len(all)/2] }
	record(b, figure{Measure: "pgbench", Value: median(rates[0]), Baseline: median(rates[1]), Least: 0.97 * median(rates[1]), Unit: "tps"})
}
