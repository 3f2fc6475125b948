package wire

import (
	"encoding/json"
	"errors"
	"net/http"
)

// maxOrderSize has room for all that a ConfigMap holds, as JSON.
const maxOrderSize = 8 << 20

// maxWaitingOrders bounds those of one kind that pile up behind a volume that hangs.
const maxWaitingOrders = 64

// ReadOrder answers the request itself if it holds no order.
func ReadOrder[Message Order | Stream | Tunnel | Dump](w http.ResponseWriter, r *http.Request) (order Message, ok bool) {
	err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxOrderSize)).Decode(&order)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
	return order, err == nil
}

// TakeOrder is an agent's end of one of the Client's orders.
func TakeOrder[Message Order](answer func() Report, accept func(Message) error) http.HandlerFunc {
	waiting := make(chan struct{}, maxWaitingOrders)
	return func(w http.ResponseWriter, r *http.Request) {
		select {
		case waiting <- struct{}{}:
			defer func() { <-waiting }()
		default:
			http.Error(w, "too many orders are waiting", http.StatusServiceUnavailable)
			return
		}
		order, ok := ReadOrder[Message](w, r)
		if !ok {
			return
		}
		var refusal *RefusedError
		switch err := accept(order); {
		case errors.As(err, &refusal):
			http.Error(w, refusal.Reason, http.StatusConflict)
		case err != nil:
			http.Error(w, err.Error(), http.StatusInternalServerError)
		default:
			_ = json.NewEncoder(w).Encode(answer()) // A caller that misses this asks again.
		}
	}
}
