package lab

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"maps"
	"net"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"
)

// Target is all that a client needs to reach a database as an application does.
type Target struct {
	// Binding is what the account's Secret held when the Target was made.
	Binding map[string]string
	// Host is the IP address of a Service or a member, as the lab's names resolve only in pods.
	Host string
	// ServerName is the name that the certificate must have.
	ServerName string
	// From is the node whose network the client is on.
	From Node
}

// Target joins an account's Secret with one of its Cluster's Services.
func (k Kubectl) Target(t testing.TB, secret, service string) Target {
	t.Helper()
	return Target{
		Binding: k.Secret(t, secret), Host: k.Get(t, "service/"+service, "{.spec.clusterIP}"),
		ServerName: service + "." + k.Namespace + ".svc", From: k.site().node,
	}
}

// Address is the host and the port.
func (t Target) Address() string { return net.JoinHostPort(t.Host, t.Binding["port"]) }

// DialContext connects to the Target, whatever address a library asks for.
func (t Target) DialContext(ctx context.Context, _, _ string) (net.Conn, error) {
	return t.From.Dial(ctx, "tcp", t.Address())
}

// TLS trusts the binding's authority and no other.
func (t Target) TLS() *tls.Config {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(t.Binding["ca.crt"]))
	return &tls.Config{RootCAs: roots, ServerName: t.ServerName}
}

// As returns the Target with another login, in the URI as well.
func (t Target) As(username, password string) Target {
	t.Binding = maps.Clone(t.Binding)
	t.Binding["username"], t.Binding["password"] = username, password
	if uri, err := url.Parse(t.Binding["uri"]); err == nil {
		uri.User = url.UserPassword(username, password)
		t.Binding["uri"] = uri.String()
	}
	return t
}

// Secret returns what a Secret holds.
func (k Kubectl) Secret(t require.TestingT, name string) map[string]string {
	encoded, err := k.poll("secret/"+name, "{.data}")
	require.NoError(t, err)
	var data map[string][]byte
	require.NoError(t, json.Unmarshal([]byte(encoded), &data))
	text := map[string]string{}
	for key, value := range data {
		text[key] = string(value)
	}
	return text
}

// StoreSecret makes a Secret, or sets keys of one.
func (k Kubectl) StoreSecret(t testing.TB, name string, data map[string]string) {
	t.Helper()
	encoded := map[string][]byte{}
	for key, value := range data {
		encoded[key] = []byte(value)
	}
	body, err := json.Marshal(encoded)
	require.NoError(t, err)
	k.Stdin(`{apiVersion: v1, kind: Secret, metadata: {name: `+name+`}, data: `+string(body)+`}`).Run(t, "apply", "--server-side", "--force-conflicts", "-f", "-")
}
