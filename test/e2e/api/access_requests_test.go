package api_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/test/e2e/api/fixture"
	"github.com/ballast-db/ballast/test/lab"
)

// request is a valid use of one verb on one resource. Writes are dry runs.
type request struct {
	resource, verb string
	method, path   string
	body           []byte
	// allowed are the statuses of a request that got past authorization.
	allowed []int
}

// everyRequest takes the resources and verbs from discovery, so that a new one cannot go untested.
func everyRequest(t *testing.T, namespace string) []request {
	t.Helper()
	served, err := lab.Host(t).Discovery().ServerResourcesForGroupVersion(v1alpha1.SchemeGroupVersion.String())
	require.NoError(t, err)
	require.NotEmpty(t, served.APIResources)
	kubectl := lab.Kubectl{Namespace: namespace}
	kubectl.Apply(t, `{apiVersion: ballast.dev/v1alpha1, kind: BackupStore, metadata: {name: s3}, spec: {s3: {endpoint: "https://127.0.0.1:1", bucket: none}}}`)
	applyClusterWide(t, `{apiVersion: ballast.dev/v1alpha1, kind: Site, metadata: {name: `+namespace+`}, spec: {abandoned: true}}`)
	kubectl.StartBackup(t, "first", "shop")
	kubectl.Await(t, "member/shop-0", "{.status.podUID}", "-")
	existing := map[string]string{
		"clusters":           "shop",
		"members":            "shop-0",
		"backups":            "first",
		"backupstores":       "s3",
		"sites":              namespace,
		"clusterdefinitions": "postgresql",
		"clusterversions":    kubectl.Await(t, "db/shop", "{.status.clusterVersion}", "postgresql"),
	}
	var requests []request
	for _, resource := range served.APIResources {
		parent, subresource, _ := strings.Cut(resource.Name, "/")
		require.Contains(t, existing, parent)
		collection := path.Join(fixture.GroupPath, parent)
		if resource.Namespaced {
			collection = path.Join(fixture.GroupPath, "namespaces", namespace, parent)
		}
		requests = append(requests, requestsOn(t, resource, collection, path.Join(collection, existing[parent], subresource))...)
	}
	return requests
}

func requestsOn(t *testing.T, resource metav1.APIResource, collection, item string) []request {
	t.Helper()
	const dry = "?dryRun=All"
	switch resource.Name {
	case "clusters/log": // A pod that has no node has an empty one.
		return []request{{resource: resource.Name, verb: "get", method: http.MethodGet, path: item, allowed: []int{http.StatusOK, http.StatusNoContent}}}
	case "clusters/portforward": // This Cluster has no primary.
		return []request{
			{resource: resource.Name, verb: "get", method: http.MethodGet, path: item, allowed: []int{http.StatusConflict}},
			{resource: resource.Name, verb: "create", method: http.MethodPost, path: item, allowed: []int{http.StatusConflict}},
		}
	}
	if slices.Equal(resource.Verbs, []string{"create"}) {
		// An operation on members, which Ballast refuses, as this Cluster has none that run.
		body, allowed := `{"spec": {"member": "shop-0"}}`, []int{http.StatusConflict}
		switch resource.Kind {
		case "Cluster":
			body, allowed = `{"spec": {"definition": "postgresql"}}`, []int{http.StatusCreated}
		case "Failover":
			body = "{}"
		case "Credentials":
			body = `{"spec": {"login": {}}}`
		case "Restart": // It takes a pod that does not run, once that exists.
			allowed = append(allowed, http.StatusCreated)
		}
		return []request{{
			resource: resource.Name, verb: "create", method: http.MethodPost, path: item + dry,
			body: []byte(body), allowed: allowed,
		}}
	}
	var object unstructured.Unstructured
	require.NoError(t, object.UnmarshalJSON([]byte(lab.Kubectl{}.Run(t, "get", "--raw="+item))))
	object.SetResourceVersion("")
	same, err := json.Marshal(&object)
	require.NoError(t, err)
	object.SetName("another")
	if version, _, _ := unstructured.NestedString(object.Object, "spec", "version"); object.GetKind() == "ClusterVersion" {
		require.NoError(t, unstructured.SetNestedField(object.Object, version+".1", "spec", "version"))
	}
	another, err := json.Marshal(&object)
	require.NoError(t, err)

	byVerb := map[string]request{
		"get":              {method: http.MethodGet, path: item},
		"list":             {method: http.MethodGet, path: collection},
		"watch":            {method: http.MethodGet, path: collection + "?watch=true"},
		"create":           {method: http.MethodPost, path: collection + dry, body: another},
		"update":           {method: http.MethodPut, path: item + dry, body: same},
		"patch":            {method: http.MethodPatch, path: item + dry, body: []byte("{}")},
		"delete":           {method: http.MethodDelete, path: item + dry},
		"deletecollection": {method: http.MethodDelete, path: collection + dry + "&labelSelector=matches-nothing"},
	}
	var requests []request
	for _, verb := range resource.Verbs {
		require.Contains(t, byVerb, verb)
		r := byVerb[verb]
		r.resource, r.verb, r.allowed = resource.Name, verb, []int{http.StatusOK, http.StatusCreated}
		requests = append(requests, r)
	}
	return requests
}

// send returns the status, and the body of a failure.
func (r request) send(t *testing.T, client *http.Client, host string) (int, string) {
	t.Helper()
	outgoing, err := http.NewRequestWithContext(t.Context(), r.method, host+r.path, bytes.NewReader(r.body))
	require.NoError(t, err)
	outgoing.Header.Set("Content-Type", "application/json")
	if r.method == http.MethodPatch {
		outgoing.Header.Set("Content-Type", "application/merge-patch+json")
	}
	response, err := client.Do(outgoing)
	require.NoError(t, err)
	defer response.Body.Close()
	if response.StatusCode < http.StatusBadRequest {
		return response.StatusCode, ""
	}
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(body)
}
