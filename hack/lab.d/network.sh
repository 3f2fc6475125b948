# shellcheck shell=bash
# The hub's bridge and the nodes that hang on it.

in_net() { nsenter --net="/run/netns/lab-$1" "${@:2}"; }
in_hub() { in_net "$HUB_NAME" "$@"; }

# A bridge with no address of its own borrows a port's, and would change it for every node when that one is cut.
make_network() {
  local n
  ip netns add "lab-$HUB_NAME"
  in_hub ip -batch - <<END
link set lo up
link add br0 address 02:00:00:00:00:01 type bridge
link add void type bridge
addr add $HUB$LINK dev br0
link set br0 up
route add $SERVICE_RANGE dev br0
END
  in_hub sysctl -qw "$FORWARDING=1" net.bridge.bridge-nf-call-ip{,6}tables=0 \
    net.ipv4.conf.all.send_redirects=0 net.ipv4.conf.br0.send_redirects=0
  for n in $(nodes); do attach_node "$n"; done
}

attach_node() {
  local n=$1
  ip netns add "lab-$NODE$n"
  in_hub ip -batch - <<END
link add $NODE$n type veth peer name eth0 netns lab-$NODE$n
link set $NODE$n master br0 up
route add $(node_pod_range "$n") via $(node_address "$n")
END
  in_net "$NODE$n" ip -batch - <<END
link set lo up
addr add $(node_address "$n")$LINK dev eth0
link set eth0 up
route add default via $HUB
END
  in_net "$NODE$n" sysctl -qw "$FORWARDING=1"
}

# The bridge void is down. From a port of no bridge at all, the hub would still forward what the node sends.
cut_node() { in_hub ip link set "$NODE$1" master void; }
heal_node() { in_hub ip link set "$NODE$1" master br0; }
node_connected() { [[ $(in_hub ip link show "$NODE$1" 2>/dev/null) == *"master br0"* ]]; }

remove_network() {
  local path
  for path in "/run/netns/lab-$HUB_NAME" "/run/netns/lab-$NODE"[1-9]; do
    [[ ! -e $path ]] || ip netns del "${path##*/}"
  done
}

# Prints the directory of the lab whose processes are in the hub, unless that is this lab.
other_lab() {
  local pid
  for pid in $(ip netns pids "lab-$HUB_NAME" 2>/dev/null); do
    sed -zn 's/^LAB_OWNER=//p' "/proc/$pid/environ" 2>/dev/null | tr '\0' '\n' || true
  done | sort -u | grep -vxF "$DIR" || true
}
