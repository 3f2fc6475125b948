package guard

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"

	"github.com/ballast-db/ballast/internal/reconcile"
	"github.com/ballast-db/ballast/internal/server/pace"
)

const (
	copyWorkers  = 8
	markInterval = 10 * time.Second
	byUID        = "uid"
)

// Copier keeps the copies up to date, and tells the controllers what they hold.
type Copier struct {
	guard   *Guard
	secrets cache.SharedIndexInformer
	queue   *reconcile.Queue

	subscribers map[string][]func(cache.ObjectName)
	// failures has, by key, why a copy was last not written.
	failures sync.Map
	// isUnmarked is set when the store has changed since the host was last told.
	isUnmarked atomic.Bool
}

type failure struct {
	uid types.UID
	err error
}

// NewCopier takes a client that can watch.
func NewCopier(guard *Guard, host kubernetes.Interface) (*Copier, error) {
	c := &Copier{guard: guard, subscribers: map[string][]func(cache.ObjectName){}}
	c.queue = reconcile.NewLeadersQueue("copy", "object", c.sync)
	uidOf := func(secret any) ([]string, error) {
		return []string{secret.(*corev1.Secret).Annotations[annotationUID]}, nil
	}
	c.secrets = coreinformers.NewFilteredSecretInformer(host, guard.config.Namespace, 0, cache.Indexers{byUID: uidOf},
		func(options *metav1.ListOptions) { options.LabelSelector = labelCopy })
	_, err := c.secrets.AddEventHandler(reconcile.OnChange(func(secret *corev1.Secret) {
		c.enqueue(secret.Annotations[annotationKey])
		c.announce(secret.Annotations[annotationKey])
	}))
	return c, errors.Join(err, c.secrets.SetTransform(dropContent))
}

// dropContent keeps a copy's notes. One that is damaged loses its digest, and so is written again.
func dropContent(object any) (any, error) {
	if secret, ok := object.(*corev1.Secret); ok && secret.Type != "" {
		if _, err := readCopy(secret); err != nil {
			delete(secret.Annotations, annotationDigest)
			delete(secret.Annotations, annotationGeneration)
		}
		secret.Type, secret.Data, secret.ManagedFields = "", nil, nil
	}
	return object, nil
}

// Subscribe has changed called when the answer of Holds may have changed for an object of that resource,
// such as "clusters". It must be called before Observe.
func (c *Copier) Subscribe(resource string, changed func(cache.ObjectName)) {
	c.subscribers[resource] = append(c.subscribers[resource], changed)
}

func (c *Copier) announce(key string) {
	resource, name := splitKey(key)
	for _, changed := range c.subscribers[resource] {
		changed(name)
	}
}

// Holds reports whether this generation of an object, or a later one, would outlast the store. If not, the error
// says what stands in the way, and is nil while the copy is only on its way.
func (c *Copier) Holds(object metav1.Object) (isHeld bool, obstacle error) {
	secrets, _ := c.secrets.GetIndexer().ByIndex(byUID, string(object.GetUID())) // It fails only for an unknown index.
	if slices.ContainsFunc(secrets, func(secret any) bool {
		return numberIn(secret.(*corev1.Secret), annotationGeneration) >= object.GetGeneration()
	}) {
		return true, nil
	}
	for _, value := range c.failures.Range {
		if failed := value.(failure); failed.uid == object.GetUID() {
			return false, failed.err
		}
	}
	return false, nil
}

// Observe watches the copies until ctx ends. Every replica does, so that a new leader need not wait.
func (c *Copier) Observe(ctx context.Context) { c.secrets.RunWithContext(ctx) }

// Run copies until ctx ends.
func (c *Copier) Run(ctx context.Context) {
	if !cache.WaitForCacheSync(ctx.Done(), c.secrets.HasSynced) {
		return
	}
	var running sync.WaitGroup
	defer running.Wait()
	c.queue.Open()
	running.Go(func() { c.queue.Run(ctx, copyWorkers) })
	// Both end only with ctx.
	running.Go(func() { _ = pace.Every(ctx, markInterval, "record how far the store has got", c.mark) })
	_ = pace.Every(ctx, settleInterval, "watch the store", c.watchStore)
}

func (c *Copier) enqueue(key string) { c.queue.Add(cache.ObjectName{Name: key}) }

func (c *Copier) watchStore(ctx context.Context) error {
	ctx, cancel := context.WithCancel(clientv3.WithRequireLeader(ctx))
	defer cancel()
	store, prefix := c.guard.config.Store, ObjectPrefix(c.guard.config.Prefix)
	all, err := store.Get(ctx, prefix+"/", clientv3.WithPrefix(), clientv3.WithKeysOnly())
	if err != nil {
		return err
	}
	for _, kv := range all.Kvs {
		c.enqueue(strings.TrimPrefix(string(kv.Key), prefix))
	}
	for _, secret := range c.secrets.GetStore().List() {
		c.enqueue(secret.(*corev1.Secret).Annotations[annotationKey])
	}
	for changes := range store.Watch(ctx, prefix+"/", clientv3.WithPrefix(), clientv3.WithRev(all.Header.Revision+1)) {
		if err := changes.Err(); err != nil {
			return err
		}
		for _, event := range changes.Events {
			c.isUnmarked.Store(true)
			c.enqueue(strings.TrimPrefix(string(event.Kv.Key), prefix))
		}
	}
	return nil
}

func (c *Copier) mark(ctx context.Context) error {
	if !c.isUnmarked.Swap(false) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, markInterval)
	defer cancel()
	err := c.guard.mark(ctx)
	if err != nil {
		c.isUnmarked.Store(true)
	}
	return err
}

func (c *Copier) sync(ctx context.Context, name cache.ObjectName) error {
	key := name.Name
	cached, _, _ := c.secrets.GetStore().GetByKey(c.guard.config.Namespace + "/" + secretName(key)) // A cache cannot fail.
	held, _ := cached.(*corev1.Secret)
	uid, err := c.guard.sync(ctx, key, held)
	if isOvertaken(err) { // The cache is behind.
		err = c.guard.Flush(ctx, key)
	}
	if err == nil {
		c.failures.Delete(key)
	} else if !isOvertaken(err) && !errors.Is(err, context.Canceled) {
		c.failures.Store(key, failure{uid, fmt.Errorf("cannot write Secret %s/%s: %w", c.guard.config.Namespace, secretName(key), err)})
		c.announce(key)
	}
	return err
}
