// Package plugin_test runs "kubectl ballast" as kubectl finds it, and watches Clusters as people and Prometheus do.
package plugin_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/test/lab"
)

// shop is a namespace with a store and a Cluster of that name, and a user whose PATH has psql.
type shop struct{ lab.Kubectl }

func newShop(t *testing.T, flags ...string) shop {
	s := shop{lab.NewNamespace(t).Env("PATH=" + lab.PluginPath() + ":" + lab.Do(t, "engine-path", "postgres", "18.6"))}
	s.OfferStore(t)
	created := s.Plugin(append([]string{"create", "shop", "--definition=postgresql"}, flags...)...)
	require.NoError(t, created.Err)
	assert.Equal(t, "cluster.ballast.dev/shop is ready", created.Stdout)
	assert.Contains(t, created.Stderr, "shop-0", "it shows its progress")
	return s
}

type step struct {
	name string
	run  func(shop, *testing.T)
}

// run takes steps that build on each other.
func (s shop) run(t *testing.T, steps ...step) {
	for _, step := range steps {
		if !t.Run(step.name, func(t *testing.T) { step.run(s, t) }) {
			t.FailNow()
		}
	}
}

func (s shop) sql(t *testing.T, cluster, statement string) string {
	t.Helper()
	return s.RunPlugin(t, "connect", cluster, "--role=owner", "--", "-XAtqc", statement)
}

func (s shop) primary(t *testing.T) string { return s.Get(t, "db/shop", "{.status.primary}") }

func TestThreeMembers(t *testing.T) {
	t.Parallel()
	newShop(t, "--replicas=3", "--backup-store=s3", "--parameter=work_mem=8MB").run(t,
		step{"members", shop.listsMembers},
		step{"connect", shop.connects},
		step{"lag", shop.showsLag},
		step{"switchover", shop.switchesOver},
		step{"monitoring", shop.isMonitored},
		step{"plan", shop.doesAsPlanned},
		step{"rebuild", shop.rebuilds},
	)
}

func TestOneMember(t *testing.T) {
	t.Parallel()
	newShop(t, "--replicas=1", "--parameter=app.key=hunter2", "--parameter=work_mem=8MB").run(t,
		step{"completion", shop.completes},
		step{"parameters", shop.looksUpParameters},
		step{"refusals", shop.plansRefusals},
		step{"logs and the bundle", shop.keepsSecretsOutOfTheBundle},
		step{"rotate", shop.rotates},
		step{"restart, stop and start", shop.restartsStopsAndStarts},
		step{"backup and restore", shop.backsUpAndRestores},
		step{"a wrong backup key", shop.explainsAWrongKey},
	)
}
