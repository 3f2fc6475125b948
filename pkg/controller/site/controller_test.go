package site

import (
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/record"

	"github.com/ballast-db/ballast/internal/site"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/pkg/generated/clientset/versioned/fake"
	"github.com/ballast-db/ballast/pkg/generated/informers/externalversions"
)

type directory struct {
	verdict site.Verdict
	changed func(string)
}

func (d *directory) VerdictOn(*v1alpha1.Site) (site.Verdict, bool) {
	return d.verdict, d.verdict.Reason != ""
}
func (d *directory) Subscribe(changed func(string)) { d.changed = changed }

func TestStatusAndEventsAreWrittenOnlyOnAChange(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := fake.NewSimpleClientset(&v1alpha1.Site{ObjectMeta: metav1.ObjectMeta{Name: "far", Generation: 2}})
		informers, sites, recorder := externalversions.NewSharedInformerFactory(client, 0), &directory{}, record.NewFakeRecorder(10)
		c, err := New(Config{Ballast: client, Informers: informers, Directory: sites, Recorder: recorder})
		require.NoError(t, err)
		informers.Start(t.Context().Done())
		informers.WaitForCacheSync(t.Context().Done())
		go c.Run(t.Context())

		up := site.Verdict{Reason: site.ReasonReachable, Message: "up", KubernetesVersion: "v1"}
		upgraded := site.Verdict{Reason: site.ReasonReachable, Message: "up", KubernetesVersion: "v2"}
		for i, step := range []struct {
			verdict        site.Verdict
			writes         int
			ready, version string
			event          string
		}{
			{up, 1, "True", "v1", "Normal Reachable up"},
			{site.Verdict{}, 0, "True", "v1", ""},
			{up, 0, "True", "v1", ""},
			{upgraded, 1, "True", "v2", ""},
			{site.Verdict{Reason: site.ReasonUnreachable, Message: "down"}, 1, "False", "v2", "Warning Unreachable down"},
		} {
			synctest.Wait()
			client.ClearActions()
			sites.verdict = step.verdict
			sites.changed("far")
			synctest.Wait()

			assert.Len(t, client.Actions(), step.writes, i)
			stored, err := c.sites.Lister().Get("far")
			require.NoError(t, err)
			require.Len(t, stored.Status.Conditions, 1)
			assert.EqualValues(t, step.ready, stored.Status.Conditions[0].Status, i)
			assert.Equal(t, step.version, stored.Status.KubernetesVersion, i)
			assert.Equal(t, []int64{2, 2}, []int64{stored.Status.ObservedGeneration, stored.Status.Conditions[0].ObservedGeneration})
			if step.event != "" {
				assert.Equal(t, step.event, <-recorder.Events)
			}
			assert.Empty(t, recorder.Events, i)
		}
	})
}
