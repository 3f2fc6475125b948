// Package soak_test mixes all the lab's faults at random, under the ledger, on each shipped engine in turn.
package soak_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/ballast-db/ballast/test/conformance"
	"github.com/ballast-db/ballast/test/faults"
)

var (
	duration = flag.Duration("duration", 10*time.Minute, "how long to keep starting faults, which the engines share evenly")
	most     = flag.Int("faults", math.MaxInt, "leave an engine sooner, after this many")
	seed     = flag.Uint64("seed", 0, "picks the faults; 0 means the time")
)

var memberFaults = []faults.Fault{faults.Switchover, faults.DeletePod, faults.KillEngine, faults.WipeVolume, faults.PowerOff, faults.Cut}

type soak struct {
	*faults.Rig
	random *rand.Rand
	counts map[string]int
}

func TestSoak(t *testing.T) {
	if *seed == 0 {
		*seed = uint64(time.Now().Unix())
	}
	t.Logf("seed %d", *seed)
	subjects := conformance.Shipped()
	for i, subject := range subjects {
		t.Run(subject.Definition, func(t *testing.T) {
			subject.Install(t)
			s := soak{Rig: faults.NewRig(t, subject.Definition, subject.Client, ""), random: rand.New(rand.NewPCG(*seed, uint64(i))), counts: map[string]int{}}
			s.run(t, *duration/time.Duration(len(subjects)))
		})
	}
}

func (s soak) run(t *testing.T, share time.Duration) {
	began, total := time.Now(), 0
	for time.Since(began) < share && total < *most && t.Run(fmt.Sprint(total+1), s.round) {
		total++
	}
	history := s.Ledger.History()
	t.Logf("%d faults in %s %v; %d epochs; %d writes acknowledged; %d lost under Async; longest pause %.1f s",
		total, time.Since(began).Round(time.Second), s.counts, s.StatusEpoch(t),
		len(history.Acknowledged(faults.ThroughService))+len(history.Acknowledged(faults.Pinned)), len(s.Forgiven()),
		history.LongestGap(faults.ThroughService, began).Seconds())
}

// round injects one fault, and checks the ledger on every member once the Cluster has healed.
func (s soak) round(t *testing.T) {
	began := time.Now()
	fault, pod := s.pick(t)
	name, hitsPrimary := fault.Name, pod == s.Primary(t)
	if hitsPrimary {
		name = "primary-" + name
	}
	s.counts[name]++
	t.Log(name, pod)
	s.Endure(t, fault, pod, func() {
		// Ballast dies on top of some faults, often in the middle of an election.
		if hitsPrimary && s.random.IntN(10) == 0 {
			name += ", and Ballast killed"
			s.counts["ballast-killed-as-well"]++
			faults.System.Run(t, "delete", "pod/ballast-0", "--grace-period=1")
			faults.AwaitBallast(t)
		}
		// Half the faults end at some moment of the failover, and the rest once writes are back.
		if s.random.IntN(2) == 0 {
			time.Sleep(time.Duration(s.random.Int64N(int64(5 * time.Second))))
		} else {
			s.AwaitWrite(t)
		}
	})
	s.AwaitReplicated(t)
	t.Logf("%s: writes paused for %.1f s", name, s.Ledger.History().LongestGap(faults.ThroughService, began).Seconds())
}

// pick returns no pod for a fault of the control plane.
func (s soak) pick(t *testing.T) (fault faults.Fault, pod string) {
	switch s.random.IntN(30) {
	case 0:
		return faults.Fault{Name: "kube-apiserver-stopped", Inject: func(t testing.TB, _ *faults.Rig, _ string) func() {
			start := faults.StopAPI(t)
			return func() { start(); faults.AwaitBallast(t) }
		}}, ""
	case 1:
		return faults.Fault{Name: "ballast-stopped", Inject: func(t testing.TB, _ *faults.Rig, _ string) func() { return faults.StopBallast(t) }}, ""
	}
	switch fault = memberFaults[s.random.IntN(len(memberFaults))]; {
	case s.random.IntN(4) == 0:
		return fault, s.ExposedReplica(t)
	case fault.HitsNode:
		return fault, s.ExposePrimary(t)
	default:
		return fault, s.Primary(t)
	}
}
