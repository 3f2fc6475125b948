package agent

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/ballast-db/ballast/internal/engine"
)

func TestOnlyAHangThatLastsIsAVerdict(t *testing.T) {
	hung := engine.ErrUnresponsive
	for name, c := range map[string]struct {
		looks     []error
		isVerdict bool
	}{
		"lasting":     {[]error{nil, hung, hung, hung}, true},
		"brief":       {[]error{nil, hung, hung}, false},
		"interrupted": {[]error{nil, hung, hung, nil, hung, hung}, false},
		"busy":        {[]error{nil, hung, errors.New("timeout"), hung, hung}, false},
		"starting":    {[]error{engine.ErrStarting, hung, hung, hung}, false},
	} {
		synctest.Test(t, func(t *testing.T) {
			var watch hangWatch
			var last error
			for _, look := range c.looks {
				last = watch.judge(look)
				time.Sleep(hangLimit / 2)
			}
			assert.Equal(t, c.isVerdict, errors.As(last, new(verdict)), name)
		})
	}
}
