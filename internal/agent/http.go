package agent

import (
	"crypto/tls"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/ballast-db/ballast/internal/wire"
)

const ioTimeout = 10 * time.Second

// serve answers the protocol, the kubelet's probe and scrapes until stop is called.
func (a *agent) serve() (stop func(), err error) {
	listen := func(port int) (net.Listener, error) {
		return net.Listen("tcp", net.JoinHostPort(a.config.Engine.Listen, strconv.Itoa(port)))
	}
	protocol, err := listen(wire.AgentPort)
	if err != nil {
		return nil, err
	}
	probe, err := listen(wire.ProbePort)
	if err != nil {
		protocol.Close()
		return nil, err
	}
	stopProtocol := serveOn(tls.NewListener(protocol, &tls.Config{GetConfigForClient: a.secrets.serverTLS}), a.routes())
	stopProbe := serveOn(probe, a.probeRoutes())
	return func() { stopProtocol(); stopProbe() }, nil
}

func serveOn(listener net.Listener, handler http.Handler) (stop func()) {
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: ioTimeout,
		IdleTimeout:       time.Minute,
		ErrorLog:          slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
	}
	go func() { _ = server.Serve(listener) }() // It retries all that can be retried.
	return func() { server.Close() }
}

func (a *agent) routes() http.Handler {
	mux, report := http.NewServeMux(), a.member.report.get
	mux.Handle("GET "+wire.PathReports, only(wire.ServerIdentity, a.streamReports))
	mux.Handle("POST "+wire.PathFound, only(wire.ServerIdentity, wire.TakeOrder(report, a.acceptFound)))
	mux.Handle("POST "+wire.PathRoster, only(wire.ServerIdentity, wire.TakeOrder(report, a.acceptRoster)))
	mux.Handle("POST "+wire.PathFence, only(wire.ServerIdentity, wire.TakeOrder(report, a.acceptFence)))
	mux.Handle("POST "+wire.PathPromote, only(wire.ServerIdentity, wire.TakeOrder(report, a.acceptPromote)))
	mux.Handle("POST "+wire.PathResign, only(wire.ServerIdentity, wire.TakeOrder(report, a.acceptResign)))
	mux.Handle("POST "+wire.PathReload, only(wire.ServerIdentity, wire.TakeOrder(report, a.configuration.acceptReload)))
	mux.Handle("POST "+wire.PathRestart, only(wire.ServerIdentity, wire.TakeOrder(report, a.configuration.acceptRestart)))
	mux.Handle("POST "+wire.PathCreateLogin, only(wire.ServerIdentity, wire.TakeOrder(report, a.acceptCreateLogin)))
	mux.Handle("POST "+wire.PathStores, only(wire.ServerIdentity, wire.TakeOrder(report, a.acceptStores)))
	mux.Handle("POST "+wire.PathTunnel, only(wire.ServerIdentity, a.tunnel))
	mux.Handle("GET "+wire.PathApplied, only(wire.MemberIdentity, a.tellApplied))
	mux.Handle("POST "+wire.PathDump, only(wire.MemberIdentity, a.giveDump))
	mux.Handle("POST "+wire.PathHeartbeat, only(wire.MemberIdentity, wire.TakeOrder(a.member.answerToPrimary, a.acceptHeartbeat)))
	mux.Handle("POST "+wire.PathStream, only(wire.MemberIdentity, a.feed))
	return mux
}

func (a *agent) probeRoutes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+wire.PathMetrics, a.serveMetrics)
	mux.HandleFunc("GET "+wire.PathReady, func(w http.ResponseWriter, _ *http.Request) {
		if !a.member.ready() {
			http.Error(w, string(a.member.report.get().State), http.StatusServiceUnavailable)
		}
	})
	return mux
}

// only admits the callers whose certificate, which TLS has verified, has that common name.
func only(identity string, next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.TLS.PeerCertificates[0].Subject.CommonName != identity {
			http.Error(w, "only "+identity+" may ask this", http.StatusForbidden)
			return
		}
		next(w, r)
	}
}

func (a *agent) streamReports(w http.ResponseWriter, r *http.Request) {
	wire.SendReports(w, r, func() (wire.Report, <-chan struct{}) {
		report, changed := a.member.report.watch()
		return a.reportWithLag(report), changed
	})
}
