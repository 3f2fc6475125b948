// Package s3 reads and writes small objects in a bucket of an S3-compatible store.
//
// Each object is one request, held in memory. So any request can be made again, no multipart upload is ever
// left behind, and S3's limits of 5 GB a request and 10,000 parts an object never apply.
package s3

import (
	"bytes"
	"context"
	"crypto/md5"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
)

const (
	// MaxObjectSize bounds what a store can make a reader hold. It has room for the checksums of 10 TiB.
	MaxObjectSize = 64 << 20
	// attempts is for a request that fails on the way, is throttled, or meets a server's error.
	attempts = 5
	// patience is for one call, with its attempts.
	patience = 5 * time.Minute
)

// Bucket is the folder of a bucket that a Config names. Keys are relative to it. Its errors are Failures.
type Bucket struct {
	client       *minio.Core
	transport    *http.Transport
	calls        http.RoundTripper
	name, prefix string
	// maxObject and maxListing bound what is read, in bytes.
	maxObject, maxListing int
	keys                  currentKeys
}

// Object is an entry of a listing.
type Object struct {
	Key      string
	Size     int64
	Modified time.Time
}

// Put writes an object, whole or not at all.
func (b *Bucket) Put(ctx context.Context, key string, content []byte) error {
	if len(content) > MaxObjectSize {
		return b.failure("write", key, errTooLarge)
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	// MD5 is the one checksum that every store verifies, and a bucket with Object Lock demands one.
	sum := md5.Sum(content)
	_, err := b.client.PutObject(ctx, b.name, b.prefix+key, bytes.NewReader(content), int64(len(content)),
		base64.StdEncoding.EncodeToString(sum[:]), "", minio.PutObjectOptions{DisableContentSha256: true})
	return b.failure("write", key, err)
}

// Get reads an object, into buffer if that has room.
func (b *Bucket) Get(ctx context.Context, key string, buffer []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	// The client tries again only until a reply begins.
	for attempt := 1; ; attempt++ {
		body, info, _, err := b.client.GetObject(ctx, b.name, b.prefix+key, minio.GetObjectOptions{})
		if err != nil {
			return nil, b.failure("read", key, err)
		}
		content := bytes.NewBuffer(buffer[:0])
		content.Grow(int(min(max(info.Size, 0), int64(b.maxObject))) + bytes.MinRead)
		_, err = content.ReadFrom(io.LimitReader(body, int64(b.maxObject)+1))
		body.Close()
		switch {
		case content.Len() > b.maxObject:
			return nil, b.failure("read", key, errTooLarge)
		case err == nil:
			return content.Bytes(), nil
		case attempt == attempts:
			return nil, b.failure("read", key, err)
		}
	}
}

// Objects lists all that is in a folder and below it.
func (b *Bucket) Objects(ctx context.Context, folder string) ([]Object, error) {
	return b.ObjectsAfter(ctx, folder, "")
}

// ObjectsAfter lists those whose names sort after one.
func (b *Bucket) ObjectsAfter(ctx context.Context, folder, name string) ([]Object, error) {
	options := minio.ListObjectsOptions{Recursive: true}
	if name != "" {
		options.StartAfter = b.prefix + folder + "/" + name
	}
	return b.list(ctx, folder, options)
}

// Folders lists the names of the folders in a folder.
func (b *Bucket) Folders(ctx context.Context, folder string) (names []string, err error) {
	entries, err := b.list(ctx, folder, minio.ListObjectsOptions{})
	for _, entry := range entries {
		if name, isFolder := strings.CutSuffix(strings.TrimPrefix(entry.Key, folder+"/"), "/"); isFolder {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, err
}

// list follows every page, and returns all or nothing: a part could make a backup look like the last.
func (b *Bucket) list(ctx context.Context, folder string, options minio.ListObjectsOptions) (objects []Object, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	options.Prefix = b.prefix + folder + "/"
	const entrySize = 64
	size := 0
	for info := range b.client.ListObjectsIter(ctx, b.name, options) {
		if info.Err != nil {
			return nil, b.failure("list", folder, info.Err)
		}
		if size += entrySize + len(info.Key); size > b.maxListing {
			return nil, b.failure("list", folder, errTooLarge)
		}
		objects = append(objects, Object{Key: strings.TrimPrefix(info.Key, b.prefix), Size: info.Size, Modified: info.LastModified})
	}
	// The iterator ends in silence when its context does.
	if err := ctx.Err(); err != nil {
		return nil, b.failure("list", folder, err)
	}
	return objects, nil
}

// Delete removes an object, which need not exist. Not every store can delete many in one request.
func (b *Bucket) Delete(ctx context.Context, key string) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	err := b.failure("delete", key, b.client.RemoveObject(ctx, b.name, b.prefix+key, minio.RemoveObjectOptions{}))
	if ReasonOf(err) == NotFound {
		return nil
	}
	return err
}

// Check does all that backups need in a folder: it writes an object, reads it, finds it in a listing and deletes it.
func (b *Bucket) Check(ctx context.Context, folder string) (err error) {
	key, written := folder+"/"+rand.Text(), []byte(rand.Text())
	if err := b.Put(ctx, key, written); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.Delete(ctx, key)) }()
	read, err := b.Get(ctx, key, nil)
	if err != nil {
		return err
	}
	if !bytes.Equal(read, written) {
		return b.failure("read", key, errors.New("it is not what was written"))
	}
	listed, err := b.Objects(ctx, folder)
	if err == nil && !slices.ContainsFunc(listed, func(o Object) bool { return o.Key == key }) {
		return b.failure("list", folder, errors.New("an object that was just written is missing"))
	}
	return err
}

// URL names a key as S3's tools do.
func (b *Bucket) URL(key string) string { return fmt.Sprintf("s3://%s/%s%s", b.name, b.prefix, key) }

// Close drops the connections that are not in use.
func (b *Bucket) Close() { b.transport.CloseIdleConnections() }
