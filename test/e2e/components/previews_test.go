package components_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/test/conformance"
	"github.com/ballast-db/ballast/test/lab"
)

// No engine runs in these tests. Stand-in programs tell a recorder what they were started with, and the
// transcripts in testdata hold that to an order.

const (
	ndbStandIn = "lab.local/standin/ndb-standin:8.4.2"
	ydbStandIn = "lab.local/standin/ydb-standin:1.0"
	recorder   = `
{apiVersion: v1, kind: Service, metadata: {name: recorder}, spec: {selector: {app: recorder}, ports: [{port: 9000}]}}
---
{apiVersion: v1, kind: Pod, metadata: {name: recorder, labels: {app: recorder}}, spec: {terminationGracePeriodSeconds: 0,
  securityContext: {runAsUser: 999, runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}},
  containers: [{name: recorder, image: "` + ydbStandIn + `", command: [nc, -ll, -p, "9000", -e, sh, -c, "cat >>/tmp/events"],
    securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}]}}`
)

func TestNDBOnStandIns(t *testing.T) {
	lab.LeaveToSoak(t)
	lab.Share(t)
	offerStandIn(t, "mysql-ndb", "8.4.2", ndbStandIn, "management", "data", "sql")
	k := play(t, "testdata/ndb.txt", func(k lab.Kubectl) {
		// The SQL nodes are real, and each must have been given the account.
		binding := k.Secret(t, "shop-app")
		for pod := range strings.FieldsSeq(k.Run(t, "get", "pods", "-l", "ballast.dev/component=sql,app.kubernetes.io/component=database", "-o", "name")) {
			assert.Equal(t, "app@%", k.Run(t, "exec", pod, "-c", "database", "--",
				"env", "MYSQL_PWD="+binding["password"], "mysql", "--no-defaults", "-Nh127.0.0.1", "-uapp", "app", "-e", "SELECT current_user()"))
		}
	})
	assert.Contains(t, k.Refused(t, "patch", "db/shop", "-p", "spec: {components: [{name: data, replicas: 2}]}"), "no member of data can be removed")
}

func TestYDBOnStandIns(t *testing.T) {
	lab.LeaveToSoak(t)
	offerStandIn(t, "ydb", "1.0", ydbStandIn, "storage", "database")
	play(t, "testdata/ydb.txt", func(k lab.Kubectl) {
		assert.NotContains(t, k.Get(t, "pvc", "{.items[*].metadata.name}"), "data-shop-0")
	})
}

func offerStandIn(t *testing.T, definition, version, image string, components ...string) {
	lab.Do(t, "engine", ydbStandIn)
	lab.Do(t, "engine", image)
	for i, component := range components {
		components[i] = fmt.Sprintf("{component: %s, image: %q}", component, image)
	}
	conformance.Subject{Definition: definition, Manifests: fmt.Sprintf(`{apiVersion: ballast.dev/v1alpha1, kind: ClusterVersion,
		metadata: {name: %[1]s-standin}, spec: {definition: %[1]s, version: %[2]q, images: [%[3]s]}}`, definition, version, strings.Join(components, ", ")),
	}.Install(t)
}

// play follows a transcript. "> " begins a spec to merge, "> ! " a line for kubectl, and "> whole" what only the whole
// pass runs, up to "> all". An indented line is an event. Those that "+" joins to the one before happen together, in any order.
func play(t *testing.T, file string, checkReady func(lab.Kubectl)) lab.Kubectl {
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	r := &recording{Kubectl: lab.NewNamespace(t)}
	r.Await(t, "serviceaccount/default", "{.metadata.name}", "default")
	r.Apply(t, recorder)
	lab.Eventually(t, func(c *assert.CollectT) {
		assert.NoError(c, r.Try("exec", "recorder", "--", "sh", "-c", "nc -w 1 recorder 9000 </dev/null && test -f /tmp/events").Err)
	})
	skips := false
	for i, scene := range strings.Split(string(text), "\n> ")[1:] {
		order, events, _ := strings.Cut(scene, "\n")
		if order == "whole" || order == "all" {
			skips = order == "whole" && !lab.Whole()
			continue
		}
		if skips {
			continue
		}
		r.give(t, order, i == 0)
		if strings.Contains(order, "stopped: true") {
			r.Await(t, "db/shop", "{.status.phase}", "Stopped")
		} else {
			r.AwaitReady(t, "shop")
			checkReady(r.Kubectl)
		}
		r.require(t, order, events)
	}
	return r.Kubectl
}

type recording struct {
	lab.Kubectl
	spec string
	seen int
}

func (r *recording) give(t *testing.T, order string, isFirst bool) {
	switch {
	case isFirst:
		r.spec = order
		fallthrough
	case order == "adopt":
		r.Run(t, "delete", "db/shop", "--ignore-not-found", "--cascade=foreground")
		result := r.Stdin("{apiVersion: ballast.dev/v1alpha1, kind: Cluster, metadata: {name: shop}, spec: {"+r.spec+"}}").Try("apply", "-f", "-")
		require.NoError(t, result.Err)
		assert.Regexp(t, "Warning: .*preview", result.Stderr)
	case strings.HasPrefix(order, "! "):
		r.Run(t, strings.Fields(order)[1:]...)
	default:
		r.Run(t, "patch", "db/shop", "-p", "spec: {"+order+"}")
	}
}

func (r *recording) require(t *testing.T, order, transcript string) {
	all := strings.Split(r.Run(t, "exec", "recorder", "--", "cat", "/tmp/events"), "\n")
	var got, want []string
	for _, event := range all[r.seen:] {
		// A restart's stop says nothing that its start does not.
		if pod, what, _ := strings.Cut(event, " "); what != "stop" || strings.Contains(order, "stopped: true") {
			got = append(got, jobPod.ReplaceAllString(pod, "$1")+" "+strings.ReplaceAll(what, r.Namespace, "NAMESPACE"))
		}
	}
	r.seen = len(all)
	stage := 0
	for line := range strings.Lines(transcript) {
		if strings.HasPrefix(line, "  ") {
			event, joins := strings.CutPrefix(strings.TrimSpace(line), "+ ")
			if !joins {
				stage = len(want)
			}
			want = append(want, event)
			slices.Sort(want[stage:])
			slices.Sort(got[min(stage, len(got)):min(len(want), len(got))])
		}
	}
	assert.Equal(t, want, got, "after %s, the events were:\n%s", order, strings.Join(got, "\n"))
}

// jobPod finds what is not random in the name of a Job's pod.
var jobPod = regexp.MustCompile(`(-init|-scale-out)-.*`)
