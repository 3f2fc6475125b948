package wire

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"time"
)

const (
	// silenceLimit is how long a stream of reports may say nothing before it counts as broken.
	silenceLimit = 3 * ReportInterval
	// bufferSize is small, as a server holds a stream for every member that there is.
	bufferSize = 256
)

var errSilent = fmt.Errorf("no report for %s", silenceLimit)

// SendReports is an agent's end of Watch: a line for each report, and an empty one while nothing changes.
// watch returns the report, and a channel that is closed when it may have.
func SendReports(w http.ResponseWriter, r *http.Request, watch func() (Report, <-chan struct{})) {
	control := http.NewResponseController(w)
	for last := []byte(nil); ; {
		report, changed := watch()
		line, err := json.Marshal(report)
		if bytes.Equal(line, last) {
			line = nil
		} else {
			last = line
		}
		deadlineErr := control.SetWriteDeadline(time.Now().Add(silenceLimit))
		if _, writeErr := w.Write(append(line, '\n')); errors.Join(err, deadlineErr, writeErr, control.Flush()) != nil {
			return
		}
		select {
		case <-r.Context().Done():
			return
		case <-changed:
		case <-time.After(ReportInterval):
		}
	}
}

// Watch hands each of an agent's reports to handle, until the stream breaks or falls silent, or ctx
// ends. It returns the cause.
func (c *Client) Watch(ctx context.Context, agent string, handle func(Report)) error {
	err := c.watch(ctx, agent, handle)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, os.ErrDeadlineExceeded), errors.Is(err, context.DeadlineExceeded):
		return errSilent
	default:
		return err
	}
}

// watch leaves out the http.Transport, which would add two goroutines and their buffers to each stream.
func (c *Client) watch(ctx context.Context, agent string, handle func(Report)) error {
	dialer := tls.Dialer{Config: c.tls, NetDialer: &net.Dialer{Timeout: silenceLimit}}
	conn, err := dialer.DialContext(ctx, "tcp", agent)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	if _, err := io.WriteString(conn, "GET "+PathReports+" HTTP/1.1\r\nHost: "+agent+"\r\n\r\n"); err != nil {
		return err
	}
	limited := &io.LimitedReader{R: impatient{conn}, N: maxMessageSize}
	response, err := http.ReadResponse(bufio.NewReaderSize(limited, bufferSize), nil) //nolint:bodyclose // Closing it would read to the end.
	if err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		return failure(response, PathReports)
	}
	lines := bufio.NewScanner(response.Body)
	lines.Buffer(make([]byte, bufferSize), maxMessageSize)
	for limited.N = 2 * maxMessageSize; lines.Scan(); limited.N = 2 * maxMessageSize {
		if len(lines.Bytes()) == 0 {
			continue
		}
		var report Report
		if err := json.Unmarshal(lines.Bytes(), &report); err != nil {
			return fmt.Errorf("reading reports: %w", cmp.Or(lines.Err(), err))
		}
		handle(report)
	}
	return fmt.Errorf("reading reports: %w", cmp.Or(lines.Err(), io.EOF))
}

// impatient gives each read the silenceLimit.
type impatient struct{ net.Conn }

func (c impatient) Read(into []byte) (int, error) {
	if err := c.SetReadDeadline(time.Now().Add(silenceLimit)); err != nil {
		return 0, err
	}
	return c.Conn.Read(into)
}
