# shellcheck shell=bash
# The link between the two hubs, and its faults. These functions run at the remote site.

# add_routes OTHER_HUB: leads it to this site's nodes and pods, and not to its Services.
add_routes() {
  in_net "$1" ip -batch - <<END
link set to-$SITE up
route replace ${HUB%.*}.0$LINK via $HUB dev to-$SITE onlink
route replace $POD_RANGE via $HUB dev to-$SITE onlink
END
}

linked() { in_hub ip link show to-main >/dev/null 2>&1; }

link_sites() {
  linked || in_hub ip link add to-main type veth peer name to-remote netns lab-hub
  at remote add_routes hub
  at main add_routes "$HUB_NAME"
}

# The kernel would remove it with the namespace, but too late for an `up` that follows at once.
unlink_sites() { ! linked || in_hub ip link del to-main; }

# drop_on_link CUT INWARD_HOOK OUTWARD_HOOK. A link that was down would answer "unreachable" instead.
drop_on_link() {
  in_hub nft -f - <<END
table ip $1
flush table ip $1
table ip $1 {
  chain inward { type filter hook $2 priority 0; iifname to-main drop; }
  chain outward { type filter hook $3 priority 0; oifname to-main drop; }
}
END
}

cut_site() { drop_on_link site prerouting postrouting; }
# The API server is in the hub, so its packets are the only ones that are not forwarded.
cut_pods() { drop_on_link pods forward forward; }

is_cut() { in_hub nft list table ip "$1" >/dev/null 2>&1; }
heal_link() { ! is_cut "$1" || in_hub nft delete table ip "$1"; }

link_faults() {
  linked || echo "there is no link to the first Kubernetes"
  ! is_cut site || echo "the remote is cut off"
  ! is_cut pods || echo "the pod networks are cut from each other"
}
