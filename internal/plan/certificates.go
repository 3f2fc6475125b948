package plan

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ballast-db/ballast/internal/pki"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// certificates keeps the stored ones for as long as they will do, and plans both Secrets.
func (p *planner) certificates() (render.Certificates, error) {
	authority, err := p.authority()
	if err != nil {
		return render.Certificates{}, err
	}
	c := render.CertificatesOf(p.secret(render.MemberSecretName))
	if err := p.moveTo(authority, &c); err != nil {
		return c, err
	}
	if err := p.chooseServing(authority, &c); err != nil {
		return c, err
	}
	signer := converge(p, p.blueprint.AuthoritySecret(authority), correctSecret)
	converge(p, p.blueprint.MemberSecret(c), correctSecret, signer)
	return c, nil
}

func (p *planner) authority() (pki.KeyPair, error) {
	authority := render.KeyPairOf(p.secret(render.AuthoritySecretName))
	if _, unusable := authority.TLS(); unusable != nil {
		return p.Mint.Authority(p.Cluster.Name)
	}
	if p.isDue(authority) {
		return p.Mint.Renew(authority)
	}
	return authority, nil
}

// isDue reports whether two thirds of a certificate's life are over.
func (p *planner) isDue(pair pki.KeyPair) bool {
	begins, ends := pair.Validity()
	renewal := ends.Add(-ends.Sub(begins) / 3)
	if p.Now.Before(renewal) {
		p.recheckAt(renewal)
	}
	return !p.Now.Before(renewal)
}

// moveTo brings the agents to an authority in three steps, each once all have taken the last, so that
// no two ever distrust each other: they trust it, they get a certificate from it, they drop the old one.
func (p *planner) moveTo(authority pki.KeyPair, c *render.Certificates) (err error) {
	isNew := !c.Identity.IsFrom(authority.Cert, wire.MemberIdentity)
	switch {
	case bytes.Equal(c.Trust, authority.Cert):
	case !c.Identity.IsFrom(c.Trust, wire.MemberIdentity) || len(p.runningMembers()) == 0:
		c.Trust = authority.Cert
	case !bytes.Contains(c.Trust, authority.Cert):
		c.Trust = slices.Concat(authority.Cert, []byte("\n"), c.Trust)
		return nil
	case !p.areSecretsHandedOut():
		return nil
	case !isNew:
		c.Trust = authority.Cert
	}
	if hosts := p.blueprint.MemberHosts(); !c.Identity.IsFrom(authority.Cert, hosts...) || p.isDue(c.Identity) {
		c.Identity, err = p.Mint.Identity(authority, wire.MemberIdentity, hosts...)
	}
	return err
}

// chooseServing takes the user's certificate if it is usable. If not, what is being served stays.
func (p *planner) chooseServing(authority pki.KeyPair, c *render.Certificates) (err error) {
	hosts := p.blueprint.ServingHosts(p.ClusterDomain)
	if name := p.Cluster.Spec.TLS.SecretName; name != "" {
		pair, ca, err := p.usersCertificate(name)
		if err == nil {
			c.Serving, c.ServingCA = pair, ca
			return nil
		}
		p.fault(secretSubject(name), v1alpha1.ReasonSecretUnusable, "the certificate cannot be taken from Secret %s: %v", name, err)
		if _, broken := c.Serving.TLS(); broken == nil && !c.Serving.IsFrom(c.Trust) {
			return nil
		}
	}
	// It moves to a new authority in the same step as the agents, by when clients have been offered both.
	issuer := c.Trust
	if c.Identity.IsFrom(authority.Cert) {
		issuer = authority.Cert
	}
	if c.ServingCA = c.Trust; !c.Serving.IsFrom(issuer, hosts...) || p.isDue(c.Serving) {
		c.Serving, err = p.Mint.Serving(authority, p.Cluster.Name, hosts...)
	}
	return err
}

func (p *planner) usersCertificate(name string) (pair pki.KeyPair, ca []byte, err error) {
	secret := p.Referenced[name]
	if secret == nil {
		return pair, nil, errors.New("there is no such Secret")
	}
	for _, key := range []string{wire.CertFile, wire.KeyFile} {
		if len(secret.Data[key]) == 0 {
			return pair, nil, fmt.Errorf("it has no key %q", key)
		}
	}
	pair, ca = render.KeyPairOf(secret), secret.Data[wire.CAFile]
	if begins, ends := pair.Validity(); p.Now.Before(begins) {
		p.recheckAt(begins)
	} else if p.Now.Before(ends) {
		p.recheckAt(ends.Add(1))
	}
	return pair, ca, pair.CheckServing(ca, p.Now)
}

// describeCertificates goes by what is stored, as what is about to be may never be.
func (p *planner) describeCertificates() {
	stored := render.CertificatesOf(p.secret(render.MemberSecretName))
	p.plan.status.Certificates = nil
	describe := func(name string, pair pki.KeyPair) {
		if _, ends := pair.Validity(); !ends.IsZero() {
			p.plan.status.Certificates = append(p.plan.status.Certificates, v1alpha1.CertificateStatus{Name: name, ExpirationTimestamp: metav1.NewTime(ends)})
		}
	}
	describe(v1alpha1.CertificateServing, stored.Serving)
	describe(v1alpha1.CertificateMembers, stored.Identity)
	describe(v1alpha1.CertificateAuthority, render.KeyPairOf(p.secret(render.AuthoritySecretName)))
}
