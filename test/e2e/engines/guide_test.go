package engines_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/test/manual"
)

func TestTheGuideQuotesTheDefinitionThatIsRun(t *testing.T) {
	definition, err := os.ReadFile("testdata/exec-elected.yaml")
	require.NoError(t, err)
	rest := string(definition)
	for _, block := range manual.Blocks(t, "docs/writing-a-definition.md", "yaml") {
		require.Contains(t, rest, block)
		rest = strings.Replace(rest, block, "", 1)
	}
	assert.Regexp(t, `^#.*\n---\n$`, rest, "the guide leaves this out")
}
