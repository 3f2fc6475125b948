package admission_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/ballast-db/ballast/internal/catalog/catalogtest"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

const farSecret = "kubeconfigSecretRef: {name: far}"

func versionedSite(name, fields string) *v1alpha1.Site {
	return catalogtest.Decode[v1alpha1.Site](`{metadata: {name: "` + name + `", resourceVersion: "1"}, spec: {` + fields + `}}`)
}

func site(fields string) runtime.Object { return internal(versionedSite("far", fields)) }

func serverWithKubeconfig(t *testing.T, user string) server {
	s := newServer(t)
	s.rights.namespace = catalogtest.Namespace
	require.NoError(t, s.Host.Tracker().Add(&corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: catalogtest.Namespace, Name: "far"},
		Data: map[string][]byte{"kubeconfig": []byte(`{current-context: a, contexts: [{name: a, context: {cluster: a, user: a}}],
clusters: [{name: a, cluster: {server: "https://127.0.0.1:1"}}], users: [{name: a, user: {` + user + `}}]}`)},
	}))
	return s
}

func serverWithSites(t *testing.T) server {
	return newServer(t, engineAnd(
		versionedSite("far", `allowedNamespaces: ["te*"]`), versionedSite("near", "allowedNamespaces: [team]"),
		versionedSite("private", "allowedNamespaces: [other]"),
		versionedSite("gone", "allowedNamespaces: [team], abandoned: true"), versionedSite("forgotten", "abandoned: true"),
	)...)
}

func inSite(name string) string {
	return "replicas: 3, nodeSets: [{name: a, replicas: 1, site: " + name + "}]"
}

func TestASitesKubeconfigIsCheckedIfItIsThere(t *testing.T) {
	s := serverWithKubeconfig(t, "token: a")
	for fields, warning := range map[string]string{
		farSecret:                                  "",
		"kubeconfigSecretRef: {name: absent}":      "there is no Secret absent in namespace ballast-system",
		"kubeconfigSecretRef: {name: far, key: b}": `has nothing under "b"`,
	} {
		a := s.create(site(fields))
		require.NoError(t, a.err)
		assert.Equal(t, warning == "", len(a.warnings) == 0, fields)
		assert.Contains(t, strings.Join(a.warnings, ""), warning)
	}

	s = serverWithKubeconfig(t, "exec: {command: absent}")
	want := causes{"spec.kubeconfigSecretRef.name": "would run a program"}
	requireCauses(t, want, s.create(site(farSecret)))
	requireCauses(t, want, s.update(site(farSecret), site(farSecret+", abandoned: true")))
	requireCauses(t, nil, s.update(site(farSecret), site(farSecret)))
	requireCauses(t, nil, s.update(site(farSecret+", abandoned: true"), site(farSecret)))
}

func TestASiteTakesTheRightToReadItsSecret(t *testing.T) {
	s := serverWithKubeconfig(t, "exec: {command: absent}")
	s.rights.denied = []string{"get secrets/far"}
	for _, a := range []*answer{s.create(site(farSecret)), s.update(site(farSecret+", allowedNamespaces: [team]"), site(farSecret))} {
		assert.True(t, apierrors.IsForbidden(a.err), "%v", a.err)
		require.ErrorContains(t, a.err, `in the namespace "ballast-system": spec.kubeconfigSecretRef needs the right to get secrets/far`)
	}
	require.NoError(t, s.update(site(farSecret+", abandoned: true"), site(farSecret)).err)
	assert.NotContains(t, s.create(site(farSecret+", allowedNamespaces: [A]")).err.Error(), "exec", "nothing is said of a Secret that one may not read")
}

func TestANewNodeSetNeedsASiteThatIsForItsNamespace(t *testing.T) {
	const at, unknown = "spec.nodeSets[0].site", `there is no Site of this name whose spec.allowedNamespaces has team; it may use "far", "near"`
	s := serverWithSites(t)
	old := s.created(t, "")
	for name, want := range map[string]causes{"far": nil, "absent": {at: unknown}, "private": {at: unknown}, "forgotten": {at: unknown}, "gone": {at: "abandoned"}} {
		requireCauses(t, want, s.create(cluster("shop", inSite(name))))
		requireCauses(t, want, s.update(cluster("shop", inSite(name)), old))
	}
	requireCauses(t, causes{"spec.components[0].nodeSets[0].site": unknown}, s.create(cluster("shop", "topology: routed, components: [{name: router, "+inSite("private")+"}]")))

	old = s.created(t, inSite("far"))
	require.NoError(t, s.Ballast.BallastV1alpha1().Sites().Delete(t.Context(), "far", metav1.DeleteOptions{}))
	requireCauses(t, nil, s.update(cluster("shop", inSite("far")+", stopped: true"), old))
}

func TestNodeSetFieldsThatMeanNothingToAComponentAreRefused(t *testing.T) {
	requireCauses(t, causes{"spec.nodeSets[0].primaryPolicy": "have no primary", "spec.nodeSets[0].storage.storageClassName": "have no volumes"},
		serverFor(t, "ydb").create(cluster("shop", "nodeSets: [{name: a, replicas: 1, primaryPolicy: Preferred, storage: {storageClassName: fast}}]")))
	requireCauses(t, causes{"spec.replicas": "no member that may be the primary"},
		newServer(t).create(cluster("shop", "nodeSets: [{name: a, replicas: 3, primaryPolicy: Never}]")))
}

func TestDependingOnOneSiteIsWarnedOf(t *testing.T) {
	s := serverWithSites(t)
	for fields, want := range map[string]string{
		inSite("far"): "the loss of the Kubernetes that the Cluster is in would leave 1 of 3",
		"replicas: 5, nodeSets: [{name: a, replicas: 2, site: far}, {name: b, replicas: 1, site: far}]":  "the loss of Site far would leave 2 of 5",
		"replicas: 3, nodeSets: [{name: a, replicas: 1, site: far}, {name: b, replicas: 1, site: near}]": "",
		"nodeSets: [{name: a, replicas: 3, site: far}]":                                                  "",
	} {
		a := s.create(cluster("shop", fields))
		require.NoError(t, a.err)
		assert.Len(t, a.warnings, min(len(want), 1), fields)
		assert.Contains(t, strings.Join(a.warnings, ""), want)
	}
}

func TestTheHostHasNoSayOverANodeSetElsewhere(t *testing.T) {
	const placed = "nodeSets: [{name: a, replicas: 3, pod: {nodeSelector: {a: b}}"
	s := serverWithSites(t)
	s.answerWrites(t, apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("a policy")))
	assert.NotEmpty(t, s.create(cluster("shop", placed+"}]")).warnings)
	assert.Empty(t, s.create(cluster("shop", placed+", site: far}]")).warnings)

	claim := catalogtest.Decode[corev1.PersistentVolumeClaim](`{spec: {resources: {requests: {storage: 20Gi}}}, status: {capacity: {storage: 20Gi}}}`)
	claim.ObjectMeta = metav1.ObjectMeta{Name: render.MainNames("shop").In("a").Claim(0), Namespace: "team", Labels: render.OfCluster("shop")}
	claim.Labels[v1alpha1.LabelNodeSet] = "a"
	require.NoError(t, s.Host.Tracker().Add(claim))
	requireCauses(t, causes{"spec.storage.size": "at least 20Gi"}, s.create(cluster("shop", placed+"}]")))
	old := s.created(t, placed+", site: far}]")

	a := s.update(cluster("shop", placed+", site: far}], storage: {size: 5Gi}"), old)
	require.NoError(t, a.err)
	assert.Equal(t, []string{"spec.storage.size: was not checked against the claims in other sites, which cannot shrink"}, a.warnings)
}
