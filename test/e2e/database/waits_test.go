package database_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAMissingStorageClassIsNamed(t *testing.T) {
	t.Parallel()
	d := newDatabase(t)
	d.apply(t, "definition: postgresql, storage: {storageClassName: fast}")
	message := d.AwaitFault(t, "shop", "StorageClassMissing")
	assert.Contains(t, message, `StorageClass "fast" does not exist`)
	assert.Contains(t, message, "local")
	d.AwaitEvent(t, `StorageClass "fast" does not exist`)
	d.AssertExplained(t, "shop", `StorageClass "fast" does not exist`)
}

func TestANodeThatFitsIsMissed(t *testing.T) {
	t.Parallel()
	d := newDatabase(t)
	d.apply(t, "definition: postgresql, replicas: 1, resources: {requests: {cpu: 1k}}")
	d.Await(t, "db/shop", "{.status.waits}", "Insufficient cpu")
	assert.Contains(t, d.AssertExplained(t, "shop", "Insufficient cpu"), "lower spec.resources.requests")
}

func TestSomebodyElsesObjectsAreLeftAlone(t *testing.T) {
	t.Parallel()
	d := newDatabase(t)
	d.Run(t, "create", "secret", "generic", "shop-system", "--from-literal=admin-password=mine")
	d.Apply(t, `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data-shop-0},
		spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`)
	d.apply(t, "definition: postgresql, replicas: 1, storage: {storageClassName: none}")

	for _, taken := range []struct{ object, subject string }{
		{"secret/shop-system", "Secret shop-system"}, {"pvc/data-shop-0", "PersistentVolumeClaim data-shop-0"},
	} {
		d.Await(t, "db/shop", "{.status.conditions[0].message}", taken.subject+" exists and is not this Cluster's")
		assert.Empty(t, d.Get(t, taken.object, "{.metadata.labels}"))
		assert.Empty(t, d.names(t, "statefulsets"), "no pod may mount it")
		d.Run(t, "delete", taken.object)
	}
	d.AwaitFault(t, "shop", "StorageClassMissing")
}

func TestAQuotaIsNamed(t *testing.T) {
	t.Parallel()
	d := newDatabase(t)
	d.Run(t, "create", "quota", "services", "--hard=services=0")
	d.Run(t, "create", "quota", "pods", "--hard=pods=0")
	for _, quota := range []string{"services", "pods"} {
		d.Await(t, "quota/"+quota, fmt.Sprintf("{.status.used.%s}", quota), "0")
	}
	d.apply(t, "definition: postgresql, replicas: 1")
	// After another test has restarted Ballast, the host may at first refuse the Cluster as an owner.
	assert.Contains(t, d.Await(t, "db/shop", "{.status.conditions[0]['reason','message']}", "exceeded quota: services"), "StepFailed")
	d.AwaitEvent(t, "failed to create Service shop-read")

	d.Run(t, "delete", "quota/services")
	assert.Contains(t, d.AwaitFault(t, "shop", "PodRefused"), "exceeded quota: pods")
}
