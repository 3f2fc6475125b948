package plan

import (
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ballast-db/ballast/internal/render"
)

const importSubject = "import"

// isImporting lasts until the register says that this very database has been filled. Only then does the status list
// any account, so either can be lost.
func (p *planner) isImporting(g *group) bool {
	register := p.secret(render.RegisterSecretName)
	return p.Cluster.Spec.Import != nil && len(p.Cluster.Status.Accounts) == 0 &&
		(register == nil || g.route.DataID == "" || register.Annotations[render.AnnotationImported] != string(g.route.DataID))
}

// runImport begins once the owners' accounts are made, and notes its end on the register that is about to be written.
func (p *planner) runImport(g *group, register *corev1.Secret, hasOwners bool) {
	jobs := All[*batchv1.Job](p.Children)
	if !p.isImporting(g) || p.Cluster.Spec.Stopped || register == nil {
		if p.removeJobs(jobs, render.IsImport, ""); p.Cluster.Spec.Import != nil && !p.isImporting(g) && register != nil {
			metav1.SetMetaDataAnnotation(&register.ObjectMeta, render.AnnotationImported, string(g.route.DataID))
		}
		return
	}
	wanted := p.blueprint.ImportJob(g.route.DataID, p.Images)
	what, live := "Job "+wanted.Name+" imports the database of Secret "+p.Cluster.Spec.Import.SecretName, own[*batchv1.Job](p, wanted.Name)
	switch {
	case p.removeJobs(jobs, render.IsImport, wanted.Name), live == nil && !hasOwners:
		live = nil
	case live != nil && p.hasSucceeded(live):
		metav1.SetMetaDataAnnotation(&register.ObjectMeta, render.AnnotationImported, string(g.route.DataID))
		live = nil
	default:
		converge(p, wanted, correctJob)
		// One that runs is spared, as it may have copied for hours.
		if live != nil && (hasGivenUp(live) || isHopeless(live, wanted) && p.jobPodWait(live) != nil) {
			p.remove(live)
		}
		p.refreshSource(live)
	}
	p.wait(importSubject, p.lifecycleWait(live, what))
}

// refreshSource has a corrected Secret reach the Job at once.
func (p *planner) refreshSource(job *batchv1.Job) {
	source := p.Referenced[p.Cluster.Spec.Import.SecretName]
	if job == nil || source == nil {
		return
	}
	for _, pod := range p.podsOf(job) {
		if report := p.Members[pod.Name].Report; report != nil && report.Problem != "" && pod.Annotations[render.AnnotationMounted] != source.ResourceVersion {
			p.do(SubjectOf(pod), annotate(pod, render.AnnotationMounted, source.ResourceVersion, "have "+pod.Name+" read its mounted Secrets again"))
		}
	}
}
