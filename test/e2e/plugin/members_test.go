package plugin_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/pkg/generated/informers/externalversions"
	"github.com/ballast-db/ballast/test/lab"
)

func (s shop) listsMembers(t *testing.T) {
	s.Await(t, "members", "{.items[*].status.lagSeconds}", "0 0")
	assert.Regexp(t, `^NAME +ROLE +HEALTH +LAG +NODE +VERSION +DISK +AGE
shop-0 +primary +Healthy +<none> +node\d +18\.\d+ +\d+% +\w+
shop-1 +replica +Healthy +\ds +node\d `, s.Run(t, "get", "members"))
	for selector, want := range map[string]string{
		"--selector=ballast.dev/role=replica":                                                                      "shop-1 shop-2",
		"--selector=ballast.dev/cluster=other":                                                                     "",
		"--field-selector=spec.cluster=shop,status.role!=replica":                                                  "shop-0",
		"--field-selector=status.nodeName=" + s.Get(t, "pod/shop-2", "{.spec.nodeName}") + ",metadata.name=shop-2": "shop-2",
	} {
		assert.Equal(t, want, s.Run(t, "get", "members", selector, "-o", "jsonpath={.items[*].metadata.name}"), selector)
	}
	assert.Contains(t, s.Refused(t, "get", "members", "--field-selector=status.lag=0"), "not a known field selector")
	assert.Contains(t, s.Refused(t, "delete", "member/shop-0"), "MethodNotAllowed")

	informers := externalversions.NewSharedInformerFactoryWithOptions(lab.Ballast(t), 0, externalversions.WithNamespace(s.Namespace))
	members := informers.Ballast().V1alpha1().Members()
	go members.Informer().RunWithContext(t.Context())
	lab.Eventually(t, func(c *assert.CollectT) {
		require.True(c, members.Informer().HasSynced())
		assert.Len(c, members.Informer().GetStore().List(), 3)
	})

	status := s.RunPlugin(t, "status", "db/shop")
	assert.Regexp(t, `(?s)shop is Running\n.*postgresql 3/3 serving.*to store s3.*serving \d+d left.*shop-0 +primary +Healthy`, status)
	assert.NotContains(t, status, "\x1b", "a pipe gets no colour")
	assert.True(t, strings.HasPrefix(s.RunPlugin(t, "status", "-o", "name"), "cluster.ballast.dev/shop\nmember.ballast.dev/shop-0\n"))
}

func (s shop) showsLag(t *testing.T) {
	replica := s.Target(t, "shop-app", "shop").As("postgres", s.Secret(t, "shop-system")["admin-password"])
	replica.Host = s.Get(t, "pod/shop-2", "{.status.podIP}")
	admin, err := replica.Postgres()
	require.NoError(t, err)
	admin.Query(t, "select pg_wal_replay_pause()")
	s.sql(t, "shop", "insert into orders values (2)")
	lab.Eventually(t, func(c *assert.CollectT) {
		assert.Regexp(c, `shop-2 +replica +Healthy +([2-9]|\d\d+)s`, s.Try("get", "member/shop-2").Stdout)
	})
	admin.Query(t, "select pg_wal_replay_resume()")
	s.Await(t, "member/shop-2", "({.status.lagSeconds})", "(0)")
}

func (s shop) switchesOver(t *testing.T) {
	primaries := s.Start(t, "get", "members", "--watch", "--output-watch-events", "--selector=ballast.dev/role=primary")
	status, forward := s.StartPlugin(t, "status", "shop", "--watch"), s.StartPlugin(t, "port-forward", "shop", "0")
	primaries.Await(t, "ADDED +shop-0")
	status.Await(t, "shop-0 +primary")
	client := s.through(t, forward.Await(t, `Forwarding from (\S+) -> 5432`)[1])
	assert.Equal(t, s.Get(t, "pod/shop-0", "{.status.podIP}"), client.Query(t, "select host(inet_server_addr())"))

	assert.Equal(t, "shop-0 shop-1", s.RunPlugin(t, "switchover", "shop", "--dry-run", "-o", "jsonpath={.status.from} {.status.to}"))
	assert.Contains(t, s.Plugin("switchover", "shop", "shop-9").Stderr, "the switchover is refused: shop-9 has no pod")
	assert.Equal(t, "cluster.ballast.dev/shop switched over from shop-0 to shop-2", s.RunPlugin(t, "switchover", "shop", "shop-2"))

	primaries.Await(t, "(?s)DELETED +shop-0.*ADDED +shop-2")
	status.Await(t, "shop-2 +primary")
	assert.Equal(t, s.Get(t, "pod/shop-2", "{.status.podIP}"), client.Query(t, "select host(inet_server_addr())"), "the forwarded port follows the primary")
	s.Await(t, "members", "{.items[*].status.health}", "Healthy Healthy Healthy")
	s.AwaitReady(t, "shop")
}
