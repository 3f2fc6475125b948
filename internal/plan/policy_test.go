package plan

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// setPolicies makes the members shop-0, shop-east-0 and shop-dr-0.
func (w *world) setPolicies(east, dr string) {
	w.change(fmt.Sprintf("nodeSets: [{name: east, replicas: 1, primaryPolicy: %s}, {name: dr, replicas: 1, primaryPolicy: %s}]", east, dr))
}

// withPolicies returns a Cluster that prefers shop-east-0 and bars shop-dr-0, once the events have happened to it.
func withPolicies(t *testing.T, happened ...string) *world {
	w := newWorld(t, 3)
	w.setPolicies("Preferred", "Never")
	w.settle()
	for _, event := range happened {
		verb, argument, _ := strings.Cut(event, " ")
		events[verb](w, argument)
		w.runAgents()
	}
	return w
}

func (w *world) group() Group { return Survey(w.snapshot())[0] }

func (w *world) plansSwitchover() bool {
	return slices.ContainsFunc(Make(w.snapshot()).Steps, func(step Step) bool {
		_, is := step.Action.(Switchover)
		return is
	})
}

func TestASwitchoverAgainstThePolicyIsRefused(t *testing.T) {
	group := withPolicies(t).group()
	_, err := group.Switchover("shop-dr-0")
	require.EqualError(t, err, "shop-dr-0 has primaryPolicy Never")
	for _, target := range []string{"shop-0", ""} {
		_, err = group.Switchover(target)
		require.ErrorContains(t, err, "would move straight back from shop-0 to shop-east-0")
	}

	action, err := withPolicies(t, "cordon shop-east-0").group().Switchover("")
	require.NoError(t, err)
	assert.Equal(t, "shop-0", action.Order.Successor)
	action, err = withPolicies(t, "elect shop-dr-0").group().Switchover("")
	require.NoError(t, err)
	assert.Equal(t, "shop-east-0", action.Order.Successor)
}

func TestNoClientIsSentToABarredPrimary(t *testing.T) {
	group := withPolicies(t, "elect shop-dr-0").group()
	assert.Equal(t, []string{"shop-east-0"}, group.Scene().Preferred)
	assert.Equal(t, []string{"shop-dr-0"}, group.Scene().Barred)
	assert.Empty(t, group.Reroute().Spec.Selector["statefulset.kubernetes.io/pod-name"])
	assert.Equal(t, group.Route(), render.RouteOf(group.Reroute()))
	assert.Nil(t, group.Entrance())
	assert.False(t, group.TakesWrites())
}

func TestNoLossIsAcceptedForABarredMember(t *testing.T) {
	_, err := withPolicies(t, "down shop-0", "down shop-east-0", "misses-primary shop-dr-0").group().Loss()
	require.ErrorContains(t, err, "change that policy first")
}

func TestAnAsyncClusterThatStopsPassesItsLogToABarredMember(t *testing.T) {
	assert.True(t, withPolicies(t, "down shop-0", "change durability: Async, stopped: true").plansSwitchover())
}

func TestWaitingForARestartedMemberIsNoFault(t *testing.T) {
	w := withPolicies(t, "change nodeSets: [{name: dr, replicas: 2, primaryPolicy: Never}]")
	w.settle()
	w.cluster.Status.Phase = v1alpha1.ClusterUpdating
	w.remove("Pod shop-east-0")
	w.elect("shop-dr-0")
	w.runAgents()
	status := Make(w.snapshot()).Status(nil, metav1.NewTime(w.now))
	assert.Equal(t, v1alpha1.ClusterUpdating, status.Phase)
	assert.Contains(t, status.Waits[0].Message, "writes wait until it can hand over")
}

func TestThePrimaryReturnsOnlyAfterACalm(t *testing.T) {
	w := withPolicies(t, "down shop-east-0", "elect shop-0")
	w.settle()
	w.down["shop-east-0"] = false
	for range 3 {
		w.runAgents()
		w.sync(w.snapshot(), -1)
		w.runHost()
		meta.FindStatusCondition(w.cluster.Status.Conditions, v1alpha1.ConditionDegraded).LastTransitionTime = metav1.NewTime(w.now)
	}
	assert.False(t, w.plansSwitchover())
	w.now = Make(w.snapshot()).Recheck
	assert.True(t, w.plansSwitchover())
}

func TestEveryHandoverIsOrderedAgain(t *testing.T) {
	for name, cause := range map[string]func(*world){
		"a cordon":  func(w *world) { events["cordon"](w, "shop-0") },
		"a restart": func(w *world) { events["restart"](w, "shop-0") },
		"a stop":    func(w *world) { w.change("stopped: true, durability: Async") },
	} {
		w := newWorld(t, 3)
		w.settle()
		cause(w)
		require.True(t, w.plansSwitchover(), name)
		assert.Equal(t, w.now.Add(handoverRetry), Make(w.snapshot()).Recheck, name)
	}
}

// Any plan that was ever made may be carried out at any later time.
func TestEditsOfThePolicyFoundOneDatabase(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		policy := rapid.SampledFrom([]string{"Allowed", "Preferred", "Never"})
		w := newWorld(t, 3)
		var delayed []Action
		for range 8 {
			w.setPolicies(policy.Draw(t, "east"), policy.Draw(t, "dr"))
			for _, step := range Make(w.snapshot()).Steps {
				if found, is := step.Action.(Found); is {
					delayed = append(delayed, found)
				}
			}
			if len(delayed) == 0 {
				w.sync(w.snapshot(), -1)
				w.runHost()
			}
		}
		require.NotEmpty(t, delayed)
		databases := map[wire.DataID]bool{}
		for _, found := range delayed {
			w.take(found)
			databases[w.volumes[found.(Found).Pod.Name].Record.DataID] = true
		}
		require.Len(t, databases, 1)

		w.settle()
		group := w.group()
		require.Equal(t, v1alpha1.ClusterRunning, w.cluster.Status.Phase)
		require.NotContains(t, group.Scene().Barred, group.Route().Primary)
		if preferred := group.Scene().Preferred; len(preferred) > 0 {
			require.Contains(t, preferred, group.Route().Primary)
		}
	})
}
