// Package pki issues the certificates of Ballast's server and of each Cluster.
package pki

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
)

// KeyPair is a certificate and its private key, both PEM.
type KeyPair struct{ Cert, Key []byte }

// TLS parses the pair, and checks that the key is the certificate's.
func (p KeyPair) TLS() (tls.Certificate, error) {
	return tls.X509KeyPair(p.Cert, p.Key)
}

// Check returns why the pair is not one that the authority caCert signed for all of dnsNames. It
// ignores dates, so that it needs no clock.
func (p KeyPair) Check(caCert []byte, dnsNames ...string) error {
	pair, err := p.TLS()
	if err != nil {
		return err
	}
	roots, err := Pool(caCert)
	if err != nil {
		return err
	}
	if _, err := pair.Leaf.Verify(x509.VerifyOptions{Roots: roots, CurrentTime: pair.Leaf.NotBefore}); err != nil {
		return err
	}
	for _, name := range dnsNames {
		if err := pair.Leaf.VerifyHostname(name); err != nil {
			return err
		}
	}
	return nil
}

// Pool parses PEM certificates into a set of roots.
func Pool(certs []byte) (*x509.CertPool, error) {
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(certs) {
		return nil, errors.New("no PEM certificate found")
	}
	return pool, nil
}

// IssuedBy accepts a server whose certificate is from those authorities, whatever names it has.
func IssuedBy(authorities []byte) (*tls.Config, error) {
	roots, err := Pool(authorities)
	return &tls.Config{InsecureSkipVerify: true, VerifyConnection: func(state tls.ConnectionState) error {
		chain := x509.NewCertPool()
		for _, certificate := range state.PeerCertificates[1:] {
			chain.AddCert(certificate)
		}
		_, err := state.PeerCertificates[0].Verify(x509.VerifyOptions{Roots: roots, Intermediates: chain})
		return err
	}}, err
}
