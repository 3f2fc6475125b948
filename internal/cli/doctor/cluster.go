package doctor

import (
	"context"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"

	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

const (
	longLag       = 60
	expiresSoonIn = 14 * 24 * time.Hour
)

// cures are for the reasons whose messages have none. CLUSTER stands for the Cluster and its namespace.
var cures = map[string]string{
	v1alpha1.ReasonUnschedulable:    "lower spec.resources.requests, relax the placement in spec.pod, or add a node that fits",
	v1alpha1.ReasonImageUnavailable: "a private registry needs spec.pod.imagePullSecrets; \"kubectl get clusterversions\" has the images",
	v1alpha1.ReasonPodRefused:       "raise the quota, or make spec.pod fit the namespace's policies",
	v1alpha1.ReasonMountFailing:     "create what is missing, or take it out of spec.pod",
	v1alpha1.ReasonContainerFailing: "kubectl ballast logs CLUSTER MEMBER --previous; if a change brought it on, revert that",
	v1alpha1.ReasonMemberFailing:    "kubectl ballast logs CLUSTER MEMBER; if a change brought it on, revert that",
	v1alpha1.ReasonMemberDown:       "bring its pod or node back; if that is gone for good: kubectl ballast rebuild CLUSTER MEMBER",
	v1alpha1.ReasonNoPrimary:        "bring those members back; to see what going on without them would lose: kubectl ballast failover CLUSTER --dry-run",
}

func (v *Visit) findClusters(ctx context.Context) error {
	if v.Cluster != "" {
		cluster, err := v.Ballast.Clusters(v.Namespace).Get(ctx, v.Cluster, metav1.GetOptions{})
		if err == nil {
			v.clusters = append(v.clusters, *cluster)
		} else {
			v.find(Failed, "cannot read Cluster %s: %v", v.Cluster, err)
		}
		return nil
	}
	list, err := v.Ballast.Clusters(v.Namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	if v.clusters = list.Items; len(v.clusters) == 0 {
		v.find(Skipped, "it has no Cluster")
	}
	return nil
}

func (v *Visit) checkStores(ctx context.Context) error {
	stores, err := v.Ballast.BackupStores(v.Namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, store := range stores.Items {
		switch ready := meta.FindStatusCondition(store.Status.Conditions, v1alpha1.ConditionReady); {
		case ready == nil || ready.Status == metav1.ConditionUnknown:
			v.find(Skipped, "BackupStore %s has not been tried yet", store.Name)
		case ready.Status == metav1.ConditionTrue:
			v.find(OK, "BackupStore %s works", store.Name)
		default:
			v.find(Failed, "BackupStore %s does not work: %s", store.Name, ready.Message).advise("correct the BackupStore, or the Secrets that it names; it is tried again by itself")
		}
	}
	return nil
}

func (v *Visit) examineCluster(ctx context.Context, cluster *v1alpha1.Cluster) {
	v.subject = "Cluster " + cluster.Name
	v.checkConditions(cluster)
	for _, certificate := range cluster.Status.Certificates {
		if ends := certificate.ExpirationTimestamp; time.Until(ends.Time) < expiresSoonIn {
			v.find(Warning, "the %s certificate is valid until %s", certificate.Name, ends.UTC().Format(time.RFC3339)).advise("renew the one in spec.tls.secretName; Ballast renews its own")
		}
	}
	ofCluster := metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector("spec.cluster", cluster.Name).String()}
	v.check(ctx, "list Members", func(ctx context.Context) error {
		members, err := v.Ballast.Members(v.Namespace).List(ctx, ofCluster)
		if err == nil && cluster.Status.Phase == v1alpha1.ClusterRunning {
			v.checkMembers(cluster, members.Items)
		}
		return err
	})
	v.check(ctx, "list Backups", func(ctx context.Context) error {
		backups, err := v.Ballast.Backups(v.Namespace).List(ctx, ofCluster)
		if err == nil {
			v.checkBackups(cluster, backups.Items)
		}
		return err
	})
}

func (v *Visit) checkConditions(cluster *v1alpha1.Cluster) {
	status := cluster.Status
	switch {
	case status.ObservedGeneration < cluster.Generation:
		v.find(Warning, "Ballast has yet to act on the spec").advise("if that lasts: kubectl -n %s logs -l %s", v.system, serverSelector)
	case cluster.Spec.Paused:
		v.find(Warning, "it is paused, so Ballast changes nothing, and does not fail over").advise("unset spec.paused")
	case status.Phase == v1alpha1.ClusterStopped:
		v.find(Warning, "it is stopped").advise("kubectl ballast start -n %s %s", v.Namespace, cluster.Name)
	case status.Phase == v1alpha1.ClusterRunning:
		v.find(OK, "it is ready")
	}
	advised := map[string]bool{}
	for _, wait := range status.Waits {
		if !wait.Fault && status.Phase == v1alpha1.ClusterDegraded {
			continue // It follows from a fault.
		}
		finding := v.find(map[bool]Verdict{true: Failed, false: Warning}[wait.Fault], "%s: %s", wait.Reason, wait.Message)
		if !advised[wait.Reason] {
			advised[wait.Reason], finding.Advice = true, strings.ReplaceAll(cures[wait.Reason], "CLUSTER", "-n "+v.Namespace+" "+cluster.Name)
		}
	}
	if low := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionLowDiskSpace); low != nil && !advised[v1alpha1.ReasonVolumeFull] {
		v.find(Warning, "%s", low.Message)
	}
}

func (v *Visit) checkMembers(cluster *v1alpha1.Cluster, members []v1alpha1.Member) {
	for _, component := range cluster.Status.Components {
		voters, most, crowded := map[string]int{}, 0, ""
		for _, member := range members {
			if node := nodeOf(&member); member.Spec.Component == component.Name && member.Status.Voter {
				if voters[node]++; voters[node] > most {
					most, crowded = voters[node], node
				}
			}
		}
		switch all := len(component.Voters); {
		case all == 0:
		case all < 3:
			v.find(Warning, "%s cannot fail over, as that takes three members and it has %d", component.Name, all).advise("raise its replicas")
		case all-most <= all/2:
			v.find(Warning, "%s would lose its majority with node %s, which has %d of its %d voters", component.Name, crowded, most, all).advise("add nodes, and rebuild a member to move it")
		default:
			v.find(OK, "%s can lose any one node", component.Name)
		}
	}
	for _, member := range members {
		if lag := member.Status.LagSeconds; lag != nil && *lag >= longLag {
			v.find(Warning, "%s is %d s behind its primary", member.Name, *lag).advise("look for long queries on it, and at its disk and CPU")
		}
	}
}

// nodeOf names the Site too, as two may have nodes of one name.
func nodeOf(member *v1alpha1.Member) string {
	if member.Spec.Site == "" {
		return member.Status.NodeName
	}
	return member.Status.NodeName + " of Site " + member.Spec.Site
}

func (v *Visit) checkBackups(cluster *v1alpha1.Cluster, backups []v1alpha1.Backup) {
	switch kept := meta.FindStatusCondition(cluster.Status.Conditions, v1alpha1.ConditionBackedUp); {
	case cluster.Spec.Backup == nil:
		v.find(Warning, "it is not being backed up").advise("set spec.backup")
	case kept == nil:
		v.find(Warning, "its backups have not begun")
	case kept.Status == metav1.ConditionTrue:
		v.find(OK, "%s", kept.Message)
	case kept.Reason == v1alpha1.ReasonNoBackupYet:
		v.find(Warning, "%s", kept.Message)
	default:
		v.find(Failed, "%s: %s", kept.Reason, kept.Message)
		return
	}
	if len(backups) > 0 {
		newest := slices.MaxFunc(backups, func(a, b v1alpha1.Backup) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
		if newest.Status.Phase == v1alpha1.BackupFailed {
			v.find(Failed, "Backup %s has failed: %s", newest.Name, newest.Status.Message)
		}
	}
}
