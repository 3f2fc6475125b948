// Package engines_test runs the conformance suite on every shipped engine.
package engines_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/test/clients"
	"github.com/ballast-db/ballast/test/conformance"
	"github.com/ballast-db/ballast/test/lab"
)

// otherMajors get the short pass as part of the whole one.
var otherMajors = map[string]string{"mysql": "9", "mongodb": "7.0"}

var scenarios = map[string][]conformance.Scenario{
	"valkey": {{Name: "empty-primary-returns", Short: true, Run: emptyPrimaryReturns}},
	"mysql": {
		{Name: "network-drops-briefly", Short: true, Run: networkDropsBriefly},
		{Name: "network-drops-for-long", Run: networkDropsForLong},
		{Name: "replica-is-written-to", Run: replicaIsWrittenTo},
	},
}

func TestEngines(t *testing.T) {
	for _, subject := range conformance.Shipped() {
		subject.Scenarios = scenarios[subject.Definition]
		t.Run(subject.Definition, func(t *testing.T) {
			if subject.Definition == "postgresql" { // Nearly every other test runs it.
				lab.LeaveToSoak(t)
			}
			lab.Share(t)
			conformance.Run(t, subject)
		})
		if major, has := otherMajors[subject.Definition]; has && lab.Whole() {
			other := subject
			other.Version = major
			t.Run(subject.Definition+"-"+major, func(t *testing.T) { conformance.RunShort(t, other) })
		}
	}
	t.Run("exec-elected", func(t *testing.T) {
		lab.LeaveToSoak(t) // In the short pass, etcd runs the driver exec.
		conformance.Run(t, execElected(t))
	})
}

// execElected is an engine with no Go on either side, whose primary Ballast elects.
func execElected(t *testing.T) conformance.Subject {
	manifests, err := os.ReadFile("testdata/exec-elected.yaml")
	require.NoError(t, err)
	script, err := filepath.Abs("testdata/valkey-client")
	require.NoError(t, err)
	return conformance.Subject{
		Definition: "exec-elected", Manifests: string(manifests), LabBuildsImages: true,
		Client: clients.Program(script, "VALKEY_CLI="+filepath.Join(lab.Do(t, "engine-path", "valkey", "9.1.0"), "valkey-cli")),
		Reload: conformance.Parameter{Name: "maxmemory-samples", Value: "7", Shown: "7"},
	}
}
