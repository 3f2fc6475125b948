package process

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// pipeSize is the most that Linux gives unasked. The usual 64 KiB has both ends wait for each other.
const pipeSize = 1 << 20

// Pipe is os.Pipe for much data.
func Pipe() (reader, writer *os.File, err error) {
	if reader, writer, err = os.Pipe(); err != nil {
		return nil, nil, err
	}
	raw, err := writer.SyscallConn()
	if err == nil {
		err = raw.Control(func(descriptor uintptr) { _, _ = unix.FcntlInt(descriptor, unix.F_SETPIPE_SZ, pipeSize) }) // Any size works.
	}
	return reader, writer, err
}

// Read runs a command, and has read take all that it prints. If either fails, so does the other, and the error is the first.
func Read(ctx context.Context, command Command, read func(io.Reader) error) error {
	reader, writer, err := Pipe()
	if err != nil {
		return err
	}
	defer reader.Close()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	ran := make(chan error, 1)
	go func() {
		command.stdout = writer
		err := runTool(ctx, command)
		if err != nil {
			cancel(err)
		}
		writer.Close() // Only now does read find the end, and so it cannot be the first to fail for that.
		ran <- err
	}()
	if err = read(reader); err == nil {
		_, err = io.Copy(io.Discard, reader)
	}
	if err != nil {
		cancel(err)
	}
	<-ran
	return context.Cause(ctx)
}

// Write runs a command, which reads what write gives it. If write fails, the command never sees the end of its input.
func Write(ctx context.Context, command Command, write func(io.Writer) error) error {
	reader, writer, err := Pipe()
	if err != nil {
		return err
	}
	defer writer.Close()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	ran := make(chan error, 1)
	go func() {
		command.stdin = reader
		err := runTool(ctx, command)
		if err != nil {
			cancel(err)
		} else {
			_, _ = io.Copy(io.Discard, reader) // It may not have wanted the last bytes.
		}
		reader.Close()
		ran <- err
	}()
	if err := write(writer); err != nil {
		cancel(err)
		<-ran
		return context.Cause(ctx)
	}
	writer.Close()
	return <-ran
}

var errorLine = regexp.MustCompile(`(?i)\b(error|fatal|failed|couldn't)\b`)

// runTool puts in its error the first line that speaks of one, or else the last.
func runTool(ctx context.Context, command Command) error {
	var first, last atomic.Pointer[string]
	also := command.OnLine
	command.OnLine = func(line string) {
		if line = strings.TrimSpace(line); line == "" {
			return
		}
		if last.Store(&line); errorLine.MatchString(line) {
			first.CompareAndSwap(nil, &line)
		}
		if also != nil {
			also(line)
		}
	}
	err := Run(ctx, command)
	if complaint := cmp.Or(first.Load(), last.Load()); err != nil && ctx.Err() == nil && complaint != nil {
		return fmt.Errorf("%w: %.400s", err, *complaint)
	}
	return err
}
