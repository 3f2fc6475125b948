package wire

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
)

// StreamProtocol is what a request to PathStream or PathTunnel is upgraded to: the bytes of the engine's own protocol.
const StreamProtocol = "ballast-stream"

// Stream asks a primary for a connection to its engine, which it gives only in that epoch of that database.
type Stream struct {
	DataID DataID `json:"dataID"`
	Epoch  int64  `json:"epoch"`
	// From is who acknowledges writes on it. It is empty for a clone.
	From MemberID `json:"from,omitempty"`
}

// Tunnel asks a member for a connection to its engine, such as any client would get.
type Tunnel struct {
	// To is the pod that the order is meant for.
	To string `json:"to"`
}

// Stream returns the connection, which outlasts ctx.
func (c *Client) Stream(ctx context.Context, agent string, order Stream) (io.ReadWriteCloser, error) {
	return upgrade(ctx, c, agent, PathStream, order)
}

// Tunnel returns the connection, which outlasts ctx.
func (c *Client) Tunnel(ctx context.Context, agent string, order Tunnel) (io.ReadWriteCloser, error) {
	return upgrade(ctx, c, agent, PathTunnel, order)
}

func upgrade[Message Stream | Tunnel](ctx context.Context, c *Client, agent, path string, order Message) (io.ReadWriteCloser, error) {
	body, err := json.Marshal(order)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "https://"+agent+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Connection", "Upgrade")
	request.Header.Set("Upgrade", StreamProtocol)
	response, err := c.http.Do(request)
	if err != nil {
		return nil, err
	}
	if stream, upgraded := response.Body.(io.ReadWriteCloser); upgraded {
		return stream, nil
	}
	return nil, failure(response, path)
}
