package plan

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/ballast-db/ballast/internal/render"
)

func TestAnOutdatedImportIsReplacedOnlyIfItCannotRun(t *testing.T) {
	w := newWorld(t, 1)
	w.change("import: {secretName: source}")
	w.settle()
	var job *batchv1.Job
	for _, one := range All[*batchv1.Job](w.objects) {
		if render.IsImport(one) {
			job = one
		}
	}
	require.NotNil(t, job)
	w.images.Agent = "agent:2"
	snapshot := w.snapshot()
	planned := func() (actions []string) {
		Make(snapshot).Run(func(action Action) bool { actions = append(actions, action.String()); return true })
		return actions
	}
	assert.NotContains(t, planned(), "delete Job "+job.Name)
	snapshot.PodRefusals = map[types.UID]string{job.UID: "exceeded quota"}
	assert.Contains(t, planned(), "delete Job "+job.Name)
}
