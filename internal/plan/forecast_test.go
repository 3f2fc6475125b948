package plan_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/internal/forecast"
	"github.com/ballast-db/ballast/internal/plan"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// inPlannersWords keeps the steps that plan.Rehearse tells of.
func inPlannersWords(steps []v1alpha1.PlanStep) (words []string) {
	for _, step := range steps {
		switch text := step.Description; {
		case strings.HasPrefix(text, "restart the engine"):
			words = append(words, text)
		case step.Action == v1alpha1.PlanRestart:
			words = append(words, "delete Pod "+step.Member)
		case strings.HasPrefix(text, "create the database"):
			words = append(words, "start a new database on "+step.Member)
		case step.Action == v1alpha1.PlanSwitchover, step.Action == v1alpha1.PlanResize,
			step.Action == v1alpha1.PlanDelete && !strings.Contains(text, " Service ") && !strings.Contains(text, "Budget"):
			words = append(words, text)
		}
	}
	return words
}

// The forecast's model and the tests' world share no code, so each checks the other.
func TestTheForecastIsWhatTheControllerDoes(t *testing.T) {
	t.Parallel()
	const (
		three   = "apply 3"
		sharded = "ship mongodb sharded replicas: 1, components: [{name: config, replicas: 1}, {name: shard, replicas: 2, shards: 2}]"
	)
	for _, c := range []struct {
		settled []string
		last    string
		// steps are some that must be among the forecast's, in order.
		steps string
	}{
		{nil, three, "create the database on shop-0, .*run a Job that makes the accounts"},
		{[]string{three}, "change replicas: 3", "^$"},
		{[]string{three}, "scale 5", "create PersistentVolumeClaim data-shop-3 of 1Gi, .*start shop-3, start shop-4"},
		{[]string{three}, "scale 1", "stop shop-2, which leaves its volume, stop shop-1"},
		{[]string{three, "elect shop-2"}, "scale 2", "switch over from shop-2 to shop-0, .*stop shop-2"},
		{[]string{three}, "version 1.1", "restart shop-2, restart shop-1, switch over from shop-0 to shop-1, restart shop-0$"},
		{[]string{"apply 1"}, "version 1.1", "restart shop-0$"},
		{[]string{three}, "change parameters: {reloaded: 1}", "reload the config of shop-2, reload the config of shop-1, reload the config of shop-0$"},
		{[]string{three}, "change parameters: {buffers: 1}, replicas: 4", "start shop-3, restart shop-2"},
		{[]string{"like-postgresql; change parameters: {max_connections: 7}"}, "change parameters: {max_connections: 9}", "restart shop-0$"},
		{[]string{"like-postgresql; change parameters: {max_connections: 7}"}, "change parameters: {max_connections: 1}", "restart shop-0, restart the engine of shop-1, "},
		{[]string{"like-postgresql; apply 1; change parameters: {max_connections: 7}"}, "change parameters: {max_connections: 1}", "restart shop-0$"},
		{[]string{three}, "change resources: {requests: {cpu: 2}}", "resize shop-2 in place"},
		{[]string{three}, "change storage: {size: 2Gi}", "grow PersistentVolumeClaim data-shop-0 to 2Gi"},
		{[]string{three, "fill shop-1 100"}, "change storage: {size: 2Gi}", "grow"},
		{[]string{three, "fixed-class"}, "change storage: {size: 2Gi}", "^$"},
		{[]string{three}, "change pod: {labels: {team: a}}", "update the labels and annotations of shop-2"},
		{[]string{three}, "change stopped: true", "stop shop-2, .*stop shop-0"},
		{[]string{three, "change stopped: true"}, "change stopped: false", "start shop-0"},
		{[]string{three}, "change paused: true, parameters: {buffers: 1}", "^$"},
		{[]string{three, "down shop-1"}, "version 1.1", "update StatefulSet shop$"},
		{[]string{three, "down shop-0; down shop-1; misses-primary shop-2"}, "change parameters: {reloaded: 1}", "update StatefulSet shop"},
		{[]string{three, "change parameters: {buffers: bad}"}, "change parameters: null", "restart shop-2$"},
		{[]string{three, "change resources: {requests: {cpu: 1k}}"}, "change resources: {requests: {cpu: 1}}", "restart shop-2$"},
		{[]string{three}, "rebuild shop-1", "delete PersistentVolumeClaim data-shop-1, restart shop-1"},
		{[]string{three}, "change nodeSets: [{name: east, replicas: 3}]", "start shop-east-0, .*switch over from shop-0 to shop-east-0, .*stop shop-0"},
		{[]string{three, "change nodeSets: [{name: east, replicas: 1}]"}, "change nodeSets: [{name: east, replicas: 1, primaryPolicy: Preferred}]", "switch over from shop-0 to shop-east-0"},
		{[]string{three, "change accounts: [{name: a, role: readonly}]"}, "change accounts: null", "delete Secret"},
		{[]string{three}, "change nodeSets: [{name: dr, replicas: 1, site: far}]", "create Secret shop-system in Site far, .*start shop-dr-0, .*stop shop-2"},
		{[]string{"change nodeSets: [{name: dr, replicas: 1, site: far}]"}, "version 1.1", "restart shop-1, restart shop-dr-0, switch over"},
		{[]string{"change nodeSets: [{name: dr, replicas: 1, site: far}]", "site silent"}, "version 1.1", "update StatefulSet shop$"},
		{[]string{three}, "apply-again", "take up the database that is in PersistentVolumeClaim data-shop-0"},
		{[]string{"give-jobs"}, "scale 2", `run Job shop-scale-in-\*, .*stop shop-2`},
		{[]string{"give-jobs", "jobs-fail broken; scale 4"}, "lose-status", ""},
		{nil, sharded, "create the database on shop-shard-1-0"},
		{[]string{sharded}, "change components: [{name: shard, shards: 1}]", `run Job shop-shard-1-drain-\*, .*delete PersistentVolumeClaim data-shop-shard-1-0`},
		{[]string{sharded}, "change components: [{name: shard, pod: {nodeSelector: {a: b}}}]", "restart shop-shard-0-1"},
	} {
		t.Run(fmt.Sprint(c.settled, c.last), func(t *testing.T) {
			var foreseen v1alpha1.PlanStatus
			did, end := plan.Rehearse(t, c.settled, c.last, func(snapshot plan.Snapshot, stored *v1alpha1.Cluster) {
				before, err := json.Marshal(snapshot)
				require.NoError(t, err)
				foreseen, err = forecast.Make(t.Context(), snapshot, stored)
				require.NoError(t, err)
				after, _ := json.Marshal(snapshot)
				require.JSONEq(t, string(before), string(after), "the snapshot is shared with the caches")
			})
			var steps []string
			for _, step := range foreseen.Steps {
				steps = append(steps, step.Description)
			}
			assert.Regexp(t, c.steps, strings.Join(steps, ", "))
			for i := range did {
				did[i] = strings.Replace(did[i], "-0 in Site far", "-0", 1) // A restart names the member alone.
			}
			assert.Equal(t, did, inPlannersWords(foreseen.Steps))
			assert.Equal(t, end.Waits, foreseen.Waits)
		})
	}
}

func TestTheForecastWaitsForTheWindow(t *testing.T) {
	plan.Rehearse(t, []string{`change maintenanceWindow: {schedule: "0 2 * * *", duration: 1h}`}, "version 1.1", func(snapshot plan.Snapshot, stored *v1alpha1.Cluster) {
		foreseen, err := forecast.Make(t.Context(), snapshot, stored)
		require.NoError(t, err)
		assert.Equal(t, "wait for the maintenance window, which opens at 2030-01-08T02:00:00Z", foreseen.Steps[1].Description)
		assert.Equal(t, []string{"shop-2", "shop-1", "shop-0"}, foreseen.Restarts)
		assert.True(t, foreseen.Switchover)
		assert.Empty(t, foreseen.Waits)
	})
}
