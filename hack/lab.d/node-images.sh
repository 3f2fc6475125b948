# shellcheck shell=bash
# The images that nodes hold. No node can pull, so these are all that pods can run.

node_ctr() { ctr --address "$(containerd_socket "$1")" --namespace k8s.io "${@:2}"; }

# on_every_node FUNCTION ARGUMENT...: calls it for all nodes at once, with the node's number first.
# The remote's is among them while it is up.
on_every_node() {
  local n job jobs=() result=0
  if [[ $SITE == main ]] && at remote intact; then
    at remote on_every_node "$@" &
    jobs+=($!)
  fi
  for n in $(nodes); do
    if stopped "$NODE$n"; then
      say "skipping $NODE$n, which is powered off"
      continue
    fi
    "$1" "$n" "${@:2}" &
    jobs+=($!)
  done
  for job in "${jobs[@]}"; do wait "$job" || result=1; done
  return $result
}

node_has_image() { [[ -n $(node_ctr "$1" images list --quiet "name==\"$2\"") ]]; }

import_on_node() { node_ctr "$1" images import "${@:3}" "$2" >/dev/null; }

# load_archive ARCHIVE [IMAGE]
load_archive() {
  [[ -f $1 ]] || die "$1 is not a file"
  on_every_node import_on_node "$1" ${2:+--index-name "$IMAGE_HOST/${2#*/}"}
}

# The kubelet gives each image a second name, its id, which would keep the layers on disk.
prune_on_node() {
  node_ctr "$1" images list | awk -v keep="$2" -v repository="${2%:*}:" '
    { digest[$1] = $3 }
    index($1, repository) == 1 { stale[$3] = 1 }
    END {
      delete stale[digest[keep]]
      for (name in digest)
        if (digest[name] in stale && (index(name, repository) == 1 || name ~ /^sha256:/)) print name
    }' | while read -r name; do node_ctr "$1" images remove "$name" >/dev/null; done
}

prune_other_tags() { on_every_node prune_on_node "$1"; }
