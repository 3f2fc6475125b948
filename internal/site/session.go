package site

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/connrotation"
)

// idleConnections is client-go's own number, and matters only to a server without HTTP/2.
const idleConnections = 25

var errSessionEnded = errors.New("the connection to the Site has ended")

// session is a client with connections of its own, none of which outlasts ctx.
type session struct {
	ctx    context.Context
	end    context.CancelFunc
	client kubernetes.Interface
}

// newSession makes its own transport. client-go would share one, and so the dead connections of the session before.
func newSession(ctx context.Context, config *rest.Config) (*session, error) {
	tlsConfig, err := rest.TLSConfigFor(config)
	if err != nil {
		return nil, err
	}
	s := &session{}
	s.ctx, s.end = context.WithCancel(ctx)
	dialer := connrotation.NewDialer(func(_ context.Context, network, address string) (net.Conn, error) {
		return new(net.Dialer).DialContext(s.ctx, network, address)
	})
	context.AfterFunc(s.ctx, dialer.CloseAll)
	transport, err := rest.HTTPWrappersForConfig(config, boundTransport{s.ctx, utilnet.SetTransportDefaults(&http.Transport{
		DialContext: dialer.DialContext, TLSClientConfig: tlsConfig, Proxy: config.Proxy,
		DisableCompression: config.DisableCompression, MaxIdleConnsPerHost: idleConnections,
	})})
	if err == nil {
		// A redirect would take the token wherever it points.
		stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
		s.client, err = kubernetes.NewForConfigAndClient(config, &http.Client{Transport: transport, CheckRedirect: stay})
	}
	if err != nil {
		s.end()
		return nil, err
	}
	return s, nil
}

// ask passes the rate limit by, or a site with much to do would seem lost.
func (s *session) ask() *rest.Request {
	return s.client.CoreV1().RESTClient().Get().Throttle(nil).MaxRetries(0)
}

// identify returns the UID of namespace kube-system, which every Kubernetes has for life.
func (s *session) identify(ctx context.Context) (types.UID, error) {
	var namespace corev1.Namespace
	err := s.ask().Resource("namespaces").Name(metav1.NamespaceSystem).Do(ctx).Into(&namespace)
	return namespace.UID, err
}

// version is empty if the site does not say.
func (s *session) version(ctx context.Context) string {
	var info version.Info
	if body, err := s.ask().AbsPath("/version").DoRaw(ctx); err != nil || json.Unmarshal(body, &info) != nil {
		return ""
	}
	return fmt.Sprintf("%.64s", info.GitVersion)
}

// boundTransport cancels every request, and the reading of its answer, when the session ends.
type boundTransport struct {
	session context.Context
	next    http.RoundTripper
}

func (t boundTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	if t.session.Err() != nil {
		cancel(errSessionEnded)
	}
	unbind := context.AfterFunc(t.session, func() { cancel(errSessionEnded) })
	release := func() { unbind(); cancel(nil) }
	response, err := t.next.RoundTrip(request.WithContext(ctx))
	if err != nil {
		release()
		if t.session.Err() != nil {
			err = errSessionEnded // client-go would try again after the error of a closed connection.
		}
		return nil, err
	}
	response.Body = boundBody{response.Body, release}
	return response, nil
}

type boundBody struct {
	io.ReadCloser
	release func()
}

func (b boundBody) Close() error {
	defer b.release()
	return b.ReadCloser.Close()
}
