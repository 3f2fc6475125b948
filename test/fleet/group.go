package fleet

import (
	"context"
	"crypto/rand"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"

	"github.com/ballast-db/ballast/internal/failover"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// group is the members of one Cluster. They decide by the real agent's rules, but have no engine, and
// hear each other at once.
type group struct {
	cluster cache.ObjectName

	mutex   sync.Mutex
	members map[string]*member
	// changed is closed at the next change.
	changed chan struct{}
}

// member is guarded by its group's mutex. What its report refers to is replaced, never modified.
type member struct {
	group   *group
	pod     types.UID
	address string
	report  wire.Report
	isLost  bool
}

// change makes one, and then has the newest primary bring the others in line.
func (g *group) change(edit func()) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	edit()
	if primary := g.primary(); primary != nil {
		primary.lead()
	}
	if g.changed != nil {
		close(g.changed)
	}
	g.changed = make(chan struct{})
}

func (g *group) primary() (newest *member) {
	for _, m := range g.members {
		if !m.isLost && m.report.Leads() && (newest == nil || m.report.Record.Epoch > newest.report.Record.Epoch) {
			newest = m
		}
	}
	return newest
}

func (g *group) add(pod *corev1.Pod, address string) *member {
	const volumeSize = 10 << 30
	config := render.MountedConfig(&pod.Spec)
	m := &member{group: g, pod: pod.UID, address: address, report: wire.Report{
		Name: pod.Name, State: wire.StateWaiting, Space: wire.Space{Size: volumeSize, Free: volumeSize},
		Config: wire.ConfigState{Generation: config[strings.LastIndex(config, "-")+1:]},
		Record: wire.Record{ID: wire.MemberID(strings.ToLower(rand.Text()[:16])), Data: wire.DataEmpty, Owner: wire.Owner{
			Namespace: pod.Namespace, Cluster: g.cluster.Name, Component: pod.Labels[v1alpha1.LabelComponent],
		}},
	}}
	g.change(func() { g.members[pod.Name] = m })
	return m
}

func (g *group) remove(pod string) (left int) {
	g.change(func() { delete(g.members, pod); left = len(g.members) })
	return left
}

func (g *group) losePrimary() (pod types.UID, heal func()) {
	var lost *member
	g.change(func() {
		if lost = g.primary(); lost != nil {
			lost.isLost, pod = true, lost.pod
		}
	})
	silence := time.AfterFunc(failover.DefaultPrimaryTimeout, func() {
		g.change(func() {
			for _, m := range g.members {
				m.report.PrimaryGone = m != lost
			}
		})
	})
	return pod, func() { silence.Stop(); g.change(func() { lost.isLost = false }) }
}

func (g *group) setTrouble(problem string) {
	g.change(func() {
		for _, m := range g.members {
			if !m.report.Leads() {
				m.report.Problem = problem
			}
		}
	})
}

// watch says nothing for as long as the member is lost.
func (m *member) watch(ctx context.Context) (wire.Report, <-chan struct{}) {
	for {
		m.group.mutex.Lock()
		report, changed, isLost := m.report, m.group.changed, m.isLost
		m.group.mutex.Unlock()
		if !isLost {
			return report, changed
		}
		select {
		case <-changed:
		case <-ctx.Done():
			panic(http.ErrAbortHandler)
		}
	}
}

func (m *member) found(order wire.Found) (err error) {
	if m.report.Record, err = failover.Found(m.report.Record, m.report.Name, order); err == nil {
		m.report.Record.Data = wire.DataComplete
	}
	return err
}

func (m *member) takeRoster(order wire.Roster) error {
	err := failover.CheckRoster(m.report.Record, m.report.Name, order)
	if err == nil {
		m.report.Roster = order.Members
	}
	return err
}

func (m *member) takeStores(order wire.Stores) error {
	m.report.Stores = order.Digest()
	return nil
}

func (m *member) fence(order wire.Fence) error {
	r := &m.report
	record, err := failover.Grant(r.Record, order)
	if err == nil && record.Epoch != r.Record.Epoch {
		r.Tip = &wire.Tip{Epoch: r.Record.Voters.Epoch, Position: 1}
		r.Record, r.State, r.PrimaryGone, r.Roster, r.Streaming = record, wire.StateStandby, false, nil, nil
	}
	return err
}

func (m *member) promote(order wire.Promote) (err error) {
	m.report.Record, err = failover.Promote(m.report.Record, m.report.Name, order)
	return err
}

// lead makes a voter of each member on the roster, and a replica of each voter that will follow.
func (m *member) lead() {
	r, voters := &m.report, &m.report.Record.Voters
	r.State, r.Tip, r.PrimaryGone, r.Streaming, voters.Committed = wire.StatePrimary, nil, false, nil, true
	for _, wanted := range r.Roster {
		if other := m.group.members[wanted.Name]; other != nil && !slices.ContainsFunc(voters.Members, func(v wire.Member) bool { return v.Name == wanted.Name }) {
			voters.Version, voters.Members = voters.Version+1, append(slices.Clip(voters.Members), wire.Member{ID: other.report.Record.ID, Name: wanted.Name})
		}
	}
	for _, voter := range voters.Members {
		other := m.group.members[voter.Name]
		if other == nil || other == m || other.isLost {
			continue
		}
		record, err := failover.Follow(other.report.Record, voter.Name, wire.Heartbeat{
			To: voter.Name, Owner: r.Record.Owner, DataID: r.Record.DataID, Epoch: r.Record.Epoch, Primary: r.Record.Primary, Voters: *voters,
		})
		if err == nil {
			o := &other.report
			o.Record, o.State, o.Tip, o.PrimaryGone, o.Roster, o.Streaming, o.LagSeconds = record, wire.StateReplica, nil, false, nil, nil, new(int64(0))
			o.Record.Data, r.Streaming = wire.DataComplete, append(r.Streaming, voter.Name)
		}
	}
	slices.Sort(r.Streaming)
}
