package wire

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func fakeAgent(t *testing.T, handler http.HandlerFunc) (*Client, string) {
	t.Helper()
	server := httptest.NewTLSServer(handler)
	t.Cleanup(server.Close)
	client := NewClient(server.Client().Transport.(*http.Transport).TLSClientConfig)
	t.Cleanup(client.Close)
	return client, server.Listener.Addr().String()
}

// Old agents read these bytes, so a field may be added to them but none changed.
func TestOrdersOnTheWire(t *testing.T) {
	client, agent := fakeAgent(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		assert.NoError(t, json.NewEncoder(w).Encode(Report{Problem: r.Method + " " + r.URL.Path + " " + string(body)}))
	})
	sent := func(report Report, err error) string {
		require.NoError(t, err)
		return report.Problem
	}
	assert.Equal(t, `POST /v1/found {"id":"a"}`, sent(client.Found(t.Context(), agent, Found{ID: "a"})))
	assert.Equal(t, `POST /v1/roster {"dataID":"a","epoch":1,"members":[{"name":"shop-0","ip":"::1"}]}`,
		sent(client.Roster(t.Context(), agent, Roster{DataID: "a", Epoch: 1, Members: []Address{{Name: "shop-0", IP: "::1"}}})))
	assert.Equal(t, `POST /v1/heartbeat {"to":"shop-1","owner":{"namespace":"","cluster":"","component":""},"dataID":"a","epoch":1,`+
		`"primary":{"id":"","name":""},"voters":{"epoch":0,"version":0},"serving":true,"log":{"start":1,"end":2}}`,
		sent(client.Heartbeat(t.Context(), agent, Heartbeat{To: "shop-1", DataID: "a", Epoch: 1, Serving: true, Log: LogRange{1, 2}})))
}

func TestOnlyAConflictIsARefusal(t *testing.T) {
	for status, want := range map[int]string{
		http.StatusConflict:            "refused: why",
		http.StatusInternalServerError: "500 Internal Server Error: why",
		http.StatusTemporaryRedirect:   "307 Temporary Redirect: why",
	} {
		client, agent := fakeAgent(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			http.Error(w, "why", status)
		})
		_, err := client.Found(t.Context(), agent, Found{})
		require.EqualError(t, err, want)
		var refusal *RefusedError
		if status == http.StatusConflict {
			require.ErrorAs(t, err, &refusal)
		} else {
			require.NotErrorAs(t, err, &refusal)
		}
	}
}

func TestWatchLimitsEachReportButNotTheStream(t *testing.T) {
	const count = 5
	client, agent := fakeAgent(t, func(w http.ResponseWriter, _ *http.Request) {
		for range count {
			fmt.Fprintf(w, `{"problem":%q,"fromTheFuture":1}`+"\n", strings.Repeat("x", maxMessageSize/2))
		}
		fmt.Fprintf(w, `{"problem":%q}`, strings.Repeat("x", 3*maxMessageSize))
	})
	seen := 0
	require.ErrorIs(t, client.Watch(t.Context(), agent, func(Report) { seen++ }), bufio.ErrTooLong)
	assert.Equal(t, count, seen)
}

func TestWatchEnds(t *testing.T) {
	client, agent := fakeAgent(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(w, "{}")
		assert.NoError(t, http.NewResponseController(w).Flush())
		<-r.Context().Done()
	})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	require.ErrorIs(t, client.Watch(ctx, agent, func(Report) { cancel() }), context.Canceled)

	deaf, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer deaf.Close()
	require.ErrorIs(t, client.Watch(t.Context(), deaf.Addr().String(), func(Report) {}), errSilent)
}

func TestAnIdleStreamLastsAndAHungOneDoesNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		defer near.Close()
		alive, hang := context.WithTimeout(t.Context(), 10*silenceLimit)
		defer hang()
		go func() {
			request, err := http.ReadRequest(bufio.NewReader(far))
			assert.NoError(t, err)
			fmt.Fprint(far, "HTTP/1.0 200 OK\r\n\r\n")
			SendReports(pipeWriter{far}, request.WithContext(alive), func() (Report, <-chan struct{}) { return Report{}, nil })
		}()
		began := time.Now()
		body, err := askForReports(near, "agent")
		require.NoError(t, err)
		_, err = io.Copy(io.Discard, body)
		require.ErrorIs(t, err, os.ErrDeadlineExceeded)
		assert.WithinRange(t, time.Now(), began.Add(10*silenceLimit), began.Add(11*silenceLimit))
	})
}

type pipeWriter struct{ net.Conn }

func (pipeWriter) Header() http.Header { return nil }
func (pipeWriter) WriteHeader(int)     {}
func (pipeWriter) Flush()              {}

func TestAReportIsNotRepeated(t *testing.T) {
	looks := 0
	again := make(chan struct{})
	close(again)
	client, agent := fakeAgent(t, func(w http.ResponseWriter, r *http.Request) {
		SendReports(w, r, func() (Report, <-chan struct{}) {
			looks++
			return Report{Copied: int64(looks / 10)}, again
		})
	})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var seen []int64
	require.ErrorIs(t, client.Watch(ctx, agent, func(report Report) {
		if seen = append(seen, report.Copied); len(seen) == 3 {
			cancel()
		}
	}), context.Canceled)
	assert.Equal(t, []int64{0, 1, 2}, seen[:3])
}

func TestOrdersDoNotPileUpWithoutEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		volume := make(chan struct{})
		handler := TakeOrder(func() Report { return Report{} }, func(Fence) error { <-volume; return nil })
		send := func() int {
			answer := httptest.NewRecorder()
			handler(answer, httptest.NewRequest(http.MethodPost, PathFence, strings.NewReader("{}")))
			return answer.Code
		}
		for range maxWaitingOrders {
			go send()
		}
		synctest.Wait()
		assert.Equal(t, http.StatusServiceUnavailable, send())
		close(volume)
		synctest.Wait()
		assert.Equal(t, http.StatusOK, send())
	})
}
