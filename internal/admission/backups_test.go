package admission_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ballast-db/ballast/internal/catalog/catalogtest"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

const podsStore = `{metadata: {namespace: team, name: s3}, spec: {s3: {endpoint: "https://s3.example.com", bucket: backups}}}`

func serverWithStore(t *testing.T) server {
	return newServer(t, engineAnd(catalogtest.Decode[v1alpha1.BackupStore](podsStore))...)
}

func TestBackupSettingsAreChecked(t *testing.T) {
	s := serverWithStore(t)
	for fields, want := range map[string]map[string]string{
		`backup: {store: s3, schedule: nightly, timeZone: Mars, retention: "14"}`: {
			"spec.backup.schedule": "cron format", "spec.backup.timeZone": "IANA", "spec.backup.retention": "a whole number and a unit",
		},
		`topology: routed, backup: {store: s3}`:                                       {"spec.backup": "several components or shards"},
		`restore: {store: s4, cluster: old}`:                                          {"spec.restore.store": "there is no BackupStore s4"},
		`restore: {store: s3, storeNamespace: other, cluster: old}`:                   {"spec.restore.store": "shares no BackupStore s3"},
		`restore: {store: s3, cluster: ../old, life: ..}`:                             {"spec.restore.cluster": "DNS-1035", "spec.restore.life": "status.backup.life"},
		`restore: {store: s3, cluster: old, backup: b, time: "2026-12-01T09:30:00Z"}`: {"spec.restore.time": "cannot go with backup"},
		`restore: {store: s3, cluster: old}, import: {secretName: old-app}`:           {"spec.import": "imports nothing"},
	} {
		requireCauses(t, want, s.create(cluster("shop", fields)))
	}
	assert.Contains(t, s.create(cluster("shop", "backup: {store: s4}")).warnings, "spec.backup.store: there is no BackupStore s4 in namespace team, so nothing is backed up until there is")

	restored := s.created(t, "restore: {store: s3, cluster: old}")
	requireCauses(t, map[string]string{"spec.restore": "immutable"}, s.update(cluster("shop", ""), restored))
	require.NoError(t, s.update(cluster("shop", "restore: {store: s3, cluster: old}, backup: {store: s3}"), restored).err)

	s.rights.denied = []string{"get secrets/shop-system", "get secrets/old-app"}
	require.ErrorContains(t, s.create(cluster("shop", "restore: {store: s3, cluster: old}")).err, "spec.restore needs the right to get secrets/shop-system")
	require.ErrorContains(t, s.create(cluster("shop", "import: {secretName: old-app}")).err, "spec.import.secretName needs the right to get secrets/old-app")
}

func TestRetainedClaimsDoNotPassForARestore(t *testing.T) {
	const fields = "restore: {store: s3, cluster: shop}"
	s := serverWithStore(t)
	claim := &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: "data-shop-0", Labels: render.OfCluster("shop")}}
	claims := s.Host.CoreV1().PersistentVolumeClaims("team")
	_, err := claims.Create(t.Context(), claim, metav1.CreateOptions{})
	require.NoError(t, err)
	requireCauses(t, map[string]string{"spec.restore": "claim data-shop-0 is left of an earlier Cluster"}, s.create(cluster("shop", fields)))

	require.NoError(t, s.create(cluster("shop", "")).err)
}
