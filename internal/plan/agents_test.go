package plan

import (
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/wire"
)

// volume is a member's record, with the state of the agent that has it mounted.
type volume struct {
	wire.Report
	engine
	mounts
	leaderless bool
}

func (v *volume) member() wire.Member { return wire.Member{ID: v.Record.ID, Name: v.Name} }

func (v *volume) isCutOffFrom(other *volume) bool {
	return slices.Contains(v.Unreached, other.Name) || slices.Contains(other.Unreached, v.Name)
}

// boot reports whether the engine starts.
func (w *world) boot(pod string, set Object, files wire.ConfigFiles) bool {
	if w.volumes[pod] == nil {
		w.volumes[pod] = &volume{Report: wire.Report{Name: pod, Record: wire.Record{
			Owner: wire.Owner{Namespace: "ns", Cluster: "shop", Component: render.PlaceOf(set).Group()}, ID: wire.MemberID("id" + w.next()), Data: wire.DataEmpty,
		}}}
	}
	v := w.volumes[pod]
	v.State, v.Roster, v.files, v.Config = wire.StateWaiting, nil, files, wire.ConfigState{Generation: files.Generation()}
	v.leaderless = render.HasNoPrimary(set)
	w.mount(v, "")
	return v.startEngine()
}

func (w *world) wipe(pod string) {
	delete(w.volumes, pod)
	delete(w.down, pod)
	delete(w.nodes, pod)
	w.remove("Pod " + pod)
	w.remove("PersistentVolumeClaim data-" + pod)
}

// running returns the volume of a pod whose agent is up, or nil.
func (w *world) running(name string) *volume {
	if pod := Find[*corev1.Pod](w.objects, name); pod == nil || pod.Status.PodIP == "" || w.down[name] {
		return nil
	}
	return w.volumes[name]
}

func (w *world) reports() map[string]Member {
	members := map[string]Member{}
	for _, pod := range All[*corev1.Pod](w.objects) {
		members[pod.Name] = Member{Unreachable: "no route"}
		if v := w.running(pod.Name); v != nil && w.trustsServer(v) {
			members[pod.Name] = Member{Report: new(v.Report)}
		} else if render.IsLifecycle(pod) {
			members[pod.Name] = Member{Report: new(w.jobs.report)}
		}
	}
	return members
}

func (w *world) order(action Action) bool {
	switch action := action.(type) {
	case Found:
		v := w.running(action.Pod.Name)
		return v != nil && v.Record.ID == action.Order.ID && v.Record.Data == wire.DataEmpty && done(func() {
			v.Record.DataID, v.Record.Data, v.Record.Epoch, v.Record.Primary = wire.DataID(v.Record.ID), wire.DataComplete, 1, v.member()
			v.Record.Voters = wire.Voters{Epoch: 1, Version: 1, Members: []wire.Member{v.member()}, Committed: true}
			v.State = wire.StateInitializing
		})
	case SendRoster:
		v := w.running(action.Pod.Name)
		return v != nil && v.Leads() && v.Record.Epoch == action.Order.Epoch && done(func() { v.Roster = action.Order.Members })
	case Switchover:
		v, successor := w.running(action.Pod.Name), w.running(action.Order.Successor)
		return v != nil && successor != nil && v.Leads() && v.Record.Epoch == action.Order.Epoch &&
			slices.Contains(v.Record.Voters.Members, successor.member()) && done(func() { w.elect(action.Order.Successor) })
	case Reload:
		v := w.running(action.Pod.Name)
		return v != nil && done(func() { v.reload(action.Order.Files) })
	case RestartEngine:
		v := w.running(action.Pod.Name)
		return v != nil && v.Config.RestartDue && v.startEngine()
	default:
		return false
	}
}

// elect stands for a whole election, which the simulator of package failover covers.
func (w *world) elect(pod string) {
	winner := w.volumes[pod]
	epoch, voters := winner.Record.Epoch+1, winner.Record.Voters.Members
	for name, v := range w.volumes {
		if w.running(name) != nil && slices.Contains(voters, v.member()) {
			v.Record.Epoch, v.Record.Primary, v.Record.Voters = epoch, winner.member(), wire.Voters{Epoch: epoch, Version: 1, Members: voters}
			v.State, v.Roster, v.Streaming, v.PrimaryGone = wire.StateStandby, nil, nil, false
		}
	}
}

func (w *world) writable() bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(w.volumes)), func(name string) bool {
		return w.running(name) != nil && slices.Contains([]wire.State{wire.StatePrimary, wire.StateServing}, w.volumes[name].State)
	})
}

// runAgents lets each primary take one step, and reports whether anything changed.
func (w *world) runAgents() bool {
	before := w.reports()
	for _, name := range slices.Sorted(maps.Keys(w.volumes)) {
		if v := w.running(name); v != nil && v.Leads() && v.Problem == "" {
			w.lead(v)
		} else if v != nil && v.leaderless && v.Problem == "" {
			v.State = wire.StateServing
		}
	}
	return !reflect.DeepEqual(before, w.reports())
}

func (w *world) lead(primary *volume) {
	voters := &primary.Record.Voters
	isDeposed := slices.ContainsFunc(slices.Collect(maps.Values(w.volumes)), func(v *volume) bool {
		return v.Record.Owner == primary.Record.Owner && v.Record.Epoch > primary.Record.Epoch
	})
	if isDeposed || !w.hasMajority(voters.Members) {
		return
	}
	primary.State, voters.Committed = wire.StatePrimary, true
	primary.follow(primary)
	wanted := namesOf(primary.Roster)
	if next := w.nextVoters(voters.Members, wanted); len(wanted) > 0 && next != nil && w.hasMajority(next) {
		*voters = wire.Voters{Epoch: primary.Record.Epoch, Version: voters.Version + 1, Members: next}
	}
	for _, voter := range voters.Members {
		wanted = append(wanted, voter.Name)
	}
	primary.Streaming = nil
	for _, name := range slices.Compact(slices.Sorted(slices.Values(wanted))) {
		if v := w.running(name); v != nil && v != primary && v.Problem == "" && !v.isCutOffFrom(primary) && (v.Record.DataID == "" || v.Record.DataID == primary.Record.DataID) {
			id := v.Record.ID
			v.Record, v.State, v.PrimaryGone = primary.Record, wire.StateReplica, false
			v.Record.ID = id
			v.follow(primary)
			primary.Streaming = append(primary.Streaming, name)
		}
	}
}

func (w *world) hasMajority(voters []wire.Member) bool {
	up := 0
	for _, voter := range voters {
		if v := w.running(voter.Name); v != nil && v.member() == voter {
			up++
		}
	}
	return up > len(voters)/2
}

// nextVoters returns the list with one change, or nil.
func (w *world) nextVoters(voters []wire.Member, wanted []string) []wire.Member {
	for i, voter := range slices.Backward(voters) {
		// One that is well stays until its successor votes.
		if v := w.running(voter.Name); !slices.Contains(wanted, voter.Name) && (v == nil || len(voters) > len(wanted)) || v != nil && v.member() != voter {
			return slices.Delete(slices.Clone(voters), i, i+1)
		}
	}
	for _, name := range wanted {
		if v := w.running(name); v != nil && v.State == wire.StateReplica && !slices.Contains(voters, v.member()) {
			return append(slices.Clone(voters), v.member())
		}
	}
	return nil
}
