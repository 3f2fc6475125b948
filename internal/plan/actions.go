package plan

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// Action is one write, to Kubernetes or to an agent. It is one of the types in this file, and its
// text completes "to ...".
type Action interface{ fmt.Stringer }

// Create makes an object.
type Create struct{ Object Object }

// Update replaces an object, if it has not changed since the snapshot.
type Update struct{ Object Object }

// Delete removes an object, if it has not changed since the snapshot.
type Delete struct {
	Object Object
	// Force does not wait for a pod's node to confirm that it has stopped.
	Force bool
}

// Mark changes a pod's labels and annotations, if it has not changed since the snapshot.
type Mark struct {
	// Pod is as the snapshot has it, and Marked has the metadata that it should have.
	Pod, Marked *corev1.Pod
	Purpose     string
}

// Resize changes a running pod's resources, if it has not changed since the snapshot.
type Resize struct {
	Pod       *corev1.Pod
	Resources corev1.ResourceRequirements
	// IfRefused records that Kubernetes will not do it.
	IfRefused Mark
}

// Reload has a member's running engine take other config files.
type Reload struct {
	Pod   *corev1.Pod
	Order wire.Reload
}

// RestartEngine has a member restart its engine, in the pod that it has.
type RestartEngine struct{ Pod *corev1.Pod }

// Found orders a member to start a new database.
type Found struct {
	Pod   *corev1.Pod
	Order wire.Found
}

// SendRoster tells the primary who its members should be.
type SendRoster struct {
	Pod   *corev1.Pod
	Order wire.Roster
}

// Switchover asks the primary to hand over. The failover loop does the rest.
type Switchover struct {
	Pod   *corev1.Pod
	Order wire.Resign
}

// SendStores tells an agent what it has to do with backups.
type SendStores struct {
	Pod   *corev1.Pod
	Order wire.Stores
}

// ShowBackup writes a Backup's status, if it has not changed since the snapshot.
type ShowBackup struct {
	Backup *v1alpha1.Backup
	Status v1alpha1.BackupStatus
}

// DeleteData removes every claim and Secret of the Cluster, at home and in those Sites. It is carried out from fresh reads.
type DeleteData struct{ Sites []string }

// Release removes Ballast's finalizers from the Cluster, if fresh reads find nothing that it owns in the Vacated Sites.
type Release struct{ Vacated []string }

func (a Create) String() string { return "create " + SubjectOf(a.Object) }
func (a Update) String() string { return "update " + SubjectOf(a.Object) }
func (a Delete) String() string { return "delete " + SubjectOf(a.Object) }
func (a Found) String() string  { return "start a new database on " + a.Pod.Name }

func (a Mark) String() string   { return a.Purpose }
func (a Resize) String() string { return "resize " + a.Pod.Name + " in place" }
func (a Reload) String() string { return "reload the config of " + a.Pod.Name }

func (a SendStores) String() string    { return "tell " + a.Pod.Name + " of its stores" }
func (a ShowBackup) String() string    { return "write the status of " + SubjectOf(a.Backup) }
func (a RestartEngine) String() string { return "restart the engine of " + a.Pod.Name }

func mark(pod *corev1.Pod, purpose string, change func(*metav1.ObjectMeta)) Mark {
	marked := &corev1.Pod{ObjectMeta: *pod.ObjectMeta.DeepCopy()}
	change(&marked.ObjectMeta)
	return Mark{Pod: pod, Marked: marked, Purpose: purpose}
}

func annotate(pod *corev1.Pod, key, value, purpose string) Mark {
	return mark(pod, purpose, func(meta *metav1.ObjectMeta) { metav1.SetMetaDataAnnotation(meta, key, value) })
}

func (a SendRoster) String() string {
	return "tell " + a.Pod.Name + " that its members are " + strings.Join(namesOf(a.Order.Members), ", ")
}

func (a Switchover) String() string {
	return "switch over from " + a.Pod.Name + " to " + a.Order.Successor
}

func (DeleteData) String() string { return "delete the volumes and credentials" }
func (Release) String() string    { return "remove the finalizer" }

func namesOf(roster []wire.Address) []string {
	var names []string
	for _, address := range roster {
		names = append(names, address.Name)
	}
	return names
}
