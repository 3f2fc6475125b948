// Package plugin is what Ballast's admission plugins are built on.
package plugin

import (
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"

	"github.com/ballast-db/ballast/internal/catalog"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/stores"
	"github.com/ballast-db/ballast/pkg/apis/ballast"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/pkg/generated/clientset/versioned"
)

// Dependencies are what the plugins read.
type Dependencies struct {
	Catalog *catalog.Catalog
	// Host reads namespaces, claims and kubeconfigs, and takes dry runs.
	Host kubernetes.Interface
	// Namespace is Ballast's own.
	Namespace string
	// MayHaveClaims spares most new Clusters a request to the host.
	MayHaveClaims func(cluster cache.ObjectName) bool
	// Ballast reads what the catalog does not have, and Stores what a restore would.
	Ballast versioned.Interface
	Stores  *stores.Broker
	// Images are the controller's, so that a dry run is of the pod that it would make.
	Images render.Images
}

// Initialize hands d to a plugin that is built on Base.
func (d Dependencies) Initialize(plugin admission.Interface) {
	if ours, ok := plugin.(interface{ setDependencies(Dependencies) }); ok {
		ours.setDependencies(d)
	}
}

// Base is the part of a plugin that takes its dependencies.
type Base struct {
	*admission.Handler
	Dependencies
}

// NewBase returns the base of a plugin that handles those operations.
func NewBase(operations ...admission.Operation) Base {
	return Base{Handler: admission.NewHandler(operations...)}
}

func (b *Base) setDependencies(dependencies Dependencies) {
	b.Dependencies = dependencies
	if dependencies.Catalog != nil {
		b.SetReadyFunc(dependencies.Catalog.HasSynced)
	}
}

// ValidateInitialization stops a server whose plugins lack a dependency from starting.
func (b *Base) ValidateInitialization() error {
	if b.Catalog == nil || b.Host == nil || b.MayHaveClaims == nil || b.Ballast == nil || b.Stores == nil || b.Namespace == "" {
		return errors.New("the plugin needs a catalog, a broker of stores, a cache of claims, a namespace, and clients of the host and of Ballast")
	}
	return nil
}

// AwaitCaches waits a little for the catalog's caches, which are empty just after a start.
func (b *Base) AwaitCaches() error {
	if !b.WaitForReady() {
		return apierrors.NewServiceUnavailable("Ballast has not yet read its definitions; try again")
	}
	return nil
}

// Objects returns what a request writes, if that is a T and no subresource. old is nil on create.
func Objects[T any](request admission.Attributes) (object, old T, ok bool) {
	object, ok = request.GetObject().(T)
	if request.GetOperation() == admission.Update {
		old, _ = request.GetOldObject().(T)
	}
	return object, old, ok && request.GetSubresource() == ""
}

// Versioned returns cluster as the catalog and the renderer take it, sharing its memory. The status
// is that of old, as it will be once stored: a requester cannot choose a Cluster's pins.
func Versioned(cluster, old *ballast.Cluster) (*v1alpha1.Cluster, error) {
	stored := *cluster
	stored.Status = ballast.ClusterStatus{}
	if old != nil {
		stored.Status = old.Status
	}
	var converted v1alpha1.Cluster
	return &converted, v1alpha1.Convert_ballast_Cluster_To_v1alpha1_Cluster(&stored, &converted, nil)
}

// IsMissing reports whether err is the catalog's word that something does not exist.
func IsMissing(err error) bool {
	var missing *field.Error
	return errors.As(err, &missing)
}
