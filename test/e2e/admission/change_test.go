package admission_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/test/lab"
)

func TestExistingCluster(t *testing.T) {
	t.Parallel()
	k := lab.NewNamespace(t)
	k.Stdin(postgres("shop", "replicas: 1", noVolumes, "version: 17", "parameters: {work_mem: 8MB}")).Run(t, "apply", "--server-side", "--filename=-")
	// kubectl replace conflicts with a write of the status, and this wait is the last to come.
	k.Await(t, "db/shop", "{.status.replicas} {.status.waits[*].reason} {.status.certificates[0].name}", "1 StorageClassMissing AccountsPending serving")

	t.Run("keeps what an update leaves out, but for parameters", func(t *testing.T) {
		stored := k.Get(t, "db/shop", "{.spec}")
		const parameters = `"parameters":{"work_mem":"8MB"},`
		require.Contains(t, stored, parameters)
		for _, verb := range [][]string{{"replace"}, {"apply", "--server-side"}} {
			result := dryRun(k, postgres("shop"), append(verb, "--output=jsonpath={.spec}")...)
			require.NoError(t, result.Err)
			assert.JSONEq(t, strings.Replace(stored, parameters, "", 1), result.Stdout)
		}
	})
	t.Run("is refused frozen and invalid changes at once", func(t *testing.T) {
		assertContainsAll(t, k.Refused(t, "patch", "db/shop", "--patch", `{"spec": {"version": 18, "replicas": 10, "durability": "Async"}}`),
			`spec.version: Invalid value: "18": the major version cannot be changed`, "import this one", "spec.durability: ", "must be from 1 to 9")
	})
	t.Run("takes every free change at once", func(t *testing.T) {
		result := k.Try("patch", "db/shop", "--dry-run=server", "--patch", `spec: {version: "17.10", parameters: {work_mem: 9MB},
  storage: {size: 11Gi, maxSize: 20Gi}, stopped: true, paused: true, maintenanceWindow: {schedule: "0 2 * * Sun", duration: 2h, timeZone: Europe/Berlin}}`)
		require.NoError(t, result.Err)
		assert.Empty(t, result.Stderr)
	})
	t.Run("has the replica rules on scale", func(t *testing.T) {
		assert.Contains(t, k.Refused(t, "scale", "db/shop", "--replicas=0"), "must be at least 1")
		assert.Contains(t, k.Refused(t, "scale", "db/shop", "--replicas=10"), "must be from 1 to 9")
		result := k.Try("scale", "db/shop", "--replicas=2", "--dry-run=server")
		require.NoError(t, result.Err)
		assert.Contains(t, result.Stderr, "with 2 members under Quorum")
	})
	t.Run("keeps the names of its Services", func(t *testing.T) {
		assertRefused(t, k, postgres("shop-read"), `Cluster "shop" has a Service named "shop-read"`)
	})
}

func TestProtect(t *testing.T) {
	t.Parallel()
	k := lab.NewNamespace(t)
	k.Apply(t, postgres("shop", "replicas: 1", noVolumes, "deletionPolicy: Protect"))
	assert.Contains(t, k.Refused(t, "delete", "db/shop"), "deletionPolicy is Protect")
	assert.Contains(t, k.Refused(t, "delete", "--raw", "/apis/ballast.dev/v1alpha1/namespaces/"+k.Namespace+"/clusters"), "deletionPolicy is Protect")

	k.Run(t, "delete", "namespace", k.Namespace, "--wait=false")
	k.AwaitGone(t, "db/shop")
}

func TestSizeBelowARetainedClaimIsRefused(t *testing.T) {
	t.Parallel()
	k := lab.NewNamespace(t)
	size, class := corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("20Gi")}, "no-such-class"
	_, err := lab.Host(t).CoreV1().PersistentVolumeClaims(k.Namespace).Create(t.Context(), &corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{Name: render.MainNames("shop").Claim(0), Labels: render.OfCluster("shop")},
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}, StorageClassName: &class,
			Resources: corev1.VolumeResourceRequirements{Requests: size},
		},
	}, metav1.CreateOptions{})
	require.NoError(t, err)
	require.NoError(t, dryRun(k, postgres("shop"), "create").Err, "a claim that has no volume yet has no size")

	k.Run(t, "patch", "pvc/data-shop-0", "--subresource=status", "--patch", `{"status": {"capacity": {"storage": "20Gi"}}}`)
	assertRefused(t, k, postgres("shop"), "spec.storage.size", `at least 20Gi, which the claim "data-shop-0" already has`)
	require.NoError(t, dryRun(k, postgres("shop", "storage: {size: 20Gi}"), "create").Err)
}
