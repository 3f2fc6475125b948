package agent

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/wire"
)

// open checks that the volume is this member's and that this engine can run it. Until it is so,
// nothing on the volume is touched and every order is refused.
func (a *agent) open(ctx context.Context) error {
	if a.member.isOpen() {
		return nil
	}
	// First, as the server replaces a broken member that seems to run other files than it should.
	if err := a.configuration.load(); err != nil {
		return err
	}
	record, err := a.loadRecord()
	if err != nil {
		return err
	}
	a.member.show(record)
	if a.driver == nil {
		if err := a.makeDriver(ctx); err != nil {
			return err
		}
	}
	if err := a.checkData(ctx, record); err != nil {
		return err
	}
	a.member.open()
	return nil
}

func (a *agent) makeDriver(ctx context.Context) error {
	options := a.config.Engine
	options.PrimaryTimeout, options.Config = a.config.Timing.PrimaryTimeout, a.configuration.files
	driver, err := a.newDriver(ctx, options)
	if err != nil {
		return err
	}
	a.driver = driver
	a.replicating, _ = driver.(engine.Replicating)
	_, elects := driver.(engine.Electing)
	a.member.report.update(func(r *wire.Report) { r.SelfElecting = elects })
	return nil
}

func (a *agent) loadRecord() (wire.Record, error) {
	if err := a.volume.lock(); err != nil {
		return wire.Record{}, err
	}
	record, err := a.volume.readRecord()
	missing := errors.Is(err, os.ErrNotExist)
	if err != nil && !missing {
		return record, err
	}
	if o := record.Owner; !missing && o != a.config.Owner {
		return record, fmt.Errorf("the volume belongs to component %s of Cluster %s/%s: give this member another one", o.Component, o.Namespace, o.Cluster)
	}
	if missing || record.Data == wire.DataEmpty {
		if err := a.volume.checkEmpty(); err != nil {
			return record, err
		}
	}
	if missing {
		record = wire.Record{Owner: a.config.Owner, ID: newMemberID(), Data: wire.DataEmpty}
		return record, a.volume.writeRecord(record)
	}
	return record, nil
}

func (a *agent) checkData(ctx context.Context, record wire.Record) error {
	if present, err := a.volume.hasDataOf(record); !present {
		return err
	}
	return a.driver.Check(ctx, a.volume.dataDir())
}

func newMemberID() wire.MemberID { return wire.MemberID(strings.ToLower(rand.Text()[:16])) }
