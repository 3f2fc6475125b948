# shellcheck shell=bash
# A node's life. It boots in three steps, each of which runs this script again in more namespaces.

power_on() {
  running "$NODE$1" && return
  remove_node_cgroups "$1"
  spawn "$NODE$1" "$SELF" _enter "$1" "$SITE"
}

power_off() {
  stop "$NODE$1"
  remove_node_cgroups "$1"
}

enter_node() {
  join_node_cgroups "$1"
  exec unshare --cgroup "$SELF" _supervise "$1" "$SITE"
}

# Killing the supervisor kills the node's PID 1, and with that the kernel kills all the rest.
supervise_node() {
  delegate_node_cgroup "$1"
  exec nsenter --net="/run/netns/lab-$NODE$1" \
    unshare --mount --uts --ipc --pid --fork --kill-child --mount-proc "$SELF" _init "$1" "$SITE"
}

init_node() {
  local n=$1 d=$DIR/$NODE$1
  hostname "$NODE$n"
  mount_node_sys
  mount_node_directories "$n"
  shadow_kernel_options
  mount --make-rshared /
  mount_node_disks "$n"
  ip link del cni0 2>/dev/null || true

  containerd --config "$d/containerd.toml" >>"$DIR/log/$NODE$n-containerd.log" 2>&1 &
  await containerd node_ctr "$n" version
  node_ctr "$n" images import "$DIR/pause.tar" >/dev/null
  kubelet --config "$d/kubelet.yaml" --kubeconfig "$HUB_KUBECONFIG" --node-ip "$(node_address "$n")" \
    --node-labels "topology.kubernetes.io/zone=$ZONE$n" >>"$DIR/log/$NODE$n-kubelet.log" 2>&1 &
  kube-proxy --kubeconfig "$HUB_KUBECONFIG" --cluster-cidr "$POD_RANGE" --conntrack-max-per-core 0 --oom-score-adj 0 \
    --iptables-min-sync-period 0s >>"$DIR/log/$NODE$n-proxy.log" 2>&1 &
  while :; do wait; sleep 1; done
}

mount_node_directories() {
  local d=$DIR/$NODE$1
  mkdir -p /var/lib/kubelet /var/lib/cni
  mount -t tmpfs tmpfs /run
  mount -t tmpfs tmpfs /var/lib/cni
  mount --bind "$d/log" /var/log
  mount --bind "$d/kubelet" /var/lib/kubelet
}

# The kubelet sets machine-wide kernel options unless it finds them set: show it private copies.
shadow_kernel_options() {
  local setting copy
  for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1; do
    copy=/run/sysctl-${setting//[\/=]/-}
    echo "${setting#*=}" >"$copy"
    mount --bind "$copy" "/proc/sys/${setting%=*}"
  done
}

node_ready() { kubectl wait --timeout=0 --for=condition=Ready "node/$NODE$1"; }
