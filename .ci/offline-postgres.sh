#!/bin/bash
# The entry point of the offline PostgreSQL image. Clients rely on two habits of
# the official one: its variables, and a first start that reports ready twice.
set -euo pipefail

export PGUSER=${POSTGRES_USER:-postgres}
database=${POSTGRES_DB:-$PGUSER}

if [[ ! -e $PGDATA/PG_VERSION ]]; then
  initdb --no-sync --username "$PGUSER" --pwfile <(echo "$POSTGRES_PASSWORD") --auth-local trust --auth-host scram-sha-256
  echo 'jit = off' >>"$PGDATA/postgresql.conf" # the image leaves LLVM out
  echo 'host all all 0.0.0.0/0 scram-sha-256' >>"$PGDATA/pg_hba.conf"
  pg_ctl start --options '-c listen_addresses= -c fsync=off'
  [[ $database == postgres ]] || createdb "$database"
  pg_ctl stop
fi
exec "$@" -c 'listen_addresses=*'
