// Package storageclass knows which StorageClass Kubernetes gives to a claim that names none.
package storageclass

import storagev1 "k8s.io/api/storage/v1"

// IsDefault honours the beta annotation too, as Kubernetes does.
func IsDefault(class *storagev1.StorageClass) bool {
	return class.Annotations["storageclass.kubernetes.io/is-default-class"] == "true" ||
		class.Annotations["storageclass.beta.kubernetes.io/is-default-class"] == "true"
}
