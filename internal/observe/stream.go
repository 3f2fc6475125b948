package observe

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"reflect"
	"sync/atomic"
	"time"

	"github.com/ballast-db/ballast/internal/plan"
	"github.com/ballast-db/ballast/internal/wire"
)

// An agent that is starting is heard within firstRedial, and one that stays away is called less often.
const (
	firstRedial   = 50 * time.Millisecond
	slowestRedial = 2 * time.Second
)

// stream follows one agent's reports, and calls again whenever they stop.
type stream struct {
	stop context.CancelFunc
	// changed is told when nothing but the lag has.
	changed func(onlyLag bool)
	member  atomic.Pointer[plan.Member]
}

func startStream(ctx context.Context, client *wire.Client, pod, address string, changed func(onlyLag bool)) *stream {
	ctx, cancel := context.WithCancel(ctx)
	s := &stream{stop: cancel, changed: changed}
	s.member.Store(&plan.Member{})
	go s.run(ctx, client, pod, address)
	return s
}

func (s *stream) latest() plan.Member { return *s.member.Load() }

func (s *stream) run(ctx context.Context, client *wire.Client, pod, address string) {
	lastHeard := time.Now()
	for {
		wasHeard := false
		err := client.Watch(ctx, address, func(report wire.Report) {
			wasHeard = true
			if report.Name == pod {
				s.publish(plan.Member{Report: &report})
			} else {
				s.publish(plan.Member{Unreachable: fmt.Sprintf("%q answers at its address", report.Name)})
			}
		})
		if wasHeard {
			lastHeard = time.Now()
		}
		s.publish(plan.Member{Unreachable: withoutAddresses(err).Error(), IsCutOff: wire.IsCutOff(err)})
		select {
		case <-ctx.Done():
			return
		case <-time.After(min(firstRedial+time.Since(lastHeard)/20, slowestRedial)):
		}
	}
}

func (s *stream) publish(member plan.Member) {
	if previous := s.member.Swap(&member); !reflect.DeepEqual(*previous, member) {
		s.changed(reflect.DeepEqual(withoutLag(*previous), withoutLag(member)))
	}
}

func withoutLag(member plan.Member) plan.Member {
	if member.Report != nil {
		member.Report = new(*member.Report)
		member.Report.LagSeconds = nil
	}
	return member
}

// withoutAddresses drops the local port, which would change a condition's message with every call.
func withoutAddresses(err error) error {
	if network, ok := errors.AsType[*net.OpError](err); ok {
		return network.Err
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		return request.Err
	}
	return err
}
