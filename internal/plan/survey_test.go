package plan

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
)

// after returns the group of a ready three-member Cluster to which the events have just happened.
func after(t *testing.T, happened ...string) Group {
	w := newWorld(t, 3)
	w.settle()
	for _, event := range happened {
		verb, argument, _ := strings.Cut(event, " ")
		events[verb](w, argument)
	}
	w.runAgents()
	return Survey(w.snapshot())[0]
}

func TestSwitchoverIsRefusedWhenUnsafe(t *testing.T) {
	action, err := after(t, "down shop-1").Switchover("")
	require.NoError(t, err)
	assert.Equal(t, "switch over from shop-0 to shop-2", action.String())

	for _, c := range []struct {
		target, want string
		events       []string
	}{
		{"shop-0", "shop-0 is the primary already", nil},
		{"shop-7", "shop-7 has no pod", nil},
		{"shop-1", "shop-1 is not streaming", []string{"down shop-1"}},
		{"shop-1", "shop-1 is on a cordoned node", []string{"cordon shop-1"}},
		{"shop-2", "shop-2 is being rebuilt", []string{"rebuild shop-2"}},
		{"shop-2", "shop-2 is being removed", []string{"scale 2"}},
		{"", "no primary is serving", []string{"down shop-0"}},
		{"", "shop-1, shop-2 cannot", []string{"down shop-1", "down shop-2"}},
	} {
		_, err := after(t, c.events...).Switchover(c.target)
		assert.ErrorContains(t, err, c.want)
	}
}

func TestRebuildIsRefusedWhenUnsafe(t *testing.T) {
	for _, c := range []struct {
		member, want string
		events       []string
	}{
		{"shop-0", "it is the primary", nil},
		{"shop-7", "it has no volume", nil},
		{"shop-1", "no primary is serving", []string{"down shop-0"}},
		{"shop-1", "only 1 of the other 2 voters", []string{"down shop-2"}},
		{"shop-1", "one at a time", []string{"rebuild shop-2"}},
	} {
		_, err := after(t, c.events...).Rebuild(c.member)
		assert.ErrorContains(t, err, c.want)
	}
}

func TestLossIsAcceptedOnlyWithoutAMajority(t *testing.T) {
	loss, err := after(t, "down shop-0", "down shop-1", "misses-primary shop-2").Loss()
	require.NoError(t, err)
	assert.Contains(t, loss, "the most advanced of shop-2 becomes the primary")
	assert.Contains(t, loss, "only on shop-0, shop-1 is lost")

	_, err = after(t, "down shop-0", "down shop-1").Loss()
	require.ErrorContains(t, err, "shop-2 has not lost its primary")
	_, err = after(t, "down shop-0", "starting shop-1", "misses-primary shop-2").Loss()
	require.ErrorContains(t, err, "shop-1 is starting")
	_, err = after(t, "down shop-0").Loss()
	require.ErrorContains(t, err, "a majority of the voters is there")
	_, err = after(t, "down shop-0", "down shop-1", "down shop-2").Loss()
	require.ErrorContains(t, err, "no member that can be heard")
}

func TestAnotherEnginesDataIsNotDeleted(t *testing.T) {
	w := newWorld(t, 1)
	w.settle()
	w.apply(1)
	events["definition"](w, "other")
	events["delete"](w, "Delete")
	w.settle()
	assert.Empty(t, w.cluster.Finalizers)
	assert.Len(t, All[*corev1.PersistentVolumeClaim](w.objects), 1)
	assert.Len(t, All[*corev1.Secret](w.objects), 5)
}

func TestRerouteFollowsOnlyANewerEpoch(t *testing.T) {
	assert.Nil(t, after(t).Reroute())
	assert.Nil(t, after(t, "route-from-later-epoch shop-1").Reroute())
	assert.Equal(t, "shop-2", after(t, "elect shop-2").Reroute().Spec.Selector["statefulset.kubernetes.io/pod-name"])
}
