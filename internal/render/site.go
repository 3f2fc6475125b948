package render

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// annotationMadeAs, on an object in a Site, repeats its name. It stands for the owner reference that
// cannot reach across, and which a user's copy under another name would lack.
const annotationMadeAs = "ballast.dev/made-as"

// SiteOf names the Site that an object is in. It is empty at home, beside the Cluster.
func SiteOf(object metav1.Object) string { return object.GetLabels()[v1alpha1.LabelSite] }

// IsCopy tells what a Site has under a name that is in use at home from a node set's objects, whose names are their own.
func IsCopy(object metav1.Object) bool {
	return SiteOf(object) != "" && object.GetLabels()[v1alpha1.LabelNodeSet] == ""
}

// IsOwnedBy reports whether an object goes with its Cluster: by the garbage collector at home, and by Ballast's hand in a Site.
func IsOwnedBy(object metav1.Object, cluster *v1alpha1.Cluster) bool {
	if SiteOf(object) == "" {
		return metav1.IsControlledBy(object, cluster)
	}
	return object.GetAnnotations()[annotationMadeAs] == object.GetName() && metav1.GetControllerOf(object) == nil && IsMarkedFor(object, cluster)
}

// IsOwnedByEarlier reports whether an object is left from a deleted Cluster of the same name, and so is about to be collected.
func IsOwnedByEarlier(object metav1.Object, cluster *v1alpha1.Cluster) bool {
	owner := metav1.GetControllerOf(object)
	return owner != nil && owner.APIVersion == v1alpha1.SchemeGroupVersion.String() && owner.Kind == "Cluster" &&
		owner.Name == cluster.Name && owner.UID != cluster.UID
}

// Locate corrects an object that was read from where wanted would be. One at home may have been made for a Site, by
// another Ballast. One in a Site that was not made for it is nobody's that Ballast knows, whatever else it says.
func Locate(found, wanted metav1.Object) {
	switch site := SiteOf(wanted); {
	case site == "":
		delete(found.GetLabels(), v1alpha1.LabelSite)
	case site != SiteOf(found) || IsCopy(found) != IsCopy(wanted):
		found.SetLabels(map[string]string{v1alpha1.LabelSite: site, v1alpha1.LabelNodeSet: PlaceOf(wanted).NodeSet})
		found.SetAnnotations(nil)
		found.SetOwnerReferences(nil)
	}
}

// SitesOf names the Sites that a Cluster depends on, in order. One that has only old volumes counts once those are to be deleted.
func SitesOf(cluster *v1alpha1.Cluster) []string {
	sites := append(WantedSites(cluster), cluster.Status.Sites...)
	if cluster.DeletionTimestamp != nil && cluster.Spec.DeletionPolicy == v1alpha1.DeletionPolicyDelete {
		sites = append(sites, cluster.Status.FormerSites...)
	}
	return sortedOnce(sites)
}

// WantedSites names the Sites that a Cluster's node sets name, in order.
func WantedSites(cluster *v1alpha1.Cluster) (sites []string) {
	for _, settings := range allSettings(cluster) {
		sites = append(sites, sitesIn(settings.NodeSets)...)
	}
	return sortedOnce(sites)
}

func sitesIn(sets []v1alpha1.NodeSet) (sites []string) {
	for _, set := range sets {
		if set.Site != "" {
			sites = append(sites, set.Site)
		}
	}
	return sites
}

func allSettings(cluster *v1alpha1.Cluster) []v1alpha1.ComponentSettings {
	all := []v1alpha1.ComponentSettings{cluster.Spec.ComponentSettings}
	for _, component := range cluster.Spec.Components {
		all = append(all, component.ComponentSettings)
	}
	return all
}

func sortedOnce(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}

// Loans are the user's Secrets and ConfigMaps that members in a Site need copies of.
type Loans struct{ Secrets, ConfigMaps []string }

// LoansTo returns what the members in any of those Sites need.
func LoansTo(cluster *v1alpha1.Cluster, sites ...string) (loans Loans) {
	for _, settings := range allSettings(cluster) {
		if slices.ContainsFunc(sitesIn(settings.NodeSets), func(site string) bool { return slices.Contains(sites, site) }) {
			visitReferences(&settings.Pod,
				func(name *string) { loans.Secrets = append(loans.Secrets, *name) },
				func(name *string) { loans.ConfigMaps = append(loans.ConfigMaps, *name) })
		}
	}
	return Loans{sortedOnce(loans.Secrets), sortedOnce(loans.ConfigMaps)}
}

// LoanName names the copy of a user's object. Each Cluster has its own, so that none deletes what another needs.
func LoanName(cluster, original string) string { return cluster + "-copy-" + original }

// borrowing returns settings that name the copies.
func borrowing(cluster string, pod v1alpha1.PodSettings) v1alpha1.PodSettings {
	rename := func(name *string) { *name = LoanName(cluster, *name) }
	renamed := pod.DeepCopy()
	visitReferences(renamed, rename, rename)
	return *renamed
}

func visitReferences(pod *v1alpha1.PodSettings, secret, configMap func(name *string)) {
	for i := range pod.ImagePullSecrets {
		secret(&pod.ImagePullSecrets[i].Name)
	}
	for i := range pod.Mounts {
		if mount := &pod.Mounts[i]; mount.SecretName != "" {
			secret(&mount.SecretName)
		} else {
			configMap(&mount.ConfigMapName)
		}
	}
	for _, variable := range pod.Env {
		from := cmp.Or(variable.ValueFrom, &corev1.EnvVarSource{})
		if from.SecretKeyRef != nil {
			secret(&from.SecretKeyRef.Name)
		}
		if from.ConfigMapKeyRef != nil {
			configMap(&from.ConfigMapKeyRef.Name)
		}
	}
}

// metaIn is the metadata of an object that stands in a Site for one of Ballast's own at home.
func metaIn(site string, original metav1.Object) metav1.ObjectMeta {
	meta := metav1.ObjectMeta{
		Name: original.GetName(), Namespace: original.GetNamespace(), Labels: ownLabels(original.GetLabels()),
		Annotations: map[string]string{AnnotationCluster: original.GetAnnotations()[AnnotationCluster]},
	}
	placeIn(site, &meta)
	return meta
}

func placeIn(site string, meta *metav1.ObjectMeta) {
	meta.Labels[v1alpha1.LabelSite], meta.Annotations[annotationMadeAs], meta.OwnerReferences = site, meta.Name, nil
}

func ownLabels(all map[string]string) map[string]string {
	own := map[string]string{}
	maps.Copy(own, all)
	maps.DeleteFunc(own, func(key, _ string) bool { return !slices.Contains(memberLabels, key) })
	return own
}
