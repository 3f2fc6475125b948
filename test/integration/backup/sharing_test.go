package backup_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	hostfake "k8s.io/client-go/kubernetes/fake"

	"github.com/ballast-db/ballast/internal/backup"
	"github.com/ballast-db/ballast/internal/backup/s3"
	"github.com/ballast-db/ballast/internal/stores"
	"github.com/ballast-db/ballast/internal/wire"
	"github.com/ballast-db/ballast/pkg/apis/ballast/v1alpha1"
)

func platformStore(t *testing.T, endpoint string) (*stores.Broker, *v1alpha1.BackupStore) {
	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: "platform", Name: "keys"},
		Data:       map[string][]byte{"AWS_ACCESS_KEY_ID": []byte(keys.ID + "\n"), "AWS_SECRET_ACCESS_KEY": []byte(keys.Secret + "\n")},
	}
	broker := stores.NewBroker(hostfake.NewClientset(secret), nil, nil)
	broker.AllowLocal = true
	return broker, &v1alpha1.BackupStore{ObjectMeta: secret.ObjectMeta, Spec: v1alpha1.BackupStoreSpec{
		S3:      v1alpha1.S3Bucket{Endpoint: endpoint, Bucket: bucketName, Prefix: config(t).Prefix, CredentialsSecretName: "keys"},
		Sharing: &v1alpha1.StoreSharing{AllowedNamespaces: []string{"*"}, Reads: []v1alpha1.StoreRead{{ReaderNamespace: "staging", SourceNamespace: "team"}}},
	}}
}

func TestATenantsKeysReachOnlyItsOwnFolder(t *testing.T) {
	broker, store := platformStore(t, "http://"+address)
	require.NoError(t, broker.Check(t.Context(), store))
	as := func(namespace string) *backup.Connection {
		access, err := broker.Grant(t.Context(), store, namespace)
		require.NoError(t, err)
		require.NotContains(t, fmt.Sprint(access), keys.Secret)
		connection, err := backup.Connect(access)
		require.NoError(t, err)
		return connection
	}
	saved := save(t, history(t, as("team").Bucket), nil, []byte("row"))
	manifest := folder + saved.ID + "/manifest.json"

	for _, neighbour := range []string{"tea", "team-b", "staging"} {
		bucket := as(neighbour).Bucket
		require.NoError(t, bucket.Check(t.Context(), backup.NamespaceFolder(neighbour)))
		_, readErr := bucket.Get(t.Context(), manifest, nil)
		_, listErr := bucket.Folders(t.Context(), "v1/team")
		_, allErr := bucket.Objects(t.Context(), "v1")
		denied := []error{allErr, bucket.Put(t.Context(), manifest, nil), bucket.Delete(t.Context(), manifest)}
		if neighbour == "staging" {
			require.NoError(t, errors.Join(readErr, listErr))
		} else {
			denied = append(denied, readErr, listErr)
		}
		for i, err := range denied {
			assert.Equal(t, s3.AccessDenied, s3.ReasonOf(err), "%s, call %d", neighbour, i)
		}
	}
}

// The store here makes temporary keys, and takes no notice of their policy.
func TestAStoreThatConfinesNobodyIsNotShared(t *testing.T) {
	careless := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Method == http.MethodPost:
			fmt.Fprint(w, `<AssumeRoleResponse xmlns="https://sts.amazonaws.com/doc/2011-06-15/"><AssumeRoleResult><Credentials>`+
				`<AccessKeyId>id</AccessKeyId><SecretAccessKey>secret</SecretAccessKey></Credentials></AssumeRoleResult></AssumeRoleResponse>`)
		case r.URL.Query().Has("location"):
			fmt.Fprint(w, `<LocationConstraint>lab</LocationConstraint>`)
		default:
			fmt.Fprint(w, `<ListBucketResult></ListBucketResult>`)
		}
	}))
	defer careless.Close()
	broker, store := platformStore(t, careless.URL)
	access, err := broker.Grant(t.Context(), store, "team")
	require.ErrorContains(t, err, "see other tenants' folders")
	assert.Zero(t, access)
}

func TestTheServerCallsNothingOnItsOwnMachine(t *testing.T) {
	local := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the server called loopback") }))
	defer local.Close()
	broker, store := platformStore(t, local.URL)
	broker.AllowLocal = false
	require.ErrorContains(t, broker.Check(t.Context(), store), "no loopback or link-local address")

	store.Spec.S3.CredentialsSecretName = ""
	require.ErrorIs(t, broker.Check(t.Context(), store), stores.ErrPodIdentity)
}

func TestKeysAreRenewedInPlace(t *testing.T) {
	store := wire.Store{Endpoint: "http://" + address, Region: "lab", Bucket: bucketName, Prefix: t.Name(), Keys: wire.StoreKeys{ID: "expired", Secret: "expired"}}
	connection, err := backup.Connect(store)
	require.NoError(t, err)
	require.Equal(t, s3.WrongCredentials, s3.ReasonOf(connection.Check(t.Context(), "v1/team")))
	store.Keys = wire.StoreKeys(keys)
	require.True(t, connection.Renew(store))
	require.NoError(t, connection.Check(t.Context(), "v1/team"))
	store.Prefix = "elsewhere"
	assert.False(t, connection.Renew(store))
}

func TestATenantsStoreCannotFillTheServersMemory(t *testing.T) {
	broker, store := platformStore(t, "http://"+address)
	access, err := broker.Grant(t.Context(), store, "platform")
	require.NoError(t, err)
	bucket, err := broker.Open(access)
	require.NoError(t, err)
	require.NoError(t, bucket.Put(t.Context(), "large", make([]byte, 3<<20)))
	_, err = bucket.Get(t.Context(), "large", nil)
	require.ErrorContains(t, err, "too large")
}

func TestAPageThatIsNotS3sIsNotQuoted(t *testing.T) {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "at "+time.Now().String(), http.StatusTeapot)
	}))
	defer proxy.Close()
	broker, store := platformStore(t, proxy.URL)
	assert.Regexp(t, "the store answers 418, and not as S3 does$", broker.Check(t.Context(), store))
}
