package faults

import (
	"context"
	"errors"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/test/clients"
	"github.com/ballast-db/ballast/test/lab"
	"github.com/ballast-db/ballast/test/ledger"
)

// requestLimit bounds one request, so that a wait can try again after one that hangs.
const requestLimit = 30 * time.Second

// Use does one thing in a session of its own.
func (r *Rig) Use(target lab.Target, use func(context.Context, ledger.Session) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), requestLimit)
	defer cancel()
	err := r.client.To(target).Use(ctx, func(session ledger.Session) error { return use(ctx, session) })
	if err != nil {
		return errors.Join(err, ctx.Err()) // Not every library calls a timeout by that name.
	}
	return nil
}

// AwaitHealthy waits until the Cluster is ready, and the database itself agrees as far as it tells.
func (r *Rig) AwaitHealthy(t testing.TB) {
	t.Helper()
	r.AwaitWrite(t)
	lab.Eventually(t, func(c *assert.CollectT) {
		cluster := r.Cluster(c)
		ready := meta.FindStatusCondition(cluster.Status.Conditions, v1alpha1.ConditionReady)
		require.Equal(c, metav1.ConditionTrue, ready.Status, ready.Message)
		require.Equal(c, cluster.Generation, ready.ObservedGeneration)
		if epoch := r.Epoch(); epoch != 0 {
			require.Equal(c, epoch, cluster.Status.Components[0].Epoch)
		}
		require.NoError(c, r.Use(r.service, func(ctx context.Context, session ledger.Session) error {
			counter, counts := session.(clients.MemberCounter)
			if !counts {
				return nil
			}
			members, err := counter.Members(ctx)
			assert.Equal(c, *cluster.Spec.Replicas, members)
			return err
		}))
	})
}

// Judge checks what a target holds against a history.
func (r *Rig) Judge(t require.TestingT, history ledger.History, target lab.Target) ledger.Verdict {
	ctx, cancel := context.WithTimeout(context.Background(), requestLimit)
	defer cancel()
	verdict, err := r.Ledger.Judge(ctx, history, r.client.To(target))
	// For two minutes, conntrack sends a connection to a lost primary if it has the port of one that got no answer there.
	if errors.Is(err, syscall.EHOSTUNREACH) {
		verdict, err = r.Ledger.Judge(ctx, history, r.client.To(target))
	}
	require.NoError(t, err)
	return verdict
}

// Verdict judges the primary by the ledger.
func (r *Rig) Verdict(t testing.TB) ledger.Verdict {
	t.Helper()
	return r.Judge(t, r.Ledger.History(), r.service)
}

// RequireWhole waits until the Cluster is healthy, and checks that the ledger has no new complaint.
func (r *Rig) RequireWhole(t testing.TB) {
	t.Helper()
	r.AwaitHealthy(t)
	require.Equal(t, ledger.Verdict{Lost: r.forgiven}, r.Verdict(t))
}

// RequireHolds checks that another database has all of a history that this one has.
func (r *Rig) RequireHolds(t testing.TB, history ledger.History, target lab.Target) {
	t.Helper()
	require.Equal(t, ledger.Verdict{Lost: r.forgiven}, r.Judge(t, history, target))
}

// StopWriting stops the client, until Rebind.
func (r *Rig) StopWriting() { r.stopWriting() }

// AwaitReplicated waits until every member has all that is acknowledged by now. One that still has a
// forgiven write has diverged from the primary.
func (r *Rig) AwaitReplicated(t testing.TB) {
	t.Helper()
	history := r.Ledger.History()
	for _, pod := range r.Members(t) {
		member := r.Member(t, pod)
		lab.Eventually(t, func(c *assert.CollectT) {
			assert.Equal(c, ledger.Verdict{Lost: r.forgiven}, r.Judge(c, history, member), pod)
		})
	}
}

// Survive breaks the primary, heals it once writes are back, and requires the Cluster to be whole.
func (r *Rig) Survive(t testing.TB, fault Fault) {
	t.Helper()
	epoch := r.StatusEpoch(t)
	r.Endure(t, fault, r.Primary(t), func() {
		if !fault.MayKeepPrimary {
			r.AwaitEpochAfter(t, epoch)
		}
		r.AwaitWrite(t)
	})
}

// Endure breaks a member, heals it when meanwhile returns, and requires the Cluster to be whole.
// Under Async a crash of the primary may cost the last writes, which are forgiven from then on.
func (r *Rig) Endure(t testing.TB, fault Fault, pod string, meanwhile func()) {
	t.Helper()
	async := r.Cluster(t).Spec.Durability == v1alpha1.DurabilityAsync
	if !async {
		// Async makes no promise to a client that stays with a deposed primary.
		defer r.Pin(t)()
	}
	mayLose := async && fault.Crashes && pod == r.Primary(t)
	crash := ledger.Crash{After: time.Now()}
	heal := fault.Inject(t, r, pod)
	crash.Before = time.Now()
	meanwhile()
	heal()
	if mayLose {
		r.AwaitHealthy(t)
		r.forgive(t, crash)
	}
	r.RequireWhole(t)
}

func (r *Rig) forgive(t testing.TB, crash ledger.Crash) {
	t.Helper()
	lost := slices.DeleteFunc(r.Verdict(t).Lost, func(number int64) bool { return slices.Contains(r.forgiven, number) })
	require.NoError(t, crash.Excuses(r.Ledger.History().Acknowledged(ThroughService), lost))
	t.Logf("the crash lost %d acknowledged writes, as Async allows", len(lost))
	r.forgiven = append(r.forgiven, lost...)
}

// Forgiven returns the writes that crashes have lost.
func (r *Rig) Forgiven() []int64 { return r.forgiven }
