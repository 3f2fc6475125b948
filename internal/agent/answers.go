package agent

import (
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/ballast-db/ballast/internal/failover"
	"github.com/ballast-db/ballast/internal/wire"
)

// answer is the outcome of a heartbeat that reached a member.
type answer struct {
	sent    time.Time
	report  wire.Report
	refusal string
}

func (p *peers) fresh(a answer) bool { return time.Since(a.sent) <= p.agent.config.Timing.Lease() }

// forget drops the answers so far, and asks for new ones.
func (p *peers) forget() {
	p.mu.Lock()
	defer p.mu.Unlock()
	clear(p.answers)
	p.since = time.Now()
	p.beat.update(func(beat *bulletin) { beat.round++ })
}

// note reports whether the answer is news.
func (p *peers) note(name string, latest answer) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	last := p.answers[name]
	// A refusal can come from another pod that has taken over an old address.
	stray := latest.refusal != "" && last.refusal == "" && p.fresh(last)
	if stray || latest.sent.Before(last.sent) || latest.sent.Before(p.since) {
		return false
	}
	p.answers[name] = latest
	if last.report.Synced != nil && latest.report.Synced != nil {
		last.report.Synced = latest.report.Synced // It moves with every write.
	}
	news := !p.fresh(last) || last.refusal != latest.refusal || !reflect.DeepEqual(last.report, latest.report)
	if news {
		p.agent.member.announce()
	}
	return news
}

// reports returns the recent answers of the members that follow this primary.
func (p *peers) reports() map[string]wire.Report {
	p.mu.Lock()
	defer p.mu.Unlock()
	reports := map[string]wire.Report{}
	for name, answer := range p.answers {
		if answer.refusal == "" && p.fresh(answer) {
			reports[name] = answer.report
		}
	}
	return reports
}

func (p *peers) anyIsStoring(voters []wire.Member) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.ContainsFunc(voters, func(voter wire.Member) bool {
		answer := p.answers[voter.Name]
		return p.fresh(answer) && answer.refusal == wire.StillStoring
	})
}

// describe explains a wait for some voters. It returns nothing if there are none.
func (p *peers) describe(wait string, awaited []wire.Member) string {
	if len(awaited) == 0 {
		return ""
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	var names []string
	for _, voter := range awaited {
		switch answer := p.answers[voter.Name]; {
		case !p.fresh(answer):
			names = append(names, voter.Name)
		case answer.refusal != "":
			names = append(names, voter.Name+" (which refuses: "+answer.refusal+")")
		case answer.report.Record.ID != voter.ID:
			names = append(names, voter.Name+" (whose volume has been replaced)")
		default:
			names = append(names, voter.Name)
		}
	}
	return wait + ": waiting for " + strings.Join(names, ", ")
}

func (p *peers) view() failover.View {
	report := p.agent.member.report.get()
	view := failover.View{Record: report.Record, Peers: p.reports()}
	for _, member := range report.Roster {
		view.Roster = append(view.Roster, member.Name)
	}
	return view
}
