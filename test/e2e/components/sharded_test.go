// Package components_test runs Clusters that have shards, node sets or several components.
package components_test

import (
	"context"
	"encoding/json"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/test/clients"
	"github.com/ballast-db/ballast/test/conformance"
	"github.com/ballast-db/ballast/test/faults"
	"github.com/ballast-db/ballast/test/lab"
)

func TestShardedMongoDB(t *testing.T) {
	lab.Share(t)
	// By default a range cannot go back to a shard for a quarter of an hour, and a collection takes five minutes to move.
	const hurry = "parameters: {orphanCleanupDelaySecs: 1, reshardingMinimumOperationDurationMillis: 0}"
	spec := "topology: sharded, components: [{name: shard, " + hurry + "}, {name: config, " + hurry
	if !lab.Whole() {
		spec += ", replicas: 1"
	}
	conformance.Run(t, conformance.Subject{
		Definition: "mongodb", Spec: spec + "}]", Client: clients.ShardedMongoDB, LabBuildsImages: true,
		Reload:  conformance.Parameter{Name: "cursorTimeoutMillis", Value: "500000", Shown: "500000"},
		Restart: conformance.Parameter{Name: "maxSessions", Value: "500000", Shown: "500000"},
		Scenarios: []conformance.Scenario{
			{Name: "third-shard-comes-and-goes", Run: thirdShardComesAndGoes},
			{Name: "third-shard-comes-again", Run: func(t *testing.T, r *faults.Rig) { setShards(t, r, "3"); r.AwaitReady(t, "shop") }},
		},
	})
}

func setShards(t *testing.T, r *faults.Rig, count string) {
	r.Run(t, "patch", "db/shop", "-p", "spec: {components: [{name: shard, shards: "+count+"}]}")
}

// router is a client with every right.
type router struct{ *mongo.Client }

func (c router) run(t require.TestingT, database, command string) bson.Raw {
	var parsed bson.D
	require.NoError(t, bson.UnmarshalExtJSON([]byte(command), false, &parsed))
	ctx, cancel := context.WithTimeout(context.Background(), lab.Patience)
	defer cancel()
	reply, err := c.Database(database).RunCommand(ctx, parsed).Raw()
	require.NoError(t, err, command)
	return reply
}

func (c router) count(t require.TestingT, database, collection string) int64 {
	return c.run(t, database, `{"count": "`+collection+`"}`).Lookup("n").AsInt64()
}

func statusOf(t require.TestingT, r *faults.Rig, group string) v1alpha1.ComponentStatus {
	components := r.Cluster(t).Status.Components
	at := slices.IndexFunc(components, func(c v1alpha1.ComponentStatus) bool { return c.Name == group })
	require.GreaterOrEqual(t, at, 0, group)
	return components[at]
}

func thirdShardComesAndGoes(t *testing.T, r *faults.Rig) {
	system := r.Secret(t, "shop-system")
	client, err := clients.ConnectMongoDB(r.Service().As(system["admin-username"], system["admin-password"]))
	require.NoError(t, err)
	defer func() { assert.NoError(t, client.Disconnect(context.Background())) }()
	admin := router{client}

	setShards(t, r, "3")
	r.AwaitReady(t, "shop")
	require.EqualValues(t, 3, admin.count(t, "config", "shards"))
	// So little data would stay where it is. The shard gets a range, a database, and a collection that is not sharded.
	admin.run(t, "admin", `{"balancerStop": 1}`)
	admin.run(t, "admin", `{"moveChunk": "app.ledger", "find": {"_id": 1}, "to": "shop-shard-2"}`)
	admin.run(t, "admin", `{"enableSharding": "other", "primaryShard": "shop-shard-2"}`)
	for _, database := range []string{"app", "other"} {
		admin.run(t, database, `{"insert": "plain", "documents": [{"_id": 1}, {"_id": 2}]}`)
	}
	if lab.Whole() { // Each such move takes half a minute.
		admin.run(t, "admin", `{"moveCollection": "app.plain", "toShard": "shop-shard-2"}`)
	}
	require.Positive(t, admin.run(t, "app", `{"collStats": "ledger"}`).Lookup("shards", "shop-shard-2", "count").AsInt64())

	before := statusOf(t, r, "shard-2")
	faults.KillEngine.Inject(t, r, before.Primary)()
	lab.Eventually(t, func(c *assert.CollectT) { assert.Greater(c, statusOf(c, r, "shard-2").Epoch, before.Epoch) })
	r.RequireWhole(t)

	assert.Contains(t, r.Refused(t, "get", "--raw=/apis/ballast.dev/v1alpha1/namespaces/"+r.Namespace+"/clusters/shop/portforward?member=shop-config-0"), "not of the main component")
	r.AwaitReady(t, "shop")
	smaller := r.Cluster(t)
	smaller.APIVersion, smaller.Kind, smaller.ResourceVersion = v1alpha1.SchemeGroupVersion.String(), "Cluster", ""
	smaller.Spec.Components[slices.IndexFunc(smaller.Spec.Components, func(c v1alpha1.ClusterComponent) bool { return c.Name == "shard" })].Shards = new(int32(2))
	manifest, err := json.Marshal(smaller)
	require.NoError(t, err)
	plan := r.Stdin(string(manifest)).RunPlugin(t, "plan", "-f", "-")
	assert.Regexp(t, `(?s)run Job shop-shard-2-drain-.*Restarts: +none.*(DELETES: +the volume of PersistentVolumeClaim data-shop-shard-2-\d\n?){3}$`, plan)

	setShards(t, r, "2")
	r.Await(t, "db/shop", `{.status.conditions[?(@.type=="Ready")].message}`, "drains shard-2: ranges left: 1")
	assert.EqualValues(t, 3, statusOf(t, r, "shard-2").ReadyReplicas)
	admin.run(t, "admin", `{"balancerStart": 1}`)
	r.AwaitReady(t, "shop")
	assert.Empty(t, r.Run(t, "get", "pods,pvc,services,statefulsets,configmaps,pdb,jobs", "-l", "ballast.dev/shard=2", "-o", "name"))
	assert.Equal(t, []int64{2, 2, 2}, []int64{admin.count(t, "config", "shards"), admin.count(t, "app", "plain"), admin.count(t, "other", "plain")})
}
