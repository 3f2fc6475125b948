package store_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/ballast-db/ballast/test/faults"
	"github.com/ballast-db/ballast/test/lab"
)

// TestEveryObjectIsMadeAgainOverTheOldVolumes does as Velero would. That makes volumes and Secrets first, and skips what exists.
func TestEveryObjectIsMadeAgainOverTheOldVolumes(t *testing.T) {
	lab.LeaveToSoak(t)
	r := faults.NewPostgresRig(t, "replicas: 3")
	r.Ledger.SlowDown(ledgerRest)
	dataID := r.Main(t).DataID
	orders := [][]string{{"services", "statefulsets", "db", "configmaps", "serviceaccounts", "pdb"}}
	if lab.Whole() {
		orders = append(orders, []string{"db", "statefulsets", "pdb", "services", "configmaps", "serviceaccounts"},
			[]string{"serviceaccounts", "configmaps", "pdb", "statefulsets", "services", "db"})
	}
	for _, order := range orders {
		kinds := slices.Concat([]string{"pvc", "secrets"}, order)
		var backup []string
		for _, kind := range kinds {
			backup = append(backup, backUp(t, r.Kubectl, kind)...)
		}
		volumes := strings.Fields(r.Get(t, "pvc", "{.items[*].spec.volumeName}"))
		patchVolumes := func(patch string) {
			r.Run(t, append([]string{"patch", "pv", "--type=merge", "-p", patch}, volumes...)...)
		}
		patchVolumes("spec: {persistentVolumeReclaimPolicy: Retain}")
		r.Run(t, "delete", "db/shop", "--cascade=foreground")
		r.Run(t, "delete", "pvc,secrets", "--all")
		patchVolumes("spec: {claimRef: {uid: null, resourceVersion: null}}")

		for _, object := range backup {
			if result := r.Stdin(object).Try("create", "-f", "-"); !strings.Contains(result.Stderr, "AlreadyExists") {
				require.NoError(t, result.Err)
			}
		}
		r.AwaitReady(t, "shop")
		patchVolumes("spec: {persistentVolumeReclaimPolicy: Delete}")
		password := r.Service().Binding["password"]
		r.Rebind(t)
		r.RequireWhole(t)
		assert.Equal(t, []string{dataID, password}, []string{r.Main(t).DataID, r.Service().Binding["password"]}, order)
		assert.Equal(t, r.Get(t, "db/shop", "{.metadata.uid}"), r.Get(t, "statefulset/shop", "{.metadata.ownerReferences[0].uid}"))
	}
}

func backUp(t *testing.T, k lab.Kubectl, kind string) (objects []string) {
	var list unstructured.UnstructuredList
	require.NoError(t, list.UnmarshalJSON([]byte(k.Run(t, "get", kind, "-o", "json"))))
	for _, object := range list.Items {
		for _, field := range []string{"status", "metadata.uid", "metadata.resourceVersion", "metadata.ownerReferences", "metadata.finalizers"} {
			unstructured.RemoveNestedField(object.Object, strings.Split(field, ".")...)
		}
		annotations := object.GetAnnotations()
		delete(annotations, "pv.kubernetes.io/bind-completed")
		object.SetAnnotations(annotations)
		text, err := json.Marshal(object.Object)
		require.NoError(t, err)
		objects = append(objects, string(text))
	}
	return objects
}
