# shellcheck shell=bash
# etcd, built from its makers' Go modules. Like their image, this one has no shell and no C library.

# shellcheck disable=SC2034 # engines.sh reads it.
ENGINE_TAG_PREFIX=v

# build_etcd PREFIX SERVER_MODULE CLIENT_MODULE UTILITY_MODULE
# Ballast embeds etcd, so with its dependencies and the Makefile's flags, nearly all is in the build cache.
build_etcd() (
  prefix=$1
  export CGO_ENABLED=0 GOWORK=off
  mkdir -p "$prefix"
  cd "$ROOT" || exit
  cp go.mod go.sum "$prefix/"
  go get -modfile "$prefix/go.mod" "${@:2}" 2>"$prefix/get.log" || die "$(<"$prefix/get.log")"
  build() { go build -modfile "$prefix/go.mod" -buildvcs=false -ldflags '-s -w' -o "$prefix/bin/$1" "${2%@*}"; }
  build etcd "$2"
  build etcdctl "$3"
  build etcdutl "$4"
)

# engine_install VERSION PREFIX
engine_install() {
  install_once "Go modules" build_etcd "$2" go.etcd.io/etcd/{server,etcdctl,etcdutl}/v3@"v$1"
}

# engine_layers VERSION WORK
engine_layers() {
  local layer=$2/engine programs
  programs=$(engine_path etcd "$1")
  install -D --target-directory "$layer/usr/local/bin" "$programs"/{etcd,etcdctl,etcdutl}
  install -d "$layer"/{etc,var/etcd,var/lib/etcd}
  install -d -m 1777 "$layer/tmp"
}

engine_config() {
  cat <<END
{"Cmd": ["/usr/local/bin/etcd"], "WorkingDir": "/var/lib/etcd/", "Env": ["PATH=$SYSTEM_PATH"]}
END
}
