# shellcheck shell=bash
# MongoDB, laid out like the official image.

engine_packages() { echo "mongodb=$1 mongo-tools=100.13.0"; }

engine_home() { echo /usr; }

# engine_files PREFIX ROOT HOME
engine_files() {
  local prefix=$1 root=$2 home=$3
  add_programs "$root$home/bin" "$prefix"/bin/{mongod,mongos}
  # strip cannot read these.
  install --target-directory "$root$home/bin" "$prefix"/bin/{mongodump,mongorestore}
  add_user "$root" mongodb 999 /data/db
}

engine_config() {
  cat <<END
{"Cmd": ["mongod"], "Env": ["PATH=$SYSTEM_PATH", "HOME=/data/db"]}
END
}
