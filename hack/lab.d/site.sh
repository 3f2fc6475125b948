# shellcheck shell=bash
# The remote as a Site, set up as docs/sites.md says.

# offer_site NAMESPACE
offer_site() {
  local here there server ca token
  here=$(at main print_env) there=$(at remote print_env)
  ("$SELF" remote status) >/dev/null 2>&1 || die "the remote is not up; run 'hack/lab remote up'"
  eval "$there"
  server=${LAB_REMOTE_SERVER:?}
  kubectl apply -f "$ROOT/artifacts/site/rbac.yaml" >/dev/null
  kubectl get namespace "$1" >/dev/null 2>&1 || kubectl create namespace "$1" >/dev/null
  kubectl create rolebinding ballast-site --namespace "$1" --clusterrole ballast-site-namespace --serviceaccount ballast-site:ballast \
    --dry-run=client -o yaml | kubectl apply -f - >/dev/null
  kubectl --namespace ballast-site wait secret/ballast-token --for 'jsonpath={.data.token}' >/dev/null
  ca=$(kubectl --namespace ballast-site get secret ballast-token -o 'jsonpath={.data.ca\.crt}')
  token=$(kubectl --namespace ballast-site get secret ballast-token -o 'go-template={{.data.token | base64decode}}')

  eval "$here"
  kubectl apply --server-side --force-conflicts -f - >/dev/null <<END
apiVersion: v1
kind: Secret
metadata: {name: site-remote, namespace: ballast-system}
stringData:
  kubeconfig: |
    apiVersion: v1
    kind: Config
    current-context: remote
    contexts: [{name: remote, context: {cluster: remote, user: ballast}}]
    clusters: [{name: remote, cluster: {server: "$server", certificate-authority-data: $ca}}]
    users: [{name: ballast, user: {token: $token}}]
---
apiVersion: ballast.dev/v1alpha1
kind: Site
metadata: {name: remote}
spec: {kubeconfigSecretRef: {name: site-remote}, allowedNamespaces: ["*"], abandoned: false}
END
  kubectl wait site/remote --for condition=Ready --timeout 2m >/dev/null
  say "Clusters in $1 can use Site remote"
}
