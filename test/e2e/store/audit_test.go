package store_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	auditv1 "k8s.io/apiserver/pkg/apis/audit/v1"

	"github.com/ballast-db/ballast/test/e2e/api/fixture"
	"github.com/ballast-db/ballast/test/lab"
)

func TestAuditLogNamesTheRequester(t *testing.T) {
	lab.LeaveToSoak(t)
	kubectl := lab.NewNamespace(t)
	token := fixture.ViewerToken(t, kubectl)
	kubectl.Run(t, "create", "rolebinding", "alice", "--clusterrole=edit", "--user=alice")
	auditToStandardOutput(t, kubectl.Namespace)

	kubectl.With("--as=alice").Apply(t, fixture.PendingCluster("shop", 1))
	fixture.NewDirect(t).WithToken(token).Do(t, http.MethodDelete, fixture.GroupPath+"/namespaces/"+kubectl.Namespace+"/clusters/shop")

	lab.Eventually(t, func(c *assert.CollectT) {
		var outcomes []string
		for line := range strings.Lines(fixture.System.Try("logs", fixture.ServerPod).Stdout) {
			assert.NotContains(c, line, token)
			var event auditv1.Event
			if json.Unmarshal([]byte(line), &event) == nil && event.Stage == auditv1.StageResponseComplete {
				outcomes = append(outcomes, fmt.Sprintln(event.User.Username, event.Verb, event.ObjectRef.Name, event.ResponseStatus.Code))
			}
		}
		assert.Contains(c, outcomes, "alice create shop 201\n")
		assert.Contains(c, outcomes, "system:serviceaccount:"+kubectl.Namespace+":viewer delete shop 403\n")
	})
}

// auditToStandardOutput restarts Ballast with the audit flags, and again without them when the test ends.
func auditToStandardOutput(t *testing.T, namespace string) {
	t.Helper()
	fixture.System.Run(t, "create", "configmap", namespace, `--from-literal=policy.yaml=
apiVersion: audit.k8s.io/v1
kind: Policy
rules:
- {level: RequestResponse, namespaces: [`+namespace+`]}`)
	original := fixture.System.Get(t, statefulSet, "{.spec.template}")
	patch := func(operations string) {
		replacingPod(t, func() { fixture.System.Run(t, "patch", statefulSet, "--type=json", "-p", operations) })
	}
	t.Cleanup(func() {
		patch(`[{"op": "replace", "path": "/spec/template", "value": ` + original + `}]`)
		fixture.System.Run(t, "delete", "configmap", namespace)
	})
	patch(`[
		{"op": "add", "path": "/spec/template/spec/volumes/-", "value": {"name": "audit", "configMap": {"name": "` + namespace + `"}}},
		{"op": "add", "path": "/spec/template/spec/containers/0/volumeMounts/-", "value": {"name": "audit", "mountPath": "/etc/audit"}},
		{"op": "add", "path": "/spec/template/spec/containers/0/args/-", "value": "--audit-policy-file=/etc/audit/policy.yaml"},
		{"op": "add", "path": "/spec/template/spec/containers/0/args/-", "value": "--audit-log-path=-"}]`)
}
