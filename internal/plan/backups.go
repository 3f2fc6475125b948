package plan

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/ballast-db/ballast/internal/failover"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// Agents get new keys within keysInterval, or within problemInterval of a store's repair.
const keysInterval, problemInterval = time.Minute, 5 * time.Second

// Stores has the way into each store, or the problem with it.
type Stores map[types.NamespacedName]wire.Store

// StoresNeeded names those that Backups needs for a snapshot.
func StoresNeeded(s Snapshot) (names []types.NamespacedName) {
	if s.Cluster == nil || s.Cluster.DeletionTimestamp != nil {
		return nil
	}
	add := func(reference v1alpha1.StoreReference) {
		if name := storeName(reference, s.Cluster.Namespace); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if policy := s.Cluster.Spec.Backup; policy != nil {
		add(policy.StoreReference)
	}
	for _, member := range s.Members {
		if source := s.Cluster.Spec.Restore; source != nil && member.Report != nil && failover.Founding(member.Report.Record) {
			add(source.StoreReference)
		}
	}
	for _, backup := range s.Backups {
		if status := recordOf(backup); !isOver(status) || isDrilling(status) {
			add(backup.Spec.StoreReference)
		}
	}
	return names
}

func storeName(reference v1alpha1.StoreReference, namespace string) types.NamespacedName {
	return types.NamespacedName{Namespace: reference.In(namespace), Name: reference.Store}
}

// Backups plans all that a Cluster has to do with stores. It is apart from Make, so that no store holds up a Cluster or
// makes it unready. The snapshot may have no Cluster, and the plan has no waits and no status.
func Backups(snapshot Snapshot, stores Stores) Plan {
	p := &backupPlanner{planner: &planner{Snapshot: snapshot}, stores: stores}
	if p.Cluster != nil && p.Cluster.DeletionTimestamp != nil {
		p.Cluster = nil // Its members keep the keys that they have, to ship the last of the log.
	}
	if p.Cluster != nil {
		if p.unusable = p.EngineErr; p.unusable == nil {
			p.blueprint, p.unusable = render.NewBlueprint(p.Cluster, p.Engine)
		}
	}
	if p.blueprint != nil {
		main := p.blueprint.Main()
		p.main = p.groupOf(main.Place, main.Names(), main.Leaderless(), main.Counts())
		p.orderMembers()
		p.schedule()
	}
	p.runBackups()
	for _, store := range stores {
		if p.recheckAt(p.Now.Add(keysInterval)); store.Problem != "" {
			p.recheckAt(p.Now.Add(problemInterval))
		}
	}
	return p.plan
}

type backupPlanner struct {
	*planner
	stores Stores
	// main is nil if there is no Cluster, or unusable says why it has no blueprint.
	main     *group
	unusable error
}

func (p *backupPlanner) store(reference v1alpha1.StoreReference) wire.Store {
	return p.stores[storeName(reference, p.Cluster.Namespace)]
}

// orderMembers also tells those of a Cluster with no store so, as they may be keeping the log for one that it had.
func (p *backupPlanner) orderMembers() {
	var archive *wire.Archive
	if policy := p.Cluster.Spec.Backup; policy != nil {
		archive = &wire.Archive{Store: p.store(policy.StoreReference), Life: render.LifeOf(p.Cluster), Backups: p.endedDigest()}
	}
	for _, m := range p.main.members {
		order := wire.Stores{Archive: archive}
		if source := p.Cluster.Spec.Restore; source != nil && m.Report != nil && failover.Founding(m.Report.Record) {
			order.Restore = new(p.blueprint.RestoreOrder())
			// The time of creation is cut to the second.
			order.Restore.Store, order.Restore.Asked = p.store(source.StoreReference), p.Cluster.CreationTimestamp.Add(time.Second).UTC()
		}
		p.order(m.pod, order)
	}
}

func (p *backupPlanner) order(pod *corev1.Pod, order wire.Stores) {
	order.To = pod.Name
	if report := p.Members[pod.Name].Report; report != nil && report.Stores != order.Digest() && pod.DeletionTimestamp == nil {
		p.do(SubjectOf(pod), SendStores{Pod: pod, Order: order})
	}
}

// inPolicy returns the Backups of this life of the Cluster that are for the store of its spec.backup, the oldest first.
func (s Snapshot) inPolicy() []*v1alpha1.Backup {
	policy := s.Cluster.Spec.Backup
	return slices.DeleteFunc(slices.Clone(s.Backups), func(b *v1alpha1.Backup) bool {
		return policy == nil || b.CreationTimestamp.Before(&s.Cluster.CreationTimestamp) ||
			storeName(b.Spec.StoreReference, b.Namespace) != storeName(policy.StoreReference, b.Namespace)
	})
}

// endedDigest changes when the store may have gained or lost a backup that counts.
func (s Snapshot) endedDigest() string {
	ended := wire.ConfigFiles{}
	for _, backup := range s.inPolicy() {
		if status := recordOf(backup); isOver(status) {
			ended[string(backup.UID)] = string(cmp.Or(status.Drill, &v1alpha1.DrillStatus{}).Phase)
		}
	}
	return ended.Generation()
}

// archiveState is nil unless a primary that serves has looked at the store.
func (g *group) archiveState() *wire.ArchiveState {
	if g.primary == nil || !g.serves(g.primary) {
		return nil
	}
	return g.primary.Report.Archive
}
