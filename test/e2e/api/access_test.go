package api_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"

	"github.com/ballast-db/ballast/test/e2e/api/fixture"
	"github.com/ballast-db/ballast/test/lab"
)

// grants maps a resource to the verbs that are allowed on it. All else must be refused.
type grants map[string]string

const (
	readVerbs        = "get list watch"
	allVerbs         = "get list watch create update patch delete deletecollection"
	subresourceVerbs = "get update patch"
)

var (
	everyoneGrants = grants{"clusterdefinitions": readVerbs, "clusterdefinitions/status": "get", "clusterversions": readVerbs, "sites": readVerbs, "sites/status": "get"}
	readerGrants   = grants{"clusters": readVerbs, "members": readVerbs, "backups": readVerbs, "backupstores": readVerbs, "clusters/status": "get", "clusters/scale": "get"}
	viewerGrants   = grants{"clusters/log": "get", "backups/status": "get", "backupstores/status": "get"}
	editorGrants   = grants{
		"clusters": allVerbs, "backups": allVerbs, "backupstores": allVerbs, "clusters/scale": subresourceVerbs, "clusters/plan": "create", "clusters/portforward": "get create",
		"clusters/switchover": "create", "clusters/rebuild": "create", "clusters/restart": "create", "clusters/credentials": "create",
	}
	platformGrants = grants{"clusterdefinitions": allVerbs, "clusterversions": allVerbs, "sites": allVerbs}
)

func TestEveryVerbOnEveryResource(t *testing.T) {
	t.Parallel()
	kubectl, elsewhere := lab.NewNamespace(t), lab.NewNamespace(t)
	kubectl.Apply(t, fixture.PendingCluster("shop", 1))
	// The names are this run's own, as the platform role is bound in every namespace.
	user := func(role string) string { return kubectl.Namespace + "-" + role }
	for _, role := range []string{"view", "edit", "admin"} {
		kubectl.Run(t, "create", "rolebinding", role, "--clusterrole="+role, "--user="+user(role))
	}
	for _, subresource := range []string{"scale", "status", "switchover", "plan"} {
		kubectl.Run(t, "create", "role", subresource, "--verb=get,create,update,patch", "--resource=clusters.ballast.dev/"+subresource)
		kubectl.Run(t, "create", "rolebinding", subresource, "--role="+subresource, "--user="+user(subresource))
	}
	kubectl.Run(t, "create", "role", "getter", "--verb=get", "--resource=clusters.ballast.dev/portforward")
	kubectl.Run(t, "create", "rolebinding", "getter", "--role=getter", "--user="+user("getter"))
	elsewhere.Run(t, "create", "rolebinding", "admin", "--clusterrole=admin", "--user="+user("neighbour"))
	applyClusterWide(t, kubectl.Run(t, "create", "clusterrolebinding", user("platform"),
		"--clusterrole=ballast:platform", "--user="+user("platform"), "--dry-run=client", "-o", "yaml"))
	lab.Eventually(t, func(c *assert.CollectT) {
		assert.NoError(c, kubectl.Try("auth", "can-i", "create", "clusterversions", "--as="+user("platform")).Err)
	})

	as := func(role string) *rest.Config {
		config := lab.Config(t)
		config.Impersonate.UserName = user(role)
		return config
	}
	requests := everyRequest(t, kubectl.Namespace)
	for name, person := range map[string]struct {
		config *rest.Config
		grants []grants
	}{
		"anonymous":         {rest.AnonymousClientConfig(lab.Config(t)), nil},
		"another namespace": {as("neighbour"), []grants{everyoneGrants}},
		"viewer":            {as("view"), []grants{everyoneGrants, readerGrants, viewerGrants}},
		"editor":            {as("edit"), []grants{everyoneGrants, readerGrants, viewerGrants, editorGrants}},
		"admin":             {as("admin"), []grants{everyoneGrants, readerGrants, viewerGrants, editorGrants, {"clusters/failover": "create"}}},
		"switchover only":   {as("switchover"), []grants{everyoneGrants, {"clusters/switchover": "create"}}},
		"plan only":         {as("plan"), []grants{everyoneGrants, {"clusters/plan": "create"}}},
		// A WebSocket begins with a GET, which must not be enough.
		"get only":    {as("getter"), []grants{everyoneGrants}},
		"scale only":  {as("scale"), []grants{everyoneGrants, {"clusters/scale": subresourceVerbs}}},
		"status only": {as("status"), []grants{everyoneGrants, {"clusters/status": subresourceVerbs}}},
		"platform":    {as("platform"), []grants{everyoneGrants, readerGrants, platformGrants}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			client, err := rest.HTTPClientFor(person.config)
			require.NoError(t, err)
			for _, request := range requests {
				want := []int{http.StatusForbidden}
				if slices.ContainsFunc(person.grants, request.allowedBy) {
					want = request.allowed
				}
				status, body := request.send(t, client, person.config.Host)
				assert.Contains(t, want, status, "%s %s: %s", request.verb, request.resource, body)
			}
		})
	}
}

func (r request) allowedBy(g grants) bool {
	return slices.Contains(strings.Fields(g[r.resource]), r.verb)
}
