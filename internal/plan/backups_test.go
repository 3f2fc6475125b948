package plan

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// vault adds Backups, their Jobs and a primary's view of the store to a world that has settled.
type vault struct {
	*world
	backups []*v1alpha1.Backup
	jobs    []Object
	archive wire.ArchiveState
	problem string
	// refusals are of pods.
	refusals    map[types.UID]string
	refusesJobs bool
}

func newVault(t *testing.T, policy v1alpha1.BackupPolicy) *vault {
	v := &vault{world: newWorld(t, 3), archive: wire.ArchiveState{HasLog: true}}
	policy.Store, v.engine.Definition.Components[0].Driver = "s3", "postgresql"
	v.cluster.CreationTimestamp, v.cluster.Spec.Backup = metav1.NewTime(v.now), &policy
	v.settle()
	return v
}

func (v *vault) snapshot() Snapshot {
	s := v.world.snapshot()
	s.PodRefusals = v.refusals
	s.Backups, s.Children = slices.Clone(v.backups), append(s.Children, v.jobs...)
	if v.archive.Backups = ""; v.cluster != nil {
		v.archive.Backups = s.endedDigest()
		s.Members["shop-0"].Report.Archive = &v.archive
	}
	return s
}

// run carries out plans until they write nothing.
func (v *vault) run() {
	for range 10 {
		s, stores := v.snapshot(), Stores{}
		for _, name := range StoresNeeded(s) {
			stores[name] = wire.Store{Problem: v.problem}
		}
		steps := slices.DeleteFunc(Backups(s, stores).Steps, func(step Step) bool {
			_, isOrder := step.Action.(SendStores)
			return isOrder || v.refusesJobs && step.Subject == "Job"
		})
		if len(steps) == 0 {
			return
		}
		for _, step := range steps {
			v.take(step.Action)
		}
	}
	require.Fail(v.t, "the plans never end")
}

func (v *vault) take(action Action) {
	at := func(object Object) int {
		return slices.IndexFunc(v.backups, func(b *v1alpha1.Backup) bool { return b.UID == object.GetUID() })
	}
	switch action := action.(type) {
	case Create:
		action.Object.SetUID(types.UID(v.next()))
		action.Object.SetCreationTimestamp(metav1.NewTime(v.now))
		if backup, is := action.Object.(*v1alpha1.Backup); is {
			v.backups = append(v.backups, backup)
		} else {
			v.jobs = append(v.jobs, action.Object)
		}
	case Update:
		v.backups[at(action.Object)] = action.Object.(*v1alpha1.Backup)
	case ShowBackup:
		v.backups[at(action.Backup)].Status = action.Status
	case Delete:
		v.backups = slices.DeleteFunc(v.backups, func(b *v1alpha1.Backup) bool { return b.UID == action.Object.GetUID() })
		v.jobs = slices.DeleteFunc(v.jobs, func(o Object) bool { return o == action.Object || metav1.IsControlledBy(o, action.Object) })
	}
}

func (v *vault) ask(name string) {
	v.take(Create{&v1alpha1.Backup{
		ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: name}, Spec: v1alpha1.BackupSpec{Cluster: "shop", StoreReference: v1alpha1.StoreReference{Store: "s3"}},
	}})
	v.run()
}

// finish ends the one Job that there is.
func (v *vault) finish(outcome wire.BackupOutcome) {
	require.Len(v.t, v.jobs, 1)
	job := v.jobs[0].(*batchv1.Job)
	if outcome.Began, outcome.Ended, outcome.Location = v.now, v.now, "s3://b/backups/"+job.OwnerReferences[0].Name; outcome.Failure == "" {
		v.archive.From, v.archive.Last = v.now, v.now
	}
	message, _ := json.Marshal(outcome)
	v.jobs = append(v.jobs, &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: job.Name + "-x", OwnerReferences: []metav1.OwnerReference{{UID: job.UID, Controller: new(true)}}},
		Status: corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{{
			Name: render.JobContainer, State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Message: string(message)}},
		}}},
	})
	v.run()
}

func (v *vault) pass(span time.Duration) {
	v.now = v.now.Add(span)
	v.run()
}

func (v *vault) phases() (phases []string) {
	for _, backup := range v.backups {
		phases = append(phases, string(backup.Status.Phase))
	}
	return phases
}

func (v *vault) backedUp() string {
	status := Make(v.snapshot()).Status(nil, metav1.NewTime(v.now))
	require.True(v.t, meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionReady))
	v.cluster.Status = status
	return meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionBackedUp).Reason
}

func TestBackupsFollowTheScheduleInItsZone(t *testing.T) {
	v := newVault(t, v1alpha1.BackupPolicy{Schedule: "0 3 * * *", TimeZone: "Asia/Kolkata"})
	assert.Equal(t, v1alpha1.ReasonNoBackupYet, v.backedUp())
	v.run()
	v.finish(wire.BackupOutcome{})
	assert.Equal(t, v1alpha1.ReasonRestorable, v.backedUp())

	v.pass(9*time.Hour + 29*time.Minute)
	require.Len(t, v.backups, 1)
	v.pass(time.Minute)
	require.Len(t, v.backups, 2)
	assert.Regexp(t, `^shop-20300107-2130-[0-9a-f]{4}$`, v.backups[1].Name)
	v.finish(wire.BackupOutcome{})

	v.pass(72 * time.Hour)
	v.finish(wire.BackupOutcome{})
	assert.Len(t, v.backups, 3, "the turns that were missed make one backup")

	v.backedUp()
	v.backups = nil
	v.run()
	assert.Empty(t, v.backups, "one that is deleted is not made again")
}

func TestABackupThatFailsIsTriedAgainEverMoreSlowly(t *testing.T) {
	v := newVault(t, v1alpha1.BackupPolicy{})
	v.run()
	for _, delay := range append(retryDelays, 2*time.Hour) {
		v.finish(wire.BackupOutcome{Failure: "no room"})
		assert.Equal(t, v1alpha1.ReasonBackupFailed, v.backedUp())
		v.pass(delay - time.Second)
		require.Empty(t, v.jobs)
		v.pass(time.Second)
	}
	v.finish(wire.BackupOutcome{})
	assert.Equal(t, []string{"Failed", "Failed", "Failed", "Completed"}, v.phases())
	assert.Equal(t, v1alpha1.ReasonRestorable, v.backedUp())
}

func TestBackupsExpireWithTheirData(t *testing.T) {
	v := newVault(t, v1alpha1.BackupPolicy{Retention: "1h"})
	v.run()
	v.finish(wire.BackupOutcome{})
	for _, name := range []string{"asked", "base"} {
		v.pass(time.Hour)
		v.ask(name)
		v.finish(wire.BackupOutcome{})
	}
	v.pass(3 * time.Hour)
	v.ask("last")
	v.finish(wire.BackupOutcome{ExpiredBy: v.now.Add(-time.Hour), Spared: []string{"base"}})
	assert.Equal(t, []string{"Expired", "Completed", "Completed"}, v.phases())
}

func TestABackupIsTakenOnceWhateverBecomesOfItsStatus(t *testing.T) {
	v := newVault(t, v1alpha1.BackupPolicy{Drill: true})
	v.run()
	v.finish(wire.BackupOutcome{Size: 7})
	v.finish(wire.BackupOutcome{Failure: "the engine did not start"})
	assert.Equal(t, v1alpha1.ReasonDrillFailed, v.backedUp())
	status := v.backups[0].Status
	v.backups[0].Status = v1alpha1.BackupStatus{}
	v.run()
	assert.Equal(t, status, v.backups[0].Status)
	assert.Empty(t, v.jobs)

	exported := v.backups[0].DeepCopy()
	exported.Name, exported.Status = "again", v1alpha1.BackupStatus{}
	v.take(Create{exported})
	v.run()
	assert.Equal(t, []string{"Completed", "Pending"}, v.phases())
}

func TestNoBackupWaitsForEver(t *testing.T) {
	for want, befall := range map[string]func(*vault){
		"Cluster shop has been deleted": func(v *vault) { v.ask("b"); v.cluster = nil },
		"is starting":                   func(v *vault) { v.ask("b"); v.pass(startLimit + time.Second) },
		"exceeded quota": func(v *vault) {
			v.ask("b")
			v.jobs[0].(*batchv1.Job).Status.Failed, v.refusals = 1, map[types.UID]string{v.jobs[0].GetUID(): "exceeded quota"}
			v.pass(startLimit + time.Second)
		},
		"has waited for its Job":  func(v *vault) { v.refusesJobs = true; v.ask("b"); v.pass(startLimit + time.Second) },
		"Cluster shop is stopped": func(v *vault) { v.cluster.Spec.Stopped = true; v.ask("b") },
		"there is no such Secret": func(v *vault) { v.problem = "there is no such Secret"; v.ask("b") },
		"has waited for the Cluster": func(v *vault) {
			v.cluster.Status.Phase = v1alpha1.ClusterCreating
			v.ask("b")
			v.pass(startLimit + time.Second)
		},
	} {
		v := newVault(t, v1alpha1.BackupPolicy{})
		v.cluster.Spec.Backup = nil
		befall(v)
		v.run()
		require.Equal(t, []string{"Failed"}, v.phases(), want)
		assert.Contains(t, v.backups[0].Status.Message, want)
		assert.Empty(t, v.jobs)
	}
}

func TestBackedUpDoesNotOutlastThePrimary(t *testing.T) {
	v := newVault(t, v1alpha1.BackupPolicy{})
	v.run()
	v.finish(wire.BackupOutcome{})
	require.Equal(t, v1alpha1.ReasonRestorable, v.backedUp())
	v.down = map[string]bool{"shop-0": true, "shop-1": true, "shop-2": true}
	for _, want := range []string{v1alpha1.ReasonRestorable, v1alpha1.ReasonNoPrimary} {
		v.now = v.now.Add(2 * time.Minute)
		v.cluster.Status = Make(v.world.snapshot()).Status(nil, metav1.NewTime(v.now))
		require.Equal(t, want, meta.FindStatusCondition(v.cluster.Status.Conditions, v1alpha1.ConditionBackedUp).Reason)
	}
	assert.NotNil(t, v.cluster.Status.Backup.RestorableUntil)
}
