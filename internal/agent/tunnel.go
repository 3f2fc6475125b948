package agent

import (
	"io"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/wire"
)

// tunnel dials the pod's own address and not loopback, so that the engine trusts the client no more than any other.
func (a *agent) tunnel(w http.ResponseWriter, r *http.Request) {
	order, ok := wire.ReadOrder[wire.Tunnel](w, r)
	if !ok {
		return
	}
	if err := checkAddressee(a.member.report.get(), order.To); err != nil {
		http.Error(w, err.Error(), http.StatusConflict)
		return
	}
	local, err := net.DialTimeout("tcp", net.JoinHostPort(a.config.IP, strconv.Itoa(a.config.Engine.Port)), ioTimeout)
	if err != nil {
		http.Error(w, "the engine takes no connection: "+err.Error(), http.StatusConflict)
		return
	}
	defer local.Close()
	if remote, err := upgrade(w); err == nil {
		engine.Splice(local, remote)
	}
}

// upgrade turns a request into a stream of bytes.
func upgrade(w http.ResponseWriter) (net.Conn, error) {
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return nil, err
	}
	if err = conn.SetDeadline(time.Time{}); err == nil {
		_, err = io.WriteString(conn, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: "+wire.StreamProtocol+"\r\n\r\n")
	}
	if err != nil {
		conn.Close()
	}
	return conn, err
}
