# shellcheck shell=bash
# The remote: a second Kubernetes, of one node, beside the first.

# What a PostgreSQL member runs. Copying every engine would take most of a minute.
REMOTE_IMAGES='/(postgres|pgvector|ballast-agent):'

remote() {
  use_site remote
  case $1 in
    up) remote_up ;;
    status) status ;;
    down) need_root; lock_lab; remove_remote ;;
    cut) need_lab; cut_site ;;
    heal) need_lab; heal_link site ;;
    cut-pods) need_lab; cut_pods ;;
    heal-pods) need_lab; heal_link pods ;;
    api-stop) need_lab; stop apiserver ;;
    api-start) need_lab; start_apiserver ;;
    *) die "unknown verb 'remote $1'; see 'hack/lab help'" ;;
  esac
}

remote_up() {
  [[ $FAMILY != 6 ]] || die "the remote has only IPv4, so it cannot join a lab with LAB_FAMILY=6"
  need_root
  lock_lab
  at main need_lab
  check_port
  report_problems
  if intact; then
    start_all
  else
    remove_remote
    create 1
  fi
  link_sites
  heal_link site
  heal_link pods
  # Last, as from here on a load reaches the remote by itself.
  copy_images
  print_env
}

remove_remote() {
  [[ -n $(other_lab) ]] || unlink_sites
  remove_site
}

first_running_node() {
  local n
  for n in $(nodes); do
    if running "$NODE$n"; then echo "$n" && return; fi
  done
  die "every node is powered off, so none has images for the remote; run '$UP'"
}

# From a node, as the archives that were loaded may be gone. One stream has shared layers only once.
copy_images() {
  local from wanted images
  from=$(at main first_running_node)
  wanted=$(at main node_ctr "$from" images list --quiet "name~=\"$REMOTE_IMAGES\"")
  mapfile -t images < <(grep -vxFf <(node_ctr 1 images list --quiet) <<<"$wanted" | grep .)
  ((${#images[@]})) || return 0
  at main node_ctr "$from" images export - "${images[@]}" | import_on_node 1 -
}
