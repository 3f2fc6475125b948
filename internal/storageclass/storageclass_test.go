package storageclass

import (
	"testing"

	"github.com/stretchr/testify/assert"
	storagev1 "k8s.io/api/storage/v1"
)

func TestEitherAnnotationMakesADefault(t *testing.T) {
	for _, key := range []string{"storageclass.kubernetes.io/is-default-class", "storageclass.beta.kubernetes.io/is-default-class"} {
		for value, want := range map[string]bool{"true": true, "false": false} {
			var class storagev1.StorageClass
			class.Annotations = map[string]string{key: value}
			assert.Equal(t, want, IsDefault(&class), key, value)
		}
	}
}
