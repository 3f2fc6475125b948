# shellcheck shell=bash
# The storage classes, which hack/provisioner serves.

PROVISIONER=lab.ballast.dev/local

start_provisioner() { spawn_in_hub provisioner lab-provisioner -kubeconfig "$HUB_KUBECONFIG" -root "$DIR"; }

# storage_class NAME FIELD...
storage_class() {
  printf '%s\n' --- 'apiVersion: storage.k8s.io/v1' 'kind: StorageClass' "provisioner: $PROVISIONER" \
    'volumeBindingMode: WaitForFirstConsumer' "${@:2}" metadata: "  name: $1"
}

create_storage_classes() {
  {
    storage_class local 'allowVolumeExpansion: true'
    echo '  annotations: {storageclass.kubernetes.io/is-default-class: "true"}'
    storage_class fixed 'allowVolumeExpansion: false'
    storage_class xfs 'allowVolumeExpansion: true' 'parameters: {fsType: xfs}'
  } | kubectl create -f - >/dev/null
}

# Inside a booting node: mounts its XFS volumes. No other namespace has these mounts, so the kernel
# frees their loop devices however the node ends.
mount_node_disks() {
  local disk
  for disk in "$DIR/$NODE$1"/volumes/*.xfs; do
    [[ -f $disk ]] || continue
    # Without its directory, a broken volume stops its pod instead of looking empty.
    mount -t xfs -o loop,X-mount.mkdir "$disk" "${disk%.xfs}" || rm -df "${disk%.xfs}"
  done
  # Tells the provisioner that it has found this node's namespace, and may mount more.
  echo -n "$DIR/$NODE$1" >/run/lab-node
}

# Makes a volume like the provisioner's own, so that it is deleted on release too.
make_spare_volume() {
  local node=$NODE$1 name
  name=spare-$(</proc/sys/kernel/random/uuid)
  mkdir "$DIR/$node/volumes/$name"
  cat <<END
---
apiVersion: v1
kind: PersistentVolume
metadata:
  name: $name
  annotations: {pv.kubernetes.io/provisioned-by: $PROVISIONER}
spec:
  capacity: {storage: 100Gi}
  accessModes: [ReadWriteOnce]
  storageClassName: local
  persistentVolumeReclaimPolicy: Delete
  local: {path: "$DIR/$node/volumes/$name"}
  nodeAffinity:
    required:
      nodeSelectorTerms:
      - matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [$node]}]
END
}

add_volumes() {
  local n
  [[ $1 =~ ^[1-9][0-9]*$ ]] || die "COUNT must be a positive number, not '$1'"
  for n in $(nodes); do
    for _ in $(seq "$1"); do make_spare_volume "$n"; done
  done | kubectl create -f - >/dev/null
}
