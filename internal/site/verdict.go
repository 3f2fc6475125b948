package site

import (
	"crypto/tls"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// The reasons of a Site's Ready condition. It is true only with ReasonReachable.
const (
	ReasonReachable         = "Reachable"
	ReasonAbandoned         = "Abandoned"
	ReasonNoKubeconfig      = "NoKubeconfig"
	ReasonKubeconfigRefused = "KubeconfigRefused"
	ReasonUnreachable       = "Unreachable"
	ReasonUntrusted         = "UntrustedCertificate"
	ReasonUnauthorized      = "Unauthorized"
	ReasonForbidden         = "Forbidden"
	ReasonSameKubernetes    = "SameKubernetes"
	ReasonHomeUnreachable   = "HomeUnreachable"
)

// Verdict is what was last found out about a Site.
type Verdict struct {
	// Message quotes neither the kubeconfig nor the site, since tenants read it in their Clusters' conditions.
	Reason, Message string
	// KubernetesVersion is empty unless the site has just told it.
	KubernetesVersion string
}

var (
	errSameKubernetes  = errors.New("namespace kube-system has the same UID as at home")
	errHomeUnreachable = errors.New("reading namespace kube-system at home")
)

func verdictOf(site, reason, format string, arguments ...any) Verdict {
	return Verdict{Reason: reason, Message: "Site " + site + " " + fmt.Sprintf(format, arguments...)}
}

func reachable(site, version string) Verdict {
	verdict := verdictOf(site, ReasonReachable, "answers, and accepts Ballast's credentials")
	verdict.KubernetesVersion = version
	return verdict
}

func abandoned(site string) Verdict {
	return verdictOf(site, ReasonAbandoned, "is abandoned, so Ballast does not contact it; unset its spec.abandoned to use it again")
}

// failed has one message for all the ways in which a network fails, as one outage goes through several.
func failed(site string, err error) Verdict {
	_, isUntrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case errors.Is(err, errHomeUnreachable):
		return verdictOf(site, ReasonHomeUnreachable, "cannot be told from the Kubernetes that Ballast runs in, as namespace kube-system cannot be read in that; check its API server, and Ballast's role")
	case errors.Is(err, errSameKubernetes):
		return verdictOf(site, ReasonSameKubernetes, "is the Kubernetes that Ballast runs in; give it another's kubeconfig, or name no site in the node set")
	case isUntrusted:
		return verdictOf(site, ReasonUntrusted, "shows a certificate that its kubeconfig does not vouch for; correct the server, certificate-authority-data or tls-server-name there")
	case apierrors.IsUnauthorized(err):
		return verdictOf(site, ReasonUnauthorized, "does not accept the credentials in its kubeconfig; put new ones in the Secret")
	case apierrors.IsForbidden(err):
		return verdictOf(site, ReasonForbidden, "does not let Ballast read namespace kube-system; apply artifacts/site/rbac.yaml there")
	}
	return verdictOf(site, ReasonUnreachable, "cannot be reached: its API server does not answer; restore it or the network to it, or set the Site's spec.abandoned if it is gone for good")
}
