package plan

import (
	"encoding/json"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// recordOf returns how a Backup has ended, or nothing. A Backup that was made from another's manifest has not.
func recordOf(backup *v1alpha1.Backup) v1alpha1.BackupStatus {
	var record render.BackupRecord
	if json.Unmarshal([]byte(backup.Annotations[render.AnnotationOutcome]), &record) != nil || record.UID != backup.UID {
		return v1alpha1.BackupStatus{}
	}
	return record.Status
}

func isOver(status v1alpha1.BackupStatus) bool {
	return status.CompletionTime != nil && status.Phase != v1alpha1.BackupPending && status.Phase != v1alpha1.BackupRunning
}

func isDrilling(status v1alpha1.BackupStatus) bool {
	return status.Phase == v1alpha1.BackupCompleted && status.Drill != nil && status.Drill.Phase == v1alpha1.DrillRunning
}

func hasFailed(status v1alpha1.BackupStatus) bool {
	return status.Phase == v1alpha1.BackupFailed || status.Drill != nil && status.Drill.Phase == v1alpha1.DrillFailed
}

// record stores an end, and the next plan shows it.
func (p *backupPlanner) record(backup *v1alpha1.Backup, status v1alpha1.BackupStatus, needs ...string) {
	encoded, _ := json.Marshal(render.BackupRecord{UID: backup.UID, Status: status}) // It has only text, numbers and times.
	updated := backup.DeepCopy()
	metav1.SetMetaDataAnnotation(&updated.ObjectMeta, render.AnnotationOutcome, string(encoded))
	p.do(SubjectOf(backup), Update{updated}, needs...)
}

func (p *backupPlanner) show(backup *v1alpha1.Backup, status v1alpha1.BackupStatus) {
	if !equality.Semantic.DeepEqual(backup.Status, status) {
		p.do(SubjectOf(backup), ShowBackup{Backup: backup, Status: status})
	}
}

func (p *backupPlanner) fail(backup *v1alpha1.Backup, format string, args ...any) {
	p.record(backup, v1alpha1.BackupStatus{
		Phase: v1alpha1.BackupFailed, Message: summarize([]Wait{{Message: fmt.Sprintf(format, args...)}}).Message, StartTime: backup.Status.StartTime, CompletionTime: stamp(p.Now),
	})
}

// stamp is as the API stores it, so that it compares equal with what is read back.
func stamp(t time.Time) *metav1.Time {
	if t.IsZero() {
		return nil
	}
	return new(metav1.NewTime(t.Truncate(time.Second)))
}

func durationOf(outcome wire.BackupOutcome) *metav1.Duration {
	return &metav1.Duration{Duration: max(outcome.Ended.Sub(outcome.Began).Round(100*time.Millisecond), 100*time.Millisecond)}
}
