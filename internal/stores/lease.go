package stores

import (
	"context"
	"fmt"
	"time"

	"github.com/ballast-db/ballast/internal/backup"
	"github.com/ballast-db/ballast/internal/backup/s3"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

const (
	// renewAfter leaves a tenant's pods with keys for 40 minutes at least, should Ballast or the store then fail.
	renewAfter = s3.ConfinedLife / 3
	// usableFor is until when keys that could not be renewed are still handed out.
	usableFor    = s3.ConfinedLife - 2*time.Minute
	retryAfter   = 10 * time.Second
	confineLimit = 10 * time.Second
)

// leaseKey changes with all that a lease is made from.
type leaseKey struct {
	own       wire.Store
	confining string
}

// lease is a tenant's temporary keys, or why it has none.
type lease struct {
	access      wire.Store
	made, tried time.Time
	obstacle    *Obstacle
}

func confinementOf(sharing *v1alpha1.StoreSharing, namespace string) s3.Confinement {
	to := s3.Confinement{
		Session: fmt.Sprintf("ballast-%.56s", namespace), Writable: backup.NamespaceFolder(namespace), RoleARN: sharing.RoleARN, STSEndpoint: sharing.STSEndpoint,
	}
	for _, read := range sharing.Reads {
		if read.ReaderNamespace == namespace {
			to.Readable = append(to.Readable, backup.NamespaceFolder(read.SourceNamespace))
		}
	}
	return to
}

func (b *Broker) lease(ctx context.Context, store *v1alpha1.BackupStore, own wire.Store, namespace string) (wire.Store, error) {
	to := confinementOf(store.Spec.Sharing, namespace)
	key := leaseKey{own, fmt.Sprintf("%q", to)}
	found, _ := b.leases.Get(key)
	held, _ := found.(lease)
	if time.Since(held.made) > renewAfter && time.Since(held.tried) > retryAfter {
		began := time.Now()
		access, err := b.confine(ctx, own, to)
		if held.tried = time.Now(); err == nil {
			held.access, held.made = access, began
		} else {
			held.obstacle = obstacleOf(err)
		}
		b.leases.Set(key, held, s3.ConfinedLife)
	}
	if time.Since(held.made) > usableFor {
		return wire.Store{}, held.obstacle
	}
	return held.access, nil
}

func (b *Broker) confine(ctx context.Context, access wire.Store, to s3.Confinement) (wire.Store, error) {
	ctx, cancel := context.WithTimeout(ctx, confineLimit)
	defer cancel()
	confined, err := s3.Confine(ctx, b.configOf(access), to)
	if err != nil {
		return wire.Store{}, err
	}
	access.Region, access.Keys = confined.Region, wire.StoreKeys(*confined.Keys)
	return access, nil
}
