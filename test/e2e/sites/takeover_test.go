package sites_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/test/faults"
	"github.com/ballast-db/ballast/test/lab"
	"github.com/ballast-db/ballast/test/manual"
)

func TestGivingUpOnASite(t *testing.T) {
	lab.LeaveToSoak(t)
	s := newShop(t, "deletionPolicy: Delete")
	before := s.remoteUIDs(t)
	s.Remote.Cut(t)
	s.AwaitFault(t, "shop", "SiteUnreachable")
	s.Shell(t, t.TempDir(), manual.Script(t, "docs/sites.md", "abandoned"))
	s.Run(t, "patch", "db/shop", "-p", "spec: {nodeSets: null}")
	s.RequireWhole(t)
	assert.Equal(t, []string{"shop-0", "shop-1", "shop-2"}, s.Main(t).Voters)
	assert.Empty(t, s.Cluster(t).Status.Sites)

	s.StopWriting()
	s.Run(t, "delete", "db/shop")
	assert.Equal(t, before, s.remoteUIDs(t), "an abandoned site is left as it is")
}

// TestTakingOver follows docs/sites.md. It comes last, as it removes the remote with the Ballast that it installs there.
func TestTakingOver(t *testing.T) {
	lab.LeaveToSoak(t)
	t.Cleanup(func() { lab.Do(t, "remote", "down") })
	s := newShop(t, "deletionPolicy: Delete")
	s.StopWriting()
	s.AwaitReplicated(t)
	history := s.Ledger.History()
	s.Remote.Cut(t)

	all := s.Remote.Kubectl("")
	all.Run(t, "--namespace", "ballast-site", "delete", "secret/ballast-token")
	lab.Do(t, "load", filepath.Join(lab.Root(), "bin", "images", "ballast-apiserver.tar"))
	all.Stdin(lab.InRepository(t, "env", "REPLICAS=1", "hack/deploy", "render")).Run(t, "apply", "--server-side", "-f", "-")
	lab.Eventually(t, func(c *assert.CollectT) {
		assert.NoError(c, s.there.Stdin(faults.Manifest("postgresql", "replicas: 1, nodeSets: [{name: dr, replicas: 1}]")).Try("apply", "-f", "-").Err)
	})
	s.there.AwaitFault(t, "shop", "NoPrimary")
	lab.Eventually(t, func(c *assert.CollectT) { assert.NoError(c, s.there.Plugin("failover", "shop", "--yes").Err) })
	s.there.AwaitReady(t, "shop")

	target := s.there.Target(t, "shop-app", "shop")
	target.From = lab.RemoteNode
	s.RequireHolds(t, history, target)
	require.Empty(t, s.there.Get(t, "endpointslices", `{.items[?(@.metadata.name=="shop-sites")].metadata.name}`))
}
