package plan

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/schedule"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// startLimit is how long a Backup whose turn it is waits for a primary, and its Job for a pod.
const startLimit = time.Hour

// runBackups takes one backup and one drill at a time, in the order of their creation.
func (p *backupPlanner) runBackups() {
	var copying, drilling *v1alpha1.Backup
	var lastEnded time.Time
	for _, backup := range p.Backups {
		record := recordOf(backup)
		isOrphan := p.Cluster == nil || backup.CreationTimestamp.Before(&p.Cluster.CreationTimestamp)
		switch {
		case backup.DeletionTimestamp != nil:
		case !isOver(record) && copying != nil:
			p.show(backup, v1alpha1.BackupStatus{Phase: v1alpha1.BackupPending, Message: "waits for Backup " + copying.Name})
		case !isOver(record):
			copying = backup
			p.copy(backup, isOrphan, lastEnded)
		case isDrilling(record) && drilling == nil:
			drilling = backup
			p.drill(backup, record, isOrphan)
		default:
			p.show(backup, record)
		}
		if isOver(record) {
			lastEnded = record.CompletionTime.Time
			p.removeJob(render.BackupJobName(backup))
		}
		if isOver(record) && !isDrilling(record) {
			p.removeJob(render.DrillJobName(backup))
		}
	}
}

func (p *backupPlanner) removeJob(name string) {
	if job := Find[*batchv1.Job](p.Children, name); job != nil {
		p.removeLostPods(job)
		p.remove(job)
	}
}

func (p *backupPlanner) copy(backup *v1alpha1.Backup, isOrphan bool, lastEnded time.Time) {
	job := Find[*batchv1.Job](p.Children, render.BackupJobName(backup))
	if outcome, hasEnded := p.ending(job); hasEnded {
		p.conclude(backup, outcome)
		return
	}
	if isOrphan {
		p.fail(backup, "Cluster %s has been deleted", backup.Spec.Cluster)
		return
	}
	if job != nil {
		p.followCopy(backup, job)
		return
	}
	wait := "waits for the Cluster to be created, and to have a primary"
	if p.unusable != nil {
		wait = "waits for the Cluster's definition: " + p.unusable.Error()
	} else if p.canCopy() {
		wait = "waits for its Job; if that lasts, the Cluster's events say why"
	}
	switch deadline := slices.MaxFunc([]time.Time{backup.CreationTimestamp.Time, lastEnded}, time.Time.Compare).Add(startLimit); {
	case p.Cluster.Spec.Stopped:
		p.fail(backup, "Cluster %s is stopped", p.Cluster.Name)
	case p.main != nil && p.blueprint.CheckBackups() != nil:
		p.fail(backup, "%v", p.blueprint.CheckBackups())
	case p.store(backup.Spec.StoreReference).Problem != "":
		p.fail(backup, "%s", p.store(backup.Spec.StoreReference).Problem)
	case p.Now.After(deadline) && backup.Status.Phase == v1alpha1.BackupPending && backup.Status.Message == wait:
		p.fail(backup, "for %s, it %s", startLimit, strings.Replace(wait, "waits", "has waited", 1))
	default:
		p.recheckAt(slices.MaxFunc([]time.Time{deadline, p.Now}, time.Time.Compare).Add(time.Second))
		if p.show(backup, v1alpha1.BackupStatus{Phase: v1alpha1.BackupPending, Message: wait}); p.canCopy() {
			p.do("Job", Create{p.blueprint.BackupJob(backup, p.Images)})
		}
	}
}

// canCopy waits out a Cluster's creation, so that a replica is there to be copied, and an import is whole.
func (p *backupPlanner) canCopy() bool {
	phase := p.Cluster.Status.Phase
	return p.main != nil && len(p.sources()) > 0 && phase != "" && phase != v1alpha1.ClusterCreating && !p.isImporting(p.main)
}

// sources has the replicas first. One that is about to go is none.
func (p *backupPlanner) sources() (sources []wire.Address) {
	g := p.main
	if g.primary == nil || !g.serves(g.primary) {
		return nil
	}
	for _, m := range g.members {
		if m != g.primary && g.serves(m) && g.stays(m) && !m.isCondemned {
			sources = append(sources, wire.Address{Name: m.pod.Name, IP: m.pod.Status.PodIP})
		}
	}
	return append(sources, wire.Address{Name: g.primary.pod.Name, IP: g.primary.pod.Status.PodIP})
}

func (p *backupPlanner) followCopy(backup *v1alpha1.Backup, job *batchv1.Job) {
	pod, wait, isHopeless := p.workerOf(job)
	if isHopeless {
		p.fail(backup, "%s", wait)
		return
	}
	if pod == nil {
		// A Job falls silent a moment before its pod says how it ended.
		if backup.Status.Phase != v1alpha1.BackupRunning || p.jobPodWait(job) != nil {
			p.show(backup, v1alpha1.BackupStatus{Phase: v1alpha1.BackupPending, Message: wait, StartTime: backup.Status.StartTime})
		}
		return
	}
	// While it is not known who serves, the Job goes on with what it has.
	if p.main != nil && p.HasHeardFromAll() {
		order := &wire.Backup{
			Store: p.store(backup.Spec.StoreReference), Life: render.LifeOf(p.Cluster), Name: backup.Name, Engine: p.blueprint.DataEngine(), DataID: p.main.route.DataID, Sources: p.sources(),
		}
		if slices.Contains(p.inPolicy(), backup) {
			order.Retention, _ = schedule.ParseSpan(p.Cluster.Spec.Backup.Retention) // Validation has refused what does not parse.
		}
		p.order(pod, wire.Stores{Backup: order})
	}
	report := p.Members[pod.Name].Report
	p.show(backup, v1alpha1.BackupStatus{
		Phase: v1alpha1.BackupRunning, Message: summarize([]Wait{{Message: report.Progress}}).Message, CopiedBytes: max(report.Copied, 0), StartTime: cmp.Or(backup.Status.StartTime, stamp(p.Now)),
	})
}

// workerOf returns the pod of a Job that can be heard, or else why there is none.
func (p *backupPlanner) workerOf(job *batchv1.Job) (_ *corev1.Pod, wait string, isHopeless bool) {
	p.removeLostPods(job)
	wait, since := "Job "+job.Name+" is starting", job.CreationTimestamp.Time
	for _, pod := range p.podsOf(job) {
		member := p.Members[pod.Name]
		switch {
		case pod.DeletionTimestamp != nil:
			since = p.Now
		case member.Report != nil:
			return pod, "", false
		case pod.Status.Phase == corev1.PodRunning && hasCrashed(pod): // A sidecar keeps it running.
			p.remove(pod)
			since = p.Now
		case pod.Status.Phase == corev1.PodRunning, pod.Status.Phase == corev1.PodFailed && job.Status.Failed == 0:
			// It may be at work, or have just ended. One that gets no order gives up by itself.
			wait, since = fmt.Sprintf("the agent of %s does not answer on port %d", pod.Name, wire.AgentPort), p.Now
		case pod.CreationTimestamp.After(since):
			since = pod.CreationTimestamp.Time
		}
	}
	if fault := p.jobPodWait(job); fault != nil {
		wait = fault.Message
	}
	if hasGivenUp(job) {
		return nil, "Job " + job.Name + " has lost its pods, or run out of time: " + wait, true
	}
	p.recheckAt(p.Now.Add(keysInterval))
	return nil, wait, p.Now.Sub(since) > startLimit && (job.Status.Failed == 0 || p.PodRefusals[job.UID] != "" || slices.ContainsFunc(p.podsOf(job), isPending))
}

func hasCrashed(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool { return c.Name == render.JobContainer && c.State.Terminated != nil })
}

func isPending(pod *corev1.Pod) bool { return pod.Status.Phase == corev1.PodPending }

// ending returns the outcome of a Job that has one.
func (p *backupPlanner) ending(job *batchv1.Job) (outcome wire.BackupOutcome, hasEnded bool) {
	if job == nil {
		return outcome, false
	}
	for _, exit := range p.ownExits(job) {
		if exit.ExitCode == 0 && json.Unmarshal([]byte(exit.Message), &outcome) == nil && !outcome.Ended.IsZero() {
			return outcome, true
		}
	}
	if job.Status.Succeeded > 0 && len(p.podsOf(job)) == 0 {
		return wire.BackupOutcome{Failure: "the pod of Job " + job.Name + " was removed before its outcome was read", Began: job.CreationTimestamp.Time, Ended: p.Now}, true
	}
	return outcome, false
}

func (p *backupPlanner) conclude(backup *v1alpha1.Backup, outcome wire.BackupOutcome) {
	status := v1alpha1.BackupStatus{
		Phase: v1alpha1.BackupFailed, Message: outcome.Failure, StartTime: stamp(outcome.Began), CompletionTime: stamp(outcome.Ended), Duration: durationOf(outcome),
	}
	if outcome.Failure != "" {
		p.record(backup, status)
		return
	}
	status.Phase, status.Message, status.Member, status.Location = v1alpha1.BackupCompleted, outcome.Warning, outcome.Member, outcome.Location
	status.CopiedBytes, status.StoredBytes = max(outcome.Size, 0), max(outcome.StoredSize, 0)
	if backup.Spec.Drill || p.Cluster != nil && slices.Contains(p.inPolicy(), backup) && p.Cluster.Spec.Backup.Drill {
		status.Drill = &v1alpha1.DrillStatus{Phase: v1alpha1.DrillRunning}
	}
	p.record(backup, status, p.expire(outcome)...)
}

// expire has the Backups follow what the retention has done in the store. It returns the subjects of its steps.
func (p *backupPlanner) expire(outcome wire.BackupOutcome) (subjects []string) {
	for _, backup := range p.Backups {
		status := recordOf(backup)
		// Its time is cut to the second.
		if status.Phase != v1alpha1.BackupCompleted || !isOver(status) || path.Dir(status.Location) != path.Dir(outcome.Location) ||
			status.CompletionTime.Add(time.Second).After(outcome.ExpiredBy) || slices.Contains(outcome.Spared, path.Base(status.Location)) {
			continue
		}
		if subjects = append(subjects, SubjectOf(backup)); isAutomatic(backup) {
			p.remove(backup)
			continue
		}
		if status.Phase, status.Message = v1alpha1.BackupExpired, "the Cluster's retention has removed it from the store"; status.Drill != nil && status.Drill.Phase == v1alpha1.DrillRunning {
			status.Drill = nil
		}
		p.record(backup, status)
	}
	return subjects
}
