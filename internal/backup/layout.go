// Package backup keeps databases' backups in a bucket, in a form that needs nothing else to be read:
//
//	v1/NAMESPACE/CLUSTER/LIFE/backups/ID/
//	    data.000000 ...   one zstd stream, optionally inside an age stream, cut into pieces
//	    SHA256SUMS        the pieces' checksums, as sha256sum writes them
//	    manifest.json     written last and deleted first, so a backup is whole or is not there
//	    drill.json        the result of restoring it, if that has been tried
//	v1/NAMESPACE/CLUSTER/LIFE/log/TO_FROM_EPOCH_UNTIL_WRITER.PART[.zst|.age]
//	v1/NAMESPACE/CLUSTER/LIFE/heads/EPOCH.json
//
// By hand, "sha256sum -c SHA256SUMS && cat data.* | age -d -i KEY | zstd -d" gives what the engine wrote.
//
// The namespace comes first so that one prefix holds all that a tenant may read.
package backup

import (
	"context"
	"crypto/rand"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/ballast-db/ballast/internal/backup/s3"
	"github.com/ballast-db/ballast/internal/wire"
)

const (
	root         = "v1"
	sumsFile     = "SHA256SUMS"
	manifestFile = "manifest.json"
	drillFile    = "drill.json"
	// stamp sorts as time does, and has no character that a file system refuses.
	stamp = "20060102T150405Z"
)

func pieceFile(index int) string { return fmt.Sprintf("data.%06d", index) }

// folderName keeps a name from reaching into another's folder.
var folderName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,299}$`)

func join(names ...string) (string, error) {
	for _, name := range names {
		if !folderName.MatchString(name) {
			return "", fmt.Errorf("%q cannot name a folder of the store", name)
		}
	}
	return strings.Join(names, "/"), nil
}

// Life is a Cluster from its creation to its deletion.
type Life = wire.Life

// NamespaceFolder holds all that is stored for the Clusters of a namespace.
func NamespaceFolder(namespace string) string { return root + "/" + namespace }

// Lives returns those that have had a name, the oldest first.
func Lives(ctx context.Context, bucket *s3.Bucket, namespace, cluster string) (lives []Life, err error) {
	folder, err := join(root, namespace, cluster)
	if err != nil {
		return nil, err
	}
	ids, err := bucket.Folders(ctx, folder)
	for _, id := range ids {
		if folderName.MatchString(id) {
			lives = append(lives, Life{Namespace: namespace, Cluster: cluster, ID: id})
		}
	}
	return lives, err
}

// History is what a bucket holds of one Life.
type History struct {
	bucket              *s3.Bucket
	backups, log, heads string
}

// Open makes no request.
func Open(bucket *s3.Bucket, life Life) (*History, error) {
	folder, err := join(root, life.Namespace, life.Cluster, life.ID)
	if err != nil {
		return nil, err
	}
	return &History{bucket: bucket, backups: folder + "/backups", log: folder + "/log", heads: folder + "/heads"}, nil
}

// newID gives each attempt at a backup a folder of its own, as one that was given up for dead may still be writing.
func newID(name string, began time.Time) (string, error) {
	return join(began.UTC().Format(stamp) + "_" + name + "_" + strings.ToLower(rand.Text()[:8]))
}

func (h *History) key(id, file string) string { return h.backups + "/" + id + "/" + file }

// Location names a backup's folder as S3's tools do.
func (h *History) Location(backup Backup) string { return h.bucket.URL(h.backups + "/" + backup.ID) }
