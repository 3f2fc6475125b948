package changes_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/test/faults"
	"github.com/ballast-db/ballast/test/lab"
)

const (
	capacities = "{.status.components[0].members[*].capacity}"
	requests   = "{.items[*].spec.resources.requests.storage}"
)

func TestVolumes(t *testing.T) {
	s := shop{faults.NewPostgresRig(t, "replicas: 2, storage: {storageClassName: xfs, size: 200Mi}")}
	s.run(t,
		step{"a volume may be larger than its claim", shop.hasLargerVolumes},
		step{"growth outlasts a restart of Ballast, and reaches a new member", shop.grows},
	)
	t.Parallel() // Ballast stays up from here on.
	s.run(t,
		step{"a replica is away while the log outgrows the volume", shop.capsTheLog},
		step{"the volumes fill up", shop.fillsUp},
		step{"the volumes grow by themselves", shop.growsByItself},
	)
}

func (s shop) hasLargerVolumes(t *testing.T) {
	assert.Equal(t, "300Mi 300Mi", s.Get(t, "db/shop", capacities))
	s.change(t, "storage: {size: 250Mi}")
	assert.Equal(t, "200Mi 200Mi", s.Get(t, "pvc", requests))
	assert.NotRegexp(t, "(?i)volume|claim", s.Get(t, "events", `{.items[?(@.type=="Warning")].message}`))
}

func (s shop) grows(t *testing.T) {
	// The quota lets one claim grow, which holds the change half done.
	s.Run(t, "create", "quota", "storage", "--hard=requests.storage=600Mi")
	s.Await(t, "quota/storage", `{.status.used.requests\.storage}`, "400Mi")
	before := s.fileSystemKiB(t, "shop-1")
	s.inPlace(t, func() {
		s.edit(t, "storage: {size: 340Mi}")
		assert.Contains(t, s.AwaitFault(t, "shop", "StepFailed"), "exceeded quota")
		start := faults.StopBallast(t)
		assert.ElementsMatch(t, []string{"340Mi", "200Mi"}, strings.Fields(s.Get(t, "pvc", requests)))
		s.Run(t, "delete", "quota/storage")
		start()
		s.AwaitReady(t, "shop")
	})
	assert.Equal(t, before+40<<10, s.fileSystemKiB(t, "shop-1"))

	s.change(t, "replicas: 3")
	assert.Equal(t, "340Mi 340Mi 340Mi", s.Get(t, "pvc", requests))
	assert.Equal(t, "340Mi 340Mi 340Mi", s.Get(t, "db/shop", capacities))
}

func (s shop) fileSystemKiB(t *testing.T, pod string) (size int) {
	_, err := fmt.Sscan(s.Exec(t, pod, `df -Pk /ballast/volume | awk 'NR == 2 { print $2 }'`), &size)
	require.NoError(t, err)
	return size
}

func (s shop) capsTheLog(t *testing.T) {
	lab.LeaveToSoak(t)
	const away = "shop-2"
	s.Run(t, "create", "quota", "pods", "--hard=pods=0")
	s.Await(t, "quota/pods", "{.status.hard.pods}", "0")
	s.Run(t, "delete", "pod/"+away)

	// Each turn ends a 16 MiB segment, so these come to three times the volume.
	for range 64 {
		s.Client().Query(t, "select pg_logical_emit_message(true, 'filler', repeat('x', 16000000))")
	}
	assert.Equal(t, "0", s.Client().Query(t, "select count(*) from pg_replication_slots"))

	s.Run(t, "delete", "quota/pods")
	s.Run(t, "annotate", "statefulset/shop", "example.com/nudge=1") // Ends its controller's back-off.
	s.AwaitHealthy(t)
	assert.Contains(t, s.Run(t, "logs", away), `"state":"Cloning"`)
	assert.Equal(t, thrice("0"), s.answers(t, "select count(*) from pg_replication_slots"))
}

// addRows stores 8 MB.
const addRows = `create table if not exists filler (text text); alter table filler alter text set storage plain;
	insert into filler select repeat('x', 8000) from generate_series(1, 1000)`

func (s shop) fillsUp(t *testing.T) {
	primary := s.Primary(t)
	for _, pod := range append(s.Replicas(t), primary) {
		s.Exec(t, pod, "! cat /dev/zero 2>/dev/null >/ballast/volume/filler")
	}
	_, err := s.Client().Try(addRows)
	require.Error(t, err)
	assert.Contains(t, s.condition(t, "LowDiskSpace", "True"), "raise storage.size")
	s.AwaitEvent(t, "is over 75% full")
	s.Await(t, "db/shop", `{.status.conditions[?(@.type=="Degraded")].message}`, "the volume of "+primary+", claim data-"+primary+", is full")
	s.AssertExplained(t, "shop", "is full; raise storage.size")

	s.change(t, "storage: {size: 512Mi}")
	assert.Equal(t, "512Mi 512Mi 512Mi", s.Get(t, "db/shop", capacities))
	s.Client().Query(t, addRows)
	s.Await(t, "db/shop", "{.status.conditions[*].type}.", "Ready Progressing Degraded.")
}

func (s shop) growsByItself(t *testing.T) {
	s.inPlace(t, func() {
		s.change(t, "storage: {maxSize: 640Mi}")
		assert.Equal(t, "512Mi 512Mi 512Mi", s.Get(t, "pvc", requests))
		// Up to 85%, in a way that costs no time.
		s.Exec(t, "shop-1", `fallocate -l "$(df -Pk /ballast/volume | awk 'NR == 2 { print int($4 - $2 * 0.15) * 1024 }')" /ballast/volume/ballast`)
		s.Await(t, "db/shop", capacities, "640Mi 640Mi 640Mi")
	})
	assert.Equal(t, "512Mi", s.Get(t, "db/shop", "{.spec.storage.size}"))
}

func TestAClassThatCannotGrowBlocksNoRepair(t *testing.T) {
	t.Parallel()
	s := shop{faults.NewPostgresRig(t, "replicas: 2, durability: Async, storage: {storageClassName: fixed, size: 1Gi}")}
	s.edit(t, "storage: {size: 2Gi}")
	assert.Contains(t, s.AwaitFault(t, "shop", "VolumeCannotGrow"), `StorageClass "fixed" does not allow expansion`)
	assert.Equal(t, "1Gi 1Gi", s.Get(t, "db/shop", capacities))

	pod := s.Get(t, "pod/shop-1", "{.metadata.uid}")
	s.Run(t, "delete", "service/shop-read")
	require.NoError(t, s.Post("restart", `{"member": "shop-1"}`).Err)
	s.AwaitReplaced(t, "pod/shop-1", pod)
	s.Await(t, "service/shop-read", "{.metadata.name}", "shop-read")
	lab.Eventually(t, func(c *assert.CollectT) {
		streaming, err := s.Client().Try("select count(*) from pg_stat_replication")
		require.NoError(c, err)
		require.Equal(c, "1", streaming)
	})

	s.change(t, "storage: {size: 1Gi}")
	s.RequireWhole(t)
}
