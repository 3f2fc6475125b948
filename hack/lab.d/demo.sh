# shellcheck shell=bash
# What the demos share. They set NAMESPACE.

TIMEOUT=300
# The pod that runs psql, and the flags with which kubectl finds it.
CLIENT=shop-0 CLIENT_FLAGS=()

demo() { kubectl --namespace "$NAMESPACE" "$@"; }
step() { printf '\n== %s\n' "$*"; }
show() { echo "\$ kubectl -n $NAMESPACE $*"; demo "$@"; }
secret() { demo get secret shop-app -o "go-template={{index .data \"$1\" | base64decode}}"; }

create_namespace() {
  kubectl apply -f - >/dev/null <<END
apiVersion: v1
kind: Namespace
metadata:
  name: $NAMESPACE
  labels: {pod-security.kubernetes.io/enforce: restricted}
END
}

# Prints the Ready condition's message whenever it changes, until it is true of the latest spec.
follow_until_ready() {
  local started=$SECONDS ready='.status.conditions[?(@.type=="Ready")]' generation observed status message shown=''
  while ((SECONDS - started < TIMEOUT)); do
    IFS='|' read -r generation observed status message < <(
      demo get db shop -o "jsonpath={.metadata.generation}|{$ready.observedGeneration}|{$ready.status}|{$ready.message}"
    ) || true
    if [[ -n $observed && $observed == "$generation" ]]; then
      [[ $status != True ]] || message="Ready${message:+: $message}"
      [[ $message == "$shown" ]] || printf '%4d s  %s\n' $((SECONDS - started)) "$message"
      shown=$message
      [[ $status != True ]] || return 0
    fi
    sleep 0.5
  done
  demo get db,pods >&2
  die "shop was not Ready after $TIMEOUT s; see 'kubectl -n $NAMESPACE describe db shop'"
}

# sql SERVICE STATEMENTS: the password goes on standard input, where no process list shows it.
sql() {
  # shellcheck disable=SC2016 # The pod's shell expands these.
  printf '%s\n' "$(secret password)" "$2" | demo exec -i "$CLIENT" "${CLIENT_FLAGS[@]}" -c database -- \
    sh -c 'IFS= read -r PGPASSWORD && export PGPASSWORD && exec psql "$@"' psql \
    --no-psqlrc --no-password --quiet --tuples-only --no-align --set ON_ERROR_STOP=1 \
    --host "$1" --port "$(secret port)" --username "$(secret username)" --dbname "$(secret database)"
}

write_row() {
  sql shop "SET client_min_messages = warning;
    CREATE TABLE IF NOT EXISTS orders (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, item text NOT NULL);
    INSERT INTO orders (item) VALUES ('anchor') RETURNING id;"
}

# The replica that answers may not have replayed the row yet.
read_row() {
  local deadline=$((SECONDS + 30)) row
  until row=$(sql shop-read "SELECT format('order %s (%s) from the replica at %s', id, item, inet_server_addr())
    FROM orders WHERE id = $1 AND pg_is_in_recovery();") && [[ -n $row ]]; do
    ((SECONDS < deadline)) || die "no replica has order $1 after 30 s"
    sleep 0.5
  done
  echo "$row"
}
