// Package alerts_test has promtool test the alert rules.
package alerts_test

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const cases = "testdata/alerts_test.yaml"

func TestEachAlert(t *testing.T) {
	install := exec.Command("../../../hack/tools", "prometheus")
	install.Stderr = os.Stderr
	tools, err := install.Output()
	require.NoError(t, err)
	output, err := exec.Command(strings.TrimSpace(string(tools))+"/promtool", "test", "rules", cases).CombinedOutput()
	require.NoError(t, err, "%s", output)

	names := func(file, pattern string) (found []string) {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(string(text), -1) {
			found = append(found, match[1])
		}
		require.NotEmpty(t, found)
		return found
	}
	assert.Equal(t, names("../../../artifacts/chart/monitoring/alerts.yaml", `- alert: (\w+)`), names(cases, `- alertname: (\w+)`), "each alert needs a case in which it fires")
}
