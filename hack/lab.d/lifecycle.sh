# shellcheck shell=bash
# The lab as a whole: up, down, and which of the two it is.

need_root() { ((EUID == 0)) || die "this needs root"; }

need_lab() {
  need_root
  intact || die "not up; run '$UP'"
}

need_node() {
  need_lab
  if [[ ! $1 =~ ^[1-9]$ || ! -d $DIR/$NODE$1 ]]; then die "name a node by its number: $(nodes | xargs)"; fi
}

# Whether the lab once came up and its core has lasted. A reboot leaves only the directory.
intact() { [[ -e $DIR/started && -e /run/netns/lab-$HUB_NAME ]] && running etcd; }

# Prints what keeps an intact lab from being whole.
faults() {
  local name n
  for name in "${CONTROL_PLANE[@]}" provisioner; do running "$name" || echo "$name is stopped"; done
  for n in $(nodes); do
    running "$NODE$n" || echo "$NODE$n is powered off"
    node_connected "$n" || echo "$NODE$n is cut off"
  done
  [[ $SITE != remote ]] || link_faults
  api_answers || echo "the API server does not answer"
}

count_nodes() { if (($1 == 1)); then echo "1 node"; else echo "$1 nodes"; fi; }

status() {
  local found
  need_lab
  found=$(faults)
  [[ -z $found ]] || die "${found//$'\n'/; }. '$UP' restores it"
  echo "up, with $(count_nodes "$(<"$DIR/nodes")")"
}

# Makes a second `up` or `down` wait for the first.
lock_lab() {
  exec 9>/run/lab.lock
  flock 9
}

create() {
  local n
  say "starting Kubernetes $KUBERNETES_VERSION with $(count_nodes "$1") in $DIR"
  mkdir -p "$DIR"/{log,pid}
  echo "$1" >"$DIR/nodes"
  echo "$FAMILY" >"$DIR/family"
  make_network
  make_pki
  make_pause_image
  for n in $(nodes); do write_node_config "$n"; done
  start_all
  authorize_kubelet_access
  create_storage_classes
  await "the default service account" kubectl get serviceaccount default
  touch "$DIR/started"
}

# Starts whatever is not running.
start_all() {
  local n
  start_control_plane
  start_provisioner
  for n in $(nodes); do heal_node "$n"; power_on "$n"; done
  for n in $(nodes); do
    await "$NODE$n's containerd" node_ctr "$n" version
    await "$NODE$n" node_ready "$n"
  done
}

up() {
  local count=$1
  [[ $count =~ ^[1-$MAX_NODES]?$ ]] || die "NODES must be from 1 to $MAX_NODES, not '$count'"
  check_prerequisites
  lock_lab
  if intact; then
    [[ -z $count || $count == "$(<"$DIR/nodes")" ]] || die "already up with $(<"$DIR/nodes") nodes; run 'hack/lab down' first"
    start_all
  else
    [[ ! -e $DIR/nodes ]] || say "removing the remains of an earlier lab"
    remove_all
    install_programs
    create "${count:-3}"
  fi
  print_env
}

remove_all() {
  at remote remove_remote
  remove_site
}

remove_site() {
  local pidfile n
  if [[ -e $DIR/nodes ]]; then
    for pidfile in "$DIR"/pid/*; do [[ ! -e $pidfile ]] || stop "${pidfile##*/}"; done
  fi
  # Namespaces and cgroups have the same names in every lab.
  if [[ -z $(other_lab) ]]; then
    [[ ! -e $DIR/nodes ]] || for n in $(nodes); do remove_node_cgroups "$n"; done
    remove_network
  fi
  [[ ! -e $DIR/nodes ]] || rm -rf --one-file-system "$DIR"
}

down() {
  need_root
  lock_lab
  remove_all
}
