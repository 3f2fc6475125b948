// Package stores turns a BackupStore into a way in for one namespace. The keys of a store never leave its own.
package stores

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/client-go/kubernetes"

	"github.com/ballast-db/ballast/internal/backup"
	"github.com/ballast-db/ballast/internal/backup/s3"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/pkg/generated/clientset/versioned"
	listers "github.com/ballast-db/ballast/pkg/generated/listers/ballast/v1alpha1"
)

// Keys of the Secrets that a store names.
const (
	accessKeyID     = "AWS_ACCESS_KEY_ID"
	secretAccessKey = "AWS_SECRET_ACCESS_KEY"
	sessionToken    = "AWS_SESSION_TOKEN"
	encryptionKey   = "key"
)

// secretLife is how long a Secret that has been read counts. Each check of a store reads its own anew.
const secretLife = 30 * time.Second

// The reasons of an Obstacle that is not the store's own doing.
const (
	ReasonSecretUnusable = "SecretUnusable"
	ReasonNoSuchStore    = "NoSuchStore"
)

// Obstacle is why a store cannot be used. Any other error is Kubernetes', and says nothing about it.
type Obstacle struct{ Reason, Message string }

func (o *Obstacle) Error() string { return o.Message }

// Broker is safe for concurrent use.
type Broker struct {
	host    kubernetes.Interface
	ballast versioned.Interface
	stores  listers.BackupStoreLister
	// AllowLocal lets it call a store on loopback.
	AllowLocal bool

	secrets, leases *cache.Expiring
}

// NewBroker takes a lister that may be behind.
func NewBroker(host kubernetes.Interface, ballast versioned.Interface, stores listers.BackupStoreLister) *Broker {
	return &Broker{host: host, ballast: ballast, stores: stores, secrets: cache.NewExpiring(), leases: cache.NewExpiring()}
}

// Find says the same of a store that is not shared with the namespace as of one that does not exist.
func (b *Broker) Find(ctx context.Context, name types.NamespacedName, namespace string) (*v1alpha1.BackupStore, error) {
	store, err := b.stores.BackupStores(name.Namespace).Get(name.Name)
	if err != nil || !isFor(store, namespace) {
		store, err = b.ballast.BallastV1alpha1().BackupStores(name.Namespace).Get(ctx, name.Name, metav1.GetOptions{})
	}
	switch {
	case apierrors.IsNotFound(err) && name.Namespace == namespace:
		return nil, &Obstacle{ReasonNoSuchStore, fmt.Sprintf("there is no BackupStore %s in namespace %s", name.Name, namespace)}
	case apierrors.IsNotFound(err), err == nil && !isFor(store, namespace):
		return nil, &Obstacle{ReasonNoSuchStore, fmt.Sprintf("namespace %s shares no BackupStore %s with namespace %s", name.Namespace, name.Name, namespace)}
	}
	return store, err
}

func isFor(store *v1alpha1.BackupStore, namespace string) bool {
	return store.Namespace == namespace || store.Spec.Sharing != nil && slices.ContainsFunc(store.Spec.Sharing.AllowedNamespaces, func(pattern string) bool {
		matches, _ := path.Match(pattern, namespace) // Validation allows no other sign than *.
		return matches
	})
}

// MayRead reports whether a namespace that the store is for may restore another's backups.
func MayRead(store *v1alpha1.BackupStore, namespace, from string) bool {
	return namespace == from || namespace == store.Namespace || slices.Contains(store.Spec.Sharing.Reads, v1alpha1.StoreRead{ReaderNamespace: namespace, SourceNamespace: from})
}

// Grant returns the way in for the pods of a namespace that the store is for.
func (b *Broker) Grant(ctx context.Context, store *v1alpha1.BackupStore, namespace string) (wire.Store, error) {
	access, err := b.own(ctx, store)
	if err == nil && namespace != store.Namespace && access.Keys != (wire.StoreKeys{}) {
		access, err = b.lease(ctx, store, access, namespace)
	}
	if err == nil {
		access.EncryptionKeys, err = b.encryptionKeys(ctx, store, namespace)
	}
	if err != nil {
		return wire.Store{}, err
	}
	return access, nil
}

func (b *Broker) own(ctx context.Context, store *v1alpha1.BackupStore) (wire.Store, error) {
	bucket := store.Spec.S3
	access := wire.Store{Endpoint: bucket.Endpoint, Region: bucket.Region, Bucket: bucket.Bucket, Prefix: bucket.Prefix, CA: bucket.CACertificate}
	if bucket.CredentialsSecretName == "" {
		return access, nil
	}
	secret, err := b.secret(ctx, types.NamespacedName{Namespace: store.Namespace, Name: bucket.CredentialsSecretName}, accessKeyID, secretAccessKey)
	if err != nil {
		return access, err
	}
	access.Keys = wire.StoreKeys{ID: string(secret.Data[accessKeyID]), Secret: string(secret.Data[secretAccessKey]), SessionToken: string(secret.Data[sessionToken])}
	return access, nil
}

func (b *Broker) encryptionKeys(ctx context.Context, store *v1alpha1.BackupStore, namespace string) (string, error) {
	name := types.NamespacedName{Namespace: namespace, Name: store.Spec.EncryptionSecretName}
	if name.Name == "" {
		return "", nil
	}
	secret, err := b.secret(ctx, name, encryptionKey)
	if err != nil {
		return "", err
	}
	text := string(secret.Data[encryptionKey])
	if _, err := backup.ParseKeys(text); err != nil {
		b.secrets.Delete(name)
		return "", &Obstacle{ReasonSecretUnusable, fmt.Sprintf("Secret %s: %v", name, err)}
	}
	return text, nil
}

func (b *Broker) secret(ctx context.Context, name types.NamespacedName, keys ...string) (*corev1.Secret, error) {
	held, isHeld := b.secrets.Get(name)
	secret, _ := held.(*corev1.Secret)
	if !isHeld {
		var err error
		if secret, err = b.host.CoreV1().Secrets(name.Namespace).Get(ctx, name.Name, metav1.GetOptions{}); apierrors.IsNotFound(err) {
			return nil, &Obstacle{ReasonSecretUnusable, fmt.Sprintf("there is no Secret %s in namespace %s", name.Name, name.Namespace)}
		} else if err != nil {
			return nil, err
		}
	}
	for _, key := range keys {
		if len(bytes.TrimSpace(secret.Data[key])) == 0 {
			return nil, &Obstacle{ReasonSecretUnusable, fmt.Sprintf("Secret %s has no key %s", name, key)}
		}
	}
	if !isHeld {
		b.secrets.Set(name, secret, secretLife)
	}
	return secret, nil
}

// ErrPodIdentity is the answer for a store that only pods can reach. The server never lends its own identity.
var ErrPodIdentity = errors.New("the store has no credentials, so only a Cluster's pods can reach it")

// Open is for the server's own calls. The caller closes the Bucket.
func (b *Broker) Open(access wire.Store) (*s3.Bucket, error) {
	config := b.configOf(access)
	if config.Keys == nil {
		return nil, ErrPodIdentity
	}
	return s3.Open(config)
}

func (b *Broker) configOf(access wire.Store) s3.Config {
	config := backup.ConfigOf(access)
	config.IsRemote, config.IsUntrusted = !b.AllowLocal, true
	return config
}

func obstacleOf(err error) *Obstacle {
	return &Obstacle{cmp.Or(string(s3.ReasonOf(err)), string(s3.StoreError)), s3.Steady(err)}
}
