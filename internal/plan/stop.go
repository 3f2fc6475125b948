package plan

import (
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// stop removes a part's pods, all at once. The failover loop leaves a stopped Cluster alone.
func (p *planner) stop(g *part) {
	p.removeJobs(ofGroup[*batchv1.Job](p, g.place), render.IsLifecycle, "")
	if first := g.stopsAfter(); first != nil && g.isStarted() {
		p.progress(g.name, v1alpha1.ReasonStopping, "component %s stops after %s", g.name, first.name)
		return
	}
	// Under Async only the primary may have the last writes, and it may be the last to start again.
	// A handover gives the replicas its log.
	if handover, err := g.lastHandover(); err == nil && p.Cluster.Spec.Durability == v1alpha1.DurabilityAsync && g.isStarted() {
		p.do(g.name+" primary", handover)
		p.progress(g.name+" primary", v1alpha1.ReasonStopping, "%s is passing its last writes to the replicas", handover.Pod.Name)
		return
	}
	p.statefulSets(g, nil, g.life.Lifecycle)
	for _, m := range g.members {
		p.awaitStop(m.pod, v1alpha1.ReasonStopping)
	}
}

func (p *planner) awaitStop(pod *corev1.Pod, reason string) {
	if p.NodeOf(pod).Lost {
		p.fault(SubjectOf(pod), v1alpha1.ReasonMemberDown, "pod %s cannot stop, as node %s is lost; if it will not return, delete the pod with --force", pod.Name, pod.Spec.NodeName)
	} else {
		p.progress(SubjectOf(pod), reason, "pod %s is stopping", pod.Name)
	}
}
