package wire

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
)

// DumpTrailer follows a dump, and has a Dumped as JSON.
const DumpTrailer = "Ballast-Dumped"

// DumpBuffer is how much of a dump is passed on at a time.
const DumpBuffer = 256 << 10

// Dump asks a member that serves for a copy of its data.
type Dump struct {
	To     string `json:"to"`
	DataID DataID `json:"dataID"`
	// After is a place in the log that the copy must have reached.
	After Tip `json:"after"`
}

// Dumped says how a dump ended.
type Dumped struct {
	// End is the place in the log that the copy has reached, if the engine's log can be archived.
	End     Tip    `json:"end"`
	Failure string `json:"failure,omitempty"`
}

// Applied returns a place in the log that is past every write that the member has acknowledged or applied.
func (c *Client) Applied(ctx context.Context, agent string) (tip Tip, err error) {
	body, err := c.do(ctx, http.MethodGet, agent, PathApplied, nil)
	if err != nil {
		return tip, err
	}
	defer body.Close()
	err = json.NewDecoder(io.LimitReader(body, maxMessageSize)).Decode(&tip)
	return tip, err
}

// Dump copies the member's data. Unless it returns nil, what it has written is of no use.
func (c *Client) Dump(ctx context.Context, agent string, order Dump, into io.Writer) (Tip, error) {
	body, err := json.Marshal(order)
	if err != nil {
		return Tip{}, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "https://"+agent+PathDump, bytes.NewReader(body))
	if err != nil {
		return Tip{}, err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return Tip{}, cmp.Or(context.Cause(ctx), err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return Tip{}, failure(response, PathDump)
	}
	if _, err := io.CopyBuffer(into, response.Body, make([]byte, DumpBuffer)); err != nil {
		return Tip{}, cmp.Or(context.Cause(ctx), fmt.Errorf("the copy broke off: %w", err))
	}
	var dumped Dumped
	if err := json.Unmarshal([]byte(response.Trailer.Get(DumpTrailer)), &dumped); err != nil {
		return Tip{}, errors.New("the copy broke off")
	}
	if dumped.Failure != "" {
		return Tip{}, errors.New(dumped.Failure)
	}
	return dumped.End, nil
}
