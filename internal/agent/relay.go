package agent

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"sync/atomic"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/wire"
)

// relay is a port on loopback that leads, through both agents, to the engine of one primary in one epoch.
// Closing it ends its connections.
type relay struct {
	address netip.AddrPort
	host    string
	contact *contact
	close   func()
	// trouble is why the last connection could not be made.
	trouble atomic.Pointer[string]
}

func (a *agent) openRelay(host string, contact *contact, order wire.Stream) (*relay, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	r := &relay{address: netip.MustParseAddrPort(listener.Addr().String()), host: host, contact: contact, close: func() { cancel(); listener.Close() }}
	r.trouble.Store(new(""))
	go func() {
		for ctx.Err() == nil {
			if local, err := listener.Accept(); err == nil {
				go r.carry(ctx, local, wire.NewClient(a.secrets.current.get().tls), order)
			} else {
				sleep(ctx, busyInterval, nil)
			}
		}
	}()
	return r, nil
}

func (r *relay) carry(ctx context.Context, local net.Conn, client *wire.Client, order wire.Stream) {
	defer local.Close()
	defer client.Close()
	defer context.AfterFunc(ctx, func() { local.Close() })()
	dialing, cancel := context.WithTimeout(ctx, ioTimeout/2)
	defer cancel()
	dialing, note := r.contact.try(dialing)
	stream, err := client.Stream(dialing, agentAddress(r.host), order)
	note(err)
	if err != nil {
		r.trouble.Store(new(err.Error()))
		return
	}
	r.trouble.Store(new(""))
	engine.Splice(local, stream)
}

// offering is an engine that other members may connect to, and the term in which they may.
type offering struct {
	feeder engine.Feeder
	term   wire.Record
}

// feed is the primary's end of a relay. A connection ends with the engine, and so with its term.
func (a *agent) feed(w http.ResponseWriter, r *http.Request) {
	order, ok := wire.ReadOrder[wire.Stream](w, r)
	if !ok {
		return
	}
	offer := a.offering.Load()
	if offer == nil || offer.term.DataID != order.DataID || offer.term.Epoch != order.Epoch {
		http.Error(w, "that member does not serve this epoch of this database", http.StatusConflict)
		return
	}
	conn, err := upgrade(w)
	if err == nil {
		defer conn.Close()
		err = offer.feeder.Feed(r.Context(), conn, order.From)
	}
	if err != nil {
		slog.Warn("Could not feed a member", "member", order.From, "cause", a.secrets.redact(err.Error()))
	}
}
