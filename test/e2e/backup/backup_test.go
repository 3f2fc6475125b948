// Package backup_test backs Clusters up into the lab's MinIO, restores them, and breaks both.
package backup_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/test/lab"
)

const (
	backedUp        = `{.status.conditions[?(@.type=="BackedUp")].status}`
	backedUpMessage = `{.status.conditions[?(@.type=="BackedUp")].message}`
	readyStatus     = `{.status.conditions[?(@.type=="Ready")].status}`
	readyMessage    = `{.status.conditions[?(@.type=="Ready")].message}`
	readyReason     = `{.status.conditions[?(@.type=="Ready")].reason}`
)

// single is a Cluster of one member that leaves nothing behind. spec has its further fields.
func single(name, definition, spec string) string {
	return fmt.Sprintf("{apiVersion: ballast.dev/v1alpha1, kind: Cluster, metadata: {name: %s}, spec: {definition: %s, replicas: 1, deletionPolicy: Delete, %s}}", name, definition, spec)
}

func withStore(t *testing.T) lab.Kubectl {
	t.Helper()
	k := lab.NewNamespace(t)
	k.OfferStore(t)
	return k
}

func edit(t *testing.T, k lab.Kubectl, object, fields string) {
	t.Helper()
	k.Run(t, "patch", object, "--type=merge", "-p", "spec: {"+fields+"}")
}

func refusal(t *testing.T, k lab.Kubectl, manifest string) string {
	t.Helper()
	return k.Stdin(manifest).Refused(t, "create", "--dry-run=server", "-f", "-")
}

func moment(t time.Time) string { return fmt.Sprintf("%q", t.Format(time.RFC3339Nano)) }

// requireFailedRestore also checks that no member has started an empty database instead.
func requireFailedRestore(t *testing.T, k lab.Kubectl, cause string) {
	t.Helper()
	const cluster = "copy"
	k.Await(t, "db/"+cluster, readyMessage, cause)
	require.Equal(t, "False 0", k.Get(t, "db/"+cluster, readyStatus+" 0{.status.readyReplicas}"))
	require.Error(t, k.Try("get", "secret", cluster+"-app").Err)
}

// mysql runs statements with the image's own client, in a Cluster's first member.
func mysql(t *testing.T, k lab.Kubectl, cluster string, login map[string]string, statements string) string {
	t.Helper()
	return k.Stdin(login["password"]+"\n"+statements).Run(t, "exec", "-i", cluster+"-0", "-c", "database", "--", "sh", "-ec",
		`read -r MYSQL_PWD; export MYSQL_PWD; exec mysql --no-defaults -N -h 127.0.0.1 --default-character-set=utf8mb4 -u "$0" "$1"`, login["username"], login["database"])
}

func mysqlRoot(t *testing.T, k lab.Kubectl, cluster string) map[string]string {
	return map[string]string{"username": "root", "password": k.Secret(t, cluster+"-system")["admin-password"], "database": "app"}
}
