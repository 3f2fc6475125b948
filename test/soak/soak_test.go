// Package soak_test mixes all the lab's faults at random, under the ledger, on each shipped engine in turn.
package soak_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/test/conformance"
	"github.com/ballast-db/ballast/test/e2e/api/fixture"
	"github.com/ballast-db/ballast/test/faults"
	"github.com/ballast-db/ballast/test/lab"
)

var (
	duration = flag.Duration("duration", 10*time.Minute, "how long to keep starting faults, which the engines share evenly")
	most     = flag.Int("faults", math.MaxInt, "leave an engine sooner, after this many")
	seed     = flag.Uint64("seed", 0, "picks the faults; 0 means the time")
)

var memberFaults = []faults.Fault{faults.Switchover, faults.DeletePod, faults.KillEngine, faults.FreezeEngine, faults.WipeVolume, faults.PowerOff, faults.Cut}

type soak struct {
	*faults.Rig
	random *rand.Rand
	counts map[string]int
	// apiWrites is how many writes to Ballast's own API were acknowledged, and then found.
	apiWrites int
}

// With three replicas, every node that is lost takes one of them along.
const servers = 3

func TestSoak(t *testing.T) {
	if *seed == 0 {
		*seed = uint64(time.Now().Unix())
	}
	t.Logf("seed %d", *seed)
	faults.ScaleBallast(t, servers)
	subjects := conformance.Shipped()
	for i, subject := range subjects {
		t.Run(subject.Definition, func(t *testing.T) {
			subject.Install(t)
			s := &soak{Rig: faults.NewRig(t, subject.Definition, subject.Client, ""), random: rand.New(rand.NewPCG(*seed, uint64(i))), counts: map[string]int{}}
			s.Apply(t, fixture.PendingCluster("written", 1))
			s.run(t, *duration/time.Duration(len(subjects)))
		})
	}
}

func (s *soak) run(t *testing.T, share time.Duration) {
	began, total := time.Now(), 0
	for time.Since(began) < share && total < *most && t.Run(fmt.Sprint(total+1), s.round) {
		total++
	}
	history := s.Ledger.History()
	t.Logf("%d faults in %s %v; %d epochs; %d writes acknowledged; %d lost under Async; longest pause %.1f s; %d API writes",
		total, time.Since(began).Round(time.Second), s.counts, s.StatusEpoch(t),
		len(history.Acknowledged(faults.ThroughService))+len(history.Acknowledged(faults.Pinned)), len(s.Forgiven()),
		history.LongestGap(faults.ThroughService, began).Seconds(), s.apiWrites)
}

// round injects one fault. Once all has healed, it checks the ledger on every member, and the writes to the API.
func (s *soak) round(t *testing.T) {
	began := time.Now()
	fault, pod := s.pick(t)
	name, hitsPrimary := fault.Name, pod == s.Primary(t)
	if hitsPrimary {
		name = "primary-" + name
	}
	s.counts[name]++
	t.Log(name, pod)
	api, killBallast := faults.StartAPIClient(t, s.Namespace, "written"), aimAtBallast(t)
	s.Endure(t, fault, pod, func() {
		// Ballast dies on top of some faults, often in the middle of an election.
		if hitsPrimary && s.random.IntN(10) == 0 {
			name += ", and Ballast killed"
			s.counts["ballast-killed-as-well"]++
			killBallast()
		}
		// Half the faults end at some moment of the failover, and the rest once writes are back, to the API too.
		if s.random.IntN(2) == 0 {
			time.Sleep(time.Duration(s.random.Int64N(int64(5 * time.Second))))
		} else {
			s.AwaitWrite(t)
			if fault.HitsNode {
				api.AwaitSteady(t)
			}
		}
	})
	s.awaitFreshStatus(t)
	s.AwaitReplicated(t)
	failures, _ := api.Finish(t)
	s.apiWrites += api.Acknowledged()
	t.Logf("%s: writes paused for %.1f s, and %d API requests failed", name, s.Ledger.History().LongestGap(faults.ThroughService, began).Seconds(), failures)
}

// awaitFreshStatus makes an edit that disturbs nothing. A status is as a lost leader left it, until another takes over.
func (s *soak) awaitFreshStatus(t *testing.T) {
	faults.AwaitBallast(t)
	policy := v1alpha1.DeletionPolicyDelete
	if s.Cluster(t).Spec.DeletionPolicy == policy {
		policy = v1alpha1.DeletionPolicyRetain
	}
	s.Run(t, "patch", "db/shop", "-p", "spec: {deletionPolicy: "+string(policy)+"}")
	s.AwaitHealthy(t)
}

// aimAtBallast returns a function that kills every replica that is still running.
func aimAtBallast(t *testing.T) (kill func()) {
	var processes []*os.Process
	for replica := range servers {
		process, err := os.FindProcess(lab.ServerProcess(t, fmt.Sprint("ballast-", replica)))
		require.NoError(t, err)
		processes = append(processes, process)
	}
	return func() {
		gone := slices.DeleteFunc(processes, func(process *os.Process) bool { return process.Kill() == nil })
		require.LessOrEqual(t, len(gone), 1, "only the replica of a lost node is dead already")
		// New pods, as the kubelet would wait longer after each crash of the old ones.
		faults.System.Run(t, "delete", "pods", faults.ServerPods, "--grace-period=1", "--wait=false")
	}
}

// pick returns no pod for a fault of the control plane.
func (s *soak) pick(t *testing.T) (fault faults.Fault, pod string) {
	switch s.random.IntN(30) {
	case 0:
		return faults.Fault{Name: "kube-apiserver-stopped", Inject: func(t testing.TB, _ *faults.Rig, _ string) func() {
			start := faults.StopAPI(t)
			return func() { start(); faults.AwaitBallast(t) }
		}}, ""
	case 1:
		return faults.Fault{Name: "ballast-stopped", Inject: func(t testing.TB, _ *faults.Rig, _ string) func() { return faults.StopBallast(t) }}, ""
	case 2:
		replica := s.random.IntN(servers)
		return faults.Fault{Name: "store-volume-wiped", Inject: func(t testing.TB, _ *faults.Rig, _ string) func() {
			faults.WipeStore(t, replica)
			return func() { faults.AwaitBallast(t) }
		}}, ""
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
