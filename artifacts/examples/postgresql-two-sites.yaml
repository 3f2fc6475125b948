apiVersion: ballast.dev/v1alpha1
kind: Cluster
metadata:
  name: shop
spec:
  definition: postgresql
  replicas: 3
  nodeSets:
  - {name: dr, replicas: 1, site: remote}
