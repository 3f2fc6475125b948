package stores

import (
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/ballast-db/ballast/internal/backup"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

const (
	// checkNamespace can be no namespace's name.
	checkNamespace = ".check"
	checkLimit     = 15 * time.Second
)

// Check does all that backups need, and for a shared store does it with a tenant's keys too. It may answer ErrPodIdentity.
func (b *Broker) Check(ctx context.Context, store *v1alpha1.BackupStore) error {
	for _, secret := range []string{store.Spec.S3.CredentialsSecretName, store.Spec.EncryptionSecretName} {
		b.secrets.Delete(types.NamespacedName{Namespace: store.Namespace, Name: secret})
	}
	own, err := b.own(ctx, store)
	if err == nil && store.Spec.Sharing == nil {
		_, err = b.encryptionKeys(ctx, store, store.Namespace)
	}
	if err == nil {
		err = b.try(ctx, own)
	}
	if err != nil || store.Spec.Sharing == nil {
		return err
	}
	tenants, err := b.confine(ctx, own, confinementOf(store.Spec.Sharing, checkNamespace))
	if err != nil {
		return obstacleOf(err)
	}
	return b.try(ctx, tenants)
}

func (b *Broker) try(ctx context.Context, access wire.Store) error {
	ctx, cancel := context.WithTimeout(ctx, checkLimit)
	defer cancel()
	bucket, err := b.Open(access)
	if err == nil {
		defer bucket.Close()
		err = bucket.Check(ctx, backup.NamespaceFolder(checkNamespace))
	}
	if err == nil || errors.Is(err, ErrPodIdentity) {
		return err
	}
	return obstacleOf(err)
}
