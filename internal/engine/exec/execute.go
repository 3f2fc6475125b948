package exec

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"regexp"
	"strconv"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/engine/process"
	"github.com/ballast-db/ballast/internal/engine/rundir"
	"github.com/ballast-db/ballast/internal/engine/words"
	"github.com/ballast-db/ballast/internal/script"
)

// maxPage is how much of a page is read.
const maxPage = 1 << 20

// execute runs a command, with a statement's words after its own, and returns what it printed.
func execute(ctx context.Context, command script.Command, view script.View, more words.Command) (string, error) {
	invocation, err := command.Invoke(view)
	if err != nil {
		return "", definitionError{fmt.Errorf("the definition's %s: %w", command.Step, err)}
	}
	if len(invocation.Args) == 0 {
		return "", nil
	}
	invocation.Args, invocation.Stdin = append(invocation.Args, more.Words...), invocation.Stdin+more.Stdin
	output, err := process.Output(ctx, commandOf(invocation))
	switch err = more.Judge(err); {
	case err == nil || matches(command.AlreadyDonePattern, err):
		return output, nil
	case matches(command.RefusalPattern, err):
		return "", &engine.RefusalError{Message: err.Error()}
	default:
		return "", err
	}
}

// definitionError is a fault of the definition's, and none of the engine's.
type definitionError struct{ error }

func commandOf(invocation script.Invocation) process.Command {
	return process.Command{Path: invocation.Args[0], Args: invocation.Args[1:], Env: append(invocation.Env, os.Environ()...), Stdin: invocation.Stdin}
}

func matches(pattern string, err error) bool {
	matched, _ := regexp.MatchString(pattern, err.Error()) // Admission has refused what does not compile.
	return pattern != "" && matched
}

// newFetcher is for pages of the member's own engine, so it verifies nothing. It proves that it is a member to a port that asks.
func newFetcher(files rundir.Dir) *http.Client {
	return &http.Client{
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{TLSClientConfig: &tls.Config{
			InsecureSkipVerify: true,
			GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
				pair, err := tls.LoadX509KeyPair(files.Path(rundir.PeerCertFile), files.Path(rundir.PeerKeyFile))
				return &pair, err
			},
		}},
	}
}

func fetch(ctx context.Context, client *http.Client, host string, page script.HTTPGet) (string, error) {
	scheme := "https://"
	if page.Plaintext {
		scheme = "http://"
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, scheme+net.JoinHostPort(host, strconv.Itoa(page.Port))+page.Path, nil)
	if err != nil {
		return "", err
	}
	response, err := client.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxPage))
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s answers %s", page.Path, response.Status)
	}
	return string(body), err
}
