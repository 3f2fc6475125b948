package postgresql

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/ballast-db/ballast/internal/wire"
)

// baseBackup reads the tar that a server sends for BASE_BACKUP. pg_basebackup would only pass it on, at a fifth more CPU in all.
// It ends without an error only if the server has found every page sound.
type baseBackup struct {
	conn *pgconn.PgConn
	// start is where the log that it needs begins. It is known once anything has been read.
	start    wire.Position
	archives int
	unread   []byte
	err      error
}

// startBaseBackup is read until ctx ends, or stop is called.
func (d *Driver) startBaseBackup(ctx context.Context) (_ *baseBackup, stop func(), err error) {
	config, err := adminConfig(string(d.files.Dir), d.options.Port)
	if err != nil {
		return nil, nil, err
	}
	config.RuntimeParams["replication"], config.RuntimeParams["application_name"], config.AfterConnect = "true", "ballast-backup", nil
	conn, err := pgconn.ConnectConfig(ctx, &config.Config)
	if err != nil {
		return nil, nil, err
	}
	socket := conn.Conn()
	forget := context.AfterFunc(ctx, func() { socket.Close() })
	conn.Frontend().Send(&pgproto3.Query{String: "BASE_BACKUP (LABEL 'ballast', CHECKPOINT 'fast', WAIT false, MANIFEST 'no')"})
	return &baseBackup{conn: conn, err: conn.Frontend().Flush()}, func() { forget(); socket.Close() }, nil
}

func (b *baseBackup) Read(into []byte) (int, error) {
	for len(b.unread) == 0 && b.err == nil {
		b.err = b.receive()
	}
	n := copy(into, b.unread)
	b.unread = b.unread[n:]
	return n, b.err
}

func (b *baseBackup) receive() error {
	message, err := b.conn.ReceiveMessage(context.Background())
	if err != nil {
		return fmt.Errorf("the server ended the backup: %v", err) //nolint:errorlint // It must not pass for the end of the tar.
	}
	switch message := message.(type) {
	case *pgproto3.DataRow:
		if b.start == 0 && len(message.Values) > 0 {
			b.start, err = parseLSN(string(message.Values[0]))
		}
	case *pgproto3.CopyData:
		if data, isData := bytes.CutPrefix(message.Data, []byte("d")); isData {
			b.unread = data
		} else if bytes.HasPrefix(message.Data, []byte("n")) {
			if b.archives++; b.archives > 1 || !bytes.HasPrefix(message.Data, []byte("nbase.tar\x00")) {
				return errors.New("the database has a tablespace outside its volume")
			}
		}
	case *pgproto3.ErrorResponse:
		return pgconn.ErrorResponseToPgError(message)
	case *pgproto3.ReadyForQuery:
		return io.EOF
	}
	return err
}
