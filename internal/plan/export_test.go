package plan

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// Rehearse plays settled events in the tests' world, and then one more list of them. It shows foresee the
// world before the controller acts on those, and returns what the controller then does to members and data.
func Rehearse(t *testing.T, settled []string, last string, foresee func(Snapshot, *v1alpha1.Cluster)) (did []string, end v1alpha1.ClusterStatus) {
	w := newWorld(t, 3)
	happen := func(list string) {
		for event := range strings.SplitSeq(list, ";") {
			verb, argument, _ := strings.Cut(strings.TrimSpace(event), " ")
			require.Contains(t, events, verb)
			events[verb](w, argument)
		}
	}
	for _, list := range settled {
		happen(list)
		w.settle()
	}
	stored := w.cluster
	happen(last)
	foresee(w.snapshot(), stored)
	w.brief = false
	for _, action := range w.settle() {
		if disruptions.MatchString(action) {
			did = append(did, action)
		}
	}
	return did, w.cluster.Status
}

var disruptions = regexp.MustCompile(`^(delete (Pod|PersistentVolumeClaim|StatefulSet|Secret) |switch over|resize|restart the engine|start a new database)`)
