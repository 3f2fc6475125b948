package api_test

import (
	"context"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/ballast-db/ballast/pkg/generated/clientset/versioned"
	ballastclient "github.com/ballast-db/ballast/pkg/generated/clientset/versioned/typed/ballast/v1alpha1"
	"github.com/ballast-db/ballast/test/e2e/api/fixture"
	"github.com/ballast-db/ballast/test/lab"
)

// newViewer is a client with a share of its own, which an administrator lacks.
func newViewer(t *testing.T) (client ballastclient.BallastV1alpha1Interface, namespace string) {
	kubectl, config := lab.NewNamespace(t), rest.AnonymousClientConfig(lab.Config(t))
	config.BearerToken = fixture.ViewerToken(t, kubectl)
	return versioned.NewForConfigOrDie(config).BallastV1alpha1(), kubectl.Namespace
}

func listOnce(ctx context.Context, client ballastclient.BallastV1alpha1Interface, namespace, resource string) error {
	return client.RESTClient().Get().Namespace(namespace).Resource(resource).MaxRetries(0).Do(ctx).Error()
}

func TestOpenWatchesUseUpNoShare(t *testing.T) {
	t.Parallel()
	client, namespace := newViewer(t)
	for range 8 {
		members, err := client.Members(namespace).Watch(t.Context(), metav1.ListOptions{})
		require.NoError(t, err)
		defer members.Stop()
		clusters, err := client.Clusters(namespace).Watch(t.Context(), metav1.ListOptions{})
		require.NoError(t, err)
		defer clusters.Stop()
	}
	assert.NoError(t, listOnce(t.Context(), client, namespace, "members"))
}

func TestAClientThatFloodsGets429AndAnotherDoesNot(t *testing.T) {
	noisy, _ := newViewer(t)
	quiet, own := newViewer(t)
	ctx, stop := context.WithTimeout(t.Context(), lab.Patience)
	var flooding sync.WaitGroup
	defer flooding.Wait()
	defer stop()
	refused := make(chan struct{})
	refuse := sync.OnceFunc(func() { close(refused) })
	for range 32 { // Too few for the host to refuse any.
		flooding.Go(func() {
			for ctx.Err() == nil {
				if apierrors.IsTooManyRequests(listOnce(ctx, noisy, "", "clusterdefinitions")) {
					refuse()
				}
			}
		})
	}
	select {
	case <-refused:
	case <-ctx.Done():
		require.FailNow(t, "the flood is never refused")
	}
	for range 10 {
		assert.NoError(t, listOnce(ctx, quiet, own, "clusters"))
	}
}
