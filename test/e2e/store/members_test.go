package store_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/test/e2e/api/fixture"
	"github.com/ballast-db/ballast/test/lab"
)

func (in *installation) agreesOnMembers(t *testing.T) {
	token := fixture.ViewerToken(t, in.Kubectl)
	var replicas []fixture.Direct
	for replica := range 3 {
		replicas = append(replicas, fixture.NewDirect(t).To(t, fmt.Sprint("pod/ballast-", replica)).WithToken(token))
	}
	lab.Eventually(t, func(c *assert.CollectT) {
		var answers [][]v1alpha1.Member
		for _, replica := range replicas {
			status, body := replica.Get(t, fixture.GroupPath+"/namespaces/"+in.Namespace+"/members?fieldSelector=spec.cluster=shop,status.health=Healthy")
			require.Equal(c, http.StatusOK, status, body)
			var list v1alpha1.MemberList
			require.NoError(c, json.Unmarshal([]byte(body), &list))
			require.Len(c, list.Items, 3)
			for i := range list.Items {
				list.Items[i].ResourceVersion = ""
			}
			answers = append(answers, list.Items)
			require.Equal(c, answers[0], list.Items)
		}
	})
}
