package plan

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ballast-db/ballast/internal/schedule"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// retryDelays are by the number of failures in a row. That many failed Backups are kept.
var retryDelays = []time.Duration{time.Minute, 15 * time.Minute, 2 * time.Hour}

// baseDelay spaces out backups that complete, and yet give the log no base, as when it has one gap after another.
const baseDelay = 5 * time.Minute

func isAutomatic(backup *v1alpha1.Backup) bool {
	return backup.Labels[v1alpha1.LabelAutomatic] == "true"
}

// counts is false until a Backup is over, and for one of a user's that was never tried, as when the Cluster was stopped.
func counts(backup *v1alpha1.Backup) bool {
	status := recordOf(backup)
	return isOver(status) && (isAutomatic(backup) || status.Duration != nil)
}

// lastScheduled outlasts the Backup that it is of.
func (s Snapshot) lastScheduled() (last time.Time) {
	if status := s.Cluster.Status.Backup; status != nil && status.LastScheduleTime != nil {
		last = status.LastScheduleTime.Time
	}
	for _, backup := range s.inPolicy() {
		if isAutomatic(backup) && backup.CreationTimestamp.After(last) {
			last = backup.CreationTimestamp.Time
		}
	}
	return last
}

// schedule makes no Backup while another is not over, and one for any number of turns that were missed.
func (p *backupPlanner) schedule() {
	policy, backups := p.Cluster.Spec.Backup, p.inPolicy()
	if policy == nil || p.Cluster.Spec.Stopped || p.Cluster.Spec.Paused {
		return
	}
	failed := slices.DeleteFunc(slices.Clone(backups), func(b *v1alpha1.Backup) bool { return !isAutomatic(b) || recordOf(b).Phase != v1alpha1.BackupFailed })
	for _, backup := range failed[:max(len(failed)-len(retryDelays), 0)] {
		p.remove(backup)
	}
	dues := p.dueTimes(policy, backups)
	if len(dues) == 0 || !p.canCopy() || slices.ContainsFunc(p.Backups, func(b *v1alpha1.Backup) bool { return !isOver(recordOf(b)) }) {
		return
	}
	if due := slices.MinFunc(dues, time.Time.Compare); due.After(p.Now) {
		p.recheckAt(due)
		return
	}
	// A plan from a snapshot that lacks the Backup makes the same one again.
	suffix := wire.ConfigFiles{string(p.Cluster.UID): p.endedDigest()}.Generation()[:4]
	p.do("Backup", Create{&v1alpha1.Backup{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: p.Cluster.Namespace, Name: p.Cluster.Name + p.Now.UTC().Format("-20060102-1504-") + suffix,
			Labels: map[string]string{v1alpha1.LabelCluster: p.Cluster.Name, v1alpha1.LabelAutomatic: "true"},
		},
		Spec: v1alpha1.BackupSpec{Cluster: p.Cluster.Name, StoreReference: policy.StoreReference},
	}})
}

// dueTimes has one for each reason to take a backup.
func (p *backupPlanner) dueTimes(policy *v1alpha1.BackupPolicy, backups []*v1alpha1.Backup) (dues []time.Time) {
	if turns, err := schedule.ParseIn(policy.Schedule, policy.TimeZone); err == nil {
		dues = append(dues, turns.After(slices.MaxFunc([]time.Time{p.lastScheduled(), p.Cluster.CreationTimestamp.Time}, time.Time.Compare)))
	}
	state := p.main.archiveState()
	if state == nil || state.Problem != "" || state.Backups != p.endedDigest() {
		return dues
	}
	var failures int
	var lastEnded time.Time
	for _, backup := range backups {
		if status := recordOf(backup); !counts(backup) {
			continue
		} else if failures, lastEnded = failures+1, status.CompletionTime.Time; !hasFailed(status) {
			failures = 0
		}
	}
	if failures > 0 {
		return append(dues, lastEnded.Add(retryDelays[min(failures, len(retryDelays))-1]))
	}
	if state.From.IsZero() {
		return append(dues, lastEnded.Add(baseDelay))
	}
	return dues
}
