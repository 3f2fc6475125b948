package plugin_test

import (
	"encoding/base64"
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (s shop) completes(t *testing.T) {
	for line, want := range map[string]string{
		"sw":                         "switchover",
		"status ":                    "shop",
		"rebuild shop ":              "shop-0",
		"create a --definition post": "postgresql",
		"parameters shop work_":      "work_mem",
		"connect shop --account ":    "app",
		"backup shop --store ":       "s3",
		"status shop --output ":      "json",
	} {
		completed := s.Complete(t, append([]string{"ballast", "-n", s.Namespace}, strings.Split(line, " ")...)...)
		assert.Equal(t, want, strings.Fields(completed)[0], line)
	}
}

func (s shop) looksUpParameters(t *testing.T) {
	assert.Regexp(t, `(?m)^postgresql +18\.\d+,17\.\d+`, s.RunPlugin(t, "engines"))
	assert.Contains(t, s.RunPlugin(t, "engines", "-o", "name"), "clusterdefinition.ballast.dev/valkey")
	assert.Regexp(t, `(?s)integer 64 to .*a reload.*Set to: +8MB`, s.RunPlugin(t, "parameters", "shop", "WORK_MEM"))
	assert.Regexp(t, `(?m)^shared_buffers +Restart +integer`, s.RunPlugin(t, "parameters", "postgresql", "buffers", "--version=16"))
	assert.Equal(t, "Restart", s.RunPlugin(t, "parameters", "postgresql", "max_connections", "-o", "jsonpath={.items[0].change}"))
	assert.Contains(t, s.Plugin("parameters", "shop", "work_men").Stderr, `did you mean "work_mem"`)
	listed := s.Plugin("parameters", "shop", "synchronous_standby_names")
	assert.Regexp(t, "Reserved|cannot be set", listed.Stdout+listed.Stderr)
}

func (s shop) keepsSecretsOutOfTheBundle(t *testing.T) {
	following := s.StartPlugin(t, "logs", "shop", "shop-0", "--follow", "--tail=1")
	following.Await(t, ".")
	require.Error(t, s.Plugin("connect", "shop", "--", "-Xc", "select 'hunter2' from nowhere").Err)
	following.Await(t, `ERROR: +relation "nowhere" does not exist`)
	for text := range strings.Lines(s.RunPlugin(t, "logs", "shop", "--raw", "--since=1h")) {
		var line struct{ Cluster string }
		require.NoError(t, json.Unmarshal([]byte(text), &line), text)
		require.Equal(t, s.Namespace+"/shop", line.Cluster, text)
	}

	s.Run(t, "annotate", "db/shop", "pod/shop-0", "note=hunter2")
	bundle := filepath.Join(t.TempDir(), "bundle.tar.gz")
	assert.Regexp(t, `(?s)ok +APIService.*ok +it is ready.*cannot fail over`, s.RunPlugin(t, "doctor", "shop", "--bundle="+bundle))
	unpacked, err := exec.Command("tar", "--extract", "--to-stdout", "--file", bundle).Output()
	require.NoError(t, err)
	content := string(unpacked)
	for _, wanted := range []string{"kind: Member", "kind: PersistentVolumeClaim", "work_mem: 8MB", `"msg":"Changed state"`, "Serving the store"} {
		assert.True(t, strings.Contains(content, wanted), wanted) //nolint:testifylint // Contains would print it all.
	}
	for _, secret := range []string{
		"hunter2", "PRIVATE KEY", s.Secret(t, "shop-app")["password"], s.Secret(t, "shop-system")["admin-password"], s.Secret(t, "s3")["AWS_SECRET_ACCESS_KEY"],
	} {
		assert.False(t, strings.Contains(content, secret) || strings.Contains(content, base64.StdEncoding.EncodeToString([]byte(secret))), "the bundle has %q", secret)
	}
}
