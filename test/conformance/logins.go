package conformance

import (
	"context"
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/internal/pki"
	"github.com/ballast-db/ballast/internal/statement"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/test/lab"
	"github.com/ballast-db/ballast/test/ledger"
)

// onEveryMember returns a login, sent straight to each member.
func (s *suite) onEveryMember(t *testing.T, login lab.Target) (members []lab.Target) {
	for _, pod := range s.Members(t) {
		member := s.Member(t, pod)
		member.Binding = login.Binding
		members = append(members, member)
	}
	return members
}

// read is the test of a login, as some clients connect only when they are used.
func (s *suite) read(target lab.Target) (numbers []int64, err error) {
	err = s.Use(target, func(ctx context.Context, session ledger.Session) error {
		numbers, err = session.Read(ctx)
		return err
	})
	return numbers, err
}

// awaitAdmitted waits until every member shows a login the ledger's numbers.
func (s *suite) awaitAdmitted(t *testing.T, login lab.Target) {
	t.Helper()
	for _, member := range s.onEveryMember(t, login) {
		lab.Eventually(t, func(c *assert.CollectT) {
			numbers, err := s.read(member)
			require.NoError(c, err, member.Host)
			require.NotEmpty(c, numbers, member.Host)
		})
	}
}

// awaitRefused waits until every member refuses a login, while it admits the application.
func (s *suite) awaitRefused(t *testing.T, login lab.Target) {
	t.Helper()
	for _, member := range s.onEveryMember(t, login) {
		application := member
		application.Binding = s.Service().Binding
		lab.Eventually(t, func(c *assert.CollectT) {
			_, err := s.read(application)
			require.NoError(c, err, member.Host)
			_, err = s.read(member)
			requireRefusal(c, err)
		})
	}
}

func requireRefusal(t require.TestingT, err error) {
	require.Error(t, err, "it was not refused")
	require.NotErrorIs(t, err, context.DeadlineExceeded, "silence is no refusal")
}

func (s *suite) refusesWrongPassword(t *testing.T) {
	s.needs(t, statement.CreateAccount)
	binding := s.Service().Binding
	s.awaitAdmitted(t, s.Service().As(binding["username"], binding["password"]))
	s.awaitRefused(t, s.Service().As(binding["username"], "wrong"))
}

func credentialsIn(t *testing.T, result lab.Result) v1alpha1.CredentialsStatus {
	t.Helper()
	require.NoError(t, result.Err)
	var answer v1alpha1.Credentials
	require.NoError(t, json.Unmarshal([]byte(result.Stdout), &answer))
	return answer.Status
}

func (s *suite) handsOutLogin(t *testing.T) {
	s.needs(t, statement.CreateLogin, statement.GrantReadOnly)
	login := credentialsIn(t, s.Post("credentials", `{"login": {"duration": "20s"}}`)).Login
	target := s.Service().As(login.Username, login.Password)
	target.Binding["uri"] = login.URI
	s.awaitAdmitted(t, target)
	s.requireReadOnly(t, target)
	lab.Eventually(t, func(c *assert.CollectT) {
		_, err := s.read(target)
		requireRefusal(c, err)
	})
	assert.True(t, time.Now().After(login.ExpirationTimestamp.Time), "it ended early")
	s.awaitRefused(t, target)
}

func (s *suite) rotates(t *testing.T) {
	s.needs(t, statement.CreateAccount)
	old := s.Service()
	if answer := s.Post("credentials", `{"rotate": {}}`); answer.Err == nil {
		assert.Contains(t, credentialsIn(t, answer).Rotated, old.Binding["username"])
	} else {
		// On a busy machine the rotation can outlast the longest that a request may take.
		require.ErrorContains(t, answer.Err, "the rotation has begun")
		lab.Eventually(t, func(c *assert.CollectT) {
			assert.NotEqual(c, old.Binding["password"], s.Secret(c, "shop-app")["password"])
		})
		s.AwaitReady(t, "shop")
	}
	s.Rebind(t)
	require.NotEqual(t, old.Binding["password"], s.Service().Binding["password"])
	s.awaitRefused(t, old)
}

// Each certificate has an authority of its own, so a client that trusts only that one proves it is served.
func (s *suite) servesGivenCertificate(t *testing.T) {
	s.needs(t, statement.CreateAccount)
	own := s.Service().Binding["ca.crt"]
	give := func() string {
		authority, err := pki.NewAuthority("theirs")
		require.NoError(t, err)
		pair, err := pki.Issue(authority, "shop", s.Service().ServerName)
		require.NoError(t, err)
		s.StoreSecret(t, "theirs", map[string]string{"tls.crt": string(pair.Cert), "tls.key": string(pair.Key), "ca.crt": string(authority.Cert)})
		return string(authority.Cert)
	}
	awaitServed := func(authority string) {
		lab.Eventually(t, func(c *assert.CollectT) { assert.Equal(c, authority, s.Secret(c, "shop-app")["ca.crt"]) })
		s.Rebind(t)
		s.settle(t)
	}

	first := give()
	s.edit(t, "tls: {secretName: theirs}")
	awaitServed(first)
	awaitServed(give())
	s.edit(t, "tls: null")
	awaitServed(own)
}
