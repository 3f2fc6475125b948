package agent

import (
	"errors"
	"fmt"
	"net/netip"

	"github.com/ballast-db/ballast/internal/failover"
	"github.com/ballast-db/ballast/internal/wire"
)

func (a *agent) acceptFound(order wire.Found) error {
	return a.member.decide(func(record wire.Record) (wire.Record, error) {
		return failover.Found(record, a.config.Engine.Name, order)
	}, nil)
}

func (a *agent) acceptRoster(order wire.Roster) error {
	return a.member.decide(func(record wire.Record) (wire.Record, error) {
		if err := checkAddresses(order.Members); err != nil {
			return record, err
		}
		return record, failover.CheckRoster(record, a.config.Engine.Name, order)
	}, func() {
		a.member.report.update(func(r *wire.Report) {
			r.Roster = order.Members
			a.member.listUnreached(r)
		})
	})
}

func (a *agent) acceptFence(order wire.Fence) error {
	repeated := false
	return a.member.decide(func(record wire.Record) (wire.Record, error) {
		if a.replicating == nil {
			return record, errors.New("this engine elects its own primary")
		}
		repeated = record.Epoch == order.Epoch
		return failover.Grant(record, order)
	}, func() {
		if !repeated {
			a.member.heard(false, "")
		}
	})
}

func (a *agent) acceptPromote(order wire.Promote) error {
	return a.member.decide(func(record wire.Record) (wire.Record, error) {
		if err := checkAddresses(order.Addresses); err != nil {
			return record, err
		}
		if a.leaving.Load() && failover.Fenced(record) {
			return record, errors.New("this member is shutting down")
		}
		promoted, err := failover.Promote(record, a.config.Engine.Name, order)
		if err == nil {
			a.hints.set(order.Addresses) // They must be there when the record shows.
		}
		return promoted, err
	}, nil)
}

func (a *agent) acceptResign(order wire.Resign) error {
	return a.member.decide(func(record wire.Record) (wire.Record, error) {
		if err := failover.CheckResign(record, order); err != nil {
			return record, err
		}
		switch underway := a.handover.get(); {
		case underway.epoch == order.Epoch && underway.successor != order.Successor:
			return record, errors.New("this member is already handing over")
		case underway.epoch != order.Epoch && a.member.report.get().State != wire.StatePrimary:
			return record, errors.New("this member is not serving, so it cannot hand over")
		}
		return record, nil
	}, func() { a.askHandover(handover{epoch: order.Epoch, successor: order.Successor}) })
}

func checkAddresses(addresses []wire.Address) error {
	for _, address := range addresses {
		if err := checkIP(address.IP); err != nil {
			return err
		}
	}
	return nil
}

func checkIP(ip string) error {
	if _, err := netip.ParseAddr(ip); ip != "" && err != nil {
		return fmt.Errorf("%q is not an IP address", ip)
	}
	return nil
}
