package plan

import (
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// lifecycle is a part's record of its definition's Jobs.
type lifecycle struct {
	render.Lifecycle
	// isKept is false for a part that needs none.
	isKept bool
	// service has it, and is nil until it does.
	service *corev1.Service
}

// lifecycleOf takes members of which there is no record, as those of an earlier Cluster, to be part of the way in.
func (p *planner) lifecycleOf(c render.Component) lifecycle {
	if len(c.Placed.Jobs) == 0 && c.Placed.Shards == nil && !c.Rules.GrowOnly {
		return lifecycle{}
	}
	service := own[*corev1.Service](p, c.Names().PeerService())
	if recorded, ok := render.LifecycleOf(service); ok {
		return lifecycle{Lifecycle: recorded, isKept: true, service: service}
	}
	counts := render.Counts{}
	for _, set := range ofGroup[*appsv1.StatefulSet](p, c.Place) {
		counts[render.PlaceOf(set).NodeSet] = int(*set.Spec.Replicas)
	}
	for _, seat := range p.claimedSeats(c.Place, c.Names()) {
		// A new Cluster may have been cut off while it made its claims. A shard's deletion allows no such guess.
		claim := own[*corev1.PersistentVolumeClaim](p, c.Names().ClaimAt(seat))
		if c.Placed.Shards != nil || claim.Annotations[render.AnnotationCreatedFor] != string(p.Cluster.UID) {
			counts.Include(seat)
		}
	}
	return lifecycle{Lifecycle: render.Lifecycle{Joining: podsOf(c, counts)}, isKept: true}
}

func podsOf(c render.Component, counts render.Counts) (pods []string) {
	for _, seat := range counts.Seats() {
		pods = append(pods, c.Names().PodAt(seat))
	}
	return pods
}

func without(pods, others []string) []string {
	return slices.DeleteFunc(slices.Clone(pods), func(pod string) bool { return slices.Contains(others, pod) })
}

// wanted has the members that the spec asks for, and those that a Job has yet to let go.
func (l lifecycle) wanted(c render.Component) render.Counts {
	counts := c.Counts()
	for _, pod := range l.Occupants() {
		if seat, ok := c.Names().SeatOf(pod); ok && c.Placed.Job(v1alpha1.JobBeforeScaleIn) != nil {
			counts.Include(seat)
		}
	}
	return counts
}

func (l lifecycle) isStarting(c render.Component) bool {
	return c.Placed.Job(v1alpha1.JobAfterFirstStart) != nil && len(l.Joined) == 0
}

func (l lifecycle) isShrinking(c render.Component) bool {
	return c.Placed.Job(v1alpha1.JobBeforeScaleIn) != nil && len(l.Leaving)+len(without(l.Occupants(), podsOf(c, c.Counts()))) > 0
}

// passage is a step in a lifecycle. With a moment, that moment's Job comes first, if there is one.
type passage struct {
	when    v1alpha1.JobTrigger
	members []string
	to      render.Lifecycle
}

// advance returns the record to store, and the steps of the Job that stands in the way of the next.
// Those come last in the plan, as a member's trouble is the likelier cause.
func (p *planner) advance(g *part, parts []*part) (render.Lifecycle, []Step) {
	if !g.life.isKept {
		return render.Lifecycle{}, nil
	}
	aside := &planner{Snapshot: p.Snapshot, blueprint: p.blueprint}
	life, jobs := g.life.Lifecycle, ofGroup[*batchv1.Job](p, g.place)
	next, isDue := aside.nextPassage(g)
	job := g.built.Placed.Job(next.when)
	if isDue && g.life.service != nil && (job == nil || aside.runLifecycleJob(g, parts, job, next.members)) {
		next.to.Serial++
		life = next.to
	}
	if isDue && len(aside.plan.Steps) == 0 {
		aside.progress(g.name+" job", v1alpha1.ReasonJobRunning, "the members of %s are being recorded on Service %s", g.name, g.names.PeerService())
	}
	if job == nil {
		aside.removeJobs(jobs, render.IsLifecycle, "")
	}
	return life, aside.plan.Steps
}

// nextPassage finishes what has begun to leave, whatever the spec says by now: a Job cannot be undone halfway.
// Otherwise members join, those that have begun to first, before any leave.
func (p *planner) nextPassage(g *part) (next passage, isDue bool) {
	life, asked := g.life.Lifecycle, podsOf(g.built, g.built.Counts())
	newcomers, unwanted := without(asked, life.Joined), without(life.Occupants(), asked)
	begun := without(newcomers, without(newcomers, life.Joining))
	switch next.to = life; {
	case life.Draining || g.isSurplus:
		return p.shardPassage(g)
	case len(life.Leaving) > 0:
		next.when, next.members, next.to.Leaving = v1alpha1.JobBeforeScaleIn, life.Leaving, nil
	case len(begun) > 0:
		if next.when, next.members = v1alpha1.JobAfterScaleOut, begun; len(life.Joined) == 0 {
			next.when = v1alpha1.JobAfterFirstStart
		}
		next.to.Joined, next.to.Joining = slices.Concat(life.Joined, begun), without(life.Joining, begun)
	case len(newcomers) > 0:
		next.to.Joining = slices.Concat(life.Joining, newcomers)
		return next, g.allServe(g.built.Counts())
	case len(unwanted) > 0:
		next.to.Joined, next.to.Joining, next.to.Leaving = without(life.Joined, unwanted), nil, unwanted
	default:
		return next, false
	}
	return next, true
}

// runLifecycleJob reports whether the Job has succeeded.
func (p *planner) runLifecycleJob(g *part, parts []*part, job *v1alpha1.LifecycleJob, members []string) bool {
	subject := g.name + " job"
	nodeSet, err := g.setAtHome()
	if err != nil {
		p.fault(subject, v1alpha1.ReasonJobFailing, "nothing %s: %v", purposeOf(job.When, g.name), err)
		return false
	}
	wanted, err := g.built.LifecycleJob(render.Occasion{
		Job: job, Members: members, Seats: g.wanted.Seats(), ID: fmt.Sprint(g.life.service.UID, " ", g.life.Serial),
		ConfigMap: g.goals[nodeSet].configMap(),
	}, p.Images)
	if err != nil {
		p.fault(subject, v1alpha1.ReasonDefinitionUnusable, "%v", err)
		return false
	}
	live := own[*batchv1.Job](p, wanted.Name)
	switch awaited := g.awaitedBy(job, parts); {
	case p.removeJobs(ofGroup[*batchv1.Job](p, g.place), render.IsLifecycle, wanted.Name):
		p.progress(subject, v1alpha1.ReasonJobRunning, "an earlier Job of %s is being removed", g.name)
	case live != nil && p.hasSucceeded(live):
		return true
	case live == nil && awaited != nil:
		p.progress(subject, v1alpha1.ReasonJobRunning, "the Job that %s waits for %s", purposeOf(job.When, g.name), awaited.name)
	default:
		converge(p, wanted, correctJob)
		if live != nil && isHopeless(live, wanted) {
			p.remove(live)
		}
		p.wait(subject, p.lifecycleWait(live, "Job "+wanted.Name+" "+purposeOf(job.When, g.name)))
	}
	return false
}

// awaitedBy returns a part without which a Job should not begin, or nil.
func (g *part) awaitedBy(job *v1alpha1.LifecycleJob, parts []*part) *part {
	joins := job.When == v1alpha1.JobAfterFirstStart || job.When == v1alpha1.JobAfterScaleOut
	for _, other := range parts {
		// The data must have somewhere to go. That those shards were taken in also shows that it is the same database.
		isHeir := job.When == v1alpha1.JobBeforeShardRemoval && other.place.Component == g.place.Component && !other.isSurplus && !other.life.Draining
		if other == g && joins && !g.allServe(g.built.Counts()) || isHeir && other.life.isStarting(other.built) ||
			other.built.Main && render.HasStatements(job) && other.taker() == nil {
			return other
		}
	}
	return nil
}

func purposeOf(when v1alpha1.JobTrigger, group string) string {
	return fmt.Sprintf(map[v1alpha1.JobTrigger]string{
		v1alpha1.JobAfterFirstStart: "sets up %s", v1alpha1.JobAfterScaleOut: "takes in the new members of %s",
		v1alpha1.JobBeforeScaleIn: "releases members of %s", v1alpha1.JobBeforeShardRemoval: "drains %s",
	}[when], group)
}

func (p *planner) lifecycleWait(job *batchv1.Job, what string) *Wait {
	if job != nil {
		if wait := p.jobPodWait(job); wait != nil {
			return wait
		}
		for _, pod := range p.podsOf(job) {
			switch report := p.Members[pod.Name].Report; {
			case report == nil:
			case report.Problem != "":
				return fault(v1alpha1.ReasonJobFailing, "%s, fails, and is tried again: %s", what, report.Problem)
			case report.Progress != "":
				what += ": " + report.Progress
			}
		}
	}
	return progress(v1alpha1.ReasonJobRunning, "%s", what)
}
