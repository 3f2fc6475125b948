package site

import (
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"golang.org/x/net/http/httpguts"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

const (
	useToken = `; use the token of a ServiceAccount instead`
	flatten  = `, which would read a file; "kubectl config view --minify --flatten" puts that in`
)

// CheckKubeconfig says why Ballast would not use a kubeconfig, and what to do. It quotes nothing of it.
func CheckKubeconfig(kubeconfig []byte) error {
	_, err := parseKubeconfig(kubeconfig)
	return err
}

// parseKubeconfig copies the fields that it knows, and leaves clientcmd only the decoding. So neither a
// field of a later release nor one of clientcmd's fallbacks can bring in anything of this machine's.
// The libraries' errors are dropped, as they may quote a key.
func parseKubeconfig(kubeconfig []byte) (*rest.Config, error) {
	file, err := clientcmd.Load(kubeconfig)
	if err != nil {
		return nil, errors.New(`it is not a valid kubeconfig; store what "kubectl config view --minify --flatten" prints`)
	}
	if err := checkEntries(file); err != nil {
		return nil, err
	}
	current := file.Contexts[file.CurrentContext]
	if current == nil || file.Clusters[current.Cluster] == nil || file.AuthInfos[current.AuthInfo] == nil {
		return nil, errors.New("its current-context does not lead to a cluster and a user; set one that does")
	}
	cluster, user := file.Clusters[current.Cluster], file.AuthInfos[current.AuthInfo]
	switch {
	case user.Token == "" && (len(user.ClientCertificateData) == 0 || len(user.ClientKeyData) == 0):
		return nil, errors.New("its user has no credentials; give it a token, or client-certificate-data and client-key-data")
	case !httpguts.ValidHeaderFieldValue(user.Token):
		return nil, errors.New("its token has a line break or another control character; remove that")
	}
	config := &rest.Config{
		Host: cluster.Server, BearerToken: user.Token, DisableCompression: cluster.DisableCompression, UserAgent: rest.DefaultKubernetesUserAgent(),
		TLSClientConfig: rest.TLSClientConfig{
			ServerName: cluster.TLSServerName, CAData: cluster.CertificateAuthorityData, CertData: user.ClientCertificateData, KeyData: user.ClientKeyData,
		},
		Impersonate: rest.ImpersonationConfig{UserName: user.Impersonate, UID: user.ImpersonateUID, Groups: user.ImpersonateGroups, Extra: user.ImpersonateUserExtra},
	}
	if _, err := rest.TLSConfigFor(config); err != nil {
		return nil, errors.New("its certificate-authority-data, client-certificate-data or client-key-data is damaged; each must be PEM in base64, and the key the certificate's")
	}
	if cluster.ProxyURL != "" {
		proxy, err := url.Parse(cluster.ProxyURL)
		if err != nil || proxy.Hostname() == "" || !slices.Contains([]string{"http", "https", "socks5"}, proxy.Scheme) {
			return nil, errors.New("its proxy-url is no URL; begin it with http://, https:// or socks5://")
		}
		config.Proxy = http.ProxyURL(proxy)
	}
	return config, nil
}

// checkEntries looks at those that are not in use too. It goes in order, so that it always finds the same fault.
func checkEntries(file *clientcmdapi.Config) error {
	for _, name := range slices.Sorted(maps.Keys(file.AuthInfos)) {
		if err := checkUser(file.AuthInfos[name]); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(file.Clusters)) {
		if err := checkCluster(file.Clusters[name]); err != nil {
			return err
		}
	}
	return nil
}

func checkUser(user *clientcmdapi.AuthInfo) error {
	switch {
	case user.Exec != nil:
		return errors.New("a user has exec, which would run a program" + useToken)
	case user.AuthProvider != nil:
		return errors.New("a user has auth-provider, which may run a program" + useToken)
	case user.TokenFile != "":
		return errors.New("a user has tokenFile, which would read a file; put the token itself in")
	case user.ClientCertificate != "":
		return errors.New("a user has client-certificate" + flatten)
	case user.ClientKey != "":
		return errors.New("a user has client-key" + flatten)
	}
	return nil
}

func checkCluster(cluster *clientcmdapi.Cluster) error {
	switch server, err := url.Parse(cluster.Server); {
	case cluster.CertificateAuthority != "":
		return errors.New("a cluster has certificate-authority" + flatten)
	case cluster.InsecureSkipTLSVerify:
		return errors.New("a cluster has insecure-skip-tls-verify; give it certificate-authority-data instead")
	case err != nil || server.Scheme != "https" || server.Hostname() == "":
		return errors.New("a cluster's server is no https URL; begin it with https://")
	case server.User != nil || server.RawQuery != "":
		return errors.New("a cluster's server has a login or a query, which errors would show; remove that")
	}
	return nil
}
