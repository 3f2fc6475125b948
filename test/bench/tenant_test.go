package bench_test

import (
	"context"
	"fmt"
	"net/http"
	"path"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/ballast-db/ballast/test/lab"
)

// tenant is a ServiceAccount that may edit every Cluster, and every twin. An administrator would skip authorization.
type tenant struct {
	lab.Kubectl
	client rest.Interface
}

func newTenant(b *testing.B) tenant {
	kubectl := lab.NewNamespace(b)
	kubectl.Run(b, "create", "serviceaccount", "tenant")
	lab.ApplyForTest(b, fmt.Sprintf(`{apiVersion: v1, kind: List, items: [
		{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: %[1]s}, rules: [{apiGroups: [%[2]s, %[3]s], resources: [clusters, members], verbs: ["*"]}]},
		{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: %[1]s},
		 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %[1]s}, subjects: [{kind: ServiceAccount, namespace: %[1]s, name: tenant}]}]}`, kubectl.Namespace, ballastGroup, twinGroup))
	config := rest.AnonymousClientConfig(lab.Config(b))
	// From the hub, as the relay to it would add to every time.
	config.Host, config.Dial, config.DisableCompression = "https://127.0.0.1:6443", lab.Hub.Dial, true
	config.BearerToken = kubectl.Run(b, "create", "token", "tenant", "--duration=6h")
	t := tenant{Kubectl: kubectl, client: kubernetes.NewForConfigOrDie(config).RESTClient()}
	lab.Eventually(b, func(c *assert.CollectT) {
		assert.NoError(c, t.request(http.MethodGet, ballastGroup, t.Namespace, "").Do(b.Context()).Error())
	})
	return t
}

// request is for one Cluster or twin, or without a name for all. It is not repeated after a 429.
func (t tenant) request(method, group, namespace, name string) *rest.Request {
	if namespace != "" {
		namespace = "namespaces/" + namespace
	}
	return t.client.Verb(method).AbsPath(path.Join("/apis", group, "v1alpha1", namespace, "clusters", name)).
		SetHeader("Content-Type", "application/json").SetHeader("Accept", "application/json").MaxRetries(0)
}

func send(b *testing.B, request *rest.Request) []byte {
	b.Helper()
	answer, err := request.DoRaw(context.Background())
	require.NoError(b, err, "%s", answer)
	return answer
}
