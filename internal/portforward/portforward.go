// Package portforward is the server's end of the protocol of "kubectl port-forward", over SPDY or a WebSocket.
package portforward

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/gorilla/websocket"
	corev1 "k8s.io/api/core/v1"
	protocol "k8s.io/apimachinery/pkg/util/portforward"
	clientside "k8s.io/client-go/tools/portforward"
	"k8s.io/streaming/pkg/httpstream"
	"k8s.io/streaming/pkg/httpstream/spdy"
	"k8s.io/streaming/pkg/httpstream/wsstream"
)

const (
	// pingInterval keeps a quiet session from looking idle to a load balancer on the way.
	pingInterval = 10 * time.Second
	// lastWords is how long a client that has finished sending, as nc does, can still get an answer.
	lastWords = time.Second
	// maxConnections bounds what one session can make the server hold.
	maxConnections = 256
)

// Dial connects to the port that a client has asked for.
type Dial func(ctx context.Context, port string) (io.ReadWriteCloser, error)

// Serve upgrades the request, and forwards its connections until the client has gone.
func Serve(w http.ResponseWriter, r *http.Request, dial Dial) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(r.Context()))
	defer cancel()
	s := &session{ctx: ctx, dial: dial, pairs: map[string]*pair{}, open: make(chan struct{})}
	if s.Connection = upgrade(w, r, s.accept); s.Connection != nil {
		defer s.Close()
		close(s.open)
		<-s.CloseChan()
	}
}

// upgrade returns nil once it has answered with the reason.
func upgrade(w http.ResponseWriter, r *http.Request, accept httpstream.NewStreamHandler) httpstream.Connection {
	if !wsstream.IsWebSocketRequestWithTunnelingProtocol(r) {
		if _, err := httpstream.Handshake(r, w, []string{protocol.PortForwardV1Name}); err != nil {
			return nil
		}
		return spdy.NewResponseUpgraderWithPings(pingInterval).UpgradeResponse(w, r, accept)
	}
	// The host is the only origin, and has authenticated the client.
	upgrader := websocket.Upgrader{Subprotocols: []string{protocol.WebsocketsSPDYTunnelingPortForwardV1}, CheckOrigin: func(*http.Request) bool { return true }}
	socket, err := upgrader.Upgrade(w, r, nil)
	if err != nil {
		return nil
	}
	connection, _ := spdy.NewServerConnectionWithPings(clientside.NewTunnelingConnection("server", socket), accept, pingInterval) // It closes what it cannot use.
	return connection
}

type session struct {
	httpstream.Connection
	// open is closed once Connection is set.
	open chan struct{}
	ctx  context.Context
	dial Dial

	mutex sync.Mutex
	pairs map[string]*pair
}

// pair is one forwarded connection: a stream for its data, and one for the reason why it failed.
type pair struct {
	data, failure httpstream.Stream
	replies       []<-chan struct{}
}

func (s *session) accept(stream httpstream.Stream, replied <-chan struct{}) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	id := stream.Headers().Get(corev1.PortForwardRequestIDHeader)
	p := cmp.Or(s.pairs[id], &pair{})
	switch kind := stream.Headers().Get(corev1.StreamType); {
	case s.pairs[id] == nil && len(s.pairs) >= maxConnections:
		return fmt.Errorf("a session has at most %d connections", maxConnections)
	case kind == corev1.StreamTypeData && p.data == nil:
		p.data = stream
	case kind == corev1.StreamTypeError && p.failure == nil:
		p.failure = stream
	default:
		return errors.New("a connection has one stream of type data, and one of type error")
	}
	if s.pairs[id], p.replies = p, append(p.replies, replied); p.data != nil && p.failure != nil {
		go s.forward(id, p)
	}
	return nil
}

func (s *session) forward(id string, p *pair) {
	for _, ready := range append(p.replies, s.open) {
		select {
		case <-ready:
		case <-s.ctx.Done():
			return
		}
	}
	if engine, err := s.dial(s.ctx, p.data.Headers().Get(corev1.PortHeader)); err != nil {
		_, _ = io.WriteString(p.failure, err.Error()) // If the client has gone, nobody is left to tell.
	} else {
		s.splice(p.data, engine)
	}
	p.failure.Close()
	p.data.Close()
	// The session reads its streams in turn, so data that nobody takes would hold up every other.
	_, _ = io.Copy(io.Discard, p.data)
	s.RemoveStreams(p.data, p.failure)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	delete(s.pairs, id)
}

// splice returns when either end has hung up.
func (s *session) splice(client httpstream.Stream, engine io.ReadWriteCloser) {
	defer engine.Close()
	defer context.AfterFunc(s.ctx, func() { engine.Close() })()
	go func() {
		_, _ = io.Copy(engine, client) // An error is a way to hang up.
		time.AfterFunc(lastWords, func() { engine.Close() })
	}()
	_, _ = io.Copy(client, engine)
}
