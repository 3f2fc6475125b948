package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// maxMessage keeps a condition, which may quote an engine, readable and within the API's limit.
const maxMessage = 1024

// maxWaits is how many the status lists.
const maxWaits = 10

// recorded is what the status last said of a group.
func (p *planner) recorded(g *group) (none v1alpha1.ComponentStatus) {
	components := p.Cluster.Status.Components
	if at := slices.IndexFunc(components, func(c v1alpha1.ComponentStatus) bool { return c.Name == g.name }); at >= 0 {
		return components[at]
	}
	return none
}

// describe records what is known of a group.
func (p *planner) describe(g *part) {
	component := v1alpha1.ComponentStatus{
		Name:     g.name,
		Replicas: int32(len(g.members)),
		DataID:   string(g.route.DataID),
		Epoch:    g.route.Epoch,
		Primary:  cmp.Or(g.route.Primary, g.founder),
		Voters:   g.voters,
		Config:   p.recorded(g.group).Config,
	}
	if g.life.Drained { // A later shard of this name starts a database of its own.
		component = v1alpha1.ComponentStatus{Name: g.name, Replicas: component.Replicas}
	}
	if g.built.Rules.GrowOnly {
		component.JoinedReplicas = int32(len(g.life.Occupants()))
	}
	if sets := g.wanted.NodeSets(); len(sets) > 0 && g.goals[sets[0]].set != nil {
		component.Config = g.goals[sets[0]].generation
	}
	p.plan.foundless = p.plan.foundless || g.leaderless
	for _, m := range g.members {
		if g.serves(m) {
			component.ReadyReplicas++
		}
		component.Members = append(component.Members, m.status())
	}
	status := &p.plan.status
	status.Components = append(status.Components, component)
	if g.names == render.MainNames(p.Cluster.Name) {
		status.Replicas, status.ReadyReplicas, status.Primary = component.Replicas, component.ReadyReplicas, component.Primary
	}
}

func (m *member) status() v1alpha1.ComponentMemberStatus {
	status := v1alpha1.ComponentMemberStatus{Name: m.pod.Name, Version: m.pod.Annotations[render.AnnotationVersion], Config: m.config().Generation}
	if m.claim != nil && m.claim.Status.Phase == corev1.ClaimBound {
		status.Capacity = m.claim.Status.Capacity.Storage()
	}
	return status
}

// Failure is an action that was tried and failed.
type Failure struct {
	Action Action
	Err    error
}

func (f Failure) Error() string { return fmt.Sprintf("failed to %s: %v", f.Action, f.Err) }

// IsEarly reports a refusal that passes by itself. A host that checks owner references learns of an API's kinds
// only every 30 s, and gives the refusal no cause but its text.
func (f Failure) IsEarly() bool { return strings.Contains(f.Err.Error(), "cannot find RESTMapping") }

// Status is the Cluster's status after the plan's actions were tried. A condition that changes is
// stamped with now.
func (p Plan) Status(failures []Failure, now metav1.Time) v1alpha1.ClusterStatus {
	var waits []Wait
	for _, failure := range slices.DeleteFunc(slices.Clone(failures), Failure.IsEarly) {
		waits = append(waits, *fault(v1alpha1.ReasonStepFailed, "%v", failure))
	}
	if slices.ContainsFunc(failures, Failure.IsEarly) {
		waits = append(waits, *progress(v1alpha1.ReasonStarting, "Kubernetes has yet to learn Ballast's kinds, which takes up to 30 s after Ballast comes up; "+
			"if that lasts, run kubectl ballast doctor"))
	}
	for _, step := range p.Steps {
		if step.Wait != nil {
			waits = append(waits, *step.Wait)
		}
	}
	faults := slices.DeleteFunc(slices.Clone(waits), func(wait Wait) bool { return !wait.Fault })

	status := *p.status.DeepCopy()
	status.ObservedGeneration, status.Waits = p.cluster.Generation, listed(waits)
	status.Phase = p.phase(len(waits) > 0, len(faults) > 0)
	set := func(conditionType string, holds bool, wait Wait) {
		condition := metav1.Condition{
			Type: conditionType, Status: metav1.ConditionFalse, Reason: wait.Reason, Message: wait.Message,
			ObservedGeneration: p.cluster.Generation, LastTransitionTime: now,
		}
		if holds {
			condition.Status = metav1.ConditionTrue
		}
		meta.SetStatusCondition(&status.Conditions, condition)
	}

	readiness := p.readiness(status.Phase, waits, faults)
	set(v1alpha1.ConditionReady, readiness.Reason == v1alpha1.ReasonReady, readiness)
	switch status.Phase {
	case v1alpha1.ClusterDegraded:
		set(v1alpha1.ConditionProgressing, false, Wait{Reason: string(status.Phase), Message: "a fault stands in the way"})
	case v1alpha1.ClusterPaused:
		set(v1alpha1.ConditionProgressing, false, Wait{Reason: v1alpha1.ReasonPaused, Message: "Ballast changes nothing, and does not fail over"})
	case v1alpha1.ClusterRunning, v1alpha1.ClusterStopped:
		set(v1alpha1.ConditionProgressing, false, Wait{Reason: v1alpha1.ReasonSettled, Message: "the Cluster matches its spec"})
	default:
		set(v1alpha1.ConditionProgressing, !readiness.Fault, Wait{Reason: string(status.Phase), Message: readiness.Message})
	}
	if readiness.Fault {
		set(v1alpha1.ConditionDegraded, true, readiness)
	} else {
		set(v1alpha1.ConditionDegraded, false, Wait{Reason: v1alpha1.ReasonHealthy, Message: "nothing is broken"})
	}
	if len(p.lowSpace) > 0 {
		set(v1alpha1.ConditionLowDiskSpace, true, summarize(p.lowSpace))
	} else {
		meta.RemoveStatusCondition(&status.Conditions, v1alpha1.ConditionLowDiskSpace)
	}
	if p.backedUp != nil {
		set(v1alpha1.ConditionBackedUp, p.backedUp.Reason == v1alpha1.ReasonRestorable, *p.backedUp)
	} else if p.cluster.Spec.Backup == nil {
		meta.RemoveStatusCondition(&status.Conditions, v1alpha1.ConditionBackedUp)
	}
	if status.Phase == v1alpha1.ClusterRunning {
		status.Previous = nil
	}
	return status
}

func (p Plan) readiness(phase v1alpha1.ClusterPhase, waits, faults []Wait) Wait {
	switch {
	case len(faults) > 0:
		return summarize(faults)
	case len(waits) > 0:
		return summarize(waits)
	case phase == v1alpha1.ClusterDeleting:
		return Wait{Reason: v1alpha1.ReasonDeleting, Message: "the Cluster is being deleted"}
	case p.cluster.Spec.Stopped:
		return Wait{Reason: v1alpha1.ReasonStopped, Message: "the Cluster is stopped, and its volumes are kept; unset spec.stopped to start it"}
	default:
		return Wait{Reason: v1alpha1.ReasonReady, Message: "every member is healthy, and the application can log in"}
	}
}

func (p Plan) phase(waiting, faulty bool) v1alpha1.ClusterPhase {
	before := cmp.Or(p.cluster.Status.Phase, v1alpha1.ClusterCreating)
	founded := p.foundless || slices.ContainsFunc(p.status.Components, func(c v1alpha1.ComponentStatus) bool { return c.DataID != "" })
	switch {
	case p.cluster.DeletionTimestamp != nil:
		return v1alpha1.ClusterDeleting
	case faulty:
		return v1alpha1.ClusterDegraded
	case p.cluster.Spec.Paused:
		return v1alpha1.ClusterPaused
	case !waiting && p.cluster.Spec.Stopped:
		return v1alpha1.ClusterStopped
	case !waiting:
		return v1alpha1.ClusterRunning
	case before == v1alpha1.ClusterCreating || !founded:
		return v1alpha1.ClusterCreating
	default:
		return v1alpha1.ClusterUpdating
	}
}

// summarize gives the first wait in full, since it is usually the cause of the others.
func summarize(waits []Wait) Wait {
	summary := waits[0]
	summary.Message = summary.brief()
	if len(waits) > 1 {
		summary.Message += fmt.Sprintf(" (and %d more)", len(waits)-1)
	}
	return summary
}

func (w Wait) brief() string {
	if len(w.Message) > maxMessage {
		return strings.ToValidUTF8(w.Message[:maxMessage], "") + "..."
	}
	return w.Message
}

// listed puts the faults first.
func listed(waits []Wait) (list []v1alpha1.Wait) {
	for _, fault := range []bool{true, false} {
		for _, wait := range waits {
			if wait.Fault == fault && len(list) < maxWaits {
				list = append(list, v1alpha1.Wait{Reason: wait.Reason, Message: wait.brief(), Fault: fault})
			}
		}
	}
	return list
}
