// Package sites_test runs one database across the lab's two Kubernetes.
package sites_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/test/clients"
	"github.com/ballast-db/ballast/test/faults"
	"github.com/ballast-db/ballast/test/lab"
	"github.com/ballast-db/ballast/test/manual"
)

const (
	remoteMember = "shop-dr-0"
	// everything is each kind that Ballast makes in a Site.
	everything = "statefulsets,pods,pvc,services,endpointslices,secrets,configmaps,serviceaccounts,pdb"
	isReady    = `{.status.conditions[?(@.type=="Ready")].status}`
)

func TestMain(m *testing.M) { os.Exit(lab.RunWithRemote(m)) }

// shop has two members at home, and one in the remote.
type shop struct {
	*faults.PostgresRig
	there lab.Kubectl
}

func newShop(t *testing.T, spec string) shop {
	remote := lab.StartRemote(t)
	t.Cleanup(func() { forgetSite(t) })
	s := shop{PostgresRig: faults.NewPostgresRig(t, "replicas: 2, "+spec)}
	s.Remote, s.there = remote, remote.NewNamespace(t, s.Namespace)
	s.there.Shell(t, lab.Root(), strings.Replace(manual.Script(t, "docs/sites.md", "rbac.yaml"), "--namespace shop", "--namespace "+s.Namespace, 1))
	lab.Do(t, "site", s.Namespace)
	s.Run(t, "patch", "db/shop", "-p", "spec: {replicas: 3, nodeSets: [{name: dr, replicas: 1, site: remote}]}")
	s.RequireWhole(t)
	return s
}

// forgetSite runs once both namespaces are being deleted, and lets a Cluster that is still there go.
func forgetSite(t *testing.T) {
	all := lab.Kubectl{}
	all.Run(t, "patch", "site/remote", "-p", "spec: {abandoned: true}")
	lab.Eventually(t, func(c *assert.CollectT) {
		assert.NotContains(c, all.Try("get", "db", "-A", "-o", "jsonpath={.items[*].metadata.finalizers}").Stdout, "ballast.dev/sites")
	})
	all.Run(t, "delete", "site/remote")
	faults.System.Run(t, "delete", "secret/site-remote")
}

func TestPostgreSQLAcrossTwoSites(t *testing.T) {
	s := newShop(t, "deletionPolicy: Delete")
	for _, step := range []struct {
		name   string
		run    func(shop, *testing.T)
		isLong bool
	}{
		{"the remote member is like any other", shop.showsTheMember, false},
		{"switchover there and back", shop.switchesOver, false},
		{"the site is cut off with the primary", shop.survivesACut, false},
		{"its API server stops", shop.survivesTheAPI, false},
		{"passwords and certificates", shop.renewsCredentials, false},
		{"the pod networks are parted", shop.namesTheNetwork, true},
		{"Ballast's role is taken away", shop.namesTheRole, true},
		{"a rolling change and a rebuild", shop.rolls, true},
		{"never and preferred", shop.followsThePolicy, true},
	} {
		if (lab.Whole() || !step.isLong) && !t.Run(step.name, func(t *testing.T) { step.run(s, t); s.RequireWhole(t) }) {
			return
		}
	}
	t.Run("deletion waits for the site, and leaves nothing", s.isDeleted)
}

// remoteService is a Service as a client in the remote has it.
func (s shop) remoteService(t *testing.T, name string) lab.Target {
	target := s.Service()
	target.Host, target.From = s.there.Get(t, "service/"+name, "{.spec.clusterIP}"), lab.RemoteNode
	return target
}

// requireServices checks that both Services work in both sites.
func (s shop) requireServices(t *testing.T) {
	t.Helper()
	read := s.Service()
	read.Host = s.Get(t, "service/shop-read", "{.spec.clusterIP}")
	for target, want := range map[*lab.Target]string{
		new(s.Service()): "false", &read: "true", new(s.remoteService(t, "shop")): "false", new(s.remoteService(t, "shop-read")): "true",
	} {
		client, err := target.Postgres()
		require.NoError(t, err)
		lab.Eventually(t, func(c *assert.CollectT) {
			for range 4 {
				isReplica, err := client.Try("select pg_is_in_recovery()::text")
				require.NoError(c, err)
				require.Equal(c, want, isReplica)
			}
		})
	}
}

func (s shop) showsTheMember(t *testing.T) {
	assert.Equal(t, []string{"shop-0", "shop-1", remoteMember}, s.Main(t).Voters)
	assert.Equal(t, "remote remote1 replica Healthy", s.Get(t, "member/"+remoteMember, "{.spec.site} {.status.nodeName} {.status.role} {.status.health}"))
	assert.Equal(t, "shop-members-tls shop-system", s.there.Get(t, "secrets", "{.items[*].metadata.name}"))
	assert.Contains(t, s.RunPlugin(t, "logs", "shop", remoteMember), "Changed state")

	proposed := faults.Manifest("postgresql", `deletionPolicy: Delete, replicas: 3, parameters: {shared_buffers: 64MB},
		nodeSets: [{name: dr, replicas: 1, site: remote}]`)
	assert.Contains(t, s.Stdin(proposed).RunPlugin(t, "plan", "-f", "-"), "restart "+remoteMember)
	s.requireServices(t)
}

func (s shop) switchesOver(t *testing.T) {
	const client = "remote"
	defer s.Ledger.Start(client, clients.Client(clients.PostgreSQL).To(s.remoteService(t, "shop")), time.Second)()
	for _, primary := range []string{remoteMember, "shop-0"} {
		began := time.Now()
		s.MovePrimary(t, primary)
		lab.Eventually(t, func(c *assert.CollectT) { assert.Equal(c, s.Epoch(), s.Ledger.Latest(client).Epoch) })
		s.requireServices(t)
		t.Logf("to %s, with a longest write gap of %.2f s", primary, s.Ledger.History().LongestGap(faults.ThroughService, began).Seconds())
	}
	s.AwaitReplicated(t)
}

func (s shop) remoteUIDs(t *testing.T) string {
	return s.there.Get(t, "statefulsets,pods,pvc,secrets,services", "{.items[*].metadata.uid}")
}

func (s shop) survivesACut(t *testing.T) {
	s.MovePrimary(t, remoteMember)
	before, began := s.remoteUIDs(t), time.Now()
	s.Survive(t, faults.Fault{Inject: func(t testing.TB, _ *faults.Rig, _ string) func() {
		heal := s.Remote.Cut(t)
		s.Await(t, "site/remote", isReady, "False")
		assert.Contains(t, s.AwaitFault(t, "shop", "SiteUnreachable"), "Site remote")
		return heal
	}})
	t.Logf("the longest write gap was %.2f s", s.Ledger.History().LongestGap(faults.ThroughService, began).Seconds())
	assert.NotEqual(t, remoteMember, s.Primary(t))
	assert.Equal(t, before, s.remoteUIDs(t), "something was replaced")
	s.requireServices(t)
	s.AwaitReplicated(t)
}

func (s shop) survivesTheAPI(t *testing.T) {
	s.MovePrimary(t, remoteMember)
	before, epoch := s.remoteUIDs(t), s.Epoch()
	start := s.Remote.StopAPI(t)
	s.AwaitFault(t, "shop", "SiteUnreachable")
	s.AwaitWrite(t)
	if lab.Whole() {
		faults.StopBallast(t)()
		s.Await(t, "member/"+remoteMember, "{.status.health}", "Unreachable")
		s.AwaitWrite(t)
	}
	require.Equal(t, epoch, s.Epoch(), "the primary was moved")
	if !lab.Whole() { // A Ballast that had seen the site can still move the primary.
		require.NoError(t, s.Post("switchover", `{"member": "shop-0"}`).Err)
		s.AwaitEpochAfter(t, epoch)
	}
	start()
	s.AwaitHealthy(t)
	assert.Equal(t, before, s.remoteUIDs(t), "something was replaced")
	s.requireServices(t)
}

func (s shop) namesTheNetwork(t *testing.T) {
	s.MovePrimary(t, "shop-0")
	heal := s.Remote.CutPods(t)
	assert.Contains(t, s.AwaitFault(t, "shop", "NetworkFailing"), "cannot reach shop-dr-0 in Site remote at "+s.Member(t, remoteMember).Host)
	assert.Equal(t, "True", s.Get(t, "site/remote", isReady))
	heal()
}

func (s shop) namesTheRole(t *testing.T) {
	s.there.Run(t, "delete", "rolebinding/ballast-site")
	faults.StopBallast(t)() // A watch that is open is not authorized again.
	assert.Contains(t, s.AwaitFault(t, "shop", "SiteUnreachable"), "bind ClusterRole ballast-site-namespace")
	lab.Do(t, "site", s.Namespace)
}

func (s shop) rolls(t *testing.T) {
	s.Run(t, "create", "secret", "generic", "extra", "--from-literal=word=first")
	s.Run(t, "patch", "db/shop", "-p", "spec: {parameters: {shared_buffers: 64MB}, pod: {mounts: [{mountPath: /extra, secretName: extra}]}}")
	s.RequireWhole(t)
	assert.Equal(t, "64MB", s.ClientOf(t, remoteMember).Query(t, "show shared_buffers"))
	s.StoreSecret(t, "extra", map[string]string{"word": "second"})
	lab.Eventually(t, func(c *assert.CollectT) {
		assert.Equal(c, "second", s.there.Try("exec", remoteMember, "-c", "database", "--", "cat", "/extra/word").Stdout)
	})

	s.MovePrimary(t, "shop-0")
	claim := s.there.Get(t, "pvc/data-"+remoteMember, "{.metadata.uid}")
	require.NoError(t, s.Post("rebuild", `{"member": "shop-dr-0"}`).Err)
	s.there.AwaitReplaced(t, "pvc/data-"+remoteMember, claim)
	s.AwaitHealthy(t)
	s.AwaitReplicated(t)
}

func (s shop) followsThePolicy(t *testing.T) {
	s.Run(t, "patch", "db/shop", "-p", "spec: {nodeSets: [{name: dr, primaryPolicy: Preferred}]}")
	s.Await(t, "db/shop", "{.status.primary}", remoteMember)
	s.RequireWhole(t)
	s.Run(t, "patch", "db/shop", "-p", "spec: {nodeSets: [{name: dr, primaryPolicy: Never}]}")
	lab.Eventually(t, func(c *assert.CollectT) {
		assert.Regexp(c, "^shop-[01]$", s.Try("get", "db/shop", "-o", "jsonpath={.status.primary}").Stdout)
	})
	s.RequireWhole(t)
	require.Error(t, s.Post("switchover", `{"member": "shop-dr-0"}`).Err)
}

func (s shop) isDeleted(t *testing.T) {
	s.StopWriting()
	heal := s.Remote.Cut(t)
	s.AwaitFault(t, "shop", "SiteUnreachable")
	s.Run(t, "delete", "db/shop", "--wait=false")
	assert.Contains(t, s.Await(t, "db/shop", "{.status.phase}: {.status.waits[0].message}", "Deleting: Site remote"), "spec.abandoned")
	heal()
	s.AwaitGone(t, "db/shop")
	for _, site := range []lab.Kubectl{s.there, s.Kubectl} {
		lab.Eventually(t, func(c *assert.CollectT) {
			left := site.Try("get", everything, "--selector", "ballast.dev/cluster=shop", "-o", "name")
			require.NoError(c, left.Err)
			assert.Empty(c, strings.Fields(left.Stdout))
		})
	}
}
