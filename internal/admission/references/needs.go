package references

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast"
)

// right is a request on the core API, in the object's namespace, or for a Site in Ballast's own.
type right struct{ verb, resource, name string }

var createPods = right{verb: "create", resource: "pods"}

func getSecret(name string) right    { return right{"get", "secrets", name} }
func getConfigMap(name string) right { return right{"get", "configmaps", name} }

// need is a right that setting a field takes.
type need struct {
	right
	path *field.Path
}

// needsOf returns what it takes to turn old, which is nil on create, into cluster. Taking away takes nothing.
func needsOf(cluster, old *ballast.Cluster) []need {
	var was ballast.ClusterSpec
	if old != nil {
		was = old.Spec
	}
	path, system := field.NewPath("spec"), getSecret(render.SystemSecretName(cluster.Name))
	needs := needsOfComponent(&cluster.Spec.ComponentSettings, &was.ComponentSettings, cluster, path)
	needs = append(needs, needsOfAccess(&cluster.Spec, &was, path)...)
	// What is in a backup runs as the engine.
	if old == nil && cluster.Spec.Restore != nil {
		needs = append(needs, need{system, path.Child("restore")})
	}
	if old == nil && cluster.Spec.Import != nil {
		needs = append(needs, need{getSecret(cluster.Spec.Import.SecretName), path.Child("import", "secretName")})
	}
	for i, component := range cluster.Spec.Components {
		var before ballast.ComponentSettings
		if j := slices.IndexFunc(was.Components, func(c ballast.ClusterComponent) bool { return c.Name == component.Name }); j >= 0 {
			before = was.Components[j].ComponentSettings
		}
		needs = append(needs, needsOfComponent(&component.ComponentSettings, &before, cluster, path.Child("components").Index(i))...)
	}
	return needs
}

// needsOfComponent takes a Site that is new to it for a reader of all that its members mount, as that is copied there.
func needsOfComponent(settings, was *ballast.ComponentSettings, cluster *ballast.Cluster, path *field.Path) []need {
	system := getSecret(render.SystemSecretName(cluster.Name))
	needs := needsOfPod(&settings.Pod, &was.Pod, system, path.Child("pod"))
	for i, set := range settings.NodeSets {
		if set.Site == "" || slices.ContainsFunc(was.NodeSets, func(old ballast.NodeSet) bool { return old.Site == set.Site }) {
			continue
		}
		site := path.Child("nodeSets").Index(i).Child("site")
		needs = append(needs, need{system, site})
		if name := cluster.Spec.TLS.SecretName; name != "" {
			needs = append(needs, need{getSecret(name), site})
		}
		for _, copied := range needsOfPod(&settings.Pod, &ballast.PodSettings{}, system, path) {
			if copied.right != system {
				needs = append(needs, need{copied.right, site})
			}
		}
	}
	return needs
}

// needsOfStore asks again at any change, as that may send the keys elsewhere or lend them to others.
func needsOfStore(store, old *ballast.BackupStore) (needs []need) {
	if old != nil && same(store.Spec, old.Spec) {
		return nil
	}
	path := field.NewPath("spec")
	if name := store.Spec.S3.CredentialsSecretName; name != "" {
		needs = append(needs, need{getSecret(name), path.Child("s3", "credentialsSecretName")})
	}
	if name := store.Spec.EncryptionSecretName; name != "" {
		needs = append(needs, need{getSecret(name), path.Child("encryptionSecretName")})
	}
	return needs
}

// needsOfSite asks again at any change, as that may lend the kubeconfig to others. An abandoned Site reads none.
func needsOfSite(site, old *ballast.Site) []need {
	ref := site.Spec.KubeconfigSecretRef
	if ref == nil || site.Spec.Abandoned || old != nil && same(site.Spec, old.Spec) {
		return nil
	}
	return []need{{getSecret(ref.Name), field.NewPath("spec", "kubeconfigSecretRef")}}
}

// needsOfAccess also covers an account whose reference stays while its Secret changes: Ballast copies the password there.
func needsOfAccess(spec, was *ballast.ClusterSpec, path *field.Path) []need {
	needs := needsOfAdded(spec.Accounts, was.Accounts, path.Child("accounts"), func(account ballast.Account) []right {
		isKept := slices.ContainsFunc(was.Accounts, func(old ballast.Account) bool {
			return old.Name == account.Name && old.SecretName == account.SecretName && same(old.PasswordSecretRef, account.PasswordSecretRef)
		})
		if account.PasswordSecretRef == nil || isKept {
			return nil
		}
		return []right{getSecret(account.PasswordSecretRef.Name)}
	})
	if name := spec.TLS.SecretName; name != "" && name != was.TLS.SecretName {
		needs = append(needs, need{getSecret(name), path.Child("tls", "secretName")})
	}
	return needs
}

// needsOfPod asks for system wherever a setting can run code as the engine, as LD_PRELOAD or a
// mount over its programs does. That code can read Ballast's own passwords.
func needsOfPod(pod, was *ballast.PodSettings, system right, path *field.Path) []need {
	needs := slices.Concat(
		needsOfAdded(pod.ImagePullSecrets, was.ImagePullSecrets, path.Child("imagePullSecrets"), func(secret corev1.LocalObjectReference) []right {
			return []right{getSecret(secret.Name)}
		}),
		needsOfAdded(pod.Env, was.Env, path.Child("env"), func(variable corev1.EnvVar) []right {
			return append(sourcesOf(variable.ValueFrom), system)
		}),
		needsOfAdded(pod.Mounts, was.Mounts, path.Child("mounts"), func(mount ballast.Mount) []right {
			if mount.SecretName != "" {
				return []right{getSecret(mount.SecretName), system}
			}
			return []right{getConfigMap(mount.ConfigMapName), system}
		}),
	)
	if name := pod.ServiceAccountName; name != "" && name != was.ServiceAccountName {
		needs = append(needs, need{createPods, path.Child("serviceAccountName")})
	}
	if name := pod.PriorityClassName; name != "" && name != was.PriorityClassName {
		needs = append(needs, need{createPods, path.Child("priorityClassName")})
	}
	if context := pod.SecurityContext; context != nil && !same(context, &corev1.PodSecurityContext{}) && !same(context, was.SecurityContext) {
		needs = append(needs, need{createPods, path.Child("securityContext")})
	}
	return needs
}

func needsOfAdded[T any](items, old []T, path *field.Path, rightsFor func(T) []right) []need {
	var needs []need
	for i, item := range items {
		if slices.ContainsFunc(old, func(kept T) bool { return same(item, kept) }) {
			continue
		}
		for _, right := range rightsFor(item) {
			needs = append(needs, need{right, path.Index(i)})
		}
	}
	return needs
}

func sourcesOf(from *corev1.EnvVarSource) []right {
	var rights []right
	if from != nil && from.SecretKeyRef != nil {
		rights = append(rights, getSecret(from.SecretKeyRef.Name))
	}
	if from != nil && from.ConfigMapKeyRef != nil {
		rights = append(rights, getConfigMap(from.ConfigMapKeyRef.Name))
	}
	return rights
}

func same[T any](a, b T) bool { return equality.Semantic.DeepEqual(a, b) }
