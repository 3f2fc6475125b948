package wire

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"
)

// maxMessageSize bounds what a tenant's pod can make its caller read at once.
const maxMessageSize = 64 << 10

const handshakeLimit = 10 * time.Second

// RefusedError is a member's answer to an order that it will not carry out.
type RefusedError struct{ Reason string }

func (e *RefusedError) Error() string { return "refused: " + e.Reason }

// StillStoring is the Reason of a member that would follow a primary, once its volume lets it. Agents of
// other releases compare it, so its words never change.
const StillStoring = "it is waiting for its volume"

// Client talks to the agents of one Cluster. An agent is addressed as "host:port".
type Client struct {
	tls  *tls.Config
	http *http.Client
}

// NewClient returns a client that proves who it is, and verifies agents, with config.
func NewClient(config *tls.Config) *Client {
	return &Client{tls: config, http: &http.Client{
		// A dial outlives the request that began it, so it needs limits of its own.
		Transport: &http.Transport{
			DialContext: (&net.Dialer{Timeout: lossLimit}).DialContext, TLSHandshakeTimeout: handshakeLimit,
			TLSClientConfig: config, IdleConnTimeout: 5 * time.Second,
		},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// Close drops the connections that are not in use.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// Found sends the order and returns the member's report.
func (c *Client) Found(ctx context.Context, agent string, order Found) (Report, error) {
	return post(ctx, c, agent, PathFound, order)
}

// Roster sends the order and returns the member's report.
func (c *Client) Roster(ctx context.Context, agent string, order Roster) (Report, error) {
	return post(ctx, c, agent, PathRoster, order)
}

// Fence sends the order and returns the member's report.
func (c *Client) Fence(ctx context.Context, agent string, order Fence) (Report, error) {
	return post(ctx, c, agent, PathFence, order)
}

// Promote sends the order and returns the member's report.
func (c *Client) Promote(ctx context.Context, agent string, order Promote) (Report, error) {
	return post(ctx, c, agent, PathPromote, order)
}

// Resign sends the order and returns the member's report.
func (c *Client) Resign(ctx context.Context, agent string, order Resign) (Report, error) {
	return post(ctx, c, agent, PathResign, order)
}

// Reload sends the order and returns the member's report.
func (c *Client) Reload(ctx context.Context, agent string, order Reload) (Report, error) {
	return post(ctx, c, agent, PathReload, order)
}

// Restart sends the order and returns the member's report.
func (c *Client) Restart(ctx context.Context, agent string, order Restart) (Report, error) {
	return post(ctx, c, agent, PathRestart, order)
}

// CreateLogin sends the order and returns the member's report.
func (c *Client) CreateLogin(ctx context.Context, agent string, order CreateLogin) (Report, error) {
	return post(ctx, c, agent, PathCreateLogin, order)
}

// Stores sends the order and returns the agent's report.
func (c *Client) Stores(ctx context.Context, agent string, order Stores) (Report, error) {
	return post(ctx, c, agent, PathStores, order)
}

// Heartbeat sends the heartbeat and returns the member's report.
func (c *Client) Heartbeat(ctx context.Context, agent string, beat Heartbeat) (Report, error) {
	return post(ctx, c, agent, PathHeartbeat, beat)
}

func post[Message Order](ctx context.Context, c *Client, agent, path string, order Message) (Report, error) {
	var report Report
	request, err := json.Marshal(order)
	if err != nil {
		return report, err
	}
	body, err := c.do(ctx, http.MethodPost, agent, path, request)
	if err != nil {
		return report, err
	}
	defer body.Close()
	err = json.NewDecoder(io.LimitReader(body, maxMessageSize)).Decode(&report)
	return report, err
}

func (c *Client) do(ctx context.Context, method, agent, path string, body []byte) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, "https://"+agent+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	return nil, failure(response, path)
}

func failure(response *http.Response, path string) error {
	defer response.Body.Close()
	text, err := io.ReadAll(io.LimitReader(response.Body, maxMessageSize))
	reason := strings.TrimSpace(string(text))
	switch response.StatusCode {
	case http.StatusConflict:
		return &RefusedError{Reason: reason}
	case http.StatusNotFound:
		return fmt.Errorf("the agent does not know %s, so it is of another release: restart the member if it is older, and upgrade Ballast if it is newer", path)
	}
	return errors.Join(fmt.Errorf("%s: %s", response.Status, reason), err)
}
