package lab

import (
	"bytes"
	"crypto/tls"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ballast-db/ballast/internal/pki"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

// Bucket is the lab's, as its administrator sees it.
type Bucket struct {
	*minio.Client
	Name string
}

// OfferStore gives the namespace a working BackupStore named s3.
func (k Kubectl) OfferStore(t testing.TB) {
	t.Helper()
	Do(t, "store", k.Namespace)
}

// Bucket reaches the namespace's BackupStore s3 with its keys.
func (k Kubectl) Bucket(t testing.TB) Bucket {
	t.Helper()
	store, err := Ballast(t).BallastV1alpha1().BackupStores(k.Namespace).Get(t.Context(), "s3", metav1.GetOptions{})
	require.NoError(t, err)
	where, keys := store.Spec.S3, k.Secret(t, "s3")
	roots, err := pki.Pool([]byte(where.CACertificate))
	require.NoError(t, err)
	client, err := minio.New(strings.TrimPrefix(where.Endpoint, "https://"), &minio.Options{
		Creds: credentials.NewStaticV4(keys["AWS_ACCESS_KEY_ID"], keys["AWS_SECRET_ACCESS_KEY"], ""), Secure: true,
		Transport: &http.Transport{DialContext: Node("node1").Dial, TLSClientConfig: &tls.Config{RootCAs: roots}},
	})
	require.NoError(t, err)
	return Bucket{client, where.Bucket}
}

// Keys lists what is under a prefix, which may be a location such as s3://backups/v1.
func (b Bucket) Keys(t testing.TB, prefix string) (keys []string) {
	t.Helper()
	for object := range b.ListObjectsIter(t.Context(), b.Name, minio.ListObjectsOptions{Prefix: strings.TrimPrefix(prefix, "s3://"+b.Name+"/"), Recursive: true}) {
		require.NoError(t, object.Err)
		keys = append(keys, object.Key)
	}
	return keys
}

// Read returns an object.
func (b Bucket) Read(t testing.TB, key string) []byte {
	t.Helper()
	object, err := b.GetObject(t.Context(), b.Name, key, minio.GetObjectOptions{})
	require.NoError(t, err)
	defer object.Close()
	content, err := io.ReadAll(object)
	require.NoError(t, err)
	return content
}

// Write replaces an object, or with nil removes it.
func (b Bucket) Write(t testing.TB, key string, content []byte) {
	t.Helper()
	if content == nil {
		require.NoError(t, b.RemoveObject(t.Context(), b.Name, key, minio.RemoveObjectOptions{}))
		return
	}
	_, err := b.PutObject(t.Context(), b.Name, key, bytes.NewReader(content), int64(len(content)), minio.PutObjectOptions{})
	require.NoError(t, err)
}

// StartBackup makes a Backup into the store s3. fields are further ones of its spec.
func (k Kubectl) StartBackup(t testing.TB, name, cluster string, fields ...string) {
	t.Helper()
	k.Apply(t, "{apiVersion: ballast.dev/v1alpha1, kind: Backup, metadata: {name: "+name+"}, spec: {"+strings.Join(append(fields, "cluster: "+cluster, "store: s3"), ", ")+"}}")
}

// AwaitBackup waits until a Backup is over, and returns its status.
func (k Kubectl) AwaitBackup(t testing.TB, name string) (status v1alpha1.BackupStatus) {
	t.Helper()
	backups := Ballast(t).BallastV1alpha1().Backups(k.Namespace)
	Eventually(t, func(c *assert.CollectT) {
		backup, err := backups.Get(t.Context(), name, metav1.GetOptions{})
		require.NoError(c, err)
		status = backup.Status
		assert.NotNil(c, status.CompletionTime, "%+v", status)
	})
	return status
}

// BackUp takes a Backup, which must complete.
func (k Kubectl) BackUp(t testing.TB, name, cluster string, fields ...string) v1alpha1.BackupStatus {
	t.Helper()
	k.StartBackup(t, name, cluster, fields...)
	status := k.AwaitBackup(t, name)
	require.Equal(t, v1alpha1.BackupCompleted, status.Phase, status.Message)
	return status
}

// AwaitDrill waits for the drill of a Backup that has completed, and returns how it went.
func (k Kubectl) AwaitDrill(t testing.TB, name string) (phase, message string) {
	t.Helper()
	k.Await(t, "backup/"+name, "{.status.drill.phase}", "ed")
	phase, message, _ = strings.Cut(k.Get(t, "backup/"+name, "{.status.drill.phase} {.status.drill.message}"), " ")
	return phase, message
}
