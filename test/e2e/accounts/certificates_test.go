package accounts_test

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

// awaitServed waits until every member shows a client the certificate, and Ballast has nothing more to do.
func (s shop) awaitServed(t *testing.T, client lab.Postgres, cert string) {
	t.Helper()
	pinned, err := pki.Pinned([]byte(cert))
	require.NoError(t, err)
	for _, direct := range s.onEveryMember(t, client) {
		lab.Eventually(t, func(c *assert.CollectT) {
			conn, err := pgx.ConnectConfig(t.Context(), direct.Config)
			require.NoError(c, err)
			defer conn.Close(t.Context())
			require.NoError(c, pinned.VerifyConnection(conn.PgConn().Conn().(*tls.Conn).ConnectionState()))
		})
	}
	s.AwaitReady(t, "shop")
}

// awaitTrust waits until the members trust the stored authority alone, and it is another than before.
func (s shop) awaitTrust(t *testing.T, before ...string) {
	t.Helper()
	lab.Eventually(t, func(c *assert.CollectT) {
		authority := s.Secret(c, "shop-members-ca")["tls.crt"]
		require.NotContains(c, before, authority)
		require.Equal(c, authority, s.Secret(c, "shop-members-tls")["ca.crt"])
		require.Equal(c, authority, s.Secret(c, "shop-app")["ca.crt"])
	})
}

// The test cannot move the clock, so it puts in certificates that were made long ago.
func (s shop) renewsCertificates(t *testing.T) {
	lab.LeaveToSoak(t) // The short pass renews them in test/e2e/sites.
	stored, first := s.Secret(t, "shop-members-ca"), s.Secret(t, "shop-members-tls")
	authority := pki.KeyPair{Cert: []byte(stored["tls.crt"]), Key: []byte(stored["tls.key"])}
	serving, err := pki.KeyPair{Cert: []byte(first["serving.crt"]), Key: []byte(first["serving.key"])}.TLS()
	require.NoError(t, err)
	aged, err := pki.Maker{Now: time.Now().AddDate(0, -9, 0)}.Serving(authority, "shop", serving.Leaf.DNSNames...)
	require.NoError(t, err)
	s.StoreSecret(t, "shop-members-tls", map[string]string{"serving.crt": string(aged.Cert), "serving.key": string(aged.Key)})
	var renewed string
	lab.Eventually(t, func(c *assert.CollectT) {
		renewed = s.Secret(c, "shop-members-tls")["serving.crt"]
		require.NotEqual(c, string(aged.Cert), renewed)
	})
	require.NotEqual(t, first["serving.crt"], renewed)
	unchanged := s.Client()
	s.awaitServed(t, unchanged, renewed)

	aged, err = pki.Maker{Now: time.Now().AddDate(-7, 0, 0)}.Renew(authority)
	require.NoError(t, err)
	s.StoreSecret(t, "shop-members-ca", map[string]string{"tls.crt": string(aged.Cert)})
	s.awaitTrust(t, stored["tls.crt"], string(aged.Cert))
	s.awaitServed(t, unchanged, renewed)
	s.requireLogins(t)

	// Another key is for an authority that has leaked. Clients need the new ca.crt then.
	leaked := s.Secret(t, "shop-members-ca")["tls.crt"]
	s.Run(t, "delete", "secret/shop-members-ca")
	s.awaitTrust(t, leaked)
	s.Rebind(t)
	s.awaitServed(t, s.Client(), s.Secret(t, "shop-members-tls")["serving.crt"])
	assertRefused(t, unchanged, "select 1", "unknown authority")
}

func (s shop) servesTheirCertificate(t *testing.T) {
	lab.LeaveToSoak(t)
	authority, err := pki.NewAuthority("theirs")
	require.NoError(t, err)
	give := func(key []byte) string {
		pair, err := pki.Issue(authority, "db.example.com", "db.example.com", "shop."+s.Namespace+".svc")
		require.NoError(t, err)
		if key != nil {
			pair.Key = key
		}
		s.StoreSecret(t, "theirs", map[string]string{"tls.crt": string(pair.Cert), "tls.key": string(pair.Key), "ca.crt": string(authority.Cert)})
		return string(pair.Cert)
	}
	cert := give(nil)
	s.change(t, "tls: {secretName: theirs}")
	assert.Equal(t, string(authority.Cert), s.Secret(t, "shop-app")["ca.crt"])
	s.Rebind(t)
	s.awaitServed(t, s.Client(), cert)

	give(authority.Key)
	assert.Contains(t, s.AwaitFault(t, "shop", "SecretUnusable"), "Secret theirs: tls: private key does not match public key")
	s.requireLogins(t)
	s.awaitServed(t, s.Client(), give(nil))
	// The replicas must log in again, to a certificate that has none of the members' names.
	s.system(t, "admin").Query(t, "select pg_terminate_backend(pid, 10000) from pg_stat_replication")
}
