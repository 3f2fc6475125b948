package plan

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

func TestTheNetworkIsNotBlamedForAnOldAddress(t *testing.T) {
	for name, c := range map[string]struct {
		from, to string
		then     func(*world)
	}{
		"a replica has a new pod": {"shop-0", "shop-1", func(w *world) { w.remove("Pod shop-1"); w.runHost() }},
		"the primary has a new pod": {"shop-1", "shop-0", func(w *world) {
			w.remove("Pod shop-0")
			w.runHost()
			w.runAgents()
			w.volumes["shop-1"].PrimaryGone = true
		}},
		"a replica is stopping": {"shop-0", "shop-1", func(w *world) { w.volumes["shop-1"].State = wire.StateStopping }},
		"another is elected":    {"shop-0", "shop-1", func(w *world) { w.elect("shop-1") }},
	} {
		w := newWorld(t, 3)
		w.settle()
		isBlamed := func() bool {
			return slices.ContainsFunc(Make(w.snapshot()).Steps, func(step Step) bool { return step.Wait != nil && step.Wait.Reason == v1alpha1.ReasonNetworkFailing })
		}
		w.volumes[c.from].Unreached = []string{c.to}
		assert.False(t, isBlamed(), "%s: it still serves", name)
		w.runAgents()
		assert.True(t, isBlamed(), name)
		c.then(w)
		assert.False(t, isBlamed(), name)
	}
}

func TestAVoterThatIsCutOffIsDownInAnyPhase(t *testing.T) {
	w := newWorld(t, 3)
	w.settle()
	snapshot := w.snapshot()
	snapshot.Cluster = snapshot.Cluster.DeepCopy()
	snapshot.Cluster.Status.Phase = v1alpha1.ClusterUpdating
	delete(Find[*corev1.Pod](snapshot.Children, "shop-1").Labels, v1alpha1.LabelRole)
	for isCutOff, want := range map[bool]string{false: v1alpha1.ReasonStarting, true: v1alpha1.ReasonMemberDown} {
		snapshot.Members["shop-1"] = Member{Unreachable: "no answer", IsCutOff: isCutOff}
		assert.Equal(t, want, Make(snapshot).Status(nil, metav1.Unix(1, 0)).Conditions[0].Reason)
	}
}
