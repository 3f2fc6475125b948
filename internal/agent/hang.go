package agent

import (
	"errors"
	"time"

	"github.com/ballast-db/ballast/internal/engine"
)

// hangLimit is how long an engine may be unresponsive before it is killed. A primary that others can replace gets less.
const hangLimit = 20 * time.Second

// hangWatch follows one run of the engine. One that has yet to answer may be starting, which a kill would only prolong.
type hangWatch struct {
	hasAnswered bool
	since       time.Time
}

// judge takes the outcome of a look at the engine, and makes a verdict of a hang that has lasted.
func (w *hangWatch) judge(err error) error {
	switch {
	case !errors.Is(err, engine.ErrUnresponsive):
		*w = hangWatch{hasAnswered: w.hasAnswered || err == nil}
	case w.since.IsZero():
		w.since = time.Now()
	case w.hasAnswered && time.Since(w.since) >= hangLimit:
		return verdict{err}
	}
	return err
}
