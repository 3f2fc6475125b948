package mysql

import (
	"bufio"
	"context"
	"io"
	"net"
	"time"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/wire"
)

// The first bytes of the packets that the gate looks at.
const (
	dumpCommand     = 0x1e
	acknowledgement = 0xef
)

// headerSize is that of a packet's length, in three bytes, and its number within its exchange.
const headerSize = 4

// isCommand tells a packet that begins an exchange from one, such as a password's, that may hold anything.
func isCommand(packet []byte, command byte) bool {
	return len(packet) > headerSize && packet[3] == 0 && packet[headerSize] == command
}

func readPacket(from io.Reader) ([]byte, error) {
	packet := make([]byte, headerSize)
	if _, err := io.ReadFull(from, packet); err != nil {
		return nil, err
	}
	packet = append(packet, make([]byte, int(packet[0])|int(packet[1])<<8|int(packet[2])<<16)...)
	_, err := io.ReadFull(from, packet[headerSize:])
	return packet, err
}

func (s *server) Feed(ctx context.Context, replica io.ReadWriteCloser, member wire.MemberID) error {
	entry, remove := s.gate.add(member)
	defer remove()
	if err := s.prepareFor(ctx, member); err != nil {
		return err
	}
	local, err := new(net.Dialer).DialContext(ctx, "unix", s.driver.files.Path(socketFile))
	if err != nil {
		return err
	}
	if member == "" {
		engine.Splice(replica, local)
		return nil
	}
	defer local.Close()
	go func() {
		defer replica.Close()
		_, _ = io.Copy(replica, local) // An error is a way to hang up.
	}()
	for reader := bufio.NewReader(replica); err == nil; {
		var packet []byte
		if packet, err = readPacket(reader); err == nil {
			err = s.gate.pass(entry, impatientConn{local}, packet)
		}
	}
	return nil
}

// impatientConn is written to under the gate's lock, which a server that has stopped reading would otherwise hold for ever.
type impatientConn struct{ net.Conn }

// Write hangs up after a failure, which may have cut a packet in two.
func (c impatientConn) Write(packet []byte) (int, error) {
	_ = c.SetWriteDeadline(time.Now().Add(loginLimit)) // The write fails too if this does.
	written, err := c.Conn.Write(packet)
	if err != nil {
		c.Close()
	}
	return written, err
}

func (s *server) prepareFor(ctx context.Context, member wire.MemberID) error {
	ctx, cancel := context.WithTimeout(ctx, 2*loginLimit)
	defer cancel()
	// The replica takes its connection for an open one, and so will not send its password. Once the server has
	// seen that, a hash is enough.
	primed, err := s.driver.connectAs(ctx, engine.Login{Username: replicationUser, Password: s.credentials.Load().ReplicationPassword})
	if err != nil {
		return err
	}
	defer primed.Close()
	if member == "" || s.gate.isVoter(member) {
		return nil
	}
	// MySQL takes it that a replica acknowledges all that it has as it connects, which no gate sees.
	// So one that does not vote waits until all of that is committed.
	before, err := readPrimary(ctx, primed)
	if err != nil {
		return err
	}
	return engine.Poll(ctx, func() (bool, error) {
		now, err := readPrimary(ctx, primed)
		return now.executed.contains(before.logged), err
	})
}
