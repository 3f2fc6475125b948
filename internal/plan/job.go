package plan

import (
	"cmp"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// removeJobs removes all of one kind but the one named, and reports whether any of them may still be at work.
func (p *planner) removeJobs(jobs []*batchv1.Job, isOfKind func(metav1.Object) bool, except string) (atWork bool) {
	for _, job := range jobs {
		if p.obstacleTo(job) != nil || !isOfKind(job) {
			continue
		}
		if p.removeLostPods(job); job.Name == except {
			continue
		}
		atWork = atWork || !p.hasSucceeded(job)
		if job.DeletionTimestamp == nil {
			p.do(SubjectOf(job), Delete{Object: job})
		}
	}
	return atWork
}

func (p *planner) removeLostPods(job *batchv1.Job) {
	for _, pod := range p.podsOf(job) {
		if p.NodeOf(pod).Lost {
			p.do(SubjectOf(pod), Delete{Object: pod, Force: true})
		}
	}
}

// ownExits returns how Ballast's container has ended in each of a Job's pods. A sidecar may never end.
func (p *planner) ownExits(job *batchv1.Job) (exits []*corev1.ContainerStateTerminated) {
	for _, pod := range p.podsOf(job) {
		for _, container := range pod.Status.ContainerStatuses {
			// The Job retries for minutes at a time, so its last failure still stands while it runs.
			exit := cmp.Or(container.State.Terminated, container.LastTerminationState.Terminated)
			if (container.Name == render.AccountsContainer || container.Name == render.JobContainer) && exit != nil {
				exits = append(exits, exit)
			}
		}
	}
	return exits
}

func (p *planner) hasSucceeded(job *batchv1.Job) bool {
	return job.Status.Succeeded > 0 || slices.ContainsFunc(p.ownExits(job), func(exit *corev1.ContainerStateTerminated) bool { return exit.ExitCode == 0 })
}

// isHopeless reports whether an unfinished Job has given up, or was made by a server with other
// settings, such as an agent image that cannot be pulled.
func isHopeless(job, wanted *batchv1.Job) bool {
	const key = render.AnnotationTemplate
	return job.Spec.Template.Annotations[key] != wanted.Spec.Template.Annotations[key] || hasGivenUp(job)
}

func hasGivenUp(job *batchv1.Job) bool {
	return slices.ContainsFunc(job.Status.Conditions, func(c batchv1.JobCondition) bool {
		return c.Type == batchv1.JobFailed && c.Status == corev1.ConditionTrue
	})
}

// IsJobFailing reports whether a Job has failed, or its pod cannot run.
func IsJobFailing(snapshot Snapshot, job *batchv1.Job) bool {
	p := &planner{Snapshot: snapshot}
	return !p.hasSucceeded(job) && (p.outcomeOf(job).Problem != "" || p.lifecycleWait(job, "").Fault)
}

// jobPodWait returns a fault that keeps a Job's pod from running, or nil.
func (p *planner) jobPodWait(job *batchv1.Job) *Wait {
	pods := p.podsOf(job)
	if refusal := p.PodRefusals[job.UID]; len(pods) == 0 && refusal != "" {
		return fault(v1alpha1.ReasonPodRefused, "Job %s: %s", job.Name, refusal)
	}
	for _, pod := range pods {
		if wait := p.podWait(pod); wait != nil && wait.Fault {
			return wait
		}
	}
	return nil
}

func (p *planner) podsOf(job *batchv1.Job) []*corev1.Pod {
	return slices.DeleteFunc(All[*corev1.Pod](p.Children), func(pod *corev1.Pod) bool { return !metav1.IsControlledBy(pod, job) })
}
