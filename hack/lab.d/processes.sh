# shellcheck shell=bash
# The lab's long-running processes, each known by a name, with a log and a recorded id.

# spawn NAME COMMAND...: starts it unless it runs. It must not inherit the lock on descriptor 9.
spawn() {
  local name=$1
  shift
  running "$name" && return
  LAB_OWNER=$DIR setsid env --chdir=/ "$@" </dev/null >>"$DIR/log/$name.log" 2>&1 9>&- &
  echo $! >"$DIR/pid/$name"
}

spawn_in_hub() { spawn "$1" nsenter --net="/run/netns/lab-$HUB_NAME" "${@:2}"; }

# Ids are reused, so one counts only while its process carries this lab's mark.
running() {
  [[ -f $DIR/pid/$1 ]] && grep -qszxF "LAB_OWNER=$DIR" "/proc/$(<"$DIR/pid/$1")/environ"
}

stopped() { ! running "$1"; }

stop() {
  if running "$1"; then
    kill -KILL -- "-$(<"$DIR/pid/$1")" 2>/dev/null || true
    await "$1 to end" stopped "$1"
  fi
  rm -f "$DIR/pid/$1"
}

# await WHAT COMMAND...
await() {
  local what=$1 deadline=$((SECONDS + 120))
  shift
  until "$@" >/dev/null 2>&1; do
    ((SECONDS < deadline)) || die "gave up waiting for $what; see $DIR/log"
    sleep 0.25
  done
}
