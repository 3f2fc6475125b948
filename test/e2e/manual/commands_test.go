package manual_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/test/faults"
	"github.com/ballast-db/ballast/test/lab"
	"github.com/ballast-db/ballast/test/manual"
)

func TestEveryCommandForAClusterWorks(t *testing.T) {
	lab.LeaveToSoak(t)
	r := faults.NewPostgresRig(t, "replicas: 3, accounts: [{name: reports, role: readonly}]")
	r.Client().Query(t, "create table carts as select 1 as id")
	t.Cleanup(func() { r.Try("delete", "clusterrolebinding/platform") })
	dir := t.TempDir()
	require.NoError(t, os.Symlink(lab.Do(t, "engine-path", "postgres", "18.6"), filepath.Join(dir, "bin")))
	all := func(page string) string { return strings.Join(manual.Blocks(t, page, "sh"), "") }
	for _, example := range []struct{ script, prints string }{
		{all("docs/access.md"), "role.rbac.authorization.k8s.io/scaler created"},
		{manual.Script(t, "docs/failover.md", "switchover"), `"shop-1"`},
		{all("docs/accounts.md"), "ballast_"},
		{all("docs/changes.md"), "shop-2"},
		{manual.Script(t, "docs/definitions.md", "revision="), "patched"},
		{manual.Script(t, "docs/definitions.md", "kubectl events"), ""},
		{all("docs/plugin.md"), "DELETE 1"},
	} {
		assert.Contains(t, r.Shell(t, dir, example.script), example.prints)
		r.Rebind(t)
		r.RequireWhole(t)
	}
}
