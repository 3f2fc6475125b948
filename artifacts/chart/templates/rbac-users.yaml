# Roles for the people who use Ballast. The host's edit role includes view, and admin includes edit.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ballast:view
  labels:
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
- apiGroups: [ballast.dev]
  resources: [clusters, members, backups, backupstores]
  verbs: [get, list, watch]
- apiGroups: [ballast.dev]
  resources: [clusters/status, clusters/scale, clusters/log, backups/status, backupstores/status]
  verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ballast:edit
  labels:
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
- apiGroups: [ballast.dev]
  resources: [clusters, backups, backupstores]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]
- apiGroups: [ballast.dev]
  resources: [members]
  verbs: [get, list, watch]
- apiGroups: [ballast.dev]
  resources: [clusters/status, clusters/log, backups/status, backupstores/status]
  verbs: [get]
- apiGroups: [ballast.dev]
  resources: [clusters/scale]
  verbs: [get, update, patch]
- apiGroups: [ballast.dev]
  resources: [clusters/switchover, clusters/restart, clusters/rebuild, clusters/credentials, clusters/plan]
  verbs: [create]
- apiGroups: [ballast.dev]
  resources: [clusters/portforward]
  verbs: [get, create]
---
# A forced failover can lose acknowledged writes, so editors do not get it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ballast:admin
  labels:
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
- apiGroups: [ballast.dev]
  resources: [clusters/failover]
  verbs: [create]
---
# A definition chooses the programs that run beside every tenant's data, and a Site where it goes: bind this with care.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ballast:platform
rules:
- apiGroups: [ballast.dev]
  resources: [clusterdefinitions, clusterversions, sites]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]
- apiGroups: [ballast.dev]
  resources: [clusters, members, backups, backupstores]
  verbs: [get, list, watch]
- apiGroups: [ballast.dev]
  resources: [clusters/status, clusters/scale, clusterdefinitions/status, sites/status]
  verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ballast:catalog-reader
rules:
- apiGroups: [ballast.dev]
  resources: [clusterdefinitions, clusterversions, sites]
  verbs: [get, list, watch]
- apiGroups: [ballast.dev]
  resources: [clusterdefinitions/status, sites/status]
  verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: ballast:catalog-reader
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "ballast:catalog-reader"}
subjects:
- {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:authenticated"}
