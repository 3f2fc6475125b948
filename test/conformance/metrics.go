package conformance

import (
	"cmp"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/test/lab"
)

func (s *suite) scrape(t require.TestingT, host string) string {
	client := http.Client{Transport: &http.Transport{DialContext: s.Safe.Dial, DisableKeepAlives: true}, Timeout: lab.Patience}
	response, err := client.Get("http://" + net.JoinHostPort(host, strconv.Itoa(wire.ProbePort)) + wire.PathMetrics)
	require.NoError(t, err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return string(page)
}

var transactions = regexp.MustCompile(`(?m)^ballast_member_transactions_total\S+ (\S+)`)

// isMeasured asks for what is optional of the exec driver only if the definition has a way to give it.
func (s *suite) isMeasured(t *testing.T) {
	exec := s.main(t).Exec
	has := func(text string) bool { return exec == nil || strings.Contains(fmt.Sprint(exec.Commands), text) }
	for _, pod := range s.Members(t) {
		s.Await(t, "member/"+pod, "{.status.health}", "Healthy")
		if s.Primary(t) != "" && pod != s.Primary(t) && has("position") {
			s.Await(t, "member/"+pod, "{.status.role} {.status.lagSeconds}.", "replica 0.")
		}
	}
	host := s.Member(t, cmp.Or(s.Primary(t), s.Members(t)[0])).Host
	first := s.scrape(t, host)
	assert.Regexp(t, `(?m)^ballast_member_ready\S+ 1$`, first)
	if has("Measure") && s.Primary(t) != "" {
		require.Regexp(t, transactions, first)
		lab.Eventually(t, func(c *assert.CollectT) {
			later := s.scrape(c, host)
			require.Regexp(c, transactions, later)
			assert.NotEqual(c, transactions.FindString(first), transactions.FindString(later), "the ledger's writes are not counted")
		})
	}
}
