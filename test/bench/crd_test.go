package bench_test

import (
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"path"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/kube-openapi/pkg/spec3"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/ballast-db/ballast/internal/pki"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/test/lab"
)

const (
	ballastGroup = "ballast.dev"
	// twinGroup has a custom resource with the Cluster's schema.
	twinGroup = "twin.example.com"
)

// installTwin defines that resource, with a webhook that defaults it and one that accepts it.
func installTwin(b *testing.B) {
	var document spec3.OpenAPI
	require.NoError(b, json.Unmarshal([]byte(lab.Kubectl{}.Run(b, "get", "--raw=/openapi/v3/apis/ballast.dev/v1alpha1")), &document))
	schema := structural(document.Components.Schemas, *document.Components.Schemas[v1alpha1.Cluster{}.OpenAPIModelName()])
	schema.Properties["metadata"] = *new(spec.Schema).Typed("object", "")
	encoded, err := json.Marshal(schema)
	require.NoError(b, err)
	lab.ApplyForTest(b, fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: clusters.%[1]s},
		spec: {group: %[1]s, scope: Namespaced, names: {kind: Cluster, plural: clusters},
		versions: [{name: v1alpha1, served: true, storage: true, subresources: {status: {}}, schema: {openAPIV3Schema: %[2]s}}]}}`, twinGroup, encoded))

	url, authority := serveWebhooks(b)
	for _, kind := range []string{"Mutating", "Validating"} {
		lab.ApplyForTest(b, fmt.Sprintf(`{apiVersion: admissionregistration.k8s.io/v1, kind: %[1]sWebhookConfiguration, metadata: {name: %[2]s},
			webhooks: [{name: %[2]s, clientConfig: {url: "%[3]s/%[1]s", caBundle: %[4]s}, sideEffects: None, admissionReviewVersions: [v1],
			rules: [{apiGroups: [%[2]s], apiVersions: [v1alpha1], operations: [CREATE, UPDATE], resources: [clusters]}]}]}`,
			kind, twinGroup, url, base64.StdEncoding.EncodeToString(authority)))
	}
	probe := lab.Kubectl{Namespace: "default"}.Stdin(`{apiVersion: ` + twinGroup + `/v1alpha1, kind: Cluster, metadata: {name: probe}, spec: {definition: postgresql}}`)
	lab.Eventually(b, func(c *assert.CollectT) {
		assert.Equal(c, "replicated", probe.Try("create", "--dry-run=server", "-f", "-", "-o", "jsonpath={.spec.topology}").Stdout)
	})
}

// structural spells out a schema's references, and keeps only its shape.
func structural(all map[string]*spec.Schema, from spec.Schema) (shape spec.Schema) {
	if len(from.AllOf) == 1 {
		from = from.AllOf[0]
	}
	if reference := from.Ref.String(); reference != "" {
		from = *all[path.Base(reference)]
	}
	if shape.Type = from.Type; len(shape.Type) != 1 {
		shape.Type = nil
		shape.AddExtension("x-kubernetes-preserve-unknown-fields", true)
	}
	for name, property := range from.Properties {
		shape.SetProperty(name, structural(all, property))
	}
	if from.Items != nil {
		shape.Items = &spec.SchemaOrArray{Schema: new(structural(all, *from.Items.Schema))}
	}
	if from.AdditionalProperties != nil {
		shape.AdditionalProperties = &spec.SchemaOrBool{Schema: new(structural(all, *from.AdditionalProperties.Schema))}
	}
	return shape
}

// serveWebhooks does the least that an operator's would.
func serveWebhooks(b *testing.B) (url string, authority []byte) {
	const defaults = `[{"op": "add", "path": "/spec/topology", "value": "replicated"}, {"op": "add", "path": "/spec/durability", "value": "Quorum"},
		{"op": "add", "path": "/spec/version", "value": "18"}, {"op": "add", "path": "/spec/storage", "value": {"size": "10Gi"}},
		{"op": "add", "path": "/spec/resources", "value": {"requests": {"cpu": "100m", "memory": "256Mi"}}}]`
	issuer, err := pki.NewAuthority(twinGroup)
	require.NoError(b, err)
	pair, err := pki.Issue(issuer, twinGroup, "localhost")
	require.NoError(b, err)
	certificate, err := pair.TLS()
	require.NoError(b, err)
	listener, err := lab.Hub.Listen()
	require.NoError(b, err)
	server := &http.Server{ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		assert.NoError(b, json.NewDecoder(r.Body).Decode(&review))
		assert.NoError(b, json.Unmarshal(review.Request.Object.Raw, new(v1alpha1.Cluster)))
		review.Request, review.Response = nil, &admissionv1.AdmissionResponse{UID: review.Request.UID, Allowed: true}
		if r.URL.Path == "/Mutating" {
			review.Response.Patch, review.Response.PatchType = []byte(defaults), new(admissionv1.PatchTypeJSONPatch)
		}
		assert.NoError(b, json.NewEncoder(w).Encode(review))
	})}
	go server.Serve(tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{certificate}})) //nolint:errcheck // It ends only when it is closed.
	b.Cleanup(func() { server.Close() })
	return fmt.Sprint("https://localhost:", listener.Addr().(*net.TCPAddr).Port), issuer.Cert
}
