package agent

import (
	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/wire"
)

// synced is how much of the log of an epoch's primary a replica has on disk.
type synced struct {
	epoch    int64
	position wire.Position
}

// answerToPrimary adds what changes with every write, and so is in no other report.
func (m *member) answerToPrimary() wire.Report {
	report := m.report.get()
	if synced := m.synced.Load(); synced != nil && synced.epoch == report.Record.Epoch {
		report.Synced = &synced.position
	}
	return report
}

// flushed says how far each member that streams from the primary has synced the log.
func (l *leader) flushed(status engine.Status) map[wire.MemberID]wire.Position {
	if !l.replicating.Traits().Relayed {
		return status.Flushed
	}
	flushed := map[wire.MemberID]wire.Position{}
	for _, report := range l.peers.reports() {
		if report.Synced != nil && report.Record.Epoch == l.term.Epoch {
			flushed[report.Record.ID] = *report.Synced
		}
	}
	return flushed
}
