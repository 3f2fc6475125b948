package agent

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/ballast-db/ballast/internal/engine"
	"github.com/ballast-db/ballast/internal/failover"
	"github.com/ballast-db/ballast/internal/wire"
)

// chair is the work of a member whose engine has been elected by its peers.
type chair struct {
	*agent
	term     wire.Record
	peers    *peers
	standing *standing
	// presided is set once the engine has been seen to lead in this term.
	presided bool
	invited  wire.Member
}

func newChair(a *agent, term wire.Record) *chair {
	return &chair{agent: a, term: term, peers: newPeers(a, term), standing: &standing{member: a.member, term: term}}
}

// preside looks after an engine that leads.
func (c *chair) preside(ctx context.Context, standing engine.Standing) error {
	view := c.peers.view()
	if err := c.recordVoters(view, standing); err != nil {
		return err
	}
	c.announce(view, standing.Applied)
	if request := c.handover.get(); request.epoch == c.term.Epoch {
		c.handOver(ctx, view, request.successor)
		return nil
	}
	credentialsErr := c.peer.UseCredentials(ctx, c.secrets.credentials())
	if standing.Changing {
		return credentialsErr
	}
	return errors.Join(c.move(ctx, failover.NextMove(view, standing.Seats, c.invited), standing.Seats), credentialsErr)
}

func (c *chair) recordVoters(view failover.View, standing engine.Standing) error {
	voters, members := view.Record.Voters, failover.SeatedVoters(view, standing.Seats)
	if voters.Epoch != c.term.Epoch || !slices.Equal(voters.Members, members) {
		voters = wire.Voters{Epoch: c.term.Epoch, Version: voters.Version + 1, Members: members}
	}
	voters.Committed = voters.Committed || !standing.Changing
	return c.member.amend(c.term, func(record *wire.Record) { record.Voters = voters })
}

// replicas names, in order, the members that keep up.
func replicas(view failover.View) (pods []string) {
	for pod, report := range view.Peers {
		if report.State == wire.StateReplica {
			pods = append(pods, pod)
		}
	}
	slices.Sort(pods)
	return pods
}

func (c *chair) announce(view failover.View, applied wire.Position) {
	c.presided = true
	c.standing.withdraw()
	c.member.setProblem(peerProblem, "")
	c.member.during(c.term, func(r *wire.Report) { r.Streaming = replicas(view) })
	c.member.setStateDuring(c.term, wire.StatePrimary)
	c.peers.offer(engine.Status{Log: wire.LogRange{End: applied}}, true)
}

// vacate takes back what announce said.
func (c *chair) vacate() {
	c.peers.offer(engine.Status{}, false)
	c.member.during(c.term, func(r *wire.Report) { r.Streaming = nil })
	if c.presided {
		c.standing.fail()
	}
}

// handOver tries once. If no successor is named, any voter that keeps up will do.
func (c *chair) handOver(ctx context.Context, view failover.View, successor string) {
	c.handover.set(handover{})
	able := slices.DeleteFunc(replicas(view), func(pod string) bool {
		return successor != "" && pod != successor || !slices.Contains(view.Record.Voters.Members, wire.Member{ID: view.Peers[pod].Record.ID, Name: pod})
	})
	err := errors.New("no voter that could take over keeps up")
	if len(able) > 0 {
		slog.Info("Hands over", "successor", able[0])
		// The successor's first heartbeat ends this term, which must not cut its election short.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*failover.CatchUpLimit)
		defer cancel()
		err = c.peer.HandOver(ctx, able[0])
	}
	if err != nil {
		slog.Warn("Could not hand over", "cause", c.secrets.redact(err.Error()))
	}
	if c.leaving.Load() {
		c.standing.resign(successor)
		<-ctx.Done()
	}
}

func (c *chair) move(ctx context.Context, move failover.Move, seats []failover.Seat) (err error) {
	c.peers.beat.update(func(beat *bulletin) {
		if beat.Dismissed = ""; move.Kind == failover.Dismiss {
			beat.Dismissed = move.Member.ID
		}
	})
	switch pod := move.Member.Name; move.Kind {
	case failover.Admit:
		if err = c.peer.Admit(ctx, pod); err == nil {
			c.invite(move.Member, seats)
		}
	case failover.Enfranchise:
		err = c.peer.Enfranchise(ctx, pod)
	case failover.Expel:
		if pod == c.invited.Name {
			c.invite(wire.Member{}, nil)
		}
		err = c.peer.Expel(ctx, pod)
	default:
		return nil
	}
	if err != nil {
		return fmt.Errorf("failed to %s %s: %w", move.Kind, move.Member.Name, err)
	}
	slog.Info("Changed the seats", "move", move.Kind, "member", move.Member.Name)
	c.member.announce()
	return nil
}

func (c *chair) invite(member wire.Member, seats []failover.Seat) {
	invitation := wire.Invitation{ID: member.ID, Seats: []string{member.Name}}
	for _, seat := range seats {
		invitation.Seats = append(invitation.Seats, seat.Name)
	}
	c.invited = member
	c.peers.beat.update(func(beat *bulletin) { beat.Invitation = invitation })
}
