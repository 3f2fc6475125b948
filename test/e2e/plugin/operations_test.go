package plugin_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/test/lab"
)

const isReady = `{.status.conditions[?(@.type=="Ready")].status}`

func (s shop) rebuilds(t *testing.T) {
	claim := s.Get(t, "pvc/data-shop-3", "{.metadata.uid}")
	unanswered := s.Plugin("rebuild", "shop", "shop-3")
	assert.Equal(t, 1, unanswered.Status)
	assert.Contains(t, unanswered.Stderr, "This deletes claim data-shop-3")
	assert.Contains(t, s.Plugin("rebuild", "shop", s.primary(t), "--yes").Stderr, "it is the primary")
	require.Equal(t, claim, s.Get(t, "pvc/data-shop-3", `{.metadata.uid}{.metadata.annotations.ballast\.dev/rebuild}`))

	assert.Equal(t, "cluster.ballast.dev/shop rebuilt shop-3", s.RunPlugin(t, "rebuild", "shop", "shop-3", "--yes"))
	assert.NotEqual(t, claim, s.Get(t, "pvc/data-shop-3", "{.metadata.uid}"))
	assert.Equal(t, "True", s.Get(t, "db/shop", isReady))
}

func (s shop) rotates(t *testing.T) {
	old := s.Secret(t, "shop-app")["password"]
	assert.Equal(t, "cluster.ballast.dev/shop rotated app (server dry run)", s.RunPlugin(t, "rotate", "shop", "app", "--dry-run"))
	assert.Contains(t, s.Plugin("rotate", "shop", "-o", "yalm").Stderr, "unable to match a printer")
	require.Equal(t, old, s.Secret(t, "shop-app")["password"])
	assert.Equal(t, "cluster.ballast.dev/shop rotated app", s.RunPlugin(t, "rotate", "shop", "app"))
	assert.NotEqual(t, old, s.Secret(t, "shop-app")["password"])
}

func (s shop) restartsStopsAndStarts(t *testing.T) {
	s.AwaitReady(t, "shop")
	pod := s.Get(t, "pod/shop-0", "{.metadata.uid}")
	assert.Equal(t, "cluster.ballast.dev/shop restarted shop-0", s.RunPlugin(t, "restart", "shop"))
	assert.NotEqual(t, pod, s.Get(t, "pod/shop-0", "{.metadata.uid}"))
	assert.Equal(t, "True", s.Get(t, "db/shop", isReady))

	forwarded := s.through(t, s.StartPlugin(t, "port-forward", "shop", ":5432").Await(t, `Forwarding from (\S+)`)[1])
	assert.Equal(t, "cluster.ballast.dev/shop stopped", s.RunPlugin(t, "stop", "shop"))
	assert.Empty(t, s.Get(t, "pods,members", "{.items[*].metadata.name}"))
	assert.Contains(t, s.Plugin("logs", "shop").Stderr, "the Cluster is stopped")
	_, err := forwarded.Try("select 1")
	require.Error(t, err)
	assert.Contains(t, s.Plugin("start", "shop", "--timeout=1ms").Stderr, "gave up waiting after 1ms")
	assert.Equal(t, "cluster.ballast.dev/shop started", s.RunPlugin(t, "start", "shop"))
	lab.Eventually(t, func(c *assert.CollectT) {
		_, err := forwarded.Try("select 1")
		assert.NoError(c, err, "the forwarded port outlasts the stop")
	})
	assert.Equal(t, "True", s.Get(t, "db/shop", isReady))
}

func (s shop) backsUpAndRestores(t *testing.T) {
	s.sql(t, "shop", "create table orders as select 7 as id")
	assert.Regexp(t, `^backup.ballast.dev/first completed: \d+MiB in s3://`, s.RunPlugin(t, "backup", "shop", "--name=first"))
	assert.Regexp(t, `the newest is first, Completed \w+ ago`, s.RunPlugin(t, "status", "shop"))
	assert.Contains(t, s.Plugin("restore", "copy", "--from=gone").Stderr, "give --definition")
	assert.Equal(t, "cluster.ballast.dev/copy is restored and ready", s.RunPlugin(t, "restore", "copy", "--from=shop", "--backup=first"))
	assert.Equal(t, "7|8MB", s.sql(t, "copy", "select id, current_setting('work_mem') from orders"))
}

func (s shop) explainsAWrongKey(t *testing.T) {
	s.StoreSecret(t, "s3", map[string]string{"AWS_ACCESS_KEY_ID": s.Secret(t, "s3")["AWS_ACCESS_KEY_ID"], "AWS_SECRET_ACCESS_KEY": "wrong"})
	s.Run(t, "patch", "backupstore/s3", "--type=merge", "-p", "spec: {s3: {prefix: anew}}") // That has it tried at once.
	s.Run(t, "patch", "db/shop", "--type=merge", "-p", "spec: {backup: {store: s3}}")
	s.AssertExplained(t, "shop", "the secret key is wrong")
}
