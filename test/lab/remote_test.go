package lab_test

import (
	"fmt"
	"net"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/kubernetes"

	"github.com/ballast-db/ballast/test/lab"
)

func TestMain(m *testing.M) { os.Exit(lab.RunWithRemote(m)) }

// echo has a volume, and tells each client the address that it came from.
const echo = `
apiVersion: v1
kind: Pod
metadata: {name: echo, labels: {app: echo}}
spec:
  terminationGracePeriodSeconds: 0
  securityContext: {runAsNonRoot: true, runAsUser: 1000, fsGroup: 1000, seccompProfile: {type: RuntimeDefault}}
  volumes: [{name: www, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}}}}]
  containers:
  - name: echo
    image: lab.local/pause:latest
    imagePullPolicy: Never
    command: [sh, -ec]
    args:
    - |
      mkdir /www/cgi-bin
      printf '#!/bin/sh\necho\necho $REMOTE_ADDR\n' >/www/cgi-bin/from
      chmod +x /www/cgi-bin/from
      exec httpd -f -p 0.0.0.0:8080 -h /www
    readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 1}
    volumeMounts: [{name: www, mountPath: /www}]
    securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
---
{apiVersion: v1, kind: Service, metadata: {name: echo}, spec: {selector: {app: echo}, ports: [{port: 8080}]}}
`

func fetch(from lab.Kubectl, host string) lab.Result {
	return from.Try("exec", "echo", "--", "sh", "-c", `timeout 2 wget -qO- "$0" || exit`, fmt.Sprintf("http://%s:8080/cgi-bin/from", host))
}

func TestRemote(t *testing.T) {
	remote := lab.StartRemote(t)
	here := lab.NewNamespace(t)
	there := remote.NewNamespace(t, here.Namespace)
	for _, site := range []lab.Kubectl{here, there} {
		site.Await(t, "serviceaccount/default", "{.metadata.name}", "default")
		site.Apply(t, echo)
	}
	const readyAddress = `{.items[*].endpoints[?(@.conditions.ready==true)].addresses[0]}`
	hereIP, thereIP := here.Await(t, "endpointslices", readyAddress, "."), there.Await(t, "endpointslices", readyAddress, ".")
	requireJoined := func(t *testing.T) {
		t.Helper()
		lab.Eventually(t, func(c *assert.CollectT) {
			assert.Equal(c, hereIP, fetch(here, thereIP).Stdout)
			assert.Equal(c, thereIP, fetch(there, hereIP).Stdout)
		})
	}

	t.Run("pods reach each other without NAT", requireJoined)

	t.Run("a Service works only in its own site", func(t *testing.T) {
		name := "echo." + there.Namespace + ".svc." + lab.Do(t, "domain")
		lab.Eventually(t, func(c *assert.CollectT) { assert.NoError(c, fetch(there, name).Err) })
		service := there.Get(t, "service/echo", "{.spec.clusterIP}")
		conn, err := lab.RemoteNode.Dial(t.Context(), "tcp", net.JoinHostPort(service, "8080"))
		require.NoError(t, err)
		require.NoError(t, conn.Close())
		require.Error(t, fetch(here, service).Err)
		require.Error(t, fetch(there, here.Get(t, "service/echo", "{.spec.clusterIP}")).Err)
	})

	t.Run("the certificate names the address that pods use", func(t *testing.T) {
		config := remote.Config(t)
		config.Host, config.Dial = remote.Server, lab.Node("node1").Dial
		_, err := kubernetes.NewForConfigOrDie(config).Discovery().ServerVersion()
		require.NoError(t, err)
	})

	for name, cut := range map[string]func(testing.TB) func(){"the site": remote.Cut, "the pods": remote.CutPods} {
		t.Run("a cut of "+name+" parts the pods", func(t *testing.T) {
			heal := cut(t)
			require.Error(t, fetch(here, thereIP).Err)
			require.Error(t, fetch(there, hereIP).Err)
			require.NoError(t, fetch(there, thereIP).Err)
			heal()
			requireJoined(t)
		})
	}

	t.Run("pods outlive the API server", func(t *testing.T) {
		start := remote.StopAPI(t)
		require.NoError(t, fetch(here, thereIP).Err)
		start()
		requireJoined(t)
	})
}
