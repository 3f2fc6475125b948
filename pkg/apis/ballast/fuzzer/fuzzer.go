// Package fuzzer fills the internal types with random values that survive a trip through any version.
package fuzzer

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"sigs.k8s.io/randfill"

	"github.com/ballast-db/ballast/pkg/apis/ballast"
)

// Funcs returns the fill functions for apimachinery's round-trip tests.
func Funcs(serializer.CodecFactory) []any {
	return []any{
		func(spec *ballast.ClusterSpec, c randfill.Continue) {
			c.FillNoCustom(spec)
			if spec.DeletionPolicy == "" {
				spec.DeletionPolicy = ballast.DeletionPolicyRetain // Decoding would default it.
			}
		},
		func(ref *ballast.SecretKeyReference, c randfill.Continue) {
			c.FillNoCustom(ref)
			ref.Key = cmp.Or(ref.Key, "password")
		},
		func(ref *ballast.KubeconfigReference, c randfill.Continue) {
			c.FillNoCustom(ref)
			ref.Key = cmp.Or(ref.Key, "kubeconfig")
		},
		func(login *ballast.LoginRequest, c randfill.Continue) {
			c.FillNoCustom(login)
			login.Role = cmp.Or(login.Role, ballast.AccountReadOnly)
		},
		func(selector *corev1.FileKeySelector, c randfill.Continue) {
			c.FillNoCustom(selector)
			selector.Optional = new(c.Bool()) // Decoding would default it.
		},
	}
}
