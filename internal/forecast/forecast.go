// Package forecast says what the controller would do about a Cluster, from now until it has settled. It runs the real
// planner against a model of Kubernetes and of the agents, in which every step works and what is broken stays so
// until it is replaced. It has no client, and writes nothing.
package forecast

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/ballast-db/ballast/internal/plan"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// maxRounds is far more than the restart of the largest Cluster takes.
const maxRounds = 20000

// model is a Snapshot that moves on. It replaces objects, and changes none, as the first are shared with the caches.
type model struct {
	plan.Snapshot
	// stored is nil if the Cluster is new.
	stored *v1alpha1.Cluster
	serial int
	// agents has those that work, by pod. The others' last word stays in Members.
	agents map[string]*agent
	groups map[string]*group
	// ran has the members that have a pod, or are only between two.
	ran    sets.Set[string]
	result v1alpha1.PlanStatus
}

// Make takes a snapshot that has the proposed Cluster, its engine and a mint. stored is nil if the Cluster is new.
func Make(ctx context.Context, snapshot plan.Snapshot, stored *v1alpha1.Cluster) (v1alpha1.PlanStatus, error) {
	m := &model{Snapshot: snapshot, stored: stored, agents: map[string]*agent{}, groups: map[string]*group{}, ran: sets.New[string]()}
	m.Children, m.Members = slices.Clone(m.Children), maps.Clone(m.Members)
	if m.Members == nil {
		m.Members = map[string]plan.Member{}
	}
	m.Cluster = m.Cluster.DeepCopy()
	m.learnMembers()
	m.runAgents()
	m.result.New, m.result.Changes = stored == nil, changes(stored, m.Cluster)
	for range maxRounds {
		if err := ctx.Err(); err != nil {
			return m.result, err
		}
		if !m.round() && !m.skipToWindow() {
			m.result.Waits = m.Cluster.Status.Waits
			m.result.Deletions = append(m.result.Deletions, laterDeletions(stored, m.Cluster)...)
			return m.result, nil
		}
	}
	return m.result, errors.New("the change does not come to an end in the model")
}

// round is one sync of the controller, and the world's answer. It reports whether anything moved.
func (m *model) round() bool {
	serial, reports := m.serial, maps.Clone(m.Members)
	next := plan.Make(m.Snapshot)
	next.Run(m.take)
	status := next.Status(nil, metav1.NewTime(m.Now))
	isSame := equality.Semantic.DeepEqual(status, m.Cluster.Status)
	m.Cluster.Status = status
	m.runHost()
	m.runAgents()
	return !isSame || m.serial != serial || !reflect.DeepEqual(reports, m.Members)
}

// skipToWindow reports whether there is a maintenance window to wait for.
func (m *model) skipToWindow() bool {
	opens := plan.WindowOpens(m.Cluster.Spec.MaintenanceWindow, m.Now)
	if opens.IsZero() || !slices.ContainsFunc(m.Cluster.Status.Waits, func(wait v1alpha1.Wait) bool { return wait.Reason == v1alpha1.ReasonAwaitingWindow }) {
		return false
	}
	m.Now = opens
	m.note(v1alpha1.PlanWait, "", "wait for the maintenance window, which opens at %s", opens.Format(time.RFC3339))
	return true
}

// note adds a step. An object that is written several times shows once.
func (m *model) note(action v1alpha1.PlanAction, member, format string, args ...any) {
	step := v1alpha1.PlanStep{Action: action, Member: member, Description: fmt.Sprintf(format, args...)}
	switch action {
	case v1alpha1.PlanRestart:
		m.result.Restarts = append(m.result.Restarts, member)
	case v1alpha1.PlanSwitchover:
		m.result.Switchover = true
	default:
		if slices.Contains(m.result.Steps, step) {
			return
		}
	}
	m.result.Steps = append(m.result.Steps, step)
}

// Opening is the first plan that has actions. The one before it only pins the version.
func Opening(snapshot plan.Snapshot) plan.Plan {
	pinned := *snapshot.Cluster
	pinned.Status = plan.Make(snapshot).Status(nil, metav1.NewTime(snapshot.Now))
	snapshot.Cluster = &pinned
	return plan.Make(snapshot)
}
