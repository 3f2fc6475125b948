package main

import (
	"crypto/x509"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnImageWithNoAuthoritiesStillTrustsThePublicOnes(t *testing.T) {
	t.Setenv("SSL_CERT_FILE", t.TempDir()+"/none")
	t.Setenv("SSL_CERT_DIR", t.TempDir())
	roots, err := x509.SystemCertPool()
	require.NoError(t, err)
	assert.False(t, roots.Equal(x509.NewCertPool()))
}
