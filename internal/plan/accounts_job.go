package plan

import (
	"cmp"
	"encoding/json"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// runAccountsJob has a Job make the engine agree with the register. It returns how far that has got,
// and whether all is done.
func (p *planner) runAccountsJob(g *group, register *corev1.Secret) (outcome wire.Outcome, done bool) {
	wanted := p.blueprint.AccountsJob(render.GenerationOf(register), p.Images)
	job := own[*batchv1.Job](p, wanted.Name)
	switch {
	// One that still ran could undo the wanted one's work.
	case p.removeAccountsJobs(wanted.Name):
		p.progress(accountsSubject, v1alpha1.ReasonAccountsPending, "an earlier accounts Job is being removed")
		return outcome, false
	case job != nil && p.hasSucceeded(job):
		return allDone(register), true
	case job == nil && g.leaderless && g.taker() == nil:
		p.progress(accountsSubject, v1alpha1.ReasonAccountsPending, "the accounts are made once a member serves")
		return outcome, false
	// The first starts while an empty database does, and waits for it.
	case job == nil && !g.leaderless && (g.primary == nil || !g.serves(g.primary) && (render.OrderOf(register).Serial > 1 || p.Cluster.Spec.Restore != nil)):
		p.progress(accountsSubject, v1alpha1.ReasonAccountsPending, "the accounts are made once there is a primary")
		return outcome, false
	}
	subject := converge(p, wanted, correctJob, "Service "+g.names.WriteService())
	if job == nil {
		p.progress(accountsSubject, v1alpha1.ReasonAccountsPending, "Job %s is making the accounts and databases", wanted.Name)
		return outcome, false
	}
	if job.DeletionTimestamp == nil && isHopeless(job, wanted) {
		p.do(subject, Delete{Object: job})
	}
	outcome = p.outcomeOf(job)
	p.wait(accountsSubject, p.accountsJobWait(job, outcome))
	return outcome, false
}

func (p *planner) removeAccountsJobs(except string) (atWork bool) {
	return p.removeJobs(All[*batchv1.Job](p.Children), render.IsAccounts, except)
}

// outcomeOf is empty unless the Job has failed, and got as far as saying why.
func (p *planner) outcomeOf(job *batchv1.Job) (outcome wire.Outcome) {
	for _, exit := range p.ownExits(job) {
		_ = json.Unmarshal([]byte(exit.Message), &outcome) // Any other message is the end of its log.
	}
	return outcome
}

func (p *planner) accountsJobWait(job *batchv1.Job, outcome wire.Outcome) *Wait {
	if outcome.Problem != "" {
		return fault(v1alpha1.ReasonAccountsFailing, "Job %s fails, and is tried again: %s", job.Name, outcome.Problem)
	}
	return cmp.Or(p.jobPodWait(job), progress(v1alpha1.ReasonAccountsPending, "Job %s is making the accounts and databases", job.Name))
}
