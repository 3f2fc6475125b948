package plan

import (
	"cmp"
	"regexp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// describeBackups keeps what was last known while no primary can be heard, so that a failover changes nothing.
func (p *planner) describeBackups(g *group) {
	if p.Cluster.Spec.Backup == nil {
		p.plan.status.Backup = nil
		return
	}
	status, state := cmp.Or(p.plan.status.Backup, &v1alpha1.ClusterBackupStatus{}), g.archiveState()
	p.plan.status.Backup, status.Life, status.LastScheduleTime = status, render.LifeOf(p.Cluster).ID, stamp(p.lastScheduled())
	switch was := meta.FindStatusCondition(p.Cluster.Status.Conditions, v1alpha1.ConditionBackedUp); {
	case p.Cluster.Spec.Stopped && status.RestorableFrom != nil && status.RestorableUntil == nil:
		// The members have yet to be told, and a primary ships all that it has acknowledged.
		if status.RestorableUntil = stamp(p.Now); state == nil || state.Problem != "" {
			status.RestorableUntil = reachedBy(status, p.Now)
		}
		p.plan.backedUp = p.backupVerdict(status, true)
	case !p.Cluster.Spec.Stopped && !g.hasPrimary() && status.RestorableFrom != nil && !p.brokenSince().IsZero():
		status.RestorableUntil = cmp.Or(status.RestorableUntil, reachedBy(status, p.brokenSince()))
		p.plan.backedUp = progress(v1alpha1.ReasonNoPrimary, "nothing is backed up while the Cluster has no primary")
	case was != nil && (p.Cluster.Spec.Stopped || state == nil):
		p.plan.backedUp = &Wait{Reason: was.Reason, Message: was.Message}
	case state == nil:
		p.plan.backedUp = p.backupVerdict(status, false)
	case state.Problem != "":
		if status.RestorableFrom != nil && state.HasLog {
			status.RestorableUntil = cmp.Or(stamp(state.Until), status.RestorableUntil, reachedBy(status, p.Now))
		}
		problem := &Wait{Reason: cmp.Or(reasonPattern.FindString(state.Reason), v1alpha1.ReasonArchiveFailing), Message: state.Problem}
		if state.HasLog {
			problem.Message = "the log is not being archived: " + state.Problem + "; members keep it until it takes a fifth of their volumes, and then the archive gets a gap"
		}
		p.plan.backedUp = new(summarize([]Wait{*problem}))
	default:
		// It is rounded up, so that it can be restored.
		status.RestorableFrom, status.RestorableUntil, status.LastBackupTime = nil, nil, stamp(state.Last)
		if !state.From.IsZero() {
			status.RestorableFrom = stamp(state.From.Add(time.Second - 1))
		}
		if !state.HasLog {
			status.RestorableFrom, status.RestorableUntil = stamp(state.From), stamp(state.Last)
		}
		p.plan.backedUp = p.backupVerdict(status, state.HasLog)
	}
}

// reachedBy is how far an archive that worked until a moment has got at least.
func reachedBy(status *v1alpha1.ClusterBackupStatus, moment time.Time) *metav1.Time {
	return stamp(slices.MaxFunc([]time.Time{status.RestorableFrom.Time, moment.Add(-time.Minute)}, time.Time.Compare))
}

// brokenSince is zero unless the Cluster has been Degraded for longer than a failover takes.
func (p *planner) brokenSince() time.Time {
	degraded := meta.FindStatusCondition(p.Cluster.Status.Conditions, v1alpha1.ConditionDegraded)
	if degraded == nil || degraded.Status != metav1.ConditionTrue {
		return time.Time{}
	}
	if due := degraded.LastTransitionTime.Add(time.Minute); p.Now.Before(due) {
		p.recheckAt(due)
		return time.Time{}
	}
	return degraded.LastTransitionTime.Time
}

// reasonPattern keeps what an agent says from making the status invalid.
var reasonPattern = regexp.MustCompile(`^[A-Z][A-Za-z]{0,40}$`)

func (p *planner) backupVerdict(status *v1alpha1.ClusterBackupStatus, hasLog bool) *Wait {
	for _, backup := range slices.Backward(p.inPolicy()) {
		switch record := recordOf(backup); {
		case !counts(backup):
			continue
		case record.Phase == v1alpha1.BackupFailed:
			return progress(v1alpha1.ReasonBackupFailed, "Backup %s has failed: %s", backup.Name, record.Message)
		case hasFailed(record):
			return progress(v1alpha1.ReasonDrillFailed, "Backup %s has failed its drill: %s", backup.Name, record.Drill.Message)
		}
		break
	}
	show := func(t *metav1.Time) string { return t.UTC().Format(time.RFC3339) }
	switch {
	case status.RestorableFrom == nil && status.LastBackupTime != nil:
		return progress(v1alpha1.ReasonLogBroken, "the archived log does not go on from any backup, so no later moment can be restored until the next one is taken")
	case status.RestorableFrom == nil:
		return progress(v1alpha1.ReasonNoBackupYet, "the store has no backup of this Cluster yet")
	case !hasLog:
		return progress(v1alpha1.ReasonRestorable, "the last backup is of %s", show(cmp.Or(status.LastBackupTime, status.RestorableFrom)))
	case status.RestorableUntil != nil:
		return progress(v1alpha1.ReasonRestorable, "any moment from %s to %s can be restored", show(status.RestorableFrom), show(status.RestorableUntil))
	default:
		return progress(v1alpha1.ReasonRestorable, "any moment since %s can be restored; the archive is less than a minute behind", show(status.RestorableFrom))
	}
}
