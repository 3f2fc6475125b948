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
	"math"
	"net"
	"net/http"
	"syscall"
	"time"
)

const (
	// lookInterval is how soon a change is sent that nothing announces, such as one of the lag.
	lookInterval = 2 * time.Second
	// lossLimit is how long an agent's address may take to answer.
	lossLimit = 6 * time.Second
	// silenceLimit is how long a stream of reports may say nothing. It is for an agent that hangs on a node that does not.
	silenceLimit = 2 * ReportInterval
	// bufferSize is small, as a server holds a stream for every member that there is.
	bufferSize = 256
)

var errSilent = errors.New("it has fallen silent")

// probing has the kernel notice a lost node within the lossLimit. Waking for each of thousands of members that often
// would take the server a fifth of a core.
var probing = net.KeepAliveConfig{Enable: true, Idle: lossLimit / 2, Interval: lossLimit / 6, Count: 3}

// SendReports is an agent's end of Watch: a line for each report, and an empty one while nothing changes.
// watch returns the report, and a channel that is closed when it may have.
func SendReports(w http.ResponseWriter, r *http.Request, watch func() (Report, <-chan struct{})) {
	control := http.NewResponseController(w)
	var last []byte
	var sentAt time.Time
	for r.Context().Err() == nil {
		report, changed := watch()
		line, err := json.Marshal(report)
		if bytes.Equal(line, last) {
			line = nil
		} else {
			last = line
		}
		if line != nil || time.Since(sentAt) >= ReportInterval {
			sentAt = time.Now()
			deadlineErr := control.SetWriteDeadline(sentAt.Add(silenceLimit))
			if _, writeErr := w.Write(append(line, '\n')); errors.Join(err, deadlineErr, writeErr, control.Flush()) != nil {
				return
			}
		}
		select {
		case <-r.Context().Done():
		case <-changed:
		case <-time.After(lookInterval):
		}
	}
}

// Watch hands each of an agent's reports to handle, until the stream breaks or falls silent, or ctx
// ends. It returns the cause.
func (c *Client) Watch(ctx context.Context, agent string, handle func(Report)) error {
	err := c.watch(ctx, agent, handle)
	switch network, ok := errors.AsType[net.Error](err); {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case ok && network.Timeout() && !IsCutOff(err):
		return errSilent
	default:
		return err
	}
}

// IsCutOff reports whether a call failed because nothing answers at the address, not even with a refusal.
func IsCutOff(err error) bool {
	network, ok := errors.AsType[*net.OpError](err)
	return ok && network.Op == "dial" && !errors.Is(err, syscall.ECONNREFUSED)
}

// watch leaves out the http.Transport, which would add two goroutines and their buffers to each stream.
func (c *Client) watch(ctx context.Context, agent string, handle func(Report)) error {
	dialer := &tls.Dialer{Config: c.tls, NetDialer: &net.Dialer{Timeout: lossLimit, KeepAliveConfig: probing}}
	conn, err := dialer.DialContext(ctx, "tcp", agent)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	body, err := askForReports(conn, agent)
	if err != nil {
		return err
	}
	lines := bufio.NewScanner(body)
	lines.Buffer(make([]byte, bufferSize), maxMessageSize)
	for lines.Scan() {
		if err := decodeReport(lines.Bytes(), handle); err != nil {
			return fmt.Errorf("reading reports: %w", cmp.Or(lines.Err(), err))
		}
	}
	return fmt.Errorf("reading reports: %w", cmp.Or(lines.Err(), io.EOF))
}

// askForReports speaks HTTP/1.0, whose body has no chunks. A goroutine that waits for one needs twice the stack.
func askForReports(conn net.Conn, agent string) (io.Reader, error) {
	if _, err := io.WriteString(conn, "GET "+PathReports+" HTTP/1.0\r\nHost: "+agent+"\r\n\r\n"); err != nil {
		return nil, err
	}
	limited := &io.LimitedReader{R: impatient{conn}, N: maxMessageSize}
	buffered := bufio.NewReaderSize(limited, bufferSize)
	response, err := http.ReadResponse(buffered, nil)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		return nil, failure(response, PathReports)
	}
	limited.N = math.MaxInt64
	return buffered, nil
}

func decodeReport(line []byte, handle func(Report)) error {
	if len(line) == 0 {
		return nil
	}
	var report Report
	err := json.Unmarshal(line, &report)
	if err == nil {
		handle(report)
	}
	return err
}

// impatient gives each read the silenceLimit.
type impatient struct{ net.Conn }

func (c impatient) Read(into []byte) (int, error) {
	if err := c.SetReadDeadline(time.Now().Add(silenceLimit)); err != nil {
		return 0, err
	}
	return c.Conn.Read(into)
}
