// Package catalog finds the definition, revision and version that a Cluster is built from.
//
// It reads from caches, and asks the server before it calls anything missing, so that a definition
// and a Cluster can be applied together. What is missing is reported as a *field.Error that names
// the Cluster's field and the valid choices. All that it returns is shared and must not be changed.
package catalog

import (
	"context"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	appsinformers "k8s.io/client-go/informers/apps/v1"
	"k8s.io/client-go/kubernetes"
	appsclient "k8s.io/client-go/kubernetes/typed/apps/v1"
	appslisters "k8s.io/client-go/listers/apps/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/utils/lru"

	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/pkg/generated/clientset/versioned"
	"github.com/ballast-db/ballast/pkg/generated/informers/externalversions"
	listers "github.com/ballast-db/ballast/pkg/generated/listers/ballast/v1alpha1"
)

// rememberedRevisions is how many revisions stay decoded and hashed in memory.
const rememberedRevisions = 256

// Config is what a Catalog needs.
type Config struct {
	// Ballast reads what the caches lack.
	Ballast versioned.Interface
	// Informers is started by the caller, after New.
	Informers externalversions.SharedInformerFactory
	// Host stores the revisions.
	Host kubernetes.Interface
	// Namespace is Ballast's own, where the revisions are kept.
	Namespace string
}

// Catalog is safe for concurrent use.
type Catalog struct {
	ballast     versioned.Interface
	definitions listers.ClusterDefinitionLister
	versions    listers.ClusterVersionLister
	clusters    listers.ClusterLister
	synced      []cache.InformerSynced

	keptClient   appsclient.ControllerRevisionInterface
	keptInformer cache.SharedIndexInformer
	kept         appslisters.ControllerRevisionNamespaceLister
	remembered   *lru.Cache
}

// New returns a Catalog, and registers its informers with config.Informers.
func New(config Config) (*Catalog, error) {
	if config.Namespace == "" {
		return nil, errors.New("the catalog needs a namespace to keep revisions in")
	}
	informers := config.Informers.Ballast().V1alpha1()
	kept := appsinformers.NewFilteredControllerRevisionInformer(config.Host, config.Namespace, 0,
		cache.Indexers{cache.NamespaceIndex: cache.MetaNamespaceIndexFunc},
		func(options *metav1.ListOptions) { options.LabelSelector = v1alpha1.LabelDefinition })
	return &Catalog{
		ballast:     config.Ballast,
		definitions: informers.ClusterDefinitions().Lister(),
		versions:    informers.ClusterVersions().Lister(),
		clusters:    informers.Clusters().Lister(),
		synced: []cache.InformerSynced{
			informers.ClusterDefinitions().Informer().HasSynced,
			informers.ClusterVersions().Informer().HasSynced,
			informers.Clusters().Informer().HasSynced,
			kept.HasSynced,
		},
		keptClient:   config.Host.AppsV1().ControllerRevisions(config.Namespace),
		keptInformer: kept,
		kept:         appslisters.NewControllerRevisionLister(kept.GetIndexer()).ControllerRevisions(config.Namespace),
		remembered:   lru.New(rememberedRevisions),
	}, nil
}

// Run watches the kept revisions until ctx ends.
func (c *Catalog) Run(ctx context.Context) { c.keptInformer.RunWithContext(ctx) }

// HasSynced reports whether every cache has been filled once.
func (c *Catalog) HasSynced() bool {
	for _, synced := range c.synced {
		if !synced() {
			return false
		}
	}
	return true
}

// Resolve returns what cluster is built from. The revision is kept before it is returned, so the
// caller can pin it whatever happens to the definition next.
func (c *Catalog) Resolve(ctx context.Context, cluster *v1alpha1.Cluster) (render.Engine, error) {
	engine, revision, err := c.find(ctx, cluster)
	if err == nil {
		_, err = c.keep(ctx, revision)
	}
	if err != nil {
		return render.Engine{}, err
	}
	return engine, nil
}

// Find is Resolve for a caller that pins nothing. It writes nothing.
func (c *Catalog) Find(ctx context.Context, cluster *v1alpha1.Cluster) (render.Engine, error) {
	engine, _, err := c.find(ctx, cluster)
	return engine, err
}

func (c *Catalog) find(ctx context.Context, cluster *v1alpha1.Cluster) (render.Engine, Revision, error) {
	revision, err := c.Revision(ctx, cluster)
	if err != nil {
		return render.Engine{}, revision, err
	}
	version, err := c.Version(ctx, cluster, revision.Spec)
	return render.Engine{Definition: revision.Spec, Revision: revision.Hash, Version: version}, revision, err
}
