package render

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// FieldManager is the name under which Ballast writes to any object.
const FieldManager = "ballast"

const (
	labelManagedBy = "app.kubernetes.io/managed-by"
	labelName      = "app.kubernetes.io/name"
	labelInstance  = "app.kubernetes.io/instance"
	labelPurpose   = "app.kubernetes.io/component"

	manager          = "ballast"
	purposeDatabase  = "database"
	purposeAccounts  = "accounts"
	purposeLifecycle = "lifecycle"
	purposeBackup    = "backup"
	purposeDrill     = "drill"
	purposeImport    = "import"
)

// Annotations on a Cluster's objects.
const (
	// AnnotationCluster repeats the Cluster's name, so that an object whose labels were removed is
	// still known to be Ballast's.
	AnnotationCluster = "ballast.dev/cluster"
	// AnnotationCreatedFor, on a claim, is the UID of the Cluster that it was made new for.
	AnnotationCreatedFor = "ballast.dev/created-for"
	// AnnotationImported, on the register, is the database that an import has filled.
	AnnotationImported = "ballast.dev/imported"
	// AnnotationOutcome, on a Backup, has a BackupRecord as JSON.
	AnnotationOutcome = "ballast.dev/outcome"
	// AnnotationRebuild, on a claim, records that a user asked for it to be replaced.
	AnnotationRebuild = "ballast.dev/rebuild"
	// AnnotationClusterVersion and AnnotationRevision, on a StatefulSet, repeat what status pins.
	AnnotationClusterVersion = "ballast.dev/cluster-version"
	AnnotationRevision       = "ballast.dev/definition-revision"
	// AnnotationSettings, on a pod, is a hash of all the settings that take a restart to change.
	AnnotationSettings = "ballast.dev/settings"
	// AnnotationResources, on a pod, is a hash of the resources that it was made with or resized to.
	// It is compared in place of the pod's own, which admission may have changed.
	AnnotationResources = "ballast.dev/resources"
	// AnnotationVersion, on a pod, is the release of the engine that it was made for.
	AnnotationVersion = "ballast.dev/version"
	// AnnotationRestart, on a pod, records that a user asked for it to be replaced. With RestartNow that
	// waits for no maintenance window.
	AnnotationRestart = "ballast.dev/restart"
	RestartAsked      = "asked"
	RestartNow        = "now"
	// AnnotationNudged, on a pod, is when its kubelet was last prodded to update its Secrets.
	AnnotationNudged = "ballast.dev/secrets-changed"
	// AnnotationMounted, on a pod, has the versions of the user's mounted Secrets as of the last such prod for them.
	AnnotationMounted = "ballast.dev/mounted-secrets"
	// AnnotationApplied, on the register, is the last generation of it that a Job carried out.
	AnnotationApplied = "ballast.dev/applied"
	// AnnotationRotated, on a Secret, is when the schedule last rotated its passwords, or began.
	AnnotationRotated = "ballast.dev/rotated"
	// annotationBinding, on an account's Secret, repeats its name.
	annotationBinding = "ballast.dev/binding"
	// AnnotationStartConfig, on a pod, is a hash of the config that takes a restart to change. AnnotationFollows
	// has those of the components that it restarts with.
	AnnotationStartConfig = "ballast.dev/start-config"
	AnnotationFollows     = "ballast.dev/follows"
	// annotationSerial, on a ConfigMap, is the .Serial that it was rendered with.
	annotationSerial = "ballast.dev/serial"
	// annotationLeaderless marks a StatefulSet whose members have no primary.
	annotationLeaderless = "ballast.dev/leaderless"
	// AnnotationTemplate is a hash of the pod template that Ballast gave a StatefulSet or a Job.
	AnnotationTemplate = "ballast.dev/template"
)

// Managed selects everything that Ballast makes, for any Cluster.
func Managed() labels.Set { return labels.Set{labelManagedBy: manager} }

// OfCluster selects everything that Ballast makes for one Cluster.
func OfCluster(name string) labels.Set {
	return labels.Merge(Managed(), labels.Set{v1alpha1.LabelCluster: name})
}

// InSite selects everything that Ballast makes in a Site.
func InSite(site string) labels.Set {
	return labels.Merge(Managed(), labels.Set{v1alpha1.LabelSite: site})
}

// IsMarkedFor reports whether object says that it was made for a Cluster of this name and engine.
func IsMarkedFor(object metav1.Object, cluster *v1alpha1.Cluster) bool {
	if engine, ok := object.GetLabels()[labelName]; ok && engine != cluster.Spec.Definition {
		return false
	}
	return object.GetAnnotations()[AnnotationCluster] == cluster.Name ||
		OfCluster(cluster.Name).AsSelector().Matches(labels.Set(object.GetLabels()))
}

// IsMember tells a member's pod from a Job's.
func IsMember(pod metav1.Object) bool { return pod.GetLabels()[labelPurpose] == purposeDatabase }

// IsAccounts reports whether an object is the accounts Job, or its pod.
func IsAccounts(object metav1.Object) bool {
	return object.GetLabels()[labelPurpose] == purposeAccounts
}

// IsLifecycle reports whether an object is one of a definition's Jobs, or its pod.
func IsLifecycle(object metav1.Object) bool {
	return object.GetLabels()[labelPurpose] == purposeLifecycle
}

// IsImport reports whether an object is the import Job, or its pod.
func IsImport(object metav1.Object) bool { return object.GetLabels()[labelPurpose] == purposeImport }

// IsReportingJob reports whether a pod is a Job's that reports as a member does.
func IsReportingJob(pod metav1.Object) bool {
	return slices.Contains([]string{purposeLifecycle, purposeBackup, purposeDrill, purposeImport}, pod.GetLabels()[labelPurpose])
}

// HasNoPrimary reads back Component.Leaderless from a StatefulSet.
func HasNoPrimary(set metav1.Object) bool { return set.GetAnnotations()[annotationLeaderless] != "" }

// Selector matches the group's members, and no Job's pod.
func (c Component) Selector() labels.Set {
	return labels.Merge(c.groupLabels(), labels.Set{v1alpha1.LabelCluster: c.blueprint.Cluster.Name, labelPurpose: purposeDatabase})
}

// setSelector overlaps the node sets' for the members that are in none. A StatefulSet goes by its pods' names too.
func (c Component) setSelector() labels.Set {
	selector := c.Selector()
	if c.NodeSet != "" {
		selector[v1alpha1.LabelNodeSet] = c.NodeSet
	}
	return selector
}

func (c Component) labels() labels.Set {
	cluster := c.blueprint.Cluster
	all := labels.Merge(c.setSelector(), labels.Set{
		labelManagedBy: manager,
		labelName:      cluster.Spec.Definition,
		labelInstance:  cluster.Name,
	})
	if c.Site != "" {
		all[v1alpha1.LabelSite] = c.Site
	}
	return all
}

// lastingMeta is for volumes and credentials. They have no owner, so the garbage collector never
// takes them.
func (c Component) lastingMeta(name string) metav1.ObjectMeta {
	cluster := c.blueprint.Cluster
	return metav1.ObjectMeta{
		Name:        name,
		Namespace:   cluster.Namespace,
		Labels:      c.labels(),
		Annotations: map[string]string{AnnotationCluster: cluster.Name},
	}
}

// ownedMeta is for objects that go with their Cluster.
func (c Component) ownedMeta(name string) metav1.ObjectMeta {
	meta := c.lastingMeta(name)
	meta.OwnerReferences = []metav1.OwnerReference{
		*metav1.NewControllerRef(c.blueprint.Cluster, v1alpha1.SchemeGroupVersion.WithKind("Cluster")),
	}
	if c.Site != "" {
		placeIn(c.Site, &meta)
	}
	return meta
}
