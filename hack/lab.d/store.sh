# shellcheck shell=bash
# An object store: MinIO in the hub, with the API server's certificate, so that its authority is a private one.

STORE_PORT=9000 STORE_USER=lab

store_listens() { in_hub socat -u /dev/null "TCP:127.0.0.1:$STORE_PORT"; }

start_store() (
  local programs home=$DIR/store
  programs=$("$ROOT/hack/tools" backup)
  mkdir -p "$home"/{certs,data/backups}
  exec 9>"$home/lock"
  flock 9
  [[ -f $home/password ]] || (umask 077 && head -c 18 /dev/urandom | base64 | tr -d '\n' >"$home/password")
  ln -sf "$PKI/apiserver.crt" "$home/certs/public.crt"
  ln -sf "$PKI/apiserver.key" "$home/certs/private.key"
  spawn_in_hub store env HOME="$home" MINIO_ROOT_USER=$STORE_USER MINIO_ROOT_PASSWORD_FILE="$home/password" MINIO_UPDATE=off MINIO_BROWSER=off \
    "$programs/minio" server --quiet --certs-dir "$home/certs" --address ":$STORE_PORT" "$home/data"
  await "the store" store_listens
)

# offer_store NAMESPACE: all namespaces get the same bucket and keys.
offer_store() {
  local host=$HUB
  [[ $FAMILY != 6 ]] || host="[$HUB]"
  start_store
  kubectl create secret generic s3 --from-literal AWS_ACCESS_KEY_ID=$STORE_USER --from-file AWS_SECRET_ACCESS_KEY="$DIR/store/password" --dry-run=client -o yaml |
    kubectl apply --server-side --force-conflicts --namespace "$1" -f - >/dev/null
  kubectl apply --namespace "$1" -f - <<END
apiVersion: ballast.dev/v1alpha1
kind: BackupStore
metadata: {name: s3}
spec:
  s3:
    endpoint: https://$host:$STORE_PORT
    bucket: backups
    credentialsSecretName: s3
    caCertificate: |
$(sed 's/^/      /' "$PKI/ca.crt")
END
  kubectl wait --namespace "$1" --for condition=Ready --timeout 2m backupstore/s3 >/dev/null
}
