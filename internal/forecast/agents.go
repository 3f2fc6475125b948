package forecast

import (
	"cmp"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/ballast-db/ballast/internal/plan"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// agent is what one member that works knows for itself.
type agent struct {
	config wire.ConfigState
	space  wire.Space
	// isNew is set when the model has started it.
	isNew bool
	// started are the config files that its engine was started with, and running those that it has.
	started, running wire.ConfigFiles
}

// group is what the members of a component or shard agree on.
type group struct {
	render.Route
	voters []string
	roster []wire.Address
}

// learnMembers takes each member that is well, or on its way there, to go on working.
func (m *model) learnMembers() {
	// Nobody listens to the members that an earlier Cluster has left running.
	for _, pod := range all[*corev1.Pod](m) {
		if _, isHeard := m.Members[pod.Name]; !isHeard && render.IsMember(pod) && pod.Status.Phase == corev1.PodRunning {
			m.ran.Insert(pod.Name)
			m.boot(pod)
		}
	}
	for _, surveyed := range plan.Survey(m.Snapshot) {
		for _, member := range surveyed.Members() {
			pod, health := surveyed.Pod(member.Name), member.Status.Health
			if pod == nil {
				continue
			}
			m.ran.Insert(pod.Name)
			report := m.Members[pod.Name].Report
			// A member whose only fault is a full volume works again once that has grown.
			if health == v1alpha1.MemberUnreachable || health == v1alpha1.MemberFailing && (report == nil || !report.Space.Full) {
				continue
			}
			if m.boot(pod); report != nil {
				m.learnFrom(m.agents[pod.Name], report)
			}
		}
	}
}

func (m *model) learnFrom(a *agent, report *wire.Report) {
	a.config, a.space = report.Config, report.Space
	for _, configMap := range all[*corev1.ConfigMap](m) {
		if strings.HasSuffix(configMap.Name, report.Config.Generation) {
			a.running = configMap.Data
		}
	}
}

func (m *model) boot(pod *corev1.Pod) {
	var files wire.ConfigFiles
	if mounted := find[*corev1.ConfigMap](m, render.MountedConfig(&pod.Spec)); mounted != nil {
		files = mounted.Data
	}
	m.agents[pod.Name] = &agent{started: files, running: files, config: wire.ConfigState{Generation: files.Generation()}}
}

func (m *model) makeRoom(claim *corev1.PersistentVolumeClaim) {
	for pod, agent := range m.agents {
		if render.ClaimOfPod(pod) == claim.Name {
			agent.space = wire.Space{}
		}
	}
}

// order gives an action to an agent, and reports whether that took it.
func (m *model) order(action plan.Action) bool {
	to := func(pod *corev1.Pod, obey func(*agent, *group)) bool {
		agent, group := m.agents[pod.Name], m.groups[render.PlaceOf(pod).Group()]
		if agent != nil && group != nil {
			obey(agent, group)
		}
		return agent != nil && group != nil
	}
	switch action := action.(type) {
	case plan.Found:
		return to(action.Pod, func(_ *agent, g *group) { m.found(g, action.Pod.Name) })
	case plan.SendRoster:
		return to(action.Pod, func(_ *agent, g *group) { g.roster = action.Order.Members })
	case plan.Switchover:
		return to(action.Pod, func(_ *agent, g *group) {
			m.note(v1alpha1.PlanSwitchover, action.Order.Successor, "%s", action)
			g.Epoch, g.Primary, g.roster = g.Epoch+1, action.Order.Successor, nil
		})
	case plan.Reload:
		return to(action.Pod, func(a *agent, _ *group) { m.reload(a, action) })
	case plan.RestartEngine:
		return to(action.Pod, func(a *agent, _ *group) {
			m.note(v1alpha1.PlanRestart, action.Pod.Name, "%s", action)
			a.config.Withheld, a.config.RestartDue = nil, false
		})
	default:
		return false
	}
}

func (m *model) found(g *group, pod string) {
	if source := m.Cluster.Spec.Restore; source != nil {
		m.note(v1alpha1.PlanCreate, pod, "restore %s from store %s on %s", source.Cluster, source.Store, pod)
	} else {
		m.note(v1alpha1.PlanCreate, pod, "create the database on %s", pod)
	}
	g.Route, g.voters = render.Route{DataID: wire.DataID(pod), Epoch: 1, Primary: pod}, []string{pod}
}

// runAgents has each member that works report what its group agrees on.
func (m *model) runAgents() {
	digest := plan.SecretsDigest(m.Snapshot)
	for _, surveyed := range plan.Survey(m.Snapshot) {
		var working []string
		for _, address := range surveyed.Addresses() {
			if m.agents[address.Name] != nil {
				working = append(working, address.Name)
			}
		}
		g := m.groupOf(surveyed, working)
		isLed := slices.Contains(working, g.Primary)
		if isLed {
			g.followRoster(working)
		}
		for _, pod := range working {
			a := m.agents[pod]
			if isLed && a.isNew {
				a.config.RestartDue = len(a.config.Withheld) > 0 && (pod == g.Primary || !m.agents[g.Primary].hasOldCapacities())
			}
			report := m.wordOf(pod, surveyed, working)
			report.Config, report.Space, report.Secrets = a.config, a.space, digest
			m.Members[pod] = plan.Member{Report: &report}
		}
	}
}

func (m *model) wordOf(pod string, surveyed plan.Group, working []string) wire.Report {
	g := m.groups[surveyed.Name()]
	// With its primary out of order, a member's own last word is the better guess.
	if last := m.Members[pod].Report; g.DataID != "" && !slices.Contains(working, g.Primary) && last != nil {
		return *last
	}
	report := g.reportOf(pod, working)
	report.Record.Owner = wire.Owner{Namespace: m.Cluster.Namespace, Cluster: m.Cluster.Name, Component: surveyed.Name()}
	if surveyed.IsLeaderless() {
		report.State = wire.StateServing
	}
	return report
}

// groupOf takes claims that an earlier Cluster left to hold its database.
func (m *model) groupOf(surveyed plan.Group, working []string) *group {
	g := m.groups[surveyed.Name()]
	if g == nil {
		g = &group{Route: surveyed.Route(), voters: surveyed.Voters()}
		if report := m.Members[g.Primary].Report; report != nil {
			g.roster = report.Roster
		}
		m.groups[surveyed.Name()] = g
	}
	for _, pod := range working {
		claim := find[*corev1.PersistentVolumeClaim](m, render.ClaimOfPod(pod))
		if g.DataID == "" && !surveyed.IsLeaderless() && claim != nil && claim.Annotations[render.AnnotationCreatedFor] != string(m.Cluster.UID) {
			m.note(v1alpha1.PlanUpdate, pod, "take up the database that is in %s", plan.SubjectOf(claim))
			g.Route, g.voters = render.Route{DataID: wire.DataID(pod), Epoch: 1, Primary: pod}, working
		}
	}
	return g
}

// followRoster changes the voters in one go, once every newcomer works.
func (g *group) followRoster(working []string) {
	var wanted []string
	for _, address := range g.roster {
		if wanted = append(wanted, address.Name); !slices.Contains(working, address.Name) && !slices.Contains(g.voters, address.Name) {
			return
		}
	}
	if len(wanted) > 0 {
		g.voters = wanted
	}
}

func (g *group) reportOf(pod string, working []string) wire.Report {
	report := wire.Report{Name: pod, State: wire.StateWaiting, Record: wire.Record{ID: wire.MemberID(pod), Data: wire.DataEmpty}}
	if g.DataID == "" {
		return report
	}
	record := &report.Record
	record.DataID, record.Data, record.Epoch = g.DataID, wire.DataComplete, cmp.Or(g.Epoch, 1)
	record.Primary = wire.Member{ID: wire.MemberID(g.Primary), Name: g.Primary}
	// The list is newer than any that a member which is out of order has.
	record.Voters = wire.Voters{Epoch: record.Epoch, Version: math.MaxInt64, Committed: true}
	for _, voter := range g.voters {
		record.Voters.Members = append(record.Voters.Members, wire.Member{ID: wire.MemberID(voter), Name: voter})
	}
	if report.State = wire.StateReplica; pod == g.Primary {
		report.State, report.Roster, report.Streaming = wire.StatePrimary, g.roster, working
	}
	return report
}
