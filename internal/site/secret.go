package site

import (
	"bytes"
	"context"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/utils/ptr"

	"github.com/ballast-db/ballast/internal/reconcile"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// followSecret tries each kubeconfig that the Site's Secret comes to hold, until ctx ends.
func (d *Directory) followSecret(ctx context.Context, e *entry) {
	var running sync.WaitGroup
	defer running.Wait()
	ref := ptr.Deref(e.site.Spec.KubeconfigSecretRef, v1alpha1.KubeconfigReference{})
	name, changes := cache.NewObjectName(d.config.Namespace, ref.Name), newSignal()
	secrets := coreinformers.NewFilteredSecretInformer(d.config.Home, name.Namespace, 0, nil, func(options *metav1.ListOptions) {
		options.FieldSelector = fields.OneTermEqualSelector(metav1.ObjectNameField, name.Name).String()
	})
	_, _ = secrets.AddEventHandler(reconcile.OnChange(func(*corev1.Secret) { changes.raise() })) // It fails only once stopped.
	running.Go(func() { secrets.RunWithContext(ctx) })

	select {
	case <-secrets.HasSyncedChecker().Done():
	case <-ctx.Done():
	case <-time.After(d.timing.silence):
		d.publish(ctx, e, verdictOf(e.site.Name, ReasonHomeUnreachable,
			"has its kubeconfig in Secret %s, which cannot be read; check the API server of the Kubernetes that Ballast runs in, and Ballast's role", name), nil)
	}
	if !cache.WaitForCacheSync(ctx.Done(), secrets.HasSynced) {
		return
	}
	read := func() []byte {
		if secret, exists, _ := secrets.GetStore().GetByKey(name.String()); exists { // A cache cannot fail.
			return secret.(*corev1.Secret).Data[ref.Key]
		}
		return nil
	}
	for ctx.Err() == nil {
		kubeconfig := read()
		attempt, giveUp := context.WithCancel(ctx)
		running.Go(func() { d.try(attempt, e, kubeconfig, name, ref.Key) })
		for ctx.Err() == nil && bytes.Equal(read(), kubeconfig) {
			select {
			case <-changes:
			case <-ctx.Done():
			}
		}
		giveUp()
		d.publish(ctx, e, Verdict{}, nil)
	}
}

func (d *Directory) try(ctx context.Context, e *entry, kubeconfig []byte, secret cache.ObjectName, key string) {
	if len(kubeconfig) == 0 {
		d.publish(ctx, e, verdictOf(e.site.Name, ReasonNoKubeconfig, "has no kubeconfig; put one under the key %q of Secret %s", key, secret), nil)
		return
	}
	config, err := parseKubeconfig(kubeconfig)
	if err != nil {
		d.publish(ctx, e, verdictOf(e.site.Name, ReasonKubeconfigRefused, "has a kubeconfig, in Secret %s, that is refused: %v", secret, err), nil)
		return
	}
	config.QPS, config.Burst = d.config.QPS, d.config.Burst
	d.keepInTouch(ctx, e, config)
}
