# shellcheck shell=bash
# MySQL, with its programs where the official image has them.

engine_packages() { echo "mysql-server=$1 mysql-client=$1"; }

engine_home() { echo /usr; }

# mysqld loads component_reference_cache unasked.
MYSQL_PLUGINS=(mysql_clone semisync_source semisync_replica auth_socket component_reference_cache)

# engine_files PREFIX ROOT HOME: mysqld looks for its plugins and messages from the directory above its own.
engine_files() {
  local prefix=$1 root=$2 home=$3 plugin
  add_programs "$root$home/sbin" "$prefix/bin/mysqld"
  add_programs "$root$home/bin" "$prefix"/bin/{mysql,mysqldump}
  for plugin in "${MYSQL_PLUGINS[@]}"; do
    add_programs "$root$home/lib/plugin" "$prefix/lib/plugin/$plugin.so"
  done
  mkdir -p "$root$home/share/mysql"
  cp -r "$prefix"/share/mysql/{english,charsets} "$root$home/share/mysql/"
  add_user "$root" mysql 999 /var/lib/mysql
  install -d -m 1777 -o 999 -g 999 "$root/run/mysqld"
  # As in the official image, a mysqld that is not told to ignore this file writes outside its volume.
  printf '%s\n' '[mysqld]' datadir=/var/lib/mysql socket=/var/run/mysqld/mysqld.sock \
    '[client]' socket=/var/run/mysqld/mysqld.sock >"$root/etc/my.cnf"
}

engine_config() {
  cat <<END
{"Cmd": ["mysqld"], "Env": ["PATH=$SYSTEM_PATH"]}
END
}
