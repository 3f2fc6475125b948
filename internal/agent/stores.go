package agent

import (
	"context"
	"errors"

	"github.com/ballast-db/ballast/internal/backup"
	"github.com/ballast-db/ballast/internal/wire"
)

var errStoreChanged = errors.New("the store has been changed")

func (a *agent) acceptStores(order wire.Stores) error {
	if err := checkAddressee(a.member.report.get(), order.To); err != nil {
		return err
	}
	if order.Archive == nil || order.Archive.Store.Problem == "" {
		a.lastArchive.Store(order.Archive)
	}
	a.stores.set(order)
	a.member.report.update(func(r *wire.Report) { r.Stores = a.stores.get().Digest() })
	return nil
}

// connect opens the store that pick finds in the order, and gives it the keys of each later order. The context ends if
// one names another store. One that names none changes nothing, as the server may be unable to get keys for a while.
func (a *agent) connect(ctx context.Context, pick func(wire.Stores) *wire.Store) (context.Context, *backup.Connection, func(), error) {
	first := pick(a.stores.get())
	if first == nil {
		return nil, nil, nil, errStoreChanged
	}
	connection, err := backup.Connect(*first)
	if err != nil {
		return nil, nil, nil, err
	}
	ctx, cancel := a.stores.while(ctx, errStoreChanged, func(order wire.Stores) bool {
		store := pick(order)
		return store == nil || store.Problem != "" || connection.Renew(*store)
	})
	return ctx, connection, func() { cancel(); connection.Close() }, nil
}
