package plugin_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/test/faults"
	"github.com/ballast-db/ballast/test/lab"
)

// recordPods returns what has become of the members' pods since the call, in a plan's words.
func (s shop) recordPods(t *testing.T) (stop func() []string) {
	pods, options := lab.Host(t).CoreV1().Pods(s.Namespace), metav1.ListOptions{LabelSelector: "app.kubernetes.io/component=database"}
	before, err := pods.List(t.Context(), options)
	require.NoError(t, err)
	options.ResourceVersion = before.ResourceVersion
	events, err := pods.Watch(t.Context(), options)
	require.NoError(t, err)
	seen, primary := make(chan []string), s.primary(t)
	go func() {
		var steps []string
		for event := range events.ResultChan() {
			switch pod, isPod := event.Object.(*corev1.Pod); {
			case !isPod:
			case event.Type == watch.Deleted:
				steps = append(steps, "Restart "+pod.Name)
			case event.Type == watch.Added && !slices.Contains(steps, "Restart "+pod.Name):
				steps = append(steps, "Start "+pod.Name)
			case pod.Labels[v1alpha1.LabelRole] == v1alpha1.RolePrimary && pod.Name != primary:
				steps, primary = append(steps, "Switchover "+pod.Name), pod.Name
			}
		}
		seen <- steps
	}()
	return func() []string { events.Stop(); return <-seen }
}

func (s shop) doesAsPlanned(t *testing.T) {
	change := s.Stdin(faults.Manifest("postgresql", "replicas: 4, parameters: {shared_buffers: 32MB}, accounts: [{name: reports, role: readonly}]"))
	const everything = "{.items[*].metadata.resourceVersion}"
	before := s.Get(t, "statefulsets,services,secrets,configmaps,pvc", everything) + s.Get(t, "db/shop", "{.metadata.generation}")
	assert.Regexp(t, `(?s)would change\n.*\+ spec.parameters.shared_buffers: "32MB"\n- spec.replicas: 3\n\+ spec.replicas: 4\n.*`+
		`Restarts: +shop-1, shop-0, shop-2\nSwitchover: +yes\nDeletes: +no data$`, change.RunPlugin(t, "plan", "-f", "-"))
	var plan v1alpha1.Plan
	require.NoError(t, json.Unmarshal([]byte(change.RunPlugin(t, "plan", "-f", "-", "-o", "json")), &plan))
	require.Equal(t, before, s.Get(t, "statefulsets,services,secrets,configmaps,pvc", everything)+s.Get(t, "db/shop", "{.metadata.generation}"), "a plan changes nothing")

	stop := s.recordPods(t)
	change.Run(t, "apply", "-f", "-")
	s.AwaitReady(t, "shop")
	var planned []string
	for _, step := range plan.Status.Steps {
		if step.Member != "" {
			planned = append(planned, string(step.Action)+" "+step.Member)
		} else if object, isMade := strings.CutPrefix(step.Description, "create "); isMade {
			s.Run(t, append([]string{"get"}, strings.Fields(object)[:2]...)...)
		}
	}
	assert.Equal(t, planned, stop())
	assert.Equal(t, "Cluster "+s.Namespace+"/shop would keep its spec", change.RunPlugin(t, "plan", "-f", "-"))
	const shrinks = `(?s)- spec.accounts\[reports\].role.*Stops: +shop-3\n.*DELETES: +the login of account reports`
	smaller := s.Stdin(faults.Manifest("postgresql", "replicas: 3, parameters: {shared_buffers: 32MB}"))
	assert.Regexp(t, shrinks, smaller.RunPlugin(t, "plan", "-f", "-"))
	assert.Regexp(t, shrinks, smaller.RunPlugin(t, "plan", "-f", "-", "--server-side"))
	assert.Regexp(t, "(?s)would be refused.*conflict", smaller.Plugin("plan", "-f", "-", "--server-side", "--field-manager=another").Stdout)
}

func (s shop) plansRefusals(t *testing.T) {
	plan := func(manifest string, flags ...string) lab.Result {
		return s.Stdin(manifest).Plugin(append([]string{"plan", "-f", "-"}, flags...)...)
	}
	s.Run(t, "create", "quota", "clusters", "--hard=count/clusters.ballast.dev=1")
	s.Await(t, "quota/clusters", "{.status.used}", `"1"`)
	another := s.RunPlugin(t, "create", "another", "--definition=valkey", "--dry-run", "-o", "yaml")
	for manifest, want := range map[string]string{
		faults.Manifest("postgresql", "parameters: {work_men: 1}, replicas: 99"):                                `(?s)! spec.replicas: .*! spec.parameters\[work_men\]: .*did you mean "work_mem"`,
		faults.Manifest("postgresql", "replica: 2"):                                                             `unknown field "spec.replica"`,
		faults.Manifest("postgresql", "accounts: {name: a}"):                                                    `accounts`,
		faults.Manifest("mysql", "replicas: 1"):                                                                 `spec.definition`,
		strings.Replace(faults.Manifest("postgresql", ""), "name: shop", `name: shop, resourceVersion: "1"`, 1): `out of date`,
		another: `exceeded quota`,
	} {
		refused := plan(manifest)
		assert.Equal(t, 1, refused.Status, manifest)
		assert.Contains(t, refused.Stdout, "would be refused", refused.Stderr)
		assert.Regexp(t, want, refused.Stdout)
	}
	s.Run(t, "delete", "quota/clusters")

	for manifest, want := range map[string]string{
		"": "no object", strings.Replace(another, "ballast.dev", "ballast.io", 1): "no such kind", another + "\n---\n" + another: "twice",
	} {
		require.ErrorContains(t, plan(manifest).Err, want)
	}

	// As an editor on Windows saves it, with another kind in it.
	saved := "\ufeff" + strings.ReplaceAll("{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n---\n"+another+"\n", "\n", "\r\n")
	lab.Eventually(t, func(c *assert.CollectT) { assert.NoError(c, plan(saved).Err) })
	created := plan("\ufeff" + another)
	assert.Regexp(t, `(?s)another would be created.*create the database on another-0.*Deletes: +no data$`, created.Stdout)
	assert.NotContains(t, created.Stdout, "waiting")
	assert.Contains(t, s.Refused(t, "get", "db/another"), "NotFound")
}
