package plugin_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/test/faults"
	"github.com/ballast-db/ballast/test/lab"
)

// operator is where the real CRDs come from. The operator itself does not run: scrapeJob does its part.
const operator = "github.com/prometheus-operator/prometheus-operator@v0.88.0"

func installOperatorAPI(t *testing.T) {
	var module struct{ Dir string }
	require.NoError(t, json.Unmarshal([]byte(lab.InRepository(t, "go", "mod", "download", "-json", operator)), &module))
	for _, kind := range []string{"servicemonitors", "prometheusrules"} {
		file := filepath.Join(module.Dir, "example/prometheus-operator-crd/monitoring.coreos.com_"+kind+".yaml")
		lab.Kubectl{}.Run(t, "apply", "--server-side", "-f", file)
		t.Cleanup(func() { lab.Kubectl{}.Run(t, "delete", "-f", file) })
		lab.Kubectl{}.Run(t, "wait", "--for=condition=Established", "-f", file)
	}
}

// scrapeJob is the part of Prometheus' config that a ServiceMonitor asks for.
func scrapeJob(t *testing.T, k lab.Kubectl, name, token string) string {
	var monitor render.ServiceMonitor
	k.Await(t, "servicemonitors.monitoring.coreos.com/"+name, "{.metadata.name}", name)
	require.NoError(t, json.Unmarshal([]byte(k.Run(t, "get", "servicemonitors.monitoring.coreos.com/"+name, "-o", "json")), &monitor))
	endpoint := monitor.Spec.Endpoints[0]
	// An EndpointSlice has its Service's labels.
	slices, err := lab.Host(t).DiscoveryV1().EndpointSlices(k.Namespace).List(t.Context(), metav1.ListOptions{LabelSelector: metav1.FormatLabelSelector(&monitor.Spec.Selector)})
	require.NoError(t, err)
	var targets []string
	for _, slice := range slices.Items {
		for _, port := range slice.Ports {
			for _, pod := range slice.Endpoints {
				if *port.Name == endpoint.Port {
					targets = append(targets, strconv.Quote(net.JoinHostPort(pod.Addresses[0], fmt.Sprint(*port.Port))))
				}
			}
		}
	}
	job := fmt.Sprintf("job_name: %s, scheme: %s, honor_labels: %t, static_configs: [{targets: [%s], labels: {namespace: %s}}]",
		name, cmp.Or(endpoint.Scheme, "http"), endpoint.HonorLabels, strings.Join(targets, ", "), k.Namespace)
	if tls := endpoint.TLSConfig; tls != nil {
		require.NotEmpty(t, endpoint.BearerTokenFile)
		job += fmt.Sprintf(", bearer_token: %s, tls_config: {server_name: %s, ca_file: %s}", token, tls.ServerName, write(t, k.Secret(t, tls.CA.Secret.Name)[tls.CA.Secret.Key]))
	}
	return "{" + job + "}"
}

func write(t *testing.T, content string) string {
	file := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(file, []byte(content), 0o600))
	return file
}

// startPrometheus returns a function that gives the number of series in a query's answer.
func (s shop) startPrometheus(t *testing.T) func(require.TestingT, string) int {
	s.Run(t, "create", "serviceaccount", "prometheus")
	lab.ApplyForTest(t, fmt.Sprintf(`{apiVersion: v1, kind: List, items: [
  {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: %[1]s}, rules: [{nonResourceURLs: [/metrics], verbs: [get]}]},
  {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: %[1]s}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %[1]s},
   subjects: [{kind: ServiceAccount, namespace: %[1]s, name: prometheus}]}]}`, s.Namespace))
	token := s.Run(t, "create", "token", "prometheus")
	config := fmt.Sprintf("{global: {scrape_interval: 2s}, rule_files: [%q], scrape_configs: [%s, %s]}",
		filepath.Join(lab.Root(), "artifacts/chart/monitoring/alerts.yaml"), scrapeJob(t, faults.System, "ballast", token), scrapeJob(t, s.Kubectl, "shop-members", token))
	const node = lab.Node("node1")
	free, err := node.Listen()
	require.NoError(t, err)
	address := fmt.Sprint("127.0.0.1:", free.Addr().(*net.TCPAddr).Port)
	require.NoError(t, free.Close())
	lab.Start(t, node.Command(t.Context(), lab.InRepository(t, "hack/tools", "prometheus")+"/prometheus",
		"--config.file="+write(t, config), "--storage.tsdb.path="+t.TempDir(), "--web.listen-address="+address)).Await(t, "ready to receive web requests")
	client := http.Client{Transport: &http.Transport{DialContext: node.Dial}}
	return func(t require.TestingT, query string) int {
		response, err := client.Get("http://" + address + "/api/v1/query?query=" + url.QueryEscape(query))
		require.NoError(t, err)
		defer response.Body.Close()
		var answer struct {
			Error string
			Data  struct{ Result []json.RawMessage }
		}
		require.NoError(t, json.NewDecoder(response.Body).Decode(&answer))
		require.Empty(t, answer.Error, query)
		return len(answer.Data.Result)
	}
}

func (s shop) isMonitored(t *testing.T) {
	installOperatorAPI(t)
	count := s.startPrometheus(t)

	// The chart's own copies are what is checked.
	chart := lab.InRepository(t, lab.InRepository(t, "hack/tools", "helm")+"/helm", "template", "artifacts/chart", "--namespace", s.Namespace,
		"--show-only=templates/monitoring.yaml", "--set=images.server=a,images.agent=a,monitoring.prometheusRule=true,monitoring.dashboard=true")
	s.Apply(t, chart)
	var dashboard struct {
		Templating struct{ List []struct{ Query string } }
		Panels     []struct{ Targets []struct{ Expr string } }
	}
	require.NoError(t, json.Unmarshal([]byte(s.Get(t, "configmap/ballast-dashboard", `{.data.ballast\.json}`)), &dashboard))
	var queries []string
	for _, variable := range dashboard.Templating.List[1:] {
		queries = append(queries, regexp.MustCompile(`^label_values\((.*), (\w+)\)$`).ReplaceAllString(variable.Query, "count by ($2) ($1)"))
	}
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			queries = append(queries, target.Expr)
		}
	}
	require.Greater(t, len(queries), 15)
	own := `{namespace="$namespace", cluster="$cluster"}`
	queries = append(queries, "ballast_cluster_failovers_total"+own+" == 1", "count(ballast_member_max_connections"+own+" == 100) == 3", `ballast_member_primary{member="shop-2"} == 1`)
	fill := strings.NewReplacer("$namespace", s.Namespace, "$cluster", "shop", "$__rate_interval", "1m")
	for _, query := range queries {
		lab.Eventually(t, func(c *assert.CollectT) { assert.Positive(c, count(c, fill.Replace(query)), query) })
	}
	assert.Zero(t, count(t, "up == 0"))

	const monitor = "servicemonitors.monitoring.coreos.com/shop-members"
	assert.Equal(t, "1", s.Get(t, monitor, "{.metadata.generation}"))
	uid := s.Get(t, monitor, "{.metadata.uid}")
	s.Run(t, "delete", "--wait=false", monitor)
	s.AwaitReplaced(t, monitor, uid)
}
