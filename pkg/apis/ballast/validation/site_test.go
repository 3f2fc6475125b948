package validation_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ballast-db/ballast/pkg/apis/ballast"
	"github.com/ballast-db/ballast/pkg/apis/ballast/validation"
)

func TestSiteFields(t *testing.T) {
	ref := &ballast.KubeconfigReference{Name: "far", Key: "kubeconfig"}
	for _, tc := range []struct {
		name string
		spec ballast.SiteSpec
		want string
	}{
		{"far", ballast.SiteSpec{KubeconfigSecretRef: ref, AllowedNamespaces: []string{"team-*", "*"}}, ""},
		{"far", ballast.SiteSpec{Abandoned: true}, ""},
		{"far", ballast.SiteSpec{}, "kubeconfigSecretRef"},
		{"far", ballast.SiteSpec{KubeconfigSecretRef: &ballast.KubeconfigReference{Name: "a/b", Key: "a b"}}, "kubeconfigSecretRef.name kubeconfigSecretRef.key"},
		{"far", ballast.SiteSpec{KubeconfigSecretRef: ref, AllowedNamespaces: []string{"a", "a", "[a]"}}, "allowedNamespaces[1] allowedNamespaces[2]"},
		{strings.Repeat("a", 64), ballast.SiteSpec{KubeconfigSecretRef: ref}, "metadata.name"},
	} {
		assert.Equal(t, tc.want, fieldsOf(validation.ValidateSite(&ballast.Site{ObjectMeta: metav1.ObjectMeta{Name: tc.name}, Spec: tc.spec})), "%+v", tc)
	}
}

func TestNodeSetsInSites(t *testing.T) {
	const never = "nodeSets: [{name: a, replicas: 1, primaryPolicy: Never}, {name: b, replicas: 1, primaryPolicy: Never}]"
	for fields, want := range map[string]string{
		`nodeSets: [{name: a, replicas: 0, site: far, storage: {storageClassName: ""}, primaryPolicy: Preferred}]`: "",
		"nodeSets: [{name: a, replicas: 0, site: A, storage: {storageClassName: A}, primaryPolicy: never}]":        "nodeSets[0].site nodeSets[0].storage.storageClassName nodeSets[0].primaryPolicy",

		"nodeSets: [{name: a}]": "nodeSets[0].replicas",

		"replicas: 3, " + never:                               "",
		"replicas: 2, " + never:                               "replicas",
		"components: [{name: c, replicas: 2, " + never + "}]": "components[0].replicas",

		"networkPolicy: {}, nodeSets: [{name: a, replicas: 0}]":                                     "",
		"networkPolicy: {}, nodeSets: [{name: a, replicas: 0, site: far}]":                          "networkPolicy",
		"networkPolicy: {}, components: [{name: c, nodeSets: [{name: a, replicas: 0, site: far}]}]": "networkPolicy",
	} {
		assert.Equal(t, want, fieldsOf(validation.ValidateCluster(cluster(t, fields))), fields)
	}
	assert.Equal(t, "replicas", fieldsOf(validation.ValidateClusterUpdate(cluster(t, "replicas: 2, "+never), cluster(t, "replicas: 3, "+never))), "as on /scale")
}

func TestANodeSetThatStaysCannotMove(t *testing.T) {
	for _, tc := range []struct{ old, updated, want string }{
		{"{name: a, replicas: 0, site: far}", "{name: b, replicas: 0, site: near}, {name: a, site: far, replicas: 2, primaryPolicy: Never}", ""},
		{"{name: a, replicas: 0, site: far}", "", ""},
		{"{name: a, replicas: 0, site: far}", "{name: a, replicas: 0}", "nodeSets[0].site"},
		{"{name: a, replicas: 0}", `{name: b, replicas: 0}, {name: a, replicas: 0, storage: {storageClassName: ""}}`, "nodeSets[1].storage.storageClassName"},
	} {
		old, updated := "nodeSets: ["+tc.old+"]", "nodeSets: ["+tc.updated+"]"
		assert.Equal(t, tc.want, fieldsOf(validation.ValidateClusterUpdate(cluster(t, updated), cluster(t, old))), "%+v", tc)
		errs := validation.ValidateClusterUpdate(cluster(t, "components: [{name: c, "+updated+"}]"), cluster(t, "components: [{name: c, "+old+"}]"))
		assert.Equal(t, tc.want, strings.TrimPrefix(fieldsOf(errs), "components[0]."), "%+v", tc)
	}
}
