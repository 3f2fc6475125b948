# All that Ballast needs in a Kubernetes that is to be a Site. Apply it there, and not where Ballast runs.
# Then, for each namespace whose Clusters use the site, make one of the same name there and let Ballast in:
#
#   kubectl create rolebinding ballast-site --namespace NAMESPACE \
#     --clusterrole ballast-site-namespace --serviceaccount ballast-site:ballast
apiVersion: v1
kind: Namespace
metadata:
  name: ballast-site
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: ballast
  namespace: ballast-site
automountServiceAccountToken: false
---
# Kubernetes fills in token and ca.crt, for the Site's kubeconfig. Deleting the Secret revokes the token.
apiVersion: v1
kind: Secret
metadata:
  name: ballast-token
  namespace: ballast-site
  annotations:
    kubernetes.io/service-account.name: ballast
type: kubernetes.io/service-account-token
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ballast-site
rules:
- apiGroups: [""]
  resources: [nodes]
  verbs: [list, watch]
- apiGroups: [storage.k8s.io]
  resources: [storageclasses]
  verbs: [list, watch]
# Ballast's probe. The UID tells this Kubernetes from the one that Ballast runs in.
- apiGroups: [""]
  resources: [namespaces]
  resourceNames: [kube-system]
  verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: ballast-site
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: ballast-site}
subjects:
- {kind: ServiceAccount, name: ballast, namespace: ballast-site}
---
# Bind this by a RoleBinding only: it reads Secrets and starts pods.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ballast-site-namespace
rules:
- apiGroups: [apps]
  resources: [statefulsets]
  verbs: [get, list, watch, create, update, delete]
- apiGroups: [""]
  resources: [persistentvolumeclaims, services, secrets, configmaps, serviceaccounts]
  verbs: [get, list, watch, create, update, delete]
- apiGroups: [policy]
  resources: [poddisruptionbudgets]
  verbs: [get, list, watch, create, update, delete]
- apiGroups: [discovery.k8s.io]
  resources: [endpointslices]
  verbs: [get, list, watch, create, update, delete]
- apiGroups: [""]
  resources: [pods]
  verbs: [get, list, watch, patch, delete]
- apiGroups: [""]
  resources: [pods/resize]
  verbs: [patch]
- apiGroups: [""]
  resources: [pods/log]
  verbs: [get]
- apiGroups: [""]
  resources: [events]
  verbs: [list, watch]
