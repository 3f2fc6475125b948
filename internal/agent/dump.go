package agent

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"time"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/wire"
)

// catchUpLimit is how long a replica may take to apply what its primary had when a backup began.
const catchUpLimit = 30 * time.Second

var errStoppedServing = errors.New("the member stopped, or its primary changed")

// dumper returns the driver, and the term in which it serves.
func (a *agent) dumper() (engine.Dumper, wire.Record, error) {
	report := a.member.report.get()
	if report.State != wire.StatePrimary && report.State != wire.StateReplica {
		return nil, report.Record, errors.New("the member does not serve")
	}
	dumper, can := a.driver.(engine.Dumper)
	if !can {
		return nil, report.Record, errors.New("the driver takes no backups")
	}
	return dumper, report.Record, nil
}

func (a *agent) runningSetup() engine.Setup {
	return engine.Setup{Dir: a.volume.dataDir(), Credentials: a.secrets.credentials()}
}

func (a *agent) tellApplied(w http.ResponseWriter, r *http.Request) {
	dumper, term, err := a.dumper()
	tip := wire.Tip{Epoch: term.Epoch}
	if err == nil {
		tip.Position, err = dumper.Applied(r.Context(), a.runningSetup())
	}
	if err != nil {
		http.Error(w, a.secrets.redact(err.Error()), http.StatusConflict)
		return
	}
	_ = json.NewEncoder(w).Encode(tip) // A caller that misses this asks again.
}

// giveDump runs beside the supervisor, and ends with the member's term.
func (a *agent) giveDump(w http.ResponseWriter, r *http.Request) {
	order, ok := wire.ReadOrder[wire.Dump](w, r)
	if !ok {
		return
	}
	dumper, term, err := a.dumper()
	if err == nil && (order.To != a.config.Engine.Name || order.DataID != term.DataID || order.After.Epoch != term.Epoch) {
		err = errors.New("the member is not in that epoch of that database")
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusConflict)
		return
	}
	ctx, cancel := a.member.report.while(r.Context(), errStoppedServing, func(r wire.Report) bool {
		return sameTerm(r.Record, term) && r.Record.Data == wire.DataComplete && r.State != wire.StateStopping && r.State != wire.StateWaiting
	})
	defer cancel()
	// A write to a Job that has hung would hold the engine's locks for ever.
	defer context.AfterFunc(ctx, func() { _ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(time.Second)) })()
	w.Header().Set("Trailer", wire.DumpTrailer)
	dumped := wire.Dumped{End: wire.Tip{Epoch: term.Epoch}}
	if dumped.End.Position, err = a.dump(ctx, dumper, order.After, w); err != nil || !sameTerm(a.member.record(), term) {
		dumped.Failure = a.secrets.redact(cmp.Or(context.Cause(ctx), err, errStoppedServing).Error())
	}
	if _, hasLog := dumper.(engine.Archiver); !hasLog {
		dumped.End = wire.Tip{}
	}
	slog.Info("Has ended a dump", "end", dumped.End, "failure", dumped.Failure)
	encoded, _ := json.Marshal(dumped) // It has only text and numbers.
	w.Header().Set(wire.DumpTrailer, string(encoded))
}

func (a *agent) dump(ctx context.Context, dumper engine.Dumper, after wire.Tip, to io.Writer) (wire.Position, error) {
	for began := time.Now(); ; sleep(ctx, idleInterval/5, nil) {
		applied, err := dumper.Applied(ctx, a.runningSetup())
		if err != nil {
			return 0, err
		}
		if applied >= after.Position {
			break
		}
		if time.Since(began) > catchUpLimit {
			return 0, fmt.Errorf("the member is more than %s behind the primary", catchUpLimit)
		}
	}
	slog.Info("Begins a dump")
	buffered := bufio.NewWriterSize(struct{ io.Writer }{to}, wire.DumpBuffer)
	end, err := dumper.Dump(ctx, a.runningSetup(), after.Epoch, buffered)
	return end, cmp.Or(err, buffered.Flush())
}
