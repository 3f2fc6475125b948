package coordinator

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

func TestOnlyARefusedCallPausesBeforeItIsMadeAgain(t *testing.T) {
	const rounds = 20
	for failure, want := range map[error]int{errors.New("no answer"): rounds, apierrors.NewBadRequest("a webhook says no"): 2} {
		synctest.Test(t, func(t *testing.T) {
			var c calls
			made := 0
			for range rounds {
				c.start(t.Context(), call{verb: "route"}, "shop-0", func(context.Context) error { made++; return failure })
				c.running.Wait()
				time.Sleep(busyInterval)
				synctest.Wait()
			}
			assert.Equal(t, want, made, failure)
		})
	}
}
