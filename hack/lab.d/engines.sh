# shellcheck shell=bash
# The database engines: as images on the nodes, and as programs on this machine.

RECIPES=$ROOT/hack/lab.d/engines
# No shipped ClusterVersion names these. Tests upgrade from the one, and install an extension from the other.
TEST_IMAGES=("$IMAGE_HOST/library/postgres:17.9" "$IMAGE_HOST/pgvector/pgvector:18.6")

load_recipe() {
  [[ -f $RECIPES/$1.sh ]] || die "no recipe for '$1' in $RECIPES; there are: $(basename -s .sh "$RECIPES"/*.sh | xargs)"
  # shellcheck source=/dev/null
  source "$RECIPES/$1.sh"
}

is_version() { [[ $1 =~ ^[0-9][0-9.]*$ ]]; }

engine_path() (
  prefix=$TOOLS/engines/$1-$2
  is_version "$2" || die "VERSION must be like 17.10, not '$2'"
  load_recipe "$1"
  engine_install "$2" "$prefix"
  echo "$prefix/bin"
)

# The images that the shipped ClusterVersions name, as Ballast asks for them with the lab as its mirror.
engine_images() {
  sed -nE "s#^[ -]*image: *[^/ ]+/([^ ]+).*#$IMAGE_HOST/\1#p" "$ROOT"/artifacts/definitions/*/versions.yaml | sort -u
}

# load_engine_on_node N IMAGE ARCHIVE
load_engine_on_node() {
  local record=$DIR/$NODE$1/engines/${2//\//_}
  [[ -f $record && $(<"$record") == "$3" ]] && node_has_image "$1" "$2" && return
  mkdir -p "${record%/*}"
  # One at a time, as images share layers.
  { flock 8 && import_on_node "$1" "$3"; } 8>"${record%/*}.lock" || return
  echo "$3" >"$record"
}

# recipe_name IMAGE
recipe_name() {
  local last=${1##*/}
  echo "${last%:*}"
}

# load_engine IMAGE, from any registry. A subshell, so that one recipe leaves nothing to the next.
load_engine() (
  [[ $1 =~ ^[a-z0-9-]+\.[a-z0-9.-]+(/[a-z0-9][a-z0-9._-]*)+:[^/:@]+$ ]] ||
    die "IMAGE must be like docker.io/library/postgres:17.10, not '$1'"
  image=$IMAGE_HOST/${1#*/} tag=${1##*:} name=$(recipe_name "$1")
  load_recipe "$name"
  version=${tag#"$ENGINE_TAG_PREFIX"}
  if [[ $tag != "$ENGINE_TAG_PREFIX"* ]] || ! is_version "$version"; then
    die "a tag of $name must be like ${ENGINE_TAG_PREFIX}1.2.3, not '$tag'"
  fi
  stem=$TOOLS/images/$(tr /: _- <<<"${1#*/}")
  recipe_hash=$(cat "$RECIPES/$name.sh" "$ROOT"/hack/lab.d/{engine-image,image-archives}.sh "${ENGINE_SOURCES[@]}" | sha256sum)
  archive=$stem-${recipe_hash:0:12}.tar
  mkdir -p "$TOOLS/images"
  exec 9>"$stem.lock"
  flock 9
  if [[ ! -f $archive ]]; then
    say "building $image"
    rm -rf "$stem"-*
    build_engine_image "$image" "$version" "$archive"
  fi
  on_every_node load_engine_on_node "$image" "$archive"
)

# load_engines [NAME...]: the images of those recipes, or all.
load_engines() {
  local name image
  for name; do (load_recipe "$name"); done
  for image in $(engine_images) "${TEST_IMAGES[@]}"; do
    [[ $# == 0 || " $* " == *" $(recipe_name "$image") "* ]] || continue
    [[ -f $RECIPES/$(recipe_name "$image").sh ]] || continue # No package has that engine.
    load_engine "$image"
    say "$image is loaded"
  done
}
