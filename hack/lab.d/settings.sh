# shellcheck shell=bash
# Where the lab keeps things, and its addresses.

# A node runs this script again from another directory, where relative settings would mislead it.
LAB_DIR=$(readlink -m "${LAB_DIR:-/var/tmp/lab}")       # state; removed by `down`
TOOLS=$(readlink -m "${LAB_TOOLS:-/var/tmp/lab-tools}") # downloads and built images; kept
export LAB_DIR LAB_TOOLS=$TOOLS PATH=$TOOLS/bin:$PATH:/usr/sbin:/sbin
# Images and engines are for any user.
umask 022

KUBERNETES_VERSION=1.34.3
MAX_NODES=9 # a node's number is the last digit of its address
# Not the usual one, so that nothing can assume that.
CLUSTER_DOMAIN=lab.internal
# A lab keeps the family that it was started with.
FAMILY=$(cat "$LAB_DIR/family" 2>/dev/null || echo "${LAB_FAMILY:-4}")
if [[ $FAMILY == 6 ]]; then
  LINK="/64 nodad" ANYWHERE=::/0 FORWARDING=net.ipv6.conf.all.forwarding
else
  LINK=/24 ANYWHERE=0.0.0.0/0 FORWARDING=net.ipv4.ip_forward
fi
IMAGE_HOST=lab.local
PAUSE_IMAGE=$IMAGE_HOST/pause:latest

# use_site main|remote: chooses the Kubernetes that all other functions act on.
use_site() {
  SITE=$1
  if [[ $SITE == remote ]]; then
    DIR=$LAB_DIR/remote PORT=${LAB_REMOTE_PORT:-16444} PORT_SETTING=LAB_REMOTE_PORT UP="hack/lab remote up"
    HUB_NAME=remote-hub NODE=remote ZONE=remote-zone
    HUB=10.201.0.1 POD_RANGE=10.245.0.0/16 NODE_POD_RANGE=10.245.N.0/24 SERVICE_RANGE=10.112.0.0/12
  else
    DIR=$LAB_DIR PORT=${LAB_PORT:-16443} PORT_SETTING=LAB_PORT UP="hack/lab up"
    HUB_NAME=hub NODE=node ZONE=zone
    if [[ $FAMILY == 6 ]]; then
      HUB=fd00:200::1 POD_RANGE=fd00:244::/32 NODE_POD_RANGE=fd00:244:N::/64 SERVICE_RANGE=fd00:96::/112
    else
      HUB=10.200.0.1 POD_RANGE=10.244.0.0/16 NODE_POD_RANGE=10.244.N.0/24 SERVICE_RANGE=10.96.0.0/12
    fi
  fi
  PKI=$DIR/pki HUB_KUBECONFIG=$DIR/super-admin.conf
  export KUBECONFIG=$DIR/kubeconfig
}
use_site main

# at SITE COMMAND...
at() (
  use_site "$1"
  "${@:2}"
)

nodes() { seq 1 "$(cat "$DIR/nodes")"; }
node_address() { echo "$HUB$1"; }
node_pod_range() { echo "${NODE_POD_RANGE/N/$1}"; }

print_env() {
  printf "export KUBECONFIG=%q PATH=%q:\"\$PATH\"" "$KUBECONFIG" "$TOOLS/bin"
  [[ $SITE != remote ]] || printf ' LAB_REMOTE_SERVER=%s' "https://$HUB:6443"
  echo
}
