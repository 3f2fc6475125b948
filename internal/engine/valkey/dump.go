package valkey

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/engine/rundir"
	"github.com/ballast-db/ballast/internal/wire"
)

// Applied implements engine.Dumper.
func (d *Driver) Applied(ctx context.Context, _ engine.Setup) (wire.Position, error) {
	admin, err := d.connect(ctx)
	if err != nil {
		return 0, err
	}
	defer admin.Close()
	state, err := admin.info(ctx)
	return wire.Position(state.offset()), err
}

// Dump implements engine.Dumper. It asks for an RDB file as a replica does, which no client library can.
func (d *Driver) Dump(ctx context.Context, _ engine.Setup, _ int64, to io.Writer) (wire.Position, error) {
	conn, err := d.dialSocket(ctx)
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	answers := bufio.NewReaderSize(conn, wire.DumpBuffer)
	var answer string
	for _, command := range []string{"AUTH " + agentUser + " " + d.agentPassword, "REPLCONF capa eof rdb-only 1", "SYNC"} {
		if _, err := io.WriteString(conn, command+"\r\n"); err != nil {
			return 0, err
		}
		// It sends empty lines while it prepares.
		for answer = ""; answer == "" && err == nil; answer = strings.TrimSpace(answer) {
			answer, err = answers.ReadString('\n')
		}
		if err != nil || answer[0] == '-' {
			return 0, cmp.Or(context.Cause(ctx), err, errors.New(strings.TrimPrefix(answer, "-")))
		}
	}
	err = copyPayload(to, answers, answer)
	return 0, cmp.Or(context.Cause(ctx), err)
}

// copyPayload takes a header that gives either the length or a mark that follows the end.
func copyPayload(to io.Writer, from *bufio.Reader, header string) error {
	mark, isMarked := strings.CutPrefix(header, "$EOF:")
	if !isMarked {
		length, err := strconv.ParseInt(strings.TrimPrefix(header, "$"), 10, 64)
		if err == nil {
			_, err = io.CopyN(to, from, length)
		}
		return err
	}
	for {
		if next, err := from.Peek(len(mark)); err != nil {
			return fmt.Errorf("the server ended the copy: %w", err)
		} else if string(next) == mark {
			return nil
		}
		held, _ := from.Peek(from.Buffered())
		safe := bytes.Index(held, []byte(mark))
		if safe < 0 {
			safe = len(held) - len(mark) + 1
		}
		if _, err := to.Write(held[:safe]); err != nil {
			return err
		}
		_, _ = from.Discard(safe)
	}
}

// Restore implements engine.Dumper. The file becomes the base of an append-only file, as the server would ignore a dump.rdb.
func (d *Driver) Restore(ctx context.Context, setup engine.Setup, from engine.Recovery) error {
	const base = "appendonly.aof.1.base.rdb"
	dir := filepath.Join(setup.Dir, "appendonlydir")
	if err := d.Initialize(ctx, setup); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	if err := from.Load(func(dump io.Reader) error { return rundir.Fill(filepath.Join(dir, base), dump) }); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "appendonly.aof.manifest"), []byte("file "+base+" seq 1 type b\n"), 0o600)
}
