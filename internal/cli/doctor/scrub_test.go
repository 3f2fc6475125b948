package doctor

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

func TestTheEndOfACrashedContainersLogIsLeftOut(t *testing.T) {
	var pod any
	require.NoError(t, yaml.Unmarshal([]byte(`{status: {containerStatuses: [{lastState: {terminated: {exitCode: 1, message: "STATEMENT: a secret"}}}]}}`), &pod))
	scrub(pod)
	text, err := yaml.Marshal(pod)
	require.NoError(t, err)
	assert.Contains(t, string(text), "exitCode: 1")
	assert.NotContains(t, string(text), "a secret")
}
