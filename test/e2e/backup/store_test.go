package backup_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ballast-db/ballast/test/lab"
)

func TestStoreSaysWhatIsWrong(t *testing.T) {
	lab.Share(t)
	k := withStore(t)
	k.StoreSecret(t, "wrong", map[string]string{"AWS_ACCESS_KEY_ID": k.Secret(t, "s3")["AWS_ACCESS_KEY_ID"], "AWS_SECRET_ACCESS_KEY": "wrong"})
	k.StoreSecret(t, "half", map[string]string{"AWS_ACCESS_KEY_ID": "x", "key": "hunter2"})
	working := k.Run(t, "get", "backupstore/s3", "-o", "json")
	for name, c := range map[string]struct{ fields, want string }{
		"secret":    {"s3: {credentialsSecretName: wrong}", "False WrongCredentials cannot use s3://backups/: the secret key is wrong"},
		"bucket":    {"s3: {bucket: absent}", "False NoSuchBucket cannot use s3://absent/: the bucket does not exist"},
		"authority": {"s3: {caCertificate: null}", "False UntrustedCertificate"},
		"no-secret": {"s3: {credentialsSecretName: absent}", "False SecretUnusable there is no Secret absent"},
		"half":      {"s3: {credentialsSecretName: half}", "has no key AWS_SECRET_ACCESS_KEY"},
		"cipher":    {"encryptionSecretName: half", "the encryption key must be as age-keygen writes it"},
		"identity":  {"s3: {credentialsSecretName: null}", "Unknown PodIdentity"},
	} {
		patched := k.Stdin(working).Run(t, "patch", "--local", "-f", "-", "--type=merge", "-o", "json", "-p", "metadata: {name: "+name+", uid: null, resourceVersion: null}\nspec: {"+c.fields+"}")
		k.Stdin(patched).Run(t, "create", "-f", "-")
		k.Await(t, "backupstore/"+name, readyStatus+" "+readyReason+" "+readyMessage, c.want)
	}
	assert.Contains(t, refusal(t, k, "{apiVersion: ballast.dev/v1alpha1, kind: Backup, metadata: {name: b}, spec: {cluster: shop, store: s4}}"), "there is no BackupStore s4")
	assert.Contains(t, refusal(t, k, single("shop", "postgresql", `backup: {store: s3, schedule: "at three"}`)), "must be in cron format")
	assert.Contains(t, refusal(t, k, single("shop", "mongodb", "topology: sharded, backup: {store: s3}")), "several components or shards")
}

func TestSharedStore(t *testing.T) {
	lab.LeaveToSoak(t)
	platform, tenant, other := withStore(t), lab.NewNamespace(t), lab.NewNamespace(t)
	shared := "store: s3, storeNamespace: " + platform.Namespace
	restored := single("copy", "postgresql", "restore: {"+shared+", cluster: shop, namespace: "+tenant.Namespace+"}")
	assert.Contains(t, refusal(t, other, restored), "shares no BackupStore s3 with namespace "+other.Namespace)

	edit(t, platform, "backupstore/s3", "sharing: {allowedNamespaces: ["+tenant.Namespace+", "+other.Namespace[:len(other.Namespace)-1]+"*]}")
	platform.Await(t, "backupstore/s3", "{.status.observedGeneration} "+readyStatus, "2 True")
	tenant.Apply(t, single("shop", "postgresql", "backup: {"+shared+"}"))
	tenant.AwaitReady(t, "shop")
	note(t, tenant, "mine")
	tenant.Await(t, "db/shop", backedUp, "True")
	secret := platform.Secret(t, "s3")["AWS_SECRET_ACCESS_KEY"]
	visible := tenant.Run(t, "get", "secrets,configmaps,pods,jobs,events,ballast", "-o", `go-template={{ . }}{{ range .items }}{{ if eq .kind "Secret" }}{{ range .data }}{{ base64decode . }}{{ end }}{{ end }}{{ end }}`)
	assert.False(t, strings.Contains(visible+tenant.Run(t, "logs", "shop-0", "-c", "database"), secret), "the tenant has the store's key") //nolint:testifylint // Contains would print it all.
	assert.Contains(t, refusal(t, other, restored), "does not let namespace "+other.Namespace+" read the backups of "+tenant.Namespace)

	edit(t, platform, "backupstore/s3", "sharing: {reads: [{readerNamespace: "+other.Namespace+", sourceNamespace: "+tenant.Namespace+"}]}")
	lab.Eventually(t, func(c *assert.CollectT) { assert.NoError(c, other.Stdin(restored).Try("create", "-f", "-").Err) })
	assert.Equal(t, "mine", notes(t, other, "copy"))
}
