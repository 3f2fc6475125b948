package simulation

import (
	"fmt"
	"slices"
	"time"

	"github.com/ballast-db/ballast/internal/failover"
	"github.com/ballast-db/ballast/internal/wire"
)

const (
	// probeInterval stands for the kernel's probes, by which a server knows that a member is still there.
	probeInterval = 2 * time.Second
	silenceLimit  = 3 * probeInterval
	pollInterval  = 2 * tick
)

// server is one replica of Ballast. It has its own late and partial view of the members.
type server struct {
	host
	coordinator *failover.Coordinator
	reports     map[string]wire.Report
	heard       [maxPods]hearing
	// The coordinator is called only when the scene has changed or it asked to be, as the real one is.
	changed, busy bool
	routedSeen    int64
	nextPollAt    time.Duration
	lastFence     wire.Fence
	// nextPlanAt and nextResignAt pace the controller.
	nextPlanAt, nextResignAt time.Duration
}

type hearing struct {
	serial int
	at     time.Duration
}

func newServer(w *world, rank int) *server {
	s := &server{host: host{world: w, index: maxPods + rank, name: fmt.Sprint("S", rank), rate: 1}}
	s.forget()
	return s
}

func (s *server) forget() {
	s.coordinator = &failover.Coordinator{Name: fmt.Sprint(s.name, ".", s.unique()), Delay: time.Duration(s.index-maxPods) * second}
	s.reports = map[string]wire.Report{}
}

func (s *server) crash(downtime time.Duration) {
	s.note(s.name, serverCrashed, "after", downtime)
	s.forget()
	s.pausedUntil = s.now + downtime
}

// hear keeps each member's reports in order, as a stream does.
func (s *server) hear(pod, serial int, report *wire.Report) {
	if serial <= s.heard[pod].serial {
		return
	}
	s.heard[pod], s.reports[report.Name], s.changed = hearing{serial, s.clock}, *report, true
	if report.Leads() {
		s.routed = max(s.routed, report.Record.Epoch)
	}
}

func (s *server) scene() failover.Scene {
	scene := failover.Scene{DataID: s.dataID, Routed: s.routed, Reports: s.reports, Preferred: s.preferred, Barred: s.barred}
	for i, p := range s.pods {
		if p.agent != nil && p.agent.exitAt != 0 {
			scene.Stopping = append(scene.Stopping, p.name)
		}
		if i >= s.replicas {
			scene.Unsuited = append(scene.Unsuited, p.name)
		}
	}
	return scene
}

func (s *server) step() {
	s.advanceClock()
	if s.isPaused() {
		return
	}
	for i, heard := range s.heard {
		if heard.at != 0 && s.clock-heard.at > silenceLimit {
			s.heard[i].at, s.changed = 0, true
			delete(s.reports, s.pods[i].name)
		}
	}
	if (s.changed || s.busy || s.routedSeen != s.routed) && s.clock >= s.nextPollAt {
		s.changed, s.routedSeen, s.nextPollAt = false, s.routed, s.clock+pollInterval
		s.carryOut(s.coordinator.Next(s.scene(), s.time()))
	}
	if s.clock >= s.nextPlanAt {
		s.nextPlanAt = s.clock + second
		s.reconcile()
	}
}

func (s *server) carryOut(decision failover.Decision) {
	s.busy = decision.Busy
	fence, promote := decision.Fence, decision.Promote
	if len(decision.Fencing) > 0 && fence != s.lastFence {
		s.lastFence = fence
		s.note(s.name, fencing, decision.Fencing, "at epoch", fence.Epoch, "as", fence.Coordinator)
	}
	for _, name := range decision.Fencing {
		s.podCalled(name).order(&s.host, func(a *agent) { a.acceptFence(fence) })
	}
	if elected := decision.Elected; elected != nil && slices.Contains(s.barred, elected.Primary) {
		s.note(elected.Primary, barredChosen)
	}
	if promote != nil {
		s.podCalled(decision.Promoting).order(&s.host, func(a *agent) { a.acceptPromote(*promote) })
	}
	if (len(decision.Fencing) > 0 || promote != nil) && s.chance(s.fragility/2) {
		s.crash(s.downtime())
	}
}

func (s *server) force() {
	s.note(s.name, forced)
	s.lossAccepted = true
	s.coordinator.Force(s.scene(), s.time())
	s.busy = true
}
