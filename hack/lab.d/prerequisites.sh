# shellcheck shell=bash
# What the lab needs and cannot install. One run names all that is missing.

PROBLEMS=()
problem() { PROBLEMS+=("$1. Cure: $2."); }

check_programs() {
  local program packages
  for program in nsenter unshare setsid flock; do
    command -v $program >/dev/null || problem "$program is missing" "install util-linux"
  done
  command -v go >/dev/null ||
    problem "go is missing" "install it from https://go.dev/doc/install; under sudo, keep it on PATH with 'sudo env \"PATH=\$PATH\" ...'"
  command -v micromamba >/dev/null || kubernetes_installed || problem "micromamba is missing" "$MICROMAMBA_CURE"
  packages=$(missing_debian_packages | sort | xargs)
  [[ -z $packages ]] || command -v apt-get >/dev/null ||
    problem "apt-get is missing" "use Debian or Ubuntu, or install your system's equivalents of $packages"
}

kernel_has() { # kernel_has MODULE COMMAND...
  "${@:2}" || { modprobe "$1" 2>/dev/null && "${@:2}"; }
}

check_kernel() {
  unshare --mount --uts --ipc --net --cgroup --pid --fork --mount-proc true 2>/dev/null ||
    problem "namespaces cannot be made" "use a real or virtual machine, or a privileged container"
  kernel_has overlay grep -qw overlay /proc/filesystems ||
    problem "the kernel lacks overlayfs" "install its modules and run 'modprobe overlay'"
  kernel_has br_netfilter test -d /proc/sys/net/bridge ||
    problem "the kernel lacks bridge netfilter" "install its modules and run 'modprobe br_netfilter'"
  if ! kernel_has xfs grep -qw xfs /proc/filesystems || ! kernel_has loop test -e /dev/loop-control; then
    say "the kernel lacks XFS or loop devices, so claims of the class xfs will stay pending"
  fi
  cgroups_usable ||
    problem "cgroups with the controllers ${NODE_CONTROLLERS[*]} cannot be made in /sys/fs/cgroup" \
      "mount it writable; in a container, also move every process out of its top cgroup"
}

port_in_use() { # reads the kernel's table, which sends nothing to whoever has the port
  grep -qsE "^ *[0-9]+: (0100007F|0+):$(printf %04X "$PORT") [0:]+ 0A " /proc/net/tcp /proc/net/tcp6
}

check_port() {
  if [[ ! $PORT =~ ^[1-9][0-9]{0,4}$ ]] || ((PORT > 65535)); then
    problem "$PORT_SETTING is '$PORT'" "set it to a number from 1 to 65535"
  elif port_in_use && stopped relay-outer; then
    problem "port $PORT is in use" "set $PORT_SETTING to a free one"
  fi
}

check_settings() {
  local other path
  check_port
  for path in "$DIR" "$TOOLS" "$ROOT"; do
    [[ ! $path/ =~ ^/(run|var/log)/ ]] || problem "nodes cannot see $path" "use a directory outside /run and /var/log"
  done
  [[ -e $DIR/nodes || -z $(ls -A "$DIR" 2>/dev/null) ]] ||
    problem "$DIR holds files that are no lab's, and 'down' would delete them" "set LAB_DIR to a new directory"
  other=$(other_lab)
  [[ -z $other ]] || problem "the lab in $other is running, and a machine has room for one" "run 'LAB_DIR=$other hack/lab down'"
}

check_prerequisites() {
  [[ $(uname -s) == Linux ]] || die "the lab needs Linux. Cure: run it in a Linux virtual machine."
  if ((EUID == 0)); then check_kernel; else problem "you are not root" "run it as 'sudo env \"PATH=\$PATH\" ...'"; fi
  check_programs
  check_settings
  report_problems
}

report_problems() {
  ((${#PROBLEMS[@]})) || return 0
  die "cannot start:$(printf '\n  - %s' "${PROBLEMS[@]}")"
}
