package manual_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ballast-db/ballast/test/lab"
	"github.com/ballast-db/ballast/test/manual"
)

func TestEveryCommandForADeveloperWorks(t *testing.T) {
	lab.LeaveToSoak(t)
	for name, example := range map[string]struct{ script, prints string }{
		// The check comes first, as the example rewrites a list.
		"schemas":     {"go run ./hack/schema -check\n" + manual.Script(t, "docs/definitions.md", "hack/schema"), ""},
		"simulator":   {strings.Replace(manual.Script(t, "docs/simulator.md", "TestSeeds"), "-seeds 100000", "-seeds 3000", 1), "--- PASS: TestSeeds"},
		"conformance": {manual.Script(t, "docs/writing-a-definition.md", "DEFINITION="), "--- PASS: TestDefinition"},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Contains(t, lab.Kubectl{}.Shell(t, lab.Root(), example.script), example.prints)
		})
	}
}
