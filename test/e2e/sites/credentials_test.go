package sites_test

import (
	"crypto/tls"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/internal/pki"
	"github.com/ballast-db/ballast/test/lab"
)

func (s shop) renewsCredentials(t *testing.T) {
	old, system := s.ClientOf(t, remoteMember), s.there.Secret(t, "shop-system")
	require.NoError(t, s.Post("credentials", `{"rotate": {}}`).Err)
	s.Rebind(t)
	s.AwaitHealthy(t)
	assert.NotEqual(t, system, s.there.Secret(t, "shop-system"))
	assert.Equal(t, s.Secret(t, "shop-system"), s.there.Secret(t, "shop-system"))
	lab.Eventually(t, func(c *assert.CollectT) {
		_, err := old.Try("select 1")
		assert.ErrorContains(c, err, "password authentication failed")
	})

	// The test cannot move the clock, so it puts in certificates that were made long ago.
	stored, first := s.Secret(t, "shop-members-ca"), s.Secret(t, "shop-members-tls")
	authority, past := pki.KeyPair{Cert: []byte(stored["tls.crt"]), Key: []byte(stored["tls.key"])}, pki.Maker{Now: time.Now().AddDate(0, -9, 0)}
	serving, err := pki.KeyPair{Cert: []byte(first["serving.crt"]), Key: []byte(first["serving.key"])}.TLS()
	require.NoError(t, err)
	aged, err := past.Serving(authority, "shop", serving.Leaf.DNSNames...)
	require.NoError(t, err)
	s.StoreSecret(t, "shop-members-tls", map[string]string{"serving.crt": string(aged.Cert), "serving.key": string(aged.Key)})
	s.awaitServed(t, first["serving.crt"], string(aged.Cert))

	// Without its authority a Cluster gets a new one, and so new certificates of every kind.
	before := s.Secret(t, "shop-members-tls")
	s.Run(t, "delete", "secret/shop-members-ca")
	lab.Eventually(t, func(c *assert.CollectT) {
		now := s.Secret(c, "shop-members-ca")["tls.crt"]
		require.NotEqual(c, stored["tls.crt"], now)
		require.Equal(c, now, s.there.Secret(c, "shop-members-tls")["ca.crt"])
		require.Equal(c, now, s.Secret(c, "shop-app")["ca.crt"])
	})
	assert.NotEqual(t, before["tls.crt"], s.there.Secret(t, "shop-members-tls")["tls.crt"])
	s.Rebind(t)
	s.awaitServed(t, before["serving.crt"])
	s.AwaitReplicated(t)
}

// awaitServed waits until the remote member shows the certificate that is stored at home, and that is none of the old.
func (s shop) awaitServed(t *testing.T, old ...string) {
	t.Helper()
	direct := s.ClientOf(t, remoteMember)
	lab.Eventually(t, func(c *assert.CollectT) {
		stored := s.Secret(c, "shop-members-tls")["serving.crt"]
		require.NotContains(c, old, stored)
		pinned, err := pki.Pinned([]byte(stored))
		require.NoError(c, err)
		conn, err := pgx.ConnectConfig(t.Context(), direct.Config)
		require.NoError(c, err)
		defer conn.Close(t.Context())
		require.NoError(c, pinned.VerifyConnection(conn.PgConn().Conn().(*tls.Conn).ConnectionState()))
	})
	s.AwaitReady(t, "shop")
}
