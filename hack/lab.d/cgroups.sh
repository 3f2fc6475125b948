# shellcheck shell=bash
# A cgroup for each node, which its kubelet takes for the whole machine's, under cgroup v1 or v2.

CGROUPS=/sys/fs/cgroup
NODE_CONTROLLERS=(cpu cpuset memory pids)

cgroup_v2() { [[ -f $CGROUPS/cgroup.controllers ]]; }

cgroups_usable() {
  local controller
  for controller in "${NODE_CONTROLLERS[@]}"; do
    if cgroup_v2; then
      { echo "+$controller" >"$CGROUPS/cgroup.subtree_control"; } 2>/dev/null || return 1
    else
      [[ -w $CGROUPS/$controller ]] || return 1
    fi
  done
}

# Prints the node's directory in each hierarchy. Under v1 it is below the caller's own, so the lab
# stays inside the caller's limits. Under v2 a cgroup that holds processes, as the caller's does,
# cannot pass controllers on, so it is at the top.
node_cgroups() {
  local controllers path
  if cgroup_v2; then
    echo "$CGROUPS/lab-$NODE$1"
    return
  fi
  while IFS=: read -r _ controllers path; do
    controllers=${controllers#name=}
    [[ ! -d $CGROUPS/${controllers:-unified} ]] || echo "$CGROUPS/${controllers:-unified}${path%/}/lab-$NODE$1"
  done </proc/self/cgroup
}

join_node_cgroups() {
  local dir
  node_cgroups "$1" >"$DIR/$NODE$1/cgroups"
  while read -r dir; do
    mkdir -p "$dir"
    if [[ $dir == "$CGROUPS"/cpuset/* ]]; then
      cat "$dir/../cpuset.cpus" >"$dir/cpuset.cpus"
      cat "$dir/../cpuset.mems" >"$dir/cpuset.mems"
    fi
    echo $$ >"$dir/cgroup.procs"
  done <"$DIR/$NODE$1/cgroups"
}

# Under v2, steps aside into a leaf so that the node's cgroup can pass its controllers on to pods.
delegate_node_cgroup() {
  cgroup_v2 || return 0
  local dir controllers
  dir=$(<"$DIR/$NODE$1/cgroups")
  mkdir -p "$dir/init"
  echo $$ >"$dir/init/cgroup.procs"
  read -ra controllers <"$dir/cgroup.controllers"
  echo "${controllers[@]/#/+}" >"$dir/cgroup.subtree_control"
}

# Inside a node: mounts its own /sys, with the same kind of cgroups as the machine has.
mount_node_sys() {
  local controllers controller
  if cgroup_v2; then
    mount -t sysfs sysfs /sys
    mount -t cgroup2 cgroup2 "$CGROUPS"
    return
  fi
  mount -t sysfs sysfs /sys
  mount -t tmpfs tmpfs "$CGROUPS"
  while IFS=: read -r _ controllers _; do
    [[ -n $controllers ]] || continue
    mkdir "$CGROUPS/${controllers#name=}"
    mount -t cgroup -o "${controllers/name=/none,name=}" cgroup "$CGROUPS/${controllers#name=}"
    [[ $controllers == *,* ]] || continue
    for controller in ${controllers//,/ }; do ln -s "$controllers" "$CGROUPS/$controller"; done
  done </proc/self/cgroup
}

remove_cgroup_tree() { [[ ! -d $1 ]] || find "$1" -depth -type d -delete; }

# A cgroup can go only once it is empty, so this also waits until the node's processes have ended.
remove_node_cgroups() {
  local dir
  [[ -f $DIR/$NODE$1/cgroups ]] || return 0
  while read -r dir; do
    await "$NODE$1's processes to end" remove_cgroup_tree "$dir"
  done <"$DIR/$NODE$1/cgroups"
}
