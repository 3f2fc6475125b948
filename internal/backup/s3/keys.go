package s3

import (
	"strings"
	"sync/atomic"

	"github.com/minio/minio-go/v7/pkg/credentials"
)

// Keys are credentials.
type Keys struct{ ID, Secret, SessionToken string }

// UseKeys replaces those that the Bucket was opened with, for calls that are under way too. A backup can outlast its keys.
func (b *Bucket) UseKeys(keys Keys) { b.keys.use(keys) }

// currentKeys implements credentials.Provider.
type currentKeys struct {
	value atomic.Pointer[credentials.Value]
}

func (c *currentKeys) use(keys Keys) (areWhole bool) {
	// A Secret made from a file ends with a newline, and no key has white space.
	value := credentials.Value{
		AccessKeyID: strings.TrimSpace(keys.ID), SecretAccessKey: strings.TrimSpace(keys.Secret), SessionToken: strings.TrimSpace(keys.SessionToken),
		SignerType: credentials.SignatureV4,
	}
	if areWhole = value.AccessKeyID != "" && value.SecretAccessKey != ""; areWhole {
		c.value.Store(&value)
	}
	return areWhole
}

func (c *currentKeys) Retrieve() (credentials.Value, error) { return *c.value.Load(), nil }

func (c *currentKeys) RetrieveWithCredContext(*credentials.CredContext) (credentials.Value, error) {
	return c.Retrieve()
}

func (*currentKeys) IsExpired() bool { return true }
