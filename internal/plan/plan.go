// Package plan decides what to do about a Cluster. It is a pure function from a Snapshot to a Plan:
// it has no client, no network and no clock, and keeps nothing from one call to the next.
package plan

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// Plan is what stands between a Cluster and its spec. With no steps, the Cluster is ready.
type Plan struct {
	// Steps are in an order in which each comes after those that it needs.
	Steps []Step
	// Recheck is when the passing of time alone would change the plan. It is zero if it would not.
	Recheck time.Time

	// lowSpace has a warning for each volume that is nearly full.
	lowSpace []Wait
	// backedUp is the reason and the message of that condition, if they have been worked out.
	backedUp *Wait
	// foundless is set when the Cluster has members that need no database to be founded.
	foundless bool
	cluster   *v1alpha1.Cluster
	status    v1alpha1.ClusterStatus
}

// Cluster is the one that a plan from Make is for.
func (p Plan) Cluster() *v1alpha1.Cluster { return p.cluster }

// Run offers take every action whose needs are met. One that it does not take holds up only those that need it.
func (p Plan) Run(take func(Action) bool) {
	unmet := sets.New[string]()
	for _, step := range p.Steps {
		if step.Action == nil || slices.ContainsFunc(step.Needs, unmet.Has) || !take(step.Action) {
			unmet.Insert(step.Subject)
		}
	}
}

// Step is either an Action that can be taken now, or a Wait. It has neither while it waits for a Site, of which another step tells.
type Step struct {
	// Subject is what the step is about, such as "Service shop".
	Subject string
	// Needs lists subjects. The step is left out unless every step on those has succeeded.
	Needs  []string
	Action Action
	Wait   *Wait
}

// Wait is something that Ballast cannot hurry.
type Wait struct {
	// Reason is one of the API's constants.
	Reason string
	// Message names the cause and, where there is one, the cure.
	Message string
	// Fault marks a wait that is not part of normal progress.
	Fault bool
}

// Make plans the next steps for a Cluster.
func Make(snapshot Snapshot) Plan {
	p := &planner{Snapshot: snapshot, supplies: map[string][]string{}, plan: Plan{cluster: snapshot.Cluster, status: *snapshot.Cluster.Status.DeepCopy()}}
	switch {
	case snapshot.CopyErr != nil:
		p.fault("copy", v1alpha1.ReasonRecoveryCopyFailing, "Ballast carries out nothing that it could forget, and %v", snapshot.CopyErr)
	case snapshot.Cluster.DeletionTimestamp != nil:
		p.deletion()
	default:
		p.life()
		p.honourSites()
		p.honourPause()
	}
	return p.plan
}

type planner struct {
	Snapshot
	blueprint *render.Blueprint
	plan      Plan
	// supplies has the subjects of what the members in each Site mount.
	supplies map[string][]string
}

func (p *planner) life() {
	err := p.EngineErr
	if err == nil {
		p.blueprint, err = render.NewBlueprint(p.Cluster, p.Engine)
	}
	if err != nil {
		p.fault("definition", v1alpha1.ReasonDefinitionUnusable, "%v", err)
		return
	}
	if isPinned := p.pin(); !p.recordSites() || !isPinned {
		return
	}
	if p.checkSites(); p.findsLeftovers() {
		return
	}
	held := credentials{system: p.systemPasswords()}
	if held.certificates, err = p.certificates(); err != nil {
		p.fault(secretSubject(render.MemberSecretName(p.Cluster.Name)), v1alpha1.ReasonStepFailed, "cannot issue the members' certificates: %v", err)
		return
	}
	p.describeCertificates()
	p.networkPolicy()
	converge(p, p.blueprint.ServiceAccount(), correctServiceAccount)
	p.supply()

	parts := p.parts()
	if p.leavesOutMembers(parts) {
		return
	}
	p.plan.status.Components = nil
	for _, part := range parts {
		p.component(part, parts)
		if part.built.Main {
			p.accounts(part.group, parts, held)
			p.describeBackups(part.group)
		}
		p.describe(part)
	}
	p.handOutSecrets()
	p.refreshMounts()
	p.connect(parts)
}

// honourPause turns every action into a wait.
func (p *planner) honourPause() {
	for i, step := range p.plan.Steps {
		if p.Cluster.Spec.Paused && step.Action != nil {
			p.plan.Steps[i] = Step{Subject: step.Subject, Wait: progress(v1alpha1.ReasonPaused, "the Cluster is paused, so Ballast does not %s", step.Action)}
		}
	}
}

func (p *planner) recheckAt(moment time.Time) {
	if p.plan.Recheck.IsZero() || moment.Before(p.plan.Recheck) {
		p.plan.Recheck = moment
	}
}

func (p *planner) do(subject string, action Action, needs ...string) {
	if _, isHandover := action.(Switchover); isHandover {
		p.recheckAt(p.Now.Add(handoverRetry))
	}
	p.plan.Steps = append(p.plan.Steps, Step{Subject: subject, Action: action, Needs: needs})
}

func (p *planner) wait(subject string, wait *Wait) {
	p.plan.Steps = append(p.plan.Steps, Step{Subject: subject, Wait: wait})
}

func (p *planner) progress(subject, reason, format string, args ...any) {
	p.wait(subject, progress(reason, format, args...))
}

func (p *planner) fault(subject, reason, format string, args ...any) {
	p.wait(subject, fault(reason, format, args...))
}

func progress(reason, format string, args ...any) *Wait {
	return &Wait{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

func fault(reason, format string, args ...any) *Wait {
	return &Wait{Reason: reason, Message: fmt.Sprintf(format, args...), Fault: true}
}
