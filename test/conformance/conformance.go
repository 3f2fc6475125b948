// Package conformance takes any ClusterDefinition through a database's life cycle in the lab, while a
// client writes to it, and checks after each step that every member has all that was acknowledged.
package conformance

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/test/faults"
	"github.com/ballast-db/ballast/test/lab"
)

// shortPassRest lets short passes run side by side on two cores.
const shortPassRest = 100 * time.Millisecond

// suite is one Cluster on its way through the steps.
type suite struct {
	*faults.Rig
	subject    Subject
	definition v1alpha1.ClusterDefinitionSpec
}

// step leaves the Cluster as able to take any other step as it found it, so that -run can pick any.
type step struct {
	name  string
	short bool
	run   func(*suite, *testing.T)
}

// primarySteps are for a main component that has a primary, and peerSteps for any other.
var (
	primarySteps = []step{
		{"scale-over-retained-volume", false, (*suite).scalesOverRetainedVolume},
		{"switchover", true, (*suite).switchesOver},
		{"primary-pod-deleted", true, survives(faults.DeletePod)},
		{"primary-engine-killed", false, survives(faults.KillEngine)},
		{"primary-engine-frozen", false, survives(faults.FreezeEngine)},
		{"primary-node-powered-off", false, survives(faults.PowerOff)},
		{"primary-node-cut-off", false, survives(faults.Cut)},
		{"replica-volume-wiped", false, (*suite).refillsReplica},
		{"primary-volume-wiped", false, survives(faults.WipeVolume)},
		{"rebuild", false, (*suite).rebuilds},
	}
	peerSteps = []step{
		{"member-pod-deleted", false, everyGroup(faults.DeletePod)},
		{"member-engine-killed", false, everyGroup(faults.KillEngine)},
		{"member-node-powered-off", false, everyGroup(faults.PowerOff)},
	}
)

func steps(subject Subject, ofMembers []step) []step {
	all := slices.Concat([]step{
		{"write", true, (*suite).writes},
		{"lag-and-metrics", true, (*suite).isMeasured},
		{"wrong-password", false, (*suite).refusesWrongPassword},
		{"scale-up-and-down", false, (*suite).scales},
		{"scale-to-fewest", false, (*suite).scalesToFewest},
	}, ofMembers, []step{
		{"parameter-reload", subject.Reload.Name != "", (*suite).reloads},
		{"parameter-restart", subject.Reload.Name == "", (*suite).restarts},
		{"account-readonly", false, (*suite).hasReadOnlyAccount},
		{"account-readwrite", false, (*suite).hasReadWriteAccount},
		{"account-given-password", false, (*suite).takesGivenPassword},
		{"login", false, (*suite).handsOutLogin},
		{"rotate", true, (*suite).rotates},
		{"backup-and-restore", subject.BacksUp && !subject.HasLog, (*suite).restores},
		{"certificate", false, (*suite).servesGivenCertificate},
		{"minor-upgrade", false, (*suite).upgrades},
		{"stop-and-start", false, (*suite).stopsAndStarts},
		{"delete-and-adopt", false, (*suite).isAdopted},
	})
	for _, scenario := range subject.Scenarios {
		all = append(all, step{scenario.Name, scenario.Short, func(s *suite, t *testing.T) { scenario.Run(t, s.Rig) }})
	}
	return all
}

// Run runs the short pass, or the whole one under the flag -whole. Each step is a subtest.
func Run(t *testing.T, subject Subject) { run(t, subject, lab.Whole()) }

// RunShort runs the short pass whatever the flag says. It breaks no node.
func RunShort(t *testing.T, subject Subject) { run(t, subject, false) }

func run(t *testing.T, subject Subject, whole bool) {
	s := &suite{subject: subject, definition: subject.Install(t).Spec}
	began := time.Now()
	s.Rig = faults.NewRig(t, subject.Definition, subject.Client, subject.fields(subject.Version))
	if !whole {
		s.Ledger.SlowDown(shortPassRest)
	}
	t.Logf("create: took %.1f s", time.Since(began).Seconds())
	ofMembers := peerSteps
	if !render.IsLeaderless(s.main(t)) {
		require.GreaterOrEqual(t, len(s.Members(t)), 3, "a failover needs three members, and the definition's default is fewer")
		ofMembers = primarySteps
	}

	for _, step := range steps(subject, ofMembers) {
		if (whole || step.short) && !t.Run(step.name, func(t *testing.T) { s.take(t, step) }) {
			t.FailNow() // The later steps would fail for the same reason, slowly.
		}
	}
}

func (s *suite) take(t *testing.T, step step) {
	began := time.Now()
	step.run(s, t)
	s.settle(t)
	t.Logf("%s: took %.1f s, longest write gap %.2f s", step.name, time.Since(began).Seconds(), s.gapSince(began))
}

func (s *suite) gapSince(began time.Time) (seconds float64) {
	return s.Ledger.History().LongestGap(faults.ThroughService, began).Seconds()
}

// settle waits until the Cluster is healthy, and judges the primary and then every member.
func (s *suite) settle(t *testing.T) {
	t.Helper()
	s.RequireWhole(t)
	s.AwaitReplicated(t)
}

// edit merges fields, in YAML's flow style, into the spec.
func (s *suite) edit(t *testing.T, fields string) {
	t.Helper()
	s.Run(t, "patch", "db/shop", "--type=merge", "-p", "spec: {"+fields+"}")
}

func (s *suite) change(t *testing.T, fields string) {
	t.Helper()
	s.edit(t, fields)
	s.AwaitReady(t, "shop")
}

func (s *suite) uid(t *testing.T, object string) string {
	t.Helper()
	return s.Get(t, object, "{.metadata.uid}")
}
