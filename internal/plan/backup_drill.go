package plan

import (
	"path"
	"time"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// drillStartLimit outlasts the drill before it.
const drillStartLimit = 48 * time.Hour

func (p *backupPlanner) drill(backup *v1alpha1.Backup, status v1alpha1.BackupStatus, isOrphan bool) {
	job, drill := Find[*batchv1.Job](p.Children, render.DrillJobName(backup)), status.Drill
	switch outcome, hasEnded := p.ending(job); {
	case hasEnded && outcome.Failure == "":
		drill.Phase, drill.Duration = v1alpha1.DrillPassed, durationOf(outcome)
	case hasEnded:
		drill.Phase, drill.Duration, drill.Message = v1alpha1.DrillFailed, durationOf(outcome), outcome.Failure
	case isOrphan:
		status.Drill = nil // It was never carried out.
	case job == nil && p.Now.Sub(status.CompletionTime.Time) > drillStartLimit:
		drill.Phase, drill.Message = v1alpha1.DrillFailed, "its Job could not be made; the Cluster's events or status say why"
	case p.main == nil:
		drill.Message = p.unusable.Error()
	case job == nil:
		p.startDrill(backup, drill)
	default:
		p.followDrill(backup, job, status.Location, drill)
	}
	if isDrilling(status) {
		p.show(backup, status)
	} else {
		p.record(backup, status)
	}
}

// startDrill takes the config of a member, and the size of the largest volume, as those may have grown.
func (p *backupPlanner) startDrill(backup *v1alpha1.Backup, drill *v1alpha1.DrillStatus) {
	size := p.blueprint.Main().StorageSize
	for _, m := range p.main.members {
		if m.claim != nil && m.claim.Status.Capacity.Storage().Cmp(size) > 0 {
			size = *m.claim.Status.Capacity.Storage()
		}
	}
	if nodeSet, err := p.main.setAtHome(); err != nil {
		drill.Phase, drill.Message = v1alpha1.DrillFailed, err.Error()
	} else if set := p.main.sets[nodeSet]; set != nil {
		p.do("Job", Create{p.blueprint.DrillJob(backup, render.MountedConfig(&set.Spec.Template.Spec), size, p.Images)})
	}
}

func (p *backupPlanner) followDrill(backup *v1alpha1.Backup, job *batchv1.Job, location string, drill *v1alpha1.DrillStatus) {
	pod, wait, isHopeless := p.workerOf(job)
	if drill.Message = wait; isHopeless {
		drill.Phase = v1alpha1.DrillFailed
	}
	if pod == nil {
		return
	}
	drill.Message = summarize([]Wait{{Message: p.Members[pod.Name].Report.Progress}}).Message
	p.order(pod, wire.Stores{Restore: &wire.Restore{
		Store: p.store(backup.Spec.StoreReference), From: render.LifeOf(p.Cluster), Engine: p.blueprint.DataEngine(), Backup: path.Base(location),
	}})
}
