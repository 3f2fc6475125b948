package site

import (
	"encoding/base64"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/ballast-db/ballast/internal/pki"
)

const goodCluster = `server: "https://127.0.0.1:1"`

// refused has kubeconfigs, and a part of what is said of each. The token is in every place that an error could quote.
var refused = func() map[string]string {
	all := map[string]string{
		"":                   "current-context",
		"token: [" + token:   "not a valid kubeconfig",
		"users: " + token:    "not a valid kubeconfig",
		"kind: " + token:     "not a valid kubeconfig",
		"users: [{name: a}]": "current-context",

		strings.Replace(kubeconfig(goodCluster, goodUser), "current-context: a", "current-context: "+token, 1): "current-context",

		kubeconfig(goodCluster, ""):                                                     "no credentials",
		kubeconfig(goodCluster, "username: a, password: "+token):                        "no credentials",
		kubeconfig(goodCluster, `token: "`+token+`\n"`):                                 "line break",
		kubeconfig(goodCluster, "client-certificate-data: YQ==, client-key-data: YQ=="): "damaged",
		kubeconfig(goodCluster+", certificate-authority-data: YQ==", goodUser):          "damaged",
		kubeconfig(goodCluster+", proxy-url: "+token, goodUser):                         "proxy-url",
	}
	good := kubeconfig(goodCluster, goodUser)
	for user, want := range map[string]string{
		"exec: {command: " + token + "}": "exec", "exec: {}": "exec", "auth-provider: {name: " + token + "}": "auth-provider",
		"tokenFile: " + token: "tokenFile", "client-certificate: " + token: "client-certificate", "client-key: " + token: "client-key",
	} {
		all[kubeconfig(goodCluster, goodUser+", "+user)] = want
		all[strings.Replace(good, "users: [", "users: [{name: "+token+", user: {"+user+"}}, ", 1)] = want
	}
	for cluster, want := range map[string]string{
		goodCluster + ", certificate-authority: " + token: "certificate-authority", goodCluster + ", insecure-skip-tls-verify: true": "insecure-skip-tls-verify",
		`server: "http://127.0.0.1:1"`: "https", `server: "127.0.0.1:1"`: "https", `server: "https://:1"`: "https", "": "https",
		`server: "https://a:` + token + `@127.0.0.1:1"`: "login", `server: "https://127.0.0.1:1?` + token + `"`: "query",
	} {
		all[kubeconfig(cluster, goodUser)] = want
		all[strings.Replace(good, "clusters: [", "clusters: [{name: "+token+", cluster: {"+cluster+"}}, ", 1)] = want
	}
	return all
}()

func TestRefusedKubeconfigs(t *testing.T) {
	for text, want := range refused {
		err := CheckKubeconfig([]byte(text))
		require.ErrorContains(t, err, want, text)
		assert.NotContains(t, err.Error(), token)
	}
}

func TestAKubeconfigKeepsItsSettings(t *testing.T) {
	pair, err := pki.NewAuthority("a")
	require.NoError(t, err)
	encode := base64.StdEncoding.EncodeToString
	config, err := parseKubeconfig([]byte(kubeconfig(
		`server: "https://127.0.0.1:1/far", tls-server-name: far, proxy-url: "socks5://127.0.0.1:2", certificate-authority-data: `+encode(pair.Cert),
		"as: ballast, client-certificate-data: "+encode(pair.Cert)+", client-key-data: "+encode(pair.Key))))
	require.NoError(t, err)
	proxy, err := config.Proxy(nil)
	require.NoError(t, err)
	assert.Equal(t, []string{"https://127.0.0.1:1/far", "far", "socks5://127.0.0.1:2", "ballast"}, []string{config.Host, config.ServerName, proxy.String(), config.Impersonate.UserName})
	assert.Equal(t, [][]byte{pair.Cert, pair.Cert, pair.Key}, [][]byte{config.CAData, config.CertData, config.KeyData})
}

func FuzzKubeconfig(f *testing.F) {
	f.Add([]byte(kubeconfig(goodCluster, goodUser)))
	for text := range refused {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		config, err := parseKubeconfig(text)
		if err != nil {
			assert.NotContains(t, err.Error(), token)
			return
		}
		server, err := url.Parse(config.Host)
		require.NoError(t, err)
		assert.Equal(t, "https", server.Scheme)
		assert.Empty(t, config.BearerTokenFile+config.CAFile+config.CertFile+config.KeyFile)
		assert.False(t, config.Insecure || config.ExecProvider != nil || config.AuthProvider != nil)

		file, err := clientcmd.Load(text)
		require.NoError(t, err)
		assert.Empty(t, strings.Join(filesOf(clientcmd.GetConfigFileReferences(file)), ""))
	})
}

func filesOf(references []*string) (files []string) {
	for _, reference := range references {
		files = append(files, *reference)
	}
	return files
}
