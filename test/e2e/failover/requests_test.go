package failover_test

import (
	"fmt"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/test/faults"
)

func member(pod string) string { return fmt.Sprintf(`{"member": %q}`, pod) }

func requestsAreChecked(t *testing.T, r *faults.PostgresRig) {
	for _, refused := range []struct{ subresource, spec, want string }{
		{"switchover", member("shop-0"), "shop-0 is the primary already"},
		{"switchover", member("shop-9"), "shop-9 has no pod"},
		{"switchover", member("other"), `supported values: "shop-0", "shop-1", "shop-2"`},
		{"switchover", `{"component": "other"}`, `supported values: "postgresql"`},
		{"switchover", `{"membr": "shop-1"}`, `unknown field "spec.membr"`},
		{"rebuild", `{}`, "spec.member: Required"},
		{"rebuild", member("shop-0"), "it is the primary"},
		{"failover", `{"acceptDataLoss": true}`, "a majority of the voters is there"},
	} {
		require.ErrorContains(t, r.Post(refused.subresource, refused.spec).Err, refused.want)
	}
	r.AwaitEvent(t, "a rebuild of shop-0: it is the primary")

	assert.Contains(t, r.Post("switchover?dryRun=All", member("shop-2")).Stdout, `"status":{"from":"shop-0","to":"shop-2"}`)
	assert.Contains(t, r.Post("rebuild?dryRun=All", member("shop-2")).Stdout, `"status":{"claimName":"data-shop-2"}`)
	r.AwaitWrite(t)
	assert.EqualValues(t, 1, r.Epoch())
	assert.Empty(t, r.Get(t, "pvc/data-shop-2", `{.metadata.annotations.ballast\.dev/rebuild}`))
}

func switchoverWithReader(t *testing.T, r *faults.PostgresRig) {
	r.Pin(t)
	reader, err := pgx.ConnectConfig(t.Context(), r.ClientOf(t, "shop-2").Config)
	require.NoError(t, err)
	defer reader.Close(t.Context())
	_, err = reader.Exec(t.Context(), "begin isolation level repeatable read; select count(*) from ledger")
	require.NoError(t, err)

	r.MovePrimary(t, "shop-2")
	assert.EqualValues(t, 2, r.Epoch())
	_, err = reader.Exec(t.Context(), "commit; insert into ledger values (-1)")
	require.Error(t, err, "the reader can write")
	r.AwaitEvent(t, "asked for a switchover from shop-0 to shop-2")
	r.AwaitEvent(t, "shop-2 is the primary of epoch 2")
	assert.Equal(t, "replica replica primary", r.Get(t, "pods", `{.items[*].metadata.labels.ballast\.dev/role}`))
}

func scaledDownPastPrimary(t *testing.T, r *faults.PostgresRig) {
	r.MovePrimary(t, "shop-2")
	epoch := r.Epoch()
	r.Run(t, "scale", "db/shop", "--replicas=1")
	r.AwaitEpochAfter(t, epoch)
	faults.System.Run(t, "delete", "pod/ballast-0", "--grace-period=1")
	faults.AwaitBallast(t)
	r.AwaitHealthy(t)
	assert.Equal(t, `shop-0 ["shop-0"] 1`, r.Get(t, "db/shop", "{.status.primary} {.status.components[0].voters} {.status.replicas}"))
	assert.Regexp(t, `"version": ?3,`, r.Exec(t, "shop-0", "cat /ballast/volume/member.json"), "a promotion, and then one change for each voter")
}
