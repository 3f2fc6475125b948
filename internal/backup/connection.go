package backup

import (
	"errors"

	"github.com/ballast-db/ballast/internal/backup/s3"
	"github.com/ballast-db/ballast/internal/wire"
)

// Connection is an open wire.Store.
type Connection struct {
	*s3.Bucket
	Keys  Keys
	store wire.Store
}

// ConfigOf says how to open a store.
func ConfigOf(store wire.Store) s3.Config {
	config := s3.Config{Endpoint: store.Endpoint, Region: store.Region, Bucket: store.Bucket, Prefix: store.Prefix, CA: []byte(store.CA)}
	if store.Keys != (wire.StoreKeys{}) {
		config.Keys = new(s3.Keys(store.Keys))
	}
	return config
}

// Connect is for a Cluster's pods, as with no keys it uses the identity of the process. It makes no request.
func Connect(store wire.Store) (_ *Connection, err error) {
	if store.Problem != "" {
		return nil, errors.New(store.Problem)
	}
	c := &Connection{store: store}
	if store.EncryptionKeys != "" {
		if c.Keys, err = ParseKeys(store.EncryptionKeys); err != nil {
			return nil, err
		}
	}
	c.Bucket, err = s3.Open(ConfigOf(store))
	return c, err
}

// Renew takes the credentials of a store that differs in nothing else, and reports whether it is such a one.
func (c *Connection) Renew(store wire.Store) bool {
	keys, none := store.Keys, wire.StoreKeys{}
	if store.Keys = c.store.Keys; store != c.store || (keys == none) != (c.store.Keys == none) {
		return false
	}
	c.UseKeys(s3.Keys(keys))
	return true
}
