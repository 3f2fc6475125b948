package render

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/ballast-db/ballast/internal/schedule"
	"github.com/ballast-db/ballast/internal/script"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// BackupRecord is how a Backup has ended. Unlike its status it outlasts the loss of Ballast's store, so no backup is taken twice.
type BackupRecord struct {
	UID    types.UID             `json:"uid"`
	Status v1alpha1.BackupStatus `json:"status"`
}

// LifeOf names a Cluster's history in a store.
func LifeOf(cluster *v1alpha1.Cluster) wire.Life {
	return wire.Life{Namespace: cluster.Namespace, Cluster: cluster.Name, ID: wire.LifeID(cluster.CreationTimestamp.Time, string(cluster.UID))}
}

// DataEngine says what the Cluster's data is of.
func (b *Blueprint) DataEngine() wire.Engine {
	version := b.Engine.Version.Spec.Version
	return wire.Engine{Definition: b.Cluster.Spec.Definition, Version: string(version), Major: b.Engine.Definition.Upgrades.Major(version)}
}

// CheckBackups returns why the Cluster can be neither backed up nor restored.
func (b *Blueprint) CheckBackups() error {
	spec, main := b.Cluster.Spec, b.main.Definition
	hasSteps := main.Exec != nil && slices.ContainsFunc(main.Exec.Commands, func(c v1alpha1.ExecCommand) bool { return script.Step(c.Step) == script.Backup })
	switch {
	case len(b.components) > 1 || b.main.Placed.Shards != nil:
		return fmt.Errorf("topology %s of %s keeps its data in several components or shards, and Ballast cannot copy those as of one moment", spec.Topology, spec.Definition)
	case !wire.DriverNamed(main.Driver).Dumps && !hasSteps:
		return fmt.Errorf("definition %s does not say how to back up its engine", spec.Definition)
	}
	return nil
}

// CheckImport returns why the Cluster cannot import a database.
func (b *Blueprint) CheckImport() error {
	if !wire.DriverNamed(b.main.Definition.Driver).Imports || !b.HasAccounts() {
		return errors.New("the driver of " + b.Cluster.Spec.Definition + " imports nothing; copy the data with the engine's own tools")
	}
	return nil
}

// RestoreOrder is for a Cluster with a valid spec.restore. It lacks the store.
func (b *Blueprint) RestoreOrder() wire.Restore {
	source := b.Cluster.Spec.Restore
	moment, _ := schedule.ParseMoment(source.Time)
	return wire.Restore{
		From: wire.Life{Namespace: cmp.Or(source.Namespace, b.Cluster.Namespace), Cluster: source.Cluster, ID: source.Life},
		Into: LifeOf(b.Cluster).ID, Engine: b.DataEngine(), Backup: source.Backup, Time: moment,
	}
}

// BeforeImport cuts an order down to the accounts that an import needs, and gives those no rights. The import makes the databases.
func BeforeImport(order wire.Accounts) wire.Accounts {
	order.Accounts = slices.DeleteFunc(slices.Clone(order.Accounts), func(account wire.Account) bool {
		return !slices.ContainsFunc(order.Databases, func(database wire.Database) bool { return database.Owner == account.Name })
	})
	for i := range order.Accounts {
		order.Accounts[i].Grant, order.Accounts[i].Databases = "", nil
	}
	order.Databases = nil
	return order
}
