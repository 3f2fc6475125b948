package faults

import (
	"context"
	"fmt"
	"net"
	"os/exec"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/test/lab"
)

// Fault is one way to break a member. Inject returns once it has seen that the fault fired, and the
// Rig heals once the returned function has been called.
type Fault struct {
	Name string
	// HitsNode is set for a fault that must spare the safe node.
	HitsNode bool
	// Crashes is set for one that gives a primary no time to hand over its last writes.
	Crashes bool
	// MayKeepPrimary is set for one that a primary can be back from before it is replaced.
	MayKeepPrimary bool
	Inject         func(t testing.TB, r *Rig, pod string) (heal func())
}

// The faults.
var (
	Switchover   = Fault{Name: "switchover", Inject: switchOver}
	DeletePod    = Fault{Name: "pod-deleted", Inject: deletePod}
	KillEngine   = Fault{Name: "engine-killed", Crashes: true, MayKeepPrimary: true, Inject: signalEngine(syscall.SIGKILL)}
	FreezeEngine = Fault{Name: "engine-frozen", Crashes: true, MayKeepPrimary: true, Inject: signalEngine(syscall.SIGSTOP)}
	WipeVolume   = Fault{Name: "volume-wiped", Inject: wipeVolume}
	PowerOff     = Fault{Name: "node-powered-off", HitsNode: true, Crashes: true, Inject: nodeFault("power-off", "power-on")}
	Cut          = Fault{Name: "node-cut-off", HitsNode: true, Crashes: true, Inject: nodeFault("cut", "heal")}
	CutPeers     = Fault{Name: "cut-from-peers", Crashes: true, Inject: cutPeers}
)

func nothingToHeal() {}

func switchOver(t testing.TB, r *Rig, pod string) func() {
	epoch, spec := max(r.Epoch(), r.StatusEpoch(t)), "{}"
	if pod != r.Primary(t) {
		spec = fmt.Sprintf(`{"member": %q}`, pod)
	}
	require.NoError(t, r.Post("switchover", spec).Err)
	r.AwaitEpochAfter(t, epoch)
	return nothingToHeal
}

func deletePod(t testing.TB, r *Rig, pod string) func() {
	r.Run(t, "delete", "pod/"+pod)
	return func() { r.Await(t, "pod/"+pod, `{.status.conditions[?(@.type=="Ready")].status}`, "True") }
}

// signalEngine waits until the engine has gone. One that is frozen goes when its agent kills it.
func signalEngine(signal syscall.Signal) func(testing.TB, *Rig, string) func() {
	return func(t testing.TB, r *Rig, pod string) func() {
		engine := r.EngineProcess(t, pod)
		require.NoError(t, syscall.Kill(engine, signal))
		require.Eventually(t, func() bool { return syscall.Kill(engine, 0) != nil }, lab.Patience, 20*time.Millisecond, "the engine lives on")
		return nothingToHeal
	}
}

func wipeVolume(t testing.TB, r *Rig, pod string) func() {
	claim := "pvc/data-" + pod
	before := r.Get(t, claim, "{.metadata.uid}")
	r.Run(t, "delete", claim, "--wait=false")
	heal := deletePod(t, r, pod)
	r.AwaitReplaced(t, claim, before)
	return heal
}

func nodeFault(breakVerb, healVerb string) func(testing.TB, *Rig, string) func() {
	return func(t testing.TB, r *Rig, pod string) func() {
		member := r.Member(t, pod)
		// Every member has an agent, while its engine's port depends on its component.
		node, agent := member.From, net.JoinHostPort(member.Host, strconv.Itoa(wire.AgentPort))
		require.NotEqual(t, r.Safe, node)
		require.NoError(t, r.reach(agent))
		heal := sync.OnceFunc(func() {
			lab.Do(t, healVerb, node.Number())
			lab.Eventually(t, func(c *assert.CollectT) {
				assert.NoError(c, r.Try("get", "--raw", "/api/v1/nodes/"+string(node)+"/proxy/healthz", "--request-timeout=2s").Err)
			})
		})
		t.Cleanup(heal)
		lab.Do(t, breakVerb, node.Number())
		require.Error(t, r.reach(agent), "the member can still be reached")
		return heal
	}
}

// cutPeers drops the traffic of a member's agent, and so the replication that it relays. Clients still get through.
func cutPeers(t testing.TB, r *Rig, pod string) func() {
	agent, port := strconv.Itoa(r.AgentProcess(t, pod)), strconv.Itoa(wire.AgentPort)
	host, iptables := r.Member(t, pod).Host, "iptables"
	if net.ParseIP(host).To4() == nil {
		iptables = "ip6tables"
	}
	address := net.JoinHostPort(host, port)
	filter := func(verb string) {
		for _, chain := range []string{"INPUT", "OUTPUT"} {
			output, err := exec.Command("nsenter", "--target", agent, "--net", iptables, verb, chain, "-p", "tcp", "--dport", port, "-j", "DROP").CombinedOutput()
			require.NoError(t, err, "%s", output)
		}
	}
	require.NoError(t, r.reach(address))
	filter("-I")
	require.Error(t, r.reach(address), "the agent can still be reached")
	return func() { filter("-D") }
}

// reach connects to a member's port from the safe node.
func (r *Rig) reach(address string) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	conn, err := r.Safe.Dial(ctx, "tcp", address)
	if err != nil {
		return err
	}
	return conn.Close()
}

// StopAPI stops kube-apiserver until start is called.
func StopAPI(t testing.TB) (start func()) {
	start = sync.OnceFunc(func() { lab.Do(t, "api-start") })
	t.Cleanup(start)
	lab.Do(t, "api-stop")
	require.Error(t, System.Try("get", "--raw", "/readyz").Err)
	return start
}
