package clusterrules

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	utilvalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ballast-db/ballast/internal/admission/plugin"
	"github.com/ballast-db/ballast/internal/backup"
	"github.com/ballast-db/ballast/internal/backup/s3"
	"github.com/ballast-db/ballast/internal/catalog"
	"github.com/ballast-db/ballast/internal/render"
	"github.com/ballast-db/ballast/internal/stores"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
	"github.com/ballast-db/ballast/pkg/apis/ballast/validation"
)

// lookLimit is how long a request waits for a store.
const lookLimit = 10 * time.Second

// looks bounds the memory that the requests which are waiting for a store can take.
var looks = make(chan struct{}, 3)

var backupPath, restorePath, importPath = specPath.Child("backup"), specPath.Child("restore"), specPath.Child("import")

// checkBackups refuses what the engine cannot do.
func (r *review) checkBackups() {
	spec := r.cluster.Spec
	if r.blueprint == nil {
		return
	}
	if err := r.blueprint.CheckBackups(); err != nil && spec.Backup != nil {
		r.Refuse(field.Forbidden(backupPath, err.Error()))
	} else if err != nil && spec.Restore != nil {
		r.Refuse(field.Forbidden(restorePath, err.Error()))
	}
	if spec.Import == nil {
		return
	}
	if err := r.blueprint.CheckImport(); err != nil {
		r.Refuse(field.Forbidden(importPath, err.Error()))
	}
	for i, name := range spec.Import.Databases[:min(len(spec.Import.Databases), validation.MaxDatabases)] {
		if r.isNew && !slices.Contains(r.blueprint.DatabaseNames()[1:], name) {
			r.Refuse(field.Invalid(importPath.Child("databases").Index(i), name, "must be in spec.databases, and not be the application's, which the Secret names"))
		}
	}
}

// checkStores is for a Cluster that nothing else is wrong with, as it may call a store.
func (r *review) checkStores(ctx context.Context, findings *plugin.Findings, dependencies plugin.Dependencies, cluster, old *ballast.Cluster) error {
	spec := r.cluster.Spec
	isFilled := r.isNew && (spec.Restore != nil || spec.Import != nil)
	if r.blueprint == nil || len(findings.Errors) > 0 || spec.Backup == nil && !isFilled || len(validation.ValidateClusterBackups(&cluster.Spec)) > 0 {
		return nil
	}
	if policy := spec.Backup; policy != nil && (old == nil || old.Spec.Backup == nil || old.Spec.Backup.StoreReference != cluster.Spec.Backup.StoreReference) {
		if _, err := r.findStore(ctx, dependencies.Stores, policy.StoreReference); errors.As(err, new(*stores.Obstacle)) {
			findings.Warn(backupPath.Child("store"), "%v, so nothing is backed up until there is", err)
		}
	}
	if !isFilled {
		return nil
	}
	if err := r.checkLeftovers(ctx, findings, dependencies); err != nil || len(findings.Errors) > 0 || spec.Restore == nil {
		return err
	}
	r.checkRestore(ctx, findings, dependencies.Stores)
	return nil
}

func (r *review) findStore(ctx context.Context, broker *stores.Broker, reference v1alpha1.StoreReference) (*v1alpha1.BackupStore, error) {
	return broker.Find(ctx, types.NamespacedName{Namespace: reference.In(r.cluster.Namespace), Name: reference.Store}, r.cluster.Namespace)
}

// checkLeftovers looks for retained claims. Their data would be kept, and pass for what was asked for.
func (r *review) checkLeftovers(ctx context.Context, findings *plugin.Findings, dependencies plugin.Dependencies) error {
	if len(utilvalidation.IsDNS1035Label(r.cluster.Name)) > 0 {
		return nil
	}
	path := restorePath
	if r.cluster.Spec.Import != nil {
		path = importPath
	}
	claims, err := dependencies.Host.CoreV1().PersistentVolumeClaims(r.cluster.Namespace).List(ctx, metav1.ListOptions{LabelSelector: render.OfCluster(r.cluster.Name).String()})
	if err != nil {
		return fmt.Errorf("listing the Cluster's claims: %w", err)
	}
	for _, claim := range claims.Items {
		// A Cluster that exists is refused for that.
		if claim.DeletionTimestamp == nil && render.IsData(&claim, r.cluster) && !r.exists(dependencies.Catalog) {
			findings.Refuse(field.Forbidden(path, fmt.Sprintf("claim %s is left of an earlier Cluster of this name, and its data would be used instead; leave %s out to take that up, "+
				"choose another name, or delete the claims with the label %s=%s", claim.Name, path, v1alpha1.LabelCluster, r.cluster.Name)))
			break
		}
	}
	return nil
}

func (r *review) exists(known *catalog.Catalog) bool {
	neighbours, _ := known.Clusters(r.cluster.Namespace) // A cache cannot fail.
	return slices.ContainsFunc(neighbours, func(other *v1alpha1.Cluster) bool { return other.Name == r.cluster.Name })
}

// checkRestore only warns where it cannot see the store. The founder then makes the same choice, and reports what it finds.
func (r *review) checkRestore(ctx context.Context, findings *plugin.Findings, broker *stores.Broker) {
	source, order := r.cluster.Spec.Restore, r.blueprint.RestoreOrder()
	store, err := r.findStore(ctx, broker, source.StoreReference)
	if err == nil && !stores.MayRead(store, r.cluster.Namespace, order.From.Namespace) {
		findings.Refuse(field.Forbidden(restorePath.Child("namespace"), fmt.Sprintf("the store does not let namespace %s read the backups of %s; "+
			"its owner can, in sharing.reads", r.cluster.Namespace, order.From.Namespace)))
		return
	}
	if err == nil {
		err = choose(ctx, broker, store, r.cluster.Namespace, order)
	}
	refusal, isRefused := errors.AsType[*backup.Refusal](err)
	obstacle, isObstacle := errors.AsType[*stores.Obstacle](err)
	switch {
	case err == nil, errors.Is(err, backup.ErrNotYet), errors.Is(err, stores.ErrPodIdentity):
	case isRefused && refusal.Field == "version":
		findings.Refuse(field.Invalid(specPath.Child("version"), r.cluster.Spec.Version.Version, refusal.Message))
	case isRefused:
		findings.Refuse(field.Invalid(restorePath.Child(refusal.Field), field.OmitValueType{}, refusal.Message))
	case isObstacle && obstacle.Reason == stores.ReasonNoSuchStore:
		findings.Refuse(field.Invalid(restorePath.Child("store"), source.Store, obstacle.Message))
	default:
		findings.Warn(restorePath, "it was not checked, and waits until the store works: %s", s3.Steady(err))
	}
}

func choose(ctx context.Context, broker *stores.Broker, store *v1alpha1.BackupStore, namespace string, order wire.Restore) error {
	ctx, cancel := context.WithTimeout(ctx, lookLimit)
	defer cancel()
	select {
	case looks <- struct{}{}:
		defer func() { <-looks }()
	case <-ctx.Done():
		return errors.New("too many restores are being checked")
	}
	access, err := broker.Grant(ctx, store, namespace)
	if err != nil {
		return err
	}
	bucket, err := broker.Open(access)
	if err != nil {
		return err
	}
	defer bucket.Close()
	_, err = backup.Choose(ctx, bucket, order, time.Now())
	return err
}
