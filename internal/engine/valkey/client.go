package valkey

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	valkeygo "github.com/valkey-io/valkey-go"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/engine/words"
	"github.com/ballast-db/ballast/internal/pki"
)

const (
	// dialTimeout is short because a Service that does not route yet can drop the first packet.
	dialTimeout  = 300 * time.Millisecond
	loginTimeout = 5 * time.Second
	bufferSize   = 4 << 10
)

// passingErrors start the answers of a server that is busy, loading, or not the primary.
var passingErrors = []string{"BUSY", "LOADING", "MASTERDOWN", "READONLY", "TRYAGAIN", "ERR max number of clients"}

type dialect struct{ words.Dialect }

// StoredPassword is the hash that ACL SETUSER takes after a '#'.
func (dialect) StoredPassword(password string) (string, error) { return hashOf(password), nil }

func hashOf(password string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(password))) }

// Client implements engine.Client.
type Client struct{ dialect }

// Dial implements engine.Client. It reaches only a primary, as a replica's accounts would be overwritten.
func (Client) Dial(ctx context.Context, to engine.Endpoint, as engine.Login) (engine.Session, error) {
	pinned, err := pki.Pinned([]byte(to.Certificate))
	if err != nil {
		return nil, err
	}
	opened, err := open(ctx, as, func(ctx context.Context) (net.Conn, error) {
		conn, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, "tcp", net.JoinHostPort(to.Host, strconv.Itoa(to.Port)))
		if err != nil {
			return nil, err
		}
		return tls.Client(conn, pinned), nil
	})
	if err != nil || as.Username != adminUser {
		return opened, err
	}
	if state, err := opened.info(ctx); err != nil || state["role"] != "master" {
		opened.Close()
		return nil, cmp.Or(err, errors.New("the member is not the primary"))
	}
	return opened, nil
}

// Administer implements engine.Driver.
func (d *Driver) Administer(ctx context.Context, _ engine.Credentials) (engine.Session, error) {
	return d.connect(ctx)
}

func (d *Driver) connect(ctx context.Context) (*session, error) {
	return open(ctx, engine.Login{Username: agentUser, Password: d.agentPassword}, d.dialSocket)
}

func (d *Driver) dialSocket(ctx context.Context) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "unix", d.files.Path(socketFile))
}

// session implements engine.Session. It connects again by itself.
type session struct{ client valkeygo.Client }

func open(ctx context.Context, as engine.Login, dial func(context.Context) (net.Conn, error)) (*session, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	client, err := valkeygo.NewClient(valkeygo.ClientOption{
		InitAddress: []string{"valkey:0"},
		DialCtxFn:   func(ctx context.Context, _ string, _ *net.Dialer, _ *tls.Config) (net.Conn, error) { return dial(ctx) },
		Dialer:      net.Dialer{Timeout: loginTimeout},
		Username:    as.Username, Password: as.Password,
		ForceSingleClient: true, DisableCache: true, DisableRetry: true, DisableAutoPipelining: true, ClientSetInfo: valkeygo.DisableClientSetInfo,
		PipelineMultiplex: -1, RingScaleEachConn: 2, ReadBufferEachConn: bufferSize, WriteBufferEachConn: bufferSize,
	})
	if err != nil {
		if client != nil {
			client.Close()
		}
		return nil, judgeError(err)
	}
	return &session{client}, nil
}

func (s *session) ask(ctx context.Context, command ...string) (valkeygo.ValkeyResult, error) {
	answer := s.client.Do(ctx, s.client.B().Arbitrary(command[0]).Args(command[1:]...).Build())
	return answer, judgeError(answer.Error())
}

func (s *session) Run(ctx context.Context, statements ...string) error {
	commands, err := words.Parse(statements...)
	if err != nil {
		return &engine.RefusalError{Message: err.Error()}
	}
	for _, command := range commands {
		if _, err := s.ask(ctx, command.Words...); command.Judge(err) != nil {
			return err
		}
	}
	return nil
}

func (s *session) List(ctx context.Context, query string) (values []string, err error) {
	commands, err := words.Parse(query)
	if err != nil {
		return nil, &engine.RefusalError{Message: err.Error()}
	}
	for _, command := range commands {
		lines, err := s.lines(ctx, command.Words...)
		if err != nil {
			return nil, err
		}
		values = append(values, command.Pick(lines)...)
	}
	return values, nil
}

func (s *session) lines(ctx context.Context, command ...string) ([]string, error) {
	answer, err := s.ask(ctx, command...)
	if err != nil {
		return nil, err
	}
	return answer.AsStrSlice()
}

// info has the fields of INFO, by name.
type info map[string]string

func (s *session) info(ctx context.Context) (info, error) {
	return s.sections(ctx, "replication", "persistence")
}

func (s *session) sections(ctx context.Context, names ...string) (info, error) {
	answer, err := s.ask(ctx, append([]string{"INFO"}, names...)...)
	if err != nil {
		return nil, err
	}
	text, err := answer.ToString()
	fields := info{}
	for line := range strings.Lines(text) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), ":")
		fields[name] = value
	}
	return fields, err
}

func (s *session) Close() { s.client.Close() }

func judgeError(err error) error {
	answer, answered := valkeygo.IsValkeyErr(err)
	if !answered || slices.ContainsFunc(passingErrors, func(start string) bool { return strings.HasPrefix(answer.Error(), start) }) {
		return err
	}
	return &engine.RefusalError{Message: answer.Error()}
}
